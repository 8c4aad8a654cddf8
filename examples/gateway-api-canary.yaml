# A canary behind a Gateway named "public". The old version shrinks as its share
# falls, so the release needs few spare pods. The router is built in: the
# settings are the plugin's, but there is nothing to download.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: search
spec:
  replicas: 8
  strategy:
    canary:
      dynamicStableScale: true
      # Never more than 10 pods: a weight is reached in increments that fit.
      # enforceMaxSurge is Outrigger's own; the rest is plain Argo Rollouts.
      enforceMaxSurge: true
      maxSurge: 2
      stableService: search-stable
      canaryService: search-canary
      trafficRouting:
        plugins:
          argoproj-labs/gatewayAPI: {httpRoute: search}
      steps:
        - setWeight: 25
        - pause: {}
        - setWeight: 75
        - pause: {duration: 5m}
  selector:
    matchLabels:
      app: search
  template:
    metadata:
      labels:
        app: search
    spec:
      containers:
        - name: search
          image: nginx:1.27
          ports:
            - containerPort: 80
          readinessProbe:
            httpGet: {path: /, port: 80}
---
apiVersion: v1
kind: Service
metadata:
  name: search-stable
spec:
  selector: {app: search}
  ports:
    - port: 80
---
apiVersion: v1
kind: Service
metadata:
  name: search-canary
spec:
  selector: {app: search}
  ports:
    - port: 80
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: search
spec:
  parentRefs:
    - name: public
  hostnames: [search.example.com]
  rules:
    # The controller sets the weights of each rule that has both Services.
    - backendRefs:
        - {name: search-stable, port: 80, weight: 100}
        - {name: search-canary, port: 80, weight: 0}
