{{- /* What a cluster needs to be managed from another. The release's namespace must have the name of the controller's. */}}
{{- $managed := .Values.managedCluster }}
{{- if $managed.enabled }}
{{- $name := print (include "outrigger.fullname" .) "-remote" }}
{{- $values := dict "component" "managed-cluster" }}
{{- $subjects := $managed.subjects | default list }}
{{- if $managed.createToken }}
{{- $subjects = prepend $subjects (dict "kind" "ServiceAccount" "name" $name "namespace" (include "outrigger.namespace" .)) }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "outrigger.metadata" (dict "root" . "values" $values "name" $name) }}
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
{{ include "outrigger.metadata" (dict "root" . "values" $values "name" $name "annotations" (list (dict "kubernetes.io/service-account.name" $name))) }}
type: kubernetes.io/service-account-token
{{- end }}

{{- include "outrigger.grant" (dict "root" . "values" $values "name" (print $name "-leases") "subjects" $subjects "purposes" (list "leases")) }}
{{- $warnings := dict }}
{{- with include "outrigger.warnings" . | trim }}{{ $_ := set $warnings "outrigger.dev/warnings" . }}{{ end }}
{{- include "outrigger.grant" (dict "root" . "values" $values "name" $name "subjects" $subjects "clusterScoped" true "annotations" (list $warnings)
  "purposes" (ternary (list "core" "router" "leaseReader") (list "leaseReader") (empty $managed.namespaces))) }}
{{- range $managed.namespaces | default list | uniq }}
{{- include "outrigger.grant" (dict "root" $ "values" $values "name" $name "subjects" $subjects "namespace" (include "outrigger.text" .)
  "purposes" (list "core" "router")) }}
{{- end }}
{{- end }}
