{{/* Values that are accepted but not acted on, or that weaken the install: a line for each. Takes the root context. */}}
{{- define "outrigger.warnings" }}
{{- $values := .Values }}
{{- $controller := $values.controller }}
{{- $notifications := $values.notifications }}

{{- if not $values.keepCRDs }}
keepCRDs=false has no effect: deleting the CRDs would delete every Rollout and its pods.
{{- end }}
{{- if and $values.crdAnnotations (not $values.installCRDs) }}
crdAnnotations has no effect without installCRDs.
{{- end }}
{{- if $values.kubeVersionOverride }}
kubeVersionOverride has no effect: the chart renders the same for every version.
{{- end }}
{{- if $values.apiVersionOverrides.ingress }}
apiVersionOverrides.ingress has no effect: the chart has no Ingress.
{{- end }}
{{- if ($values.dashboard | default dict).enabled }}
dashboard.enabled has no effect: Outrigger has no dashboard, so none of its objects are installed.
{{- end }}

{{- range $key, $value := pick $notifications "notifiers" "subscriptions" "templates" "triggers" }}
{{- if $value }}
notifications.{{ $key }} is {{ ternary "stored" "not stored" $notifications.configmap.create }}, and no notification is delivered.
{{- end }}
{{- end }}
{{- if $notifications.secret.items }}
notifications.secret.items is {{ ternary "stored" "not stored" $notifications.secret.create }}, and no notification is delivered.
{{- end }}
{{- range $key, $value := pick $controller "metricProviderPlugins" "stepPlugins" "trafficRouterPlugins" }}
{{- if $value }}
controller.{{ $key }} is {{ ternary "stored" "not stored" $controller.createConfigmap }}, and no plugin is run.{{ if eq $key "trafficRouterPlugins" }} The Gateway API is built in.{{ end }}
{{- end }}
{{- end }}
{{- range $key, $value := pick $controller "albTagKeyResourceID" "awsTargetGroupBindingAPIVersion" "awsVerifyTargetGroup" "selfServiceNotification" }}
{{- if $value }}
controller.{{ $key }} has no effect: Outrigger does not have that feature.
{{- end }}
{{- end }}

{{- $routers := dict }}
{{- range (.Files.Get "generated/rules.yaml" | fromYaml).groups }}{{ $_ := set $routers .name true }}{{ end }}
{{- range $key, $on := $values.providerRBAC.providers }}
{{- if and $on (not (hasKey $routers $key)) }}
providerRBAC.providers.{{ $key }} has no effect: Outrigger does not have that router.
{{- end }}
{{- end }}
{{- if $values.providerRBAC.additionalRules }}
{{- if not $values.providerRBAC.enabled }}
providerRBAC.additionalRules has no effect without providerRBAC.enabled.
{{- else if and $values.clusterInstall (not $controller.createClusterRole) }}
providerRBAC.additionalRules has no effect without controller.createClusterRole.
{{- end }}
{{- end }}

{{- if not $values.managedCluster.enabled }}
{{- $replicas := include "outrigger.controller.replicas" . | int }}
{{- $component := set (set (include "outrigger.controller.pod" . | fromJson) "root" .) "values" $controller }}
{{- $budget := print (include "outrigger.text" $controller.pdb.minAvailable) (include "outrigger.text" $controller.pdb.maxUnavailable) }}
{{- if and $budget $controller.pdb.enabled (lt $replicas 2) }}
controller.pdb has no effect with fewer than two replicas, where a budget could only block drains.
{{- end }}
{{- $apart := list (include "outrigger.affinity" $component | fromJson).podAntiAffinity $controller.topologySpreadConstraints }}
{{- if and (gt $replicas 1) (ne $controller.podAntiAffinityPreset "none") (not (contains "kubernetes.io/hostname" (toJson $apart))) }}
controller.affinity drops the rule that keeps the replicas on different hosts. Remove it if it is just {}, or set controller.podAntiAffinityPreset=none if that is meant.
{{- end }}
{{- $flags := include "outrigger.extraFlags" $component | fromJson }}
{{- $elsewhere := list }}
{{- if not $values.clusterInstall }}{{ $elsewhere = pick $flags "--namespace" "-n" | values }}{{ end }}
{{- range include "outrigger.env" $component | fromJsonArray }}{{ if eq .name "POD_NAMESPACE" }}{{ $elsewhere = append $elsewhere .value }}{{ end }}{{ end }}
{{- range without (compact $elsewhere | uniq | sortAlpha) (include "outrigger.namespace" .) }}
The controller is pointed at the namespace {{ quote . }}, where the chart grants it no Role.
{{- end }}
{{- end }}
{{- end }}
