# An unattended release whose pods say which side they are on, so that a
# dashboard can compare the two. It aborts by itself if it gets stuck.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: api
spec:
  replicas: 4
  progressDeadlineSeconds: 120
  progressDeadlineAbort: true
  # Going back to one of the last two revisions skips the steps.
  rollbackWindow: {revisions: 2}
  strategy:
    canary:
      # Pods are relabelled in place when the canary becomes stable.
      canaryMetadata:
        labels: {role: canary}
      stableMetadata:
        labels: {role: stable}
      steps:
        - setWeight: 25
        - pause: {duration: 3s}
        - setWeight: 50
        - pause: {duration: 3s}
  selector:
    matchLabels:
      app: api
  template:
    metadata:
      labels:
        app: api
    spec:
      containers:
        - name: api
          image: nginx:1.27
