{{/* A scalar as text. A values file's numbers arrive as floats, which toString would print as 1e+06. */}}
{{- define "outrigger.text" -}}
{{- if kindIs "string" . }}{{ . }}{{ else if not (kindIs "invalid" .) }}{{ toJson . }}{{ end -}}
{{- end -}}

{{/*
Merges a list of maps, of which the later win, into YAML whose values are all strings. Nothing if it is empty.
Each is written as JSON, since Helm trims the line breaks of a block scalar that ends a manifest.
*/}}
{{- define "outrigger.textMap" -}}
{{- $merged := dict -}}
{{- range . -}}
  {{- range $key, $value := . -}}
    {{- if not (kindIs "invalid" $value) }}{{ $_ := set $merged $key (include "outrigger.text" $value) }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- $lines := list -}}
{{- range $key, $value := $merged -}}
  {{- $lines = append $lines (print (toRawJson $key) ": " (toRawJson $value)) -}}
{{- end -}}
{{- join "\n" $lines -}}
{{- end -}}

{{/* The entries of a dict that are not empty, as YAML. */}}
{{- define "outrigger.fields" -}}
{{- $fields := dict -}}
{{- range $key, $value := . }}{{ if $value }}{{ $_ := set $fields $key $value }}{{ end }}{{ end -}}
{{- if $fields }}{{ toYaml $fields }}{{ end -}}
{{- end -}}

{{/* Annotations against deletion by Helm and by Argo CD. */}}
{{- define "outrigger.keep" -}}
helm.sh/resource-policy: keep
argocd.argoproj.io/sync-options: Delete=false,Prune=false
{{- end -}}
