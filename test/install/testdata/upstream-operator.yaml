# The names and labels of Argo Rollouts' operator. Its pod is simulated.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argo-rollouts-manager-controller-manager
  ownerReferences: [$OWNER]
spec:
  replicas: 1
  selector: {matchLabels: {control-plane: controller-manager}}
  template:
    metadata: {labels: {control-plane: controller-manager}}
    spec:
      containers: [{name: manager, image: "registry.example.com/argo-rollouts-manager:v0.0.1"}]
