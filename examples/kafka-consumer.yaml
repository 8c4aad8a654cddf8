# A consumer group with one pod for each of three partitions. A fourth pod would
# join the group and force a rebalance, so there must never be one.
# "outrigger demo" releases this first.
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: consumer
spec:
  replicas: 3
  # An old pod counts until it has exited, and only then is it replaced.
  # This field is Outrigger's own; the rest is plain Argo Rollouts.
  podReplacementPolicy: TerminationComplete
  strategy:
    canary:
      maxSurge: 0        # Never more than 3 pods, however a weight rounds.
      maxUnavailable: 1  # Never fewer than 2 available.
      steps:
        - setWeight: 10  # 1 new pod, 2 old.
        - pause: {duration: 2s}
        - setWeight: 50
        - pause: {}      # Until a person promotes.
        - setWeight: 90
        - pause: {duration: 2s}
  selector:
    matchLabels:
      app: consumer
  template:
    metadata:
      labels:
        app: consumer
    spec:
      containers:
        # Stands in for a consumer that takes a moment to leave its group.
        - name: consumer
          image: busybox:1.36
          command: [sh, -c, 'trap "sleep 2; exit 0" TERM; while true; do sleep 1; done']
