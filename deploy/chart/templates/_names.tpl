{{/*
Names and selectors are those of argo-helm's chart, so that its releases upgrade in place and
dashboards keep finding the metrics Service.

A helper takes either the root context, or a component: a dict of "root" and of "values", which is
the component's section of the values.
*/}}

{{- define "outrigger.name" -}}
{{- $alias := ternary "argo-rollouts" .Chart.Name (eq .Chart.Name "outrigger") -}}
{{- .Values.nameOverride | default $alias | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "outrigger.fullname" -}}
{{- $name := include "outrigger.name" . -}}
{{- $derived := ternary .Release.Name (print .Release.Name "-" $name) (contains $name .Release.Name) -}}
{{- .Values.fullnameOverride | default $derived | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{/* Takes (list root suffix). The suffix survives the limit on a Service's name. */}}
{{- define "outrigger.serviceName" -}}
{{- $suffix := last . -}}
{{- include "outrigger.fullname" (first .) | trunc (sub 62 (len $suffix) | int) | trimSuffix "-" }}-{{ $suffix -}}
{{- end -}}

{{- define "outrigger.namespace" -}}
{{- .Values.namespaceOverride | default .Release.Namespace -}}
{{- end -}}

{{- define "outrigger.serviceAccount" -}}
{{- .Values.serviceAccount.name | default (include "outrigger.fullname" .) -}}
{{- end -}}

{{/* Takes a component. */}}
{{- define "outrigger.selector" -}}
app.kubernetes.io/name: {{ include "outrigger.name" .root | quote }}
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .values.component | quote }}
{{- end -}}

{{/*
An object's metadata. Takes a component with any of: name (by default the full name), namespace,
clusterScoped, and labels and annotations, each a list of maps of which the later win.
*/}}
{{- define "outrigger.metadata" -}}
{{- $chart := .root.Chart -}}
{{- $standard := dict
  "app.kubernetes.io/part-of" "argo-rollouts"
  "app.kubernetes.io/version" $chart.AppVersion
  "app.kubernetes.io/managed-by" .root.Release.Service
  "helm.sh/chart" (print $chart.Name "-" $chart.Version | replace "+" "_") -}}
{{- $labels := concat (list $standard) (.labels | default list) (list (include "outrigger.selector" . | fromYaml)) -}}
metadata:
  name: {{ .name | default (include "outrigger.fullname" .root) | quote }}
  {{- if not .clusterScoped }}
  namespace: {{ .namespace | default (include "outrigger.namespace" .root) | quote }}
  {{- end }}
  labels: {{- include "outrigger.textMap" $labels | nindent 4 }}
  {{- with include "outrigger.textMap" (.annotations | default list) }}
  annotations: {{- . | nindent 4 }}
  {{- end }}
{{- end -}}
