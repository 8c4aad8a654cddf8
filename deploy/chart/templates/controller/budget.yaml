{{- $controller := .Values.controller }}
{{- $pdb := $controller.pdb }}
{{- /* A budget for one replica would either protect nothing or block every drain. */}}
{{- if and (not .Values.managedCluster.enabled) $pdb.enabled (gt (include "outrigger.controller.replicas" . | int) 1) }}
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "outrigger.metadata" (dict "root" . "values" $controller "labels" (list $pdb.labels) "annotations" (list $pdb.annotations)) }}
spec:
  {{- $min := include "outrigger.text" $pdb.minAvailable }}
  {{- if $min }}
  minAvailable: {{ $min }}
  {{- else }}
  maxUnavailable: {{ include "outrigger.text" $pdb.maxUnavailable | default 1 }}
  {{- end }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "outrigger.selector" (dict "root" . "values" $controller) | nindent 6 }}
{{- end }}
