{{- /* Templates, because Helm never upgrades what is in crds/. The specs are copied, not rendered: their descriptions hold braces. */}}
{{- if .Values.installCRDs }}
{{- range $path, $_ := .Files.Glob "generated/crds/*.yaml" }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {{ base $path | trimSuffix ".yaml" }}
  annotations: {{- include "outrigger.textMap" (list $.Values.crdAnnotations (include "outrigger.keep" $ | fromYaml)) | nindent 4 }}
{{ $.Files.Get $path }}
{{- end }}
{{- end }}
