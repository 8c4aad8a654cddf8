# Its pods keep to node-4, cordoned or not, so that draining the other nodes does not move them.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: shop
spec:
  replicas: 4
  selector: {matchLabels: {app: shop}}
  strategy:
    canary:
      steps: [{setWeight: 25}, {pause: {}}, {setWeight: 50}, {pause: {duration: 1s}}, {setWeight: 75}]
  template:
    metadata: {labels: {app: shop}}
    spec:
      nodeSelector: {kubernetes.io/hostname: node-4}
      tolerations: [{operator: Exists}]
      containers: [{name: shop, image: "shop:1"}]
