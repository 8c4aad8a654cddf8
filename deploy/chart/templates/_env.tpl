{{/*
A component's environment, as a JSON list. Takes a component with "env", the chart's own variables.
Only the last entry of a name is kept: server-side apply refuses duplicates.
*/}}
{{- define "outrigger.env" -}}
{{- $all := concat (.env | default list) (.values.extraEnv | default list) (.values.extraEnvVars | default list) -}}
{{- $last := dict -}}
{{- range $i, $entry := $all }}{{ $_ := set $last $entry.name $i }}{{ end -}}
{{- $env := list -}}
{{- range $i, $entry := $all -}}
  {{- if ne $i (get $last $entry.name) -}}
  {{- else if $entry.valueFrom -}}
    {{- $env = append $env (pick $entry "name" "valueFrom") -}}
  {{- else -}}
    {{- $env = append $env (dict "name" $entry.name "value" (include "outrigger.text" $entry.value)) -}}
  {{- end -}}
{{- end -}}
{{- toJson $env -}}
{{- end -}}

{{/* A component's envFrom, as a JSON list. The later source wins. */}}
{{- define "outrigger.envFrom" -}}
{{- $sources := list -}}
{{- with .values.extraEnvVarsCM }}{{ $sources = append $sources (dict "configMapRef" (dict "name" (tpl . $.root))) }}{{ end -}}
{{- with .values.extraEnvVarsSecret }}{{ $sources = append $sources (dict "secretRef" (dict "name" (tpl . $.root))) }}{{ end -}}
{{- toJson $sources -}}
{{- end -}}

{{/* A component's extraArgs, as a JSON map from each flag to its last value. A bare flag has "true". */}}
{{- define "outrigger.extraFlags" -}}
{{- $flags := dict -}}
{{- $open := "" -}}
{{- range .values.extraArgs -}}
  {{- $arg := include "outrigger.text" . -}}
  {{- if regexMatch "^-+[a-zA-Z]" $arg -}}
    {{- $parts := regexSplit "=" $arg 2 -}}
    {{- $_ := set $flags (first $parts) (ternary (last $parts) "true" (contains "=" $arg)) -}}
    {{- $open = ternary "" (first $parts) (contains "=" $arg) -}}
  {{- else if $open -}}
    {{- $_ := set $flags $open $arg -}}
    {{- $open = "" -}}
  {{- end -}}
{{- end -}}
{{- toJson $flags -}}
{{- end -}}

{{/* "true" if Go's flag parser reads the text as false. */}}
{{- define "outrigger.isFalse" -}}
{{- if has . (list "false" "False" "FALSE" "f" "F" "0") }}true{{ end -}}
{{- end -}}
