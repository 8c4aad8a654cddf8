{{- if not .Values.managedCluster.enabled }}
{{- $controller := .Values.controller }}
{{- $name := include "outrigger.fullname" . }}
{{- $account := include "outrigger.serviceAccount" . }}
{{- $subjects := list (dict "kind" "ServiceAccount" "name" $account "namespace" (include "outrigger.namespace" .)) }}
{{- if .Values.serviceAccount.create }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "outrigger.metadata" (dict "root" . "values" $controller "name" $account "annotations" (list .Values.serviceAccount.annotations)) }}
{{- end }}

{{- $own := ternary (list "leases" "pluginList") (list "core" "router" "leases" "pluginList") .Values.clusterInstall }}
{{- if $controller.clusterSecrets }}{{ $own = append $own "clusterSecrets" }}{{ end }}
{{- include "outrigger.grant" (dict "root" . "values" $controller "name" $name "subjects" $subjects "purposes" $own) }}

{{- if and .Values.clusterInstall $controller.createClusterRole }}
{{- include "outrigger.grant" (dict "root" . "values" $controller "name" $name "subjects" $subjects "clusterScoped" true
  "purposes" (list "core" "router" "leaseReader")) }}
{{- end }}

{{- if and .Values.clusterInstall .Values.createClusterAggregateRoles }}
{{- range $to, $rules := (.Files.Get "generated/rules.yaml" | fromYaml).aggregate }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "outrigger.metadata" (dict "root" $ "values" $controller "name" (print $name "-aggregate-to-" $to) "clusterScoped" true
  "labels" (list (dict (print "rbac.authorization.k8s.io/aggregate-to-" $to) "true"))) }}
rules: {{- toYaml $rules | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}
