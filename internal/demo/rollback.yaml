# The demo's last act. It gives the next version the annotation sandbox.outrigger.dev/errors,
# and puts the address of its own monitor in place of monitor.invalid.
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: success-rate
spec:
  args:
    - name: hash
  metrics:
    - name: success-rate
      interval: 1s
      count: 5
      failureLimit: 2
      successCondition: result >= 0.95
      provider:
        web:
          url: http://monitor.invalid/success-rate?hash={{args.hash}}
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: api
spec:
  replicas: 4
  strategy:
    canary:
      maxSurge: 1
      maxUnavailable: 0
      steps:
        - setWeight: 25
        - analysis:
            templates:
              - templateName: success-rate
            args:
              - name: hash
                valueFrom: {podTemplateHashValue: Latest}
        - setWeight: 50
  selector:
    matchLabels:
      app: api
  template:
    metadata:
      labels:
        app: api
      annotations:
        sandbox.outrigger.dev/start: 1s
        sandbox.outrigger.dev/stop: 1s
    spec:
      containers:
        - name: api
          image: registry.example.com/api:1.0
