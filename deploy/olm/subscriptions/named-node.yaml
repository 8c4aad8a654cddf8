# Runs the operator on the node node-2. Its replicas only prefer to be apart, so both fit.
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: outrigger
  namespace: argo-rollouts
spec:
  name: outrigger
  channel: candidate
  source: outrigger
  sourceNamespace: argo-rollouts
  config:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
            - matchExpressions:
                - {key: kubernetes.io/hostname, operator: In, values: [node-2]}
