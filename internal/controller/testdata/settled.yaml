# A settled Rollout as the API server stores it after "kubectl apply".
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: web
  namespace: shop
  uid: 6f1c1f0e-52f3-4a0c-9d53-0c1f6a5f4b11
  resourceVersion: "48211"
  generation: 3
  creationTimestamp: "2026-01-05T09:00:00Z"
  labels: {app: web}
  annotations:
    rollout.argoproj.io/revision: "3"
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"argoproj.io/v1alpha1","kind":"Rollout","metadata":{"annotations":{},"labels":{"app":"web"},"name":"web","namespace":"shop"},"spec":{"replicas":4,"selector":{"matchLabels":{"app":"web"}},"strategy":{"canary":{"steps":[{"setWeight":25},{"pause":{"duration":"1m"}},{"setWeight":75}]}},"template":{"metadata":{"labels":{"app":"web"}},"spec":{"containers":[{"image":"registry.example.com/web:3","name":"web","ports":[{"containerPort":8080}],"resources":{"requests":{"cpu":"100m","memory":"64Mi"}}}]}}}}
  managedFields:
    - {apiVersion: argoproj.io/v1alpha1, fieldsType: FieldsV1, manager: kubectl-client-side-apply, operation: Update, time: "2026-01-05T09:10:00Z",
       fieldsV1: {"f:metadata": {"f:annotations": {".": {}, "f:kubectl.kubernetes.io/last-applied-configuration": {}}, "f:labels": {".": {}, "f:app": {}}},
         "f:spec": {".": {}, "f:replicas": {}, "f:selector": {}, "f:strategy": {".": {}, "f:canary": {".": {}, "f:steps": {}}},
           "f:template": {".": {}, "f:metadata": {".": {}, "f:labels": {".": {}, "f:app": {}}}, "f:spec": {".": {}, "f:containers": {}}}}}}
    - {apiVersion: argoproj.io/v1alpha1, fieldsType: FieldsV1, manager: outrigger, operation: Update, subresource: status, time: "2026-01-05T09:12:00Z",
       fieldsV1: {"f:status": {".": {}, "f:HPAReplicas": {}, "f:availableReplicas": {}, "f:conditions": {}, "f:currentPodHash": {}, "f:currentStepHash": {},
         "f:currentStepIndex": {}, "f:observedGeneration": {}, "f:phase": {}, "f:readyReplicas": {}, "f:replicas": {}, "f:selector": {}, "f:stableRS": {}, "f:updatedReplicas": {}}}}
spec:
  replicas: 4
  selector: {matchLabels: {app: web}}
  strategy: {canary: {steps: [{setWeight: 25}, {pause: {duration: 1m}}, {setWeight: 75}]}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: web, image: "registry.example.com/web:3", ports: [{containerPort: 8080}], resources: {requests: {cpu: 100m, memory: 64Mi}}}
status:
  phase: Healthy
  observedGeneration: "3"
  currentPodHash: 7c9d8f6b54
  stableRS: 7c9d8f6b54
  currentStepHash: 5b6f7d9c88
  currentStepIndex: 3
  selector: app=web
  HPAReplicas: 4
  replicas: 4
  updatedReplicas: 4
  readyReplicas: 4
  availableReplicas: 4
  conditions:
    - {type: Available, status: "True", reason: AvailableReason, message: Rollout has minimum availability, lastTransitionTime: "2026-01-05T09:00:10Z", lastUpdateTime: "2026-01-05T09:00:10Z"}
    - {type: Completed, status: "True", reason: RolloutCompleted, message: RolloutCompleted, lastTransitionTime: "2026-01-05T09:12:00Z", lastUpdateTime: "2026-01-05T09:12:00Z"}
    - {type: Healthy, status: "True", reason: RolloutHealthy, message: Rollout is healthy, lastTransitionTime: "2026-01-05T09:12:00Z", lastUpdateTime: "2026-01-05T09:12:00Z"}
    - {type: Progressing, status: "True", reason: NewReplicaSetAvailable, message: ReplicaSet "web-7c9d8f6b54" has successfully progressed., lastTransitionTime: "2026-01-05T09:11:00Z", lastUpdateTime: "2026-01-05T09:12:00Z"}
