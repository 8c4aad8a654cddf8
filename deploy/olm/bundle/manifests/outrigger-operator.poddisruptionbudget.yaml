# Code generated from internal/olm. DO NOT EDIT.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/component: operator
    app.kubernetes.io/name: outrigger-operator
    app.kubernetes.io/part-of: outrigger
  name: outrigger-operator
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: outrigger-operator
  unhealthyPodEvictionPolicy: AlwaysAllow
