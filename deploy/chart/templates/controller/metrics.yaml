{{- $controller := .Values.controller }}
{{- $component := dict "root" . "values" $controller }}
{{- $service := $controller.metrics.service }}
{{- $monitor := $controller.metrics.serviceMonitor }}
{{- if not .Values.managedCluster.enabled }}
{{- if or $controller.metrics.enabled $monitor.enabled }}
---
apiVersion: v1
kind: Service
{{ include "outrigger.metadata" (dict "root" . "values" $controller
  "name" (include "outrigger.serviceName" (list . "metrics"))
  "annotations" (list .Values.serviceAnnotations $service.annotations)) }}
spec:
  selector: {{- include "outrigger.selector" $component | nindent 4 }}
  ports:
    - name: {{ $service.portName | quote }}
      port: {{ int $service.port }}
      protocol: TCP
      targetPort: metrics
{{- end }}

{{- if $monitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "outrigger.metadata" (dict "root" . "values" $controller "namespace" $monitor.namespace
  "labels" (list $monitor.additionalLabels) "annotations" (list $monitor.additionalAnnotations)) }}
spec:
  endpoints:
    - port: {{ $service.portName | quote }}
      {{- with include "outrigger.fields" (pick $monitor "relabelings" "metricRelabelings" "tlsConfig") }}{{ . | nindent 6 }}{{ end }}
  namespaceSelector:
    matchNames: [{{ include "outrigger.namespace" . | quote }}]
  selector:
    matchLabels: {{- include "outrigger.selector" $component | nindent 6 }}
{{- end }}
{{- end }}
