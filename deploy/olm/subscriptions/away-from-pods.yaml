# Keeps the operator off nodes that run a pod labelled app=database, in any namespace.
# A podAntiAffinity replaces the bundle's own, so this one also spreads the replicas.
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
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: kubernetes.io/hostname
            namespaceSelector: {}
            labelSelector:
              matchLabels: {app: database}
        preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            podAffinityTerm:
              topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app.kubernetes.io/name: outrigger-operator}
