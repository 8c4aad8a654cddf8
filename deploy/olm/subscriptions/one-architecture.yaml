# Runs the operator on arm64 nodes only. A nodeAffinity replaces the bundle's own,
# so this one repeats the operating system.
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
                - {key: kubernetes.io/arch, operator: In, values: [arm64]}
                - {key: kubernetes.io/os, operator: In, values: [linux]}
