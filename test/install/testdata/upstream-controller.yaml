# The shape of what Argo Rollouts' operator makes for a cluster-scoped RolloutManager. The pods are simulated.
apiVersion: v1
kind: ServiceAccount
metadata: {name: argo-rollouts, ownerReferences: [$OWNER], labels: $LABELS}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: argo-rollouts, labels: $LABELS}
rules:
  - {apiGroups: [argoproj.io], resources: [rollouts, rollouts/status, analysisruns], verbs: [get, list, watch, update, patch]}
  - {apiGroups: [""], resources: [secrets, configmaps], verbs: [get, list, watch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create, get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: argo-rollouts, labels: $LABELS}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: argo-rollouts}
subjects: [{kind: ServiceAccount, name: argo-rollouts, namespace: argo-rollouts}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: argo-rollouts-config, labels: $LABELS}
data:
  trafficRouterPlugins: |
    - name: argoproj-labs/openshift
      location: https://example.com/openshift-plugin
---
apiVersion: v1
kind: ConfigMap
metadata: {name: argo-rollouts-notification-configmap}
data: {service.slack: "token: $slack-token"}
---
apiVersion: v1
kind: Secret
metadata: {name: argo-rollouts-notification-secret, ownerReferences: [$OWNER], labels: $LABELS}
stringData: {slack-token: mine}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: argo-rollouts, ownerReferences: [$OWNER], labels: $LABELS}
spec:
  replicas: 2
  selector: {matchLabels: {app.kubernetes.io/name: argo-rollouts}}
  template:
    metadata: {labels: {app.kubernetes.io/name: argo-rollouts}}
    spec:
      serviceAccountName: argo-rollouts
      nodeSelector: {kubernetes.io/os: linux}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app.kubernetes.io/name: argo-rollouts}}}
      containers:
        - name: argo-rollouts
          image: registry.example.com/argo-rollouts:v1.9.1
          args: [--leader-elect, "true"]
          ports: [{name: healthz, containerPort: 8080}, {name: metrics, containerPort: 8090}]
