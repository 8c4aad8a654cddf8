# A release that moves all the traffic at once, after a person has tried a preview.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: checkout
spec:
  replicas: 4
  strategy:
    blueGreen:
      activeService: checkout
      previewService: checkout-preview
      # One pod to try. The other three start on promotion, before the traffic moves.
      previewReplicaCount: 1
      autoPromotionEnabled: false
      # Until the old pods go, a rollback only has to move the Service back.
      scaleDownDelaySeconds: 600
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
          image: nginx:1.27
          ports:
            - containerPort: 80
          readinessProbe:
            httpGet: {path: /, port: 80}
---
apiVersion: v1
kind: Service
metadata:
  name: checkout
spec:
  selector: {app: checkout}
  ports:
    - port: 80
---
apiVersion: v1
kind: Service
metadata:
  name: checkout-preview
spec:
  selector: {app: checkout}
  ports:
    - port: 80
