# A canary behind ingress-nginx that survives a node drain. 10% of 10 replicas
# would be one pod, and evicting it would be an outage for a tenth of the users.
# "outrigger demo" releases this, and drains a node at the first pause.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: shop
spec:
  replicas: 10
  # Each side gets its own PodDisruptionBudget, so a drain takes one pod of it at a time.
  # This field is Outrigger's own; the rest is plain Argo Rollouts.
  disruptionBudget: {maxUnavailable: 1}
  strategy:
    canary:
      minPodsPerReplicaSet: 2   # One to evict, and one to serve meanwhile.
      scaleDownDelaySeconds: 5  # How long the old pods stay for a quick way back.
      stableService: shop-stable
      canaryService: shop-canary
      trafficRouting:
        nginx: {stableIngress: shop}
      steps:
        - setWeight: 10
        - pause: {}
        - setWeight: 50
        - pause: {duration: 2s}
  selector:
    matchLabels:
      app: shop
  template:
    metadata:
      labels:
        app: shop
    spec:
      containers:
        - name: shop
          image: nginx:1.27
          ports:
            - containerPort: 80
          readinessProbe:
            httpGet: {path: /, port: 80}
---
apiVersion: v1
kind: Service
metadata:
  name: shop-stable
spec:
  selector: {app: shop}
  ports:
    - port: 80
---
apiVersion: v1
kind: Service
metadata:
  name: shop-canary
spec:
  selector: {app: shop}
  ports:
    - port: 80
---
# The controller leaves this as it is, and puts the weight on a canary Ingress beside it.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: shop
spec:
  ingressClassName: nginx
  rules:
    - host: shop.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: shop-stable, port: {number: 80}}
