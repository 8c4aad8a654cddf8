# Keeps the operator off nodes that have the label example.com/spot. A nodeAffinity
# replaces the bundle's own, so this one repeats the platforms of the image.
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
                - {key: example.com/spot, operator: DoesNotExist}
                - {key: kubernetes.io/arch, operator: In, values: [amd64, arm64]}
                - {key: kubernetes.io/os, operator: In, values: [linux]}
