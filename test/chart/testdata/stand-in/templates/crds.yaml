{{- if .Values.installCRDs }}
{{- range list "Rollout" "Experiment" "AnalysisRun" "AnalysisTemplate" "ClusterAnalysisTemplate" }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {{ lower . }}s.argoproj.io
  labels: {app.kubernetes.io/name: argo-rollouts, app.kubernetes.io/part-of: argo-rollouts}
  {{- if $.Values.keepCRDs }}
  annotations: {helm.sh/resource-policy: keep}
  {{- end }}
spec:
  group: argoproj.io
  scope: {{ hasPrefix "Cluster" . | ternary "Cluster" "Namespaced" }}
  names: {kind: {{ . }}, plural: {{ lower . }}s}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
{{- end }}
{{- end }}
