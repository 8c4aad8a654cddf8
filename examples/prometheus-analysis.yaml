# A canary that Prometheus promotes or rolls back, with nobody acting. It expects the pods to export
# http_requests_total{code}, and Prometheus to copy their label rollouts-pod-template-hash to that series.
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: success-rate
spec:
  args:
    - name: hash  # Has no default, so the Rollout must give it.
    - name: least
      value: "0.99"
  metrics:
    - name: success-rate
      initialDelay: 2m  # Until the query's window is full.
      interval: 1m
      count: 5
      failureLimit: 1
      inconclusiveLimit: 1
      # With no requests neither condition is true, so the release pauses for a person.
      successCondition: len(result) > 0 && result[0] >= {{args.least}}
      failureCondition: len(result) > 0 && result[0] < {{args.least}}
      provider:
        prometheus:
          address: http://prometheus.monitoring.svc:9090
          # "or vector(0)" makes a version that only returns errors score 0, where it would have no data.
          query: |
            (sum(rate(http_requests_total{rollouts_pod_template_hash="{{args.hash}}",code!~"5.."}[2m])) or vector(0))
            / sum(rate(http_requests_total{rollouts_pod_template_hash="{{args.hash}}"}[2m]))
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: checkout
spec:
  replicas: 5
  strategy:
    canary:
      steps:
        - setWeight: 20
        - analysis:
            templates:
              - templateName: success-rate
            args:
              - name: hash
                valueFrom: {podTemplateHashValue: Latest}
        - setWeight: 60
        - pause: {duration: 5m}
  selector:
    matchLabels:
      app: checkout
  template:
    metadata:
      labels:
        app: checkout
    spec:
      containers:
        - name: checkout
          image: registry.example.com/checkout:1.0
          ports:
            - containerPort: 8080
          readinessProbe:
            httpGet: {path: /healthz, port: 8080}
---
apiVersion: v1
kind: Service
metadata:
  name: checkout
spec:
  selector: {app: checkout}
  ports:
    - port: 80
      targetPort: 8080
