# Code generated from internal/olm. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    helm.sh/resource-policy: keep
  name: rollouts.argoproj.io
spec:
  group: argoproj.io
  names:
    kind: Rollout
    listKind: RolloutList
    plural: rollouts
    shortNames:
    - ro
    singular: rollout
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - description: Pods asked for
      jsonPath: .spec.replicas
      name: Desired
      type: integer
    - description: Pods of all revisions
      jsonPath: .status.replicas
      name: Current
      type: integer
    - description: Pods that run the current template
      jsonPath: .status.updatedReplicas
      name: Up-to-date
      type: integer
    - description: Pods that have been ready for minReadySeconds
      jsonPath: .status.availableReplicas
      name: Available
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - description: Healthy, Progressing, Paused or Degraded
      jsonPath: .status.phase
      name: Phase
      priority: 1
      type: string
    - description: Canary steps finished
      jsonPath: .status.currentStepIndex
      name: Step
      priority: 1
      type: integer
    - description: Why the Rollout is in its phase
      jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Rollout runs a set of identical pods, as a Deployment does, and releases each
          new pod template gradually, as a canary or by blue-green cutover.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: The pods to run and how to release changes to them.
            properties:
              analysis:
                description: How many finished AnalysisRuns and Experiments to keep.
                properties:
                  successfulRunHistoryLimit:
                    description: Successful runs to keep, and separately experiments.
                      Default 5.
                    format: int32
                    type: integer
                  unsuccessfulRunHistoryLimit:
                    description: Failed, Error and Inconclusive runs to keep, and
                      separately experiments. Default 5.
                    format: int32
                    type: integer
                type: object
              disruptionBudget:
                description: |-
                  Keeps one PodDisruptionBudget for each serving ReplicaSet, so that a node
                  drain cannot empty the stable or the new version. Outrigger only.
                properties:
                  maxUnavailable:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      Pods of each ReplicaSet that may be unavailable through eviction: a number,
                      or a percentage of its size n. Between 1 and n - 1 pods are kept whatever
                      the value; a lone pod can be evicted. Excludes minAvailable.
                    x-kubernetes-int-or-string: true
                  minAvailable:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      Pods of each ReplicaSet that evictions must leave available: a number, or a
                      percentage of its size n. Between 1 and n - 1 pods are kept whatever the
                      value; a lone pod can be evicted. Excludes maxUnavailable.
                    x-kubernetes-int-or-string: true
                type: object
              minReadySeconds:
                description: Seconds that a pod must stay ready before it counts as
                  available. Default 0.
                format: int32
                type: integer
              paused:
                description: Holds the update where it is until cleared.
                type: boolean
              podReplacementPolicy:
                description: |-
                  When a removed pod stops counting toward replicas + maxSurge:
                  TerminationStarted (the default), as soon as it is told to stop, or
                  TerminationComplete, only once it is gone. Outrigger only.
                enum:
                - TerminationStarted
                - TerminationComplete
                type: string
              progressDeadlineAbort:
                description: Aborts an update that passes its progress deadline. By
                  default it is only reported.
                type: boolean
              progressDeadlineSeconds:
                description: |-
                  Seconds without progress after which the Rollout is Degraded. Time spent in
                  pauses, analysis steps and experiment steps does not count. Default 600.
                format: int32
                type: integer
              replicas:
                description: Number of pods to run. Default 1.
                format: int32
                type: integer
              restartAt:
                description: |-
                  Once this time has come, pods created before it are replaced a few at a
                  time, without a new revision.
                format: date-time
                type: string
              revisionHistoryLimit:
                description: Number of old, empty ReplicaSets kept to roll back to.
                  Default 10.
                format: int32
                type: integer
              rollbackWindow:
                description: Lets a return to a recent revision skip steps and analysis.
                properties:
                  revisions:
                    description: How many revisions before the stable one are inside
                      the window.
                    format: int32
                    type: integer
                type: object
              selector:
                description: |-
                  Selects the Rollout's pods. It must match the template's labels and cannot
                  be changed. With workloadRef it defaults to the workload's selector.
                properties:
                  matchExpressions:
                    items:
                      properties:
                        key:
                          type: string
                        operator:
                          type: string
                        values:
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    type: object
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: the selector of a Rollout is immutable
                  rule: self == oldSelf
              strategy:
                description: How a new template replaces the old one. Set exactly
                  one of canary and blueGreen.
                properties:
                  blueGreen:
                    description: Starts the new version beside the old one, then moves
                      all traffic at once.
                    properties:
                      abortScaleDownDelaySeconds:
                        description: Seconds that an aborted version keeps its pods;
                          0 keeps them indefinitely. Default 30.
                        format: int32
                        type: integer
                      activeMetadata:
                        description: Labels and annotations that pods carry only while
                          they are the active version.
                        properties:
                          annotations:
                            additionalProperties:
                              type: string
                            description: Annotations to add to the pods.
                            type: object
                          labels:
                            additionalProperties:
                              type: string
                            description: Labels to add to the pods.
                            type: object
                        type: object
                      activeService:
                        description: Service that carries live traffic. Its selector
                          moves to the new version at cutover.
                        type: string
                      antiAffinity:
                        description: Keeps new pods off the nodes that run stable
                          pods.
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: New pods avoid nodes with stable pods where
                              they can. Excludes the required form.
                            properties:
                              weight:
                                description: Strength of the preference against the
                                  pod's other ones, from 1 to 100.
                                format: int32
                                type: integer
                            required:
                            - weight
                            type: object
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: |-
                              Set to {} to keep new pods Pending rather than share a node with stable
                              pods. Excludes the preferred form.
                            type: object
                        type: object
                      autoPromotionEnabled:
                        description: Whether cutover happens without a promote command.
                          Default true.
                        type: boolean
                      autoPromotionSeconds:
                        description: |-
                          Seconds to pause before an automatic cutover. Default 0. Ignored when
                          autoPromotionEnabled is false.
                        format: int32
                        type: integer
                      maxUnavailable:
                        anyOf:
                        - type: integer
                        - type: string
                        description: |-
                          Pods that may be unavailable during a restart: a number, or a percentage
                          rounded down. A restart always takes at least one. Default 25%.
                        x-kubernetes-int-or-string: true
                      postPromotionAnalysis:
                        description: Analysis that runs after cutover. If it fails,
                          traffic goes back to the previous version.
                        properties:
                          analysisRunMetadata:
                            description: Labels and annotations for the AnalysisRun.
                            properties:
                              annotations:
                                additionalProperties:
                                  type: string
                                description: Annotations to add to the run.
                                type: object
                              labels:
                                additionalProperties:
                                  type: string
                                description: Labels to add to the run.
                                type: object
                            type: object
                          args:
                            description: Values for the arguments that the templates
                              declare.
                            items:
                              description: AnalysisRunArgument is a value that a Rollout
                                passes to an analysis.
                              properties:
                                name:
                                  description: Name of an argument that a template
                                    declares.
                                  type: string
                                value:
                                  description: A literal value.
                                  type: string
                                valueFrom:
                                  description: Takes the value from the Rollout when
                                    the run is created.
                                  properties:
                                    fieldRef:
                                      description: A field of the Rollout.
                                      properties:
                                        fieldPath:
                                          description: Path to a single value in the
                                            Rollout, such as metadata.labels['region'].
                                          type: string
                                      required:
                                      - fieldPath
                                      type: object
                                    podTemplateHashValue:
                                      description: 'The pod-template hash of one version:
                                        Stable or Latest.'
                                      type: string
                                  type: object
                              required:
                              - name
                              type: object
                            type: array
                          dryRun:
                            description: Metrics that are measured but cannot affect
                              the result.
                            items:
                              description: DryRun selects metrics that cannot affect
                                a run's result.
                              properties:
                                metricName:
                                  description: Unanchored regular expression for metric
                                    names. It must match at least one.
                                  type: string
                              required:
                              - metricName
                              type: object
                            type: array
                          measurementRetention:
                            description: Metrics that keep another number of measurements
                              than the usual 10.
                            items:
                              description: MeasurementRetention sets how many measurements
                                some metrics keep.
                              properties:
                                limit:
                                  description: How many of the latest measurements
                                    stay in the run's status.
                                  format: int32
                                  type: integer
                                metricName:
                                  description: Unanchored regular expression for metric
                                    names. It must match at least one.
                                  type: string
                              required:
                              - limit
                              - metricName
                              type: object
                            type: array
                          templates:
                            description: The templates whose metrics are merged into
                              one run.
                            items:
                              description: AnalysisTemplateRef names an AnalysisTemplate
                                or a ClusterAnalysisTemplate.
                              properties:
                                clusterScope:
                                  description: Whether templateName is a ClusterAnalysisTemplate.
                                    Default false.
                                  type: boolean
                                templateName:
                                  description: Name of the template.
                                  type: string
                              type: object
                            type: array
                        type: object
                      prePromotionAnalysis:
                        description: Analysis that must succeed before cutover.
                        properties:
                          analysisRunMetadata:
                            description: Labels and annotations for the AnalysisRun.
                            properties:
                              annotations:
                                additionalProperties:
                                  type: string
                                description: Annotations to add to the run.
                                type: object
                              labels:
                                additionalProperties:
                                  type: string
                                description: Labels to add to the run.
                                type: object
                            type: object
                          args:
                            description: Values for the arguments that the templates
                              declare.
                            items:
                              description: AnalysisRunArgument is a value that a Rollout
                                passes to an analysis.
                              properties:
                                name:
                                  description: Name of an argument that a template
                                    declares.
                                  type: string
                                value:
                                  description: A literal value.
                                  type: string
                                valueFrom:
                                  description: Takes the value from the Rollout when
                                    the run is created.
                                  properties:
                                    fieldRef:
                                      description: A field of the Rollout.
                                      properties:
                                        fieldPath:
                                          description: Path to a single value in the
                                            Rollout, such as metadata.labels['region'].
                                          type: string
                                      required:
                                      - fieldPath
                                      type: object
                                    podTemplateHashValue:
                                      description: 'The pod-template hash of one version:
                                        Stable or Latest.'
                                      type: string
                                  type: object
                              required:
                              - name
                              type: object
                            type: array
                          dryRun:
                            description: Metrics that are measured but cannot affect
                              the result.
                            items:
                              description: DryRun selects metrics that cannot affect
                                a run's result.
                              properties:
                                metricName:
                                  description: Unanchored regular expression for metric
                                    names. It must match at least one.
                                  type: string
                              required:
                              - metricName
                              type: object
                            type: array
                          measurementRetention:
                            description: Metrics that keep another number of measurements
                              than the usual 10.
                            items:
                              description: MeasurementRetention sets how many measurements
                                some metrics keep.
                              properties:
                                limit:
                                  description: How many of the latest measurements
                                    stay in the run's status.
                                  format: int32
                                  type: integer
                                metricName:
                                  description: Unanchored regular expression for metric
                                    names. It must match at least one.
                                  type: string
                              required:
                              - limit
                              - metricName
                              type: object
                            type: array
                          templates:
                            description: The templates whose metrics are merged into
                              one run.
                            items:
                              description: AnalysisTemplateRef names an AnalysisTemplate
                                or a ClusterAnalysisTemplate.
                              properties:
                                clusterScope:
                                  description: Whether templateName is a ClusterAnalysisTemplate.
                                    Default false.
                                  type: boolean
                                templateName:
                                  description: Name of the template.
                                  type: string
                              type: object
                            type: array
                        type: object
                      previewMetadata:
                        description: Labels and annotations that pods carry only while
                          they are the preview.
                        properties:
                          annotations:
                            additionalProperties:
                              type: string
                            description: Annotations to add to the pods.
                            type: object
                          labels:
                            additionalProperties:
                              type: string
                            description: Labels to add to the pods.
                            type: object
                        type: object
                      previewReplicaCount:
                        description: Pods of the new version to run until it is approved.
                          Default spec.replicas.
                        format: int32
                        type: integer
                      previewService:
                        description: Service that selects the new version from the
                          start, for testing before cutover.
                        type: string
                      scaleDownDelayRevisionLimit:
                        description: |-
                          How many old ReplicaSets may wait out scaleDownDelaySeconds together; older
                          ones go at once. No limit by default.
                        format: int32
                        type: integer
                      scaleDownDelaySeconds:
                        description: Seconds that the previous version keeps its pods
                          after promotion. Default 30.
                        format: int32
                        type: integer
                    required:
                    - activeService
                    type: object
                  canary:
                    description: Moves pods, and traffic with them, to the new version
                      step by step.
                    properties:
                      abortScaleDownDelaySeconds:
                        description: With a router, seconds that an aborted canary
                          keeps its pods. Default 30.
                        format: int32
                        type: integer
                      analysis:
                        description: Analysis that runs alongside the steps and aborts
                          the update if it fails.
                        properties:
                          analysisRunMetadata:
                            description: Labels and annotations for the AnalysisRun.
                            properties:
                              annotations:
                                additionalProperties:
                                  type: string
                                description: Annotations to add to the run.
                                type: object
                              labels:
                                additionalProperties:
                                  type: string
                                description: Labels to add to the run.
                                type: object
                            type: object
                          args:
                            description: Values for the arguments that the templates
                              declare.
                            items:
                              description: AnalysisRunArgument is a value that a Rollout
                                passes to an analysis.
                              properties:
                                name:
                                  description: Name of an argument that a template
                                    declares.
                                  type: string
                                value:
                                  description: A literal value.
                                  type: string
                                valueFrom:
                                  description: Takes the value from the Rollout when
                                    the run is created.
                                  properties:
                                    fieldRef:
                                      description: A field of the Rollout.
                                      properties:
                                        fieldPath:
                                          description: Path to a single value in the
                                            Rollout, such as metadata.labels['region'].
                                          type: string
                                      required:
                                      - fieldPath
                                      type: object
                                    podTemplateHashValue:
                                      description: 'The pod-template hash of one version:
                                        Stable or Latest.'
                                      type: string
                                  type: object
                              required:
                              - name
                              type: object
                            type: array
                          dryRun:
                            description: Metrics that are measured but cannot affect
                              the result.
                            items:
                              description: DryRun selects metrics that cannot affect
                                a run's result.
                              properties:
                                metricName:
                                  description: Unanchored regular expression for metric
                                    names. It must match at least one.
                                  type: string
                              required:
                              - metricName
                              type: object
                            type: array
                          measurementRetention:
                            description: Metrics that keep another number of measurements
                              than the usual 10.
                            items:
                              description: MeasurementRetention sets how many measurements
                                some metrics keep.
                              properties:
                                limit:
                                  description: How many of the latest measurements
                                    stay in the run's status.
                                  format: int32
                                  type: integer
                                metricName:
                                  description: Unanchored regular expression for metric
                                    names. It must match at least one.
                                  type: string
                              required:
                              - limit
                              - metricName
                              type: object
                            type: array
                          startingStep:
                            description: Index, from 0, of the step at which the analysis
                              starts. Default 0.
                            format: int32
                            type: integer
                          templates:
                            description: The templates whose metrics are merged into
                              one run.
                            items:
                              description: AnalysisTemplateRef names an AnalysisTemplate
                                or a ClusterAnalysisTemplate.
                              properties:
                                clusterScope:
                                  description: Whether templateName is a ClusterAnalysisTemplate.
                                    Default false.
                                  type: boolean
                                templateName:
                                  description: Name of the template.
                                  type: string
                              type: object
                            type: array
                        type: object
                      antiAffinity:
                        description: Keeps canary pods off the nodes that run stable
                          pods.
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: New pods avoid nodes with stable pods where
                              they can. Excludes the required form.
                            properties:
                              weight:
                                description: Strength of the preference against the
                                  pod's other ones, from 1 to 100.
                                format: int32
                                type: integer
                            required:
                            - weight
                            type: object
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: |-
                              Set to {} to keep new pods Pending rather than share a node with stable
                              pods. Excludes the preferred form.
                            type: object
                        type: object
                      canaryMetadata:
                        description: Labels and annotations that pods carry only while
                          they are the canary.
                        properties:
                          annotations:
                            additionalProperties:
                              type: string
                            description: Annotations to add to the pods.
                            type: object
                          labels:
                            additionalProperties:
                              type: string
                            description: Labels to add to the pods.
                            type: object
                        type: object
                      canaryService:
                        description: Service whose selector is kept on the new version's
                          pods. Most routers need it.
                        type: string
                      drainSeconds:
                        description: |-
                          With a router, seconds between lowering a version's share of traffic and
                          removing its pods. Default 5; 0 is allowed. Outrigger only.
                        format: int32
                        minimum: 0
                        type: integer
                      dynamicStableScale:
                        description: |-
                          Shrinks the stable version as traffic leaves it, which saves pods and slows
                          an abort. Needs a router. By default stable keeps its full size.
                        type: boolean
                      enforceMaxSurge:
                        description: |-
                          Applies maxSurge to a canary with a router: each weight is reached in
                          increments that fit the surge. Outrigger only.
                        type: boolean
                      maxSurge:
                        anyOf:
                        - type: integer
                        - type: string
                        description: |-
                          How many pods may exist beyond spec.replicas: a number, or a percentage
                          rounded up. With 0 there are never more than spec.replicas, whatever a
                          weight rounds to. Default 25%. With a router it applies only under
                          enforceMaxSurge.
                        x-kubernetes-int-or-string: true
                      maxUnavailable:
                        anyOf:
                        - type: integer
                        - type: string
                        description: |-
                          How far available pods may fall below spec.replicas: a number, or a
                          percentage rounded down. Default 25%. If this and maxSurge both round to 0,
                          it is 1.
                        x-kubernetes-int-or-string: true
                      minPodsPerReplicaSet:
                        description: |-
                          With a router, the fewest pods that a serving version has, capped at
                          spec.replicas. Default 1.
                        format: int32
                        type: integer
                      pingPong:
                        description: |-
                          Two Services that swap the stable and canary roles at each promotion, so
                          that a serving Service never changes its selector.
                        properties:
                          pingService:
                            description: Service that is stable while status.canary.stablePingPong
                              is "ping".
                            type: string
                          pongService:
                            description: Service that is stable while status.canary.stablePingPong
                              is "pong" or empty.
                            type: string
                        required:
                        - pingService
                        - pongService
                        type: object
                      replicaProgressThreshold:
                        description: |-
                          How much of the canary must be available for the update to move on. By
                          default all of it.
                        properties:
                          type:
                            description: 'The unit of value: Percent (of the canary''s
                              desired pods) or Pods.'
                            type: string
                          value:
                            description: The percentage or number of canary pods that
                              must be available.
                            format: int32
                            type: integer
                        required:
                        - type
                        - value
                        type: object
                      scaleDownDelayRevisionLimit:
                        description: |-
                          How many old ReplicaSets may wait out scaleDownDelaySeconds together; older
                          ones go at once. No limit by default.
                        format: int32
                        type: integer
                      scaleDownDelaySeconds:
                        description: |-
                          Seconds that the previous version keeps its pods after promotion. Needs a
                          router and excludes dynamicStableScale. Default 30.
                        format: int32
                        type: integer
                      stableMetadata:
                        description: Labels and annotations that pods carry only while
                          they are the stable version.
                        properties:
                          annotations:
                            additionalProperties:
                              type: string
                            description: Annotations to add to the pods.
                            type: object
                          labels:
                            additionalProperties:
                              type: string
                            description: Labels to add to the pods.
                            type: object
                        type: object
                      stableService:
                        description: Service whose selector is kept on the stable
                          version's pods. Most routers need it.
                        type: string
                      steps:
                        description: |-
                          What to do, in order, before the new version becomes stable. Without steps
                          the pods are replaced as in a Deployment. A first deploy skips them, and
                          editing them starts an update in progress over.
                        items:
                          description: CanaryStep is one action of a canary. Set one
                            field.
                          properties:
                            analysis:
                              description: |-
                                Runs an analysis and waits for it to succeed. A failure aborts the update,
                                and an inconclusive result pauses it.
                              properties:
                                analysisRunMetadata:
                                  description: Labels and annotations for the AnalysisRun.
                                  properties:
                                    annotations:
                                      additionalProperties:
                                        type: string
                                      description: Annotations to add to the run.
                                      type: object
                                    labels:
                                      additionalProperties:
                                        type: string
                                      description: Labels to add to the run.
                                      type: object
                                  type: object
                                args:
                                  description: Values for the arguments that the templates
                                    declare.
                                  items:
                                    description: AnalysisRunArgument is a value that
                                      a Rollout passes to an analysis.
                                    properties:
                                      name:
                                        description: Name of an argument that a template
                                          declares.
                                        type: string
                                      value:
                                        description: A literal value.
                                        type: string
                                      valueFrom:
                                        description: Takes the value from the Rollout
                                          when the run is created.
                                        properties:
                                          fieldRef:
                                            description: A field of the Rollout.
                                            properties:
                                              fieldPath:
                                                description: Path to a single value
                                                  in the Rollout, such as metadata.labels['region'].
                                                type: string
                                            required:
                                            - fieldPath
                                            type: object
                                          podTemplateHashValue:
                                            description: 'The pod-template hash of
                                              one version: Stable or Latest.'
                                            type: string
                                        type: object
                                    required:
                                    - name
                                    type: object
                                  type: array
                                dryRun:
                                  description: Metrics that are measured but cannot
                                    affect the result.
                                  items:
                                    description: DryRun selects metrics that cannot
                                      affect a run's result.
                                    properties:
                                      metricName:
                                        description: Unanchored regular expression
                                          for metric names. It must match at least
                                          one.
                                        type: string
                                    required:
                                    - metricName
                                    type: object
                                  type: array
                                measurementRetention:
                                  description: Metrics that keep another number of
                                    measurements than the usual 10.
                                  items:
                                    description: MeasurementRetention sets how many
                                      measurements some metrics keep.
                                    properties:
                                      limit:
                                        description: How many of the latest measurements
                                          stay in the run's status.
                                        format: int32
                                        type: integer
                                      metricName:
                                        description: Unanchored regular expression
                                          for metric names. It must match at least
                                          one.
                                        type: string
                                    required:
                                    - limit
                                    - metricName
                                    type: object
                                  type: array
                                templates:
                                  description: The templates whose metrics are merged
                                    into one run.
                                  items:
                                    description: AnalysisTemplateRef names an AnalysisTemplate
                                      or a ClusterAnalysisTemplate.
                                    properties:
                                      clusterScope:
                                        description: Whether templateName is a ClusterAnalysisTemplate.
                                          Default false.
                                        type: boolean
                                      templateName:
                                        description: Name of the template.
                                        type: string
                                    type: object
                                  type: array
                              type: object
                            experiment:
                              description: Runs an Experiment and waits for it to
                                succeed.
                              properties:
                                analyses:
                                  description: Analyses to start once all pods are
                                    available.
                                  items:
                                    description: RolloutExperimentStepAnalysisTemplateRef
                                      is one analysis in an experiment step.
                                    properties:
                                      args:
                                        description: Values for the arguments that
                                          the template declares.
                                        items:
                                          description: AnalysisRunArgument is a value
                                            that a Rollout passes to an analysis.
                                          properties:
                                            name:
                                              description: Name of an argument that
                                                a template declares.
                                              type: string
                                            value:
                                              description: A literal value.
                                              type: string
                                            valueFrom:
                                              description: Takes the value from the
                                                Rollout when the run is created.
                                              properties:
                                                fieldRef:
                                                  description: A field of the Rollout.
                                                  properties:
                                                    fieldPath:
                                                      description: Path to a single
                                                        value in the Rollout, such
                                                        as metadata.labels['region'].
                                                      type: string
                                                  required:
                                                  - fieldPath
                                                  type: object
                                                podTemplateHashValue:
                                                  description: 'The pod-template hash
                                                    of one version: Stable or Latest.'
                                                  type: string
                                              type: object
                                          required:
                                          - name
                                          type: object
                                        type: array
                                      clusterScope:
                                        description: Whether templateName is a ClusterAnalysisTemplate.
                                          Default false.
                                        type: boolean
                                      name:
                                        description: Name of this analysis, unique
                                          in the experiment.
                                        type: string
                                      requiredForCompletion:
                                        description: Keeps the experiment running,
                                          past its duration, until this analysis finishes.
                                        type: boolean
                                      templateName:
                                        description: Name of the template to run.
                                        type: string
                                    required:
                                    - name
                                    - templateName
                                    type: object
                                  type: array
                                analysisRunMetadata:
                                  description: Labels and annotations for the experiment's
                                    AnalysisRuns.
                                  properties:
                                    annotations:
                                      additionalProperties:
                                        type: string
                                      description: Annotations to add to the run.
                                      type: object
                                    labels:
                                      additionalProperties:
                                        type: string
                                      description: Labels to add to the run.
                                      type: object
                                  type: object
                                dryRun:
                                  description: Metrics that are measured but cannot
                                    affect the result.
                                  items:
                                    description: DryRun selects metrics that cannot
                                      affect a run's result.
                                    properties:
                                      metricName:
                                        description: Unanchored regular expression
                                          for metric names. It must match at least
                                          one.
                                        type: string
                                    required:
                                    - metricName
                                    type: object
                                  type: array
                                duration:
                                  description: |-
                                    How long to run once all pods are available, such as 20m. Without it the
                                    experiment runs until its required analyses finish or it is terminated.
                                  type: string
                                scaleDownDelaySeconds:
                                  description: Seconds that the experiment keeps its
                                    pods after it ends. Default 30.
                                  format: int32
                                  type: integer
                                templates:
                                  description: The sets of pods to run, each a copy
                                    of the stable or the canary version.
                                  items:
                                    description: RolloutExperimentTemplate is one
                                      set of pods in an experiment step.
                                    properties:
                                      metadata:
                                        description: Labels and annotations to add
                                          to these pods.
                                        properties:
                                          annotations:
                                            additionalProperties:
                                              type: string
                                            description: Annotations to add to the
                                              pods.
                                            type: object
                                          labels:
                                            additionalProperties:
                                              type: string
                                            description: Labels to add to the pods.
                                            type: object
                                        type: object
                                      name:
                                        description: Name of this set, unique in the
                                          experiment.
                                        type: string
                                      replicas:
                                        description: Number of pods. Default 1.
                                        format: int32
                                        type: integer
                                      selector:
                                        description: Selector for this set's ReplicaSet.
                                          It defaults to that of the version copied.
                                        properties:
                                          matchExpressions:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              required:
                                              - key
                                              - operator
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          matchLabels:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      service:
                                        description: Creates a Service for these pods.
                                          A weight creates one too.
                                        properties:
                                          name:
                                            description: Name of the Service. It defaults
                                              to the ReplicaSet's.
                                            type: string
                                        type: object
                                      specRef:
                                        description: 'The version to copy: stable
                                          or canary.'
                                        type: string
                                      weight:
                                        description: |-
                                          Share of traffic for these pods, taken from stable's. Needs ALB, Istio, SMI
                                          or a router plugin. None by default.
                                        format: int32
                                        type: integer
                                    required:
                                    - name
                                    - specRef
                                    type: object
                                  type: array
                              required:
                              - templates
                              type: object
                            pause:
                              description: Waits for a time or, when written as {},
                                for a promote command.
                              properties:
                                duration:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: |-
                                    How long to wait: a number of seconds, or a duration such as 90s or 1h30m.
                                    Without it the pause lasts until a promote command.
                                  x-kubernetes-int-or-string: true
                              type: object
                            plugin:
                              description: Runs a step plugin and waits for it to
                                finish.
                              properties:
                                config:
                                  description: Settings passed to the plugin as they
                                    are.
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                name:
                                  description: Name of the plugin, as listed under
                                    stepPlugins in the controller's ConfigMap.
                                  type: string
                              required:
                              - name
                              type: object
                            setCanaryScale:
                              description: Sizes the canary apart from its traffic,
                                from this step on. Needs a router.
                              properties:
                                matchTrafficWeight:
                                  description: Ends an earlier setCanaryScale, so
                                    that size follows traffic again.
                                  type: boolean
                                minReplicas:
                                  description: The fewest pods that weight may come
                                    to, capped at spec.replicas. Outrigger only.
                                  format: int32
                                  minimum: 0
                                  type: integer
                                replicas:
                                  description: Sizes the canary to exactly this many
                                    pods.
                                  format: int32
                                  type: integer
                                weight:
                                  description: Sizes the canary as setWeight would
                                    at this weight.
                                  format: int32
                                  type: integer
                              type: object
                            setHeaderRoute:
                              description: Sends requests with certain headers to
                                the canary, whatever the weight.
                              properties:
                                match:
                                  description: The headers to look for. Leave it out
                                    to remove the route.
                                  items:
                                    description: HeaderRoutingMatch tests one request
                                      header.
                                    properties:
                                      headerName:
                                        description: Name of the request header.
                                        type: string
                                      headerValue:
                                        description: The test for its value. Set exactly
                                          one of exact, prefix and regex.
                                        properties:
                                          exact:
                                            description: Matches this value only.
                                            type: string
                                          prefix:
                                            description: Matches values that start
                                              with this.
                                            type: string
                                          regex:
                                            description: Matches by regular expression,
                                              in the router's own dialect.
                                            type: string
                                        type: object
                                    required:
                                    - headerName
                                    - headerValue
                                    type: object
                                  type: array
                                name:
                                  description: Name of the route. It must be listed
                                    in trafficRouting.managedRoutes.
                                  type: string
                              type: object
                            setMirrorRoute:
                              description: Copies requests to the canary and discards
                                its responses.
                              properties:
                                match:
                                  description: |-
                                    The requests to copy: those that pass every test of any one entry. Leave it
                                    out to remove the route.
                                  items:
                                    description: RouteMatch selects the requests that
                                      pass all of its tests.
                                    properties:
                                      headers:
                                        additionalProperties:
                                          description: StringMatch tests a string.
                                            Set exactly one field.
                                          properties:
                                            exact:
                                              description: Matches this value only.
                                              type: string
                                            prefix:
                                              description: Matches values that start
                                                with this.
                                              type: string
                                            regex:
                                              description: Matches by regular expression,
                                                in the router's own dialect.
                                              type: string
                                          type: object
                                        description: Tests for headers, by header
                                          name.
                                        type: object
                                      method:
                                        description: The test for the HTTP method.
                                        properties:
                                          exact:
                                            description: Matches this value only.
                                            type: string
                                          prefix:
                                            description: Matches values that start
                                              with this.
                                            type: string
                                          regex:
                                            description: Matches by regular expression,
                                              in the router's own dialect.
                                            type: string
                                        type: object
                                      path:
                                        description: The test for the URL path.
                                        properties:
                                          exact:
                                            description: Matches this value only.
                                            type: string
                                          prefix:
                                            description: Matches values that start
                                              with this.
                                            type: string
                                          regex:
                                            description: Matches by regular expression,
                                              in the router's own dialect.
                                            type: string
                                        type: object
                                    type: object
                                  type: array
                                name:
                                  description: Name of the route. It must be listed
                                    in trafficRouting.managedRoutes.
                                  type: string
                                percentage:
                                  description: Percentage of matching requests to
                                    copy. Default 100.
                                  format: int32
                                  type: integer
                              required:
                              - name
                              type: object
                            setWeight:
                              description: |-
                                The canary's share of traffic, from 0 to 100 (or maxTrafficWeight). Without
                                a router it is the closest split of pods that maxSurge allows.
                              format: int32
                              type: integer
                          type: object
                        type: array
                      trafficRouting:
                        description: The routers that split traffic. Without one,
                          a weight is approximated by pod counts.
                        properties:
                          alb:
                            description: Splits traffic with an Ingress of the AWS
                              Load Balancer Controller.
                            properties:
                              annotationPrefix:
                                description: Prefix of the action annotations. Default
                                  alb.ingress.kubernetes.io.
                                type: string
                              ingress:
                                description: The Ingress to annotate. Excludes ingresses.
                                type: string
                              ingresses:
                                description: Several Ingresses to annotate. Excludes
                                  ingress.
                                items:
                                  type: string
                                type: array
                              rootService:
                                description: |-
                                  Backend name in the Ingress rule, which also names the action. It defaults
                                  to stableService and is required with pingPong.
                                type: string
                              servicePort:
                                description: Port of the stable and canary Services
                                  that receives the traffic.
                                format: int32
                                type: integer
                              stickinessConfig:
                                description: Keeps a client on the version that it
                                  first reached.
                                properties:
                                  durationSeconds:
                                    description: Seconds that a client stays with
                                      its target group.
                                    format: int64
                                    type: integer
                                  enabled:
                                    description: Whether clients stay with a target
                                      group.
                                    type: boolean
                                required:
                                - durationSeconds
                                - enabled
                                type: object
                            required:
                            - servicePort
                            type: object
                          ambassador:
                            description: Splits traffic with Ambassador (Emissary)
                              Mappings.
                            properties:
                              mappings:
                                description: Mappings that route to the stable Service.
                                  They must not have a weight.
                                items:
                                  type: string
                                type: array
                            required:
                            - mappings
                            type: object
                          apisix:
                            description: Splits traffic with an Apache APISIX route.
                            properties:
                              route:
                                description: The ApisixRoute whose backend weights
                                  are set.
                                properties:
                                  name:
                                    description: Name of the ApisixRoute.
                                    type: string
                                  rules:
                                    description: Names of the HTTP rules to edit.
                                      By default, the rule named like the route.
                                    items:
                                      type: string
                                    type: array
                                required:
                                - name
                                type: object
                            type: object
                          appMesh:
                            description: Splits traffic with AWS App Mesh.
                            properties:
                              virtualNodeGroup:
                                description: The VirtualNodes that stand for the two
                                  versions.
                                properties:
                                  canaryVirtualNodeRef:
                                    description: VirtualNode whose pod selector is
                                      kept on the canary's pods.
                                    properties:
                                      name:
                                        description: Name of a VirtualNode in the
                                          Rollout's namespace.
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  stableVirtualNodeRef:
                                    description: VirtualNode whose pod selector is
                                      kept on the stable pods.
                                    properties:
                                      name:
                                        description: Name of a VirtualNode in the
                                          Rollout's namespace.
                                        type: string
                                    required:
                                    - name
                                    type: object
                                required:
                                - canaryVirtualNodeRef
                                - stableVirtualNodeRef
                                type: object
                              virtualService:
                                description: The VirtualService whose router's weights
                                  are set.
                                properties:
                                  name:
                                    description: Name of the VirtualService.
                                    type: string
                                  routes:
                                    description: Names of the routes to edit, each
                                      with exactly two targets. All by default.
                                    items:
                                      type: string
                                    type: array
                                required:
                                - name
                                type: object
                            type: object
                          istio:
                            description: Splits traffic with Istio VirtualServices.
                            properties:
                              destinationRule:
                                description: Splits between subsets of one host instead
                                  of between two Services.
                                properties:
                                  additionalSubsetNames:
                                    description: Other subsets that keep their weights,
                                      which come out of stable's share.
                                    items:
                                      type: string
                                    type: array
                                  canarySubsetName:
                                    description: Subset whose labels are kept on the
                                      canary's pods.
                                    type: string
                                  name:
                                    description: Name of the DestinationRule.
                                    type: string
                                  stableSubsetName:
                                    description: Subset whose labels are kept on the
                                      stable pods.
                                    type: string
                                required:
                                - canarySubsetName
                                - name
                                - stableSubsetName
                                type: object
                              virtualService:
                                description: The VirtualService whose weights are
                                  set. Excludes virtualServices.
                                properties:
                                  name:
                                    description: Name of the VirtualService, or name.namespace
                                      for one in another namespace.
                                    type: string
                                  routes:
                                    description: Names of the HTTP routes to edit.
                                      A lone route need not be named.
                                    items:
                                      type: string
                                    type: array
                                  tcpRoutes:
                                    description: The TCP routes to edit. A lone route
                                      need not be listed.
                                    items:
                                      description: TCPRoute identifies a TCP route
                                        of a VirtualService by what it matches.
                                      properties:
                                        port:
                                          description: The port that the route matches.
                                          format: int64
                                          type: integer
                                      type: object
                                    type: array
                                  tlsRoutes:
                                    description: The TLS routes to edit. A lone route
                                      need not be listed.
                                    items:
                                      description: TLSRoute identifies a TLS route
                                        of a VirtualService by what it matches.
                                      properties:
                                        port:
                                          description: The port that the route matches.
                                          format: int64
                                          type: integer
                                        sniHosts:
                                          description: The server names that the route
                                            matches.
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    type: array
                                required:
                                - name
                                type: object
                              virtualServices:
                                description: Several VirtualServices that get the
                                  same weights. Excludes virtualService.
                                items:
                                  description: IstioVirtualService selects routes
                                    of a VirtualService.
                                  properties:
                                    name:
                                      description: Name of the VirtualService, or
                                        name.namespace for one in another namespace.
                                      type: string
                                    routes:
                                      description: Names of the HTTP routes to edit.
                                        A lone route need not be named.
                                      items:
                                        type: string
                                      type: array
                                    tcpRoutes:
                                      description: The TCP routes to edit. A lone
                                        route need not be listed.
                                      items:
                                        description: TCPRoute identifies a TCP route
                                          of a VirtualService by what it matches.
                                        properties:
                                          port:
                                            description: The port that the route matches.
                                            format: int64
                                            type: integer
                                        type: object
                                      type: array
                                    tlsRoutes:
                                      description: The TLS routes to edit. A lone
                                        route need not be listed.
                                      items:
                                        description: TLSRoute identifies a TLS route
                                          of a VirtualService by what it matches.
                                        properties:
                                          port:
                                            description: The port that the route matches.
                                            format: int64
                                            type: integer
                                          sniHosts:
                                            description: The server names that the
                                              route matches.
                                            items:
                                              type: string
                                            type: array
                                        type: object
                                      type: array
                                  required:
                                  - name
                                  type: object
                                type: array
                            type: object
                          managedRoutes:
                            description: |-
                              The header and mirror routes that steps may create, highest precedence
                              first. Routes with these names are removed when an update ends, so do not
                              list one of your own.
                            items:
                              description: ManagedRoute names a route that the controller
                                owns.
                              properties:
                                name:
                                  description: The name used by setHeaderRoute or
                                    setMirrorRoute steps.
                                  type: string
                              required:
                              - name
                              type: object
                            type: array
                          maxTrafficWeight:
                            description: |-
                              The weight that means all traffic; 1000 allows steps of 0.1%. Needs NGINX
                              or a plugin. Default 100.
                            format: int32
                            type: integer
                          nginx:
                            description: Splits traffic with a canary Ingress for
                              ingress-nginx.
                            properties:
                              additionalIngressAnnotations:
                                additionalProperties:
                                  type: string
                                description: Annotations for the canary Ingress whose
                                  keys get annotationPrefix, such as canary-by-header.
                                type: object
                              annotationPrefix:
                                description: Prefix of the canary annotations. Default
                                  nginx.ingress.kubernetes.io.
                                type: string
                              canaryIngressAnnotations:
                                additionalProperties:
                                  type: string
                                description: Annotations for the canary Ingress whose
                                  keys are used as written.
                                type: object
                              stableIngress:
                                description: The Ingress that routes to the stable
                                  Service. Excludes stableIngresses.
                                type: string
                              stableIngresses:
                                description: Several Ingresses that route to the stable
                                  Service. Excludes stableIngress.
                                items:
                                  type: string
                                type: array
                            type: object
                          plugins:
                            description: Settings for router plugins, by plugin name,
                              such as argoproj-labs/gatewayAPI.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          smi:
                            description: Splits traffic with a Service Mesh Interface
                              TrafficSplit.
                            properties:
                              rootService:
                                description: The Service that clients call. It defaults
                                  to stableService.
                                type: string
                              trafficSplitName:
                                description: Name of the TrafficSplit. It defaults
                                  to the Rollout's.
                                type: string
                            type: object
                          traefik:
                            description: Splits traffic with a weighted TraefikService.
                            properties:
                              weightedTraefikServiceName:
                                description: A TraefikService whose weighted list
                                  has the stable and the canary Service.
                                type: string
                            required:
                            - weightedTraefikServiceName
                            type: object
                        type: object
                    type: object
                type: object
              template:
                description: |-
                  The pod to run, written as in a Deployment (see "kubectl explain
                  deployment.spec.template"). Any change starts an update. Leave it out when
                  workloadRef is set.
                properties:
                  metadata:
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        type: object
                    type: object
                  spec:
                    properties:
                      activeDeadlineSeconds:
                        format: int64
                        type: integer
                      affinity:
                        properties:
                          nodeAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    preference:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchFields:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    weight:
                                      format: int32
                                      type: integer
                                  required:
                                  - preference
                                  - weight
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                properties:
                                  nodeSelectorTerms:
                                    items:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchFields:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - nodeSelectorTerms
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                          podAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    podAffinityTerm:
                                      properties:
                                        labelSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        matchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        mismatchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        namespaceSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        namespaces:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        topologyKey:
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    weight:
                                      format: int32
                                      type: integer
                                  required:
                                  - podAffinityTerm
                                  - weight
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                          podAntiAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    podAffinityTerm:
                                      properties:
                                        labelSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        matchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        mismatchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        namespaceSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        namespaces:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        topologyKey:
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    weight:
                                      format: int32
                                      type: integer
                                  required:
                                  - podAffinityTerm
                                  - weight
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                        type: object
                      automountServiceAccountToken:
                        type: boolean
                      containers:
                        items:
                          properties:
                            args:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            command:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            env:
                              items:
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                  valueFrom:
                                    properties:
                                      configMapKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fieldRef:
                                        properties:
                                          apiVersion:
                                            type: string
                                          fieldPath:
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fileKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          optional:
                                            default: false
                                            type: boolean
                                          path:
                                            type: string
                                          volumeName:
                                            type: string
                                        required:
                                        - key
                                        - path
                                        - volumeName
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      resourceFieldRef:
                                        properties:
                                          containerName:
                                            type: string
                                          divisor:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            type: string
                                        required:
                                        - resource
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    type: object
                                required:
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - name
                              x-kubernetes-list-type: map
                            envFrom:
                              items:
                                properties:
                                  configMapRef:
                                    properties:
                                      name:
                                        default: ""
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  prefix:
                                    type: string
                                  secretRef:
                                    properties:
                                      name:
                                        default: ""
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                    x-kubernetes-map-type: atomic
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            image:
                              type: string
                            imagePullPolicy:
                              type: string
                            lifecycle:
                              properties:
                                postStart:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          format: int64
                                          type: integer
                                      required:
                                      - seconds
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                  type: object
                                preStop:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          format: int64
                                          type: integer
                                      required:
                                      - seconds
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                  type: object
                                stopSignal:
                                  type: string
                              type: object
                            livenessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            name:
                              type: string
                            ports:
                              items:
                                properties:
                                  containerPort:
                                    format: int32
                                    type: integer
                                  hostIP:
                                    type: string
                                  hostPort:
                                    format: int32
                                    type: integer
                                  name:
                                    type: string
                                  protocol:
                                    default: TCP
                                    type: string
                                required:
                                - containerPort
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - containerPort
                              - protocol
                              x-kubernetes-list-type: map
                            readinessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            resizePolicy:
                              items:
                                properties:
                                  resourceName:
                                    type: string
                                  restartPolicy:
                                    type: string
                                required:
                                - resourceName
                                - restartPolicy
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            resources:
                              properties:
                                claims:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      request:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                limits:
                                  x-kubernetes-preserve-unknown-fields: true
                                requests:
                                  x-kubernetes-preserve-unknown-fields: true
                              type: object
                            restartPolicy:
                              type: string
                            restartPolicyRules:
                              items:
                                properties:
                                  action:
                                    type: string
                                  exitCodes:
                                    properties:
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          format: int32
                                          type: integer
                                        type: array
                                        x-kubernetes-list-type: set
                                    required:
                                    - operator
                                    type: object
                                required:
                                - action
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            securityContext:
                              properties:
                                allowPrivilegeEscalation:
                                  type: boolean
                                appArmorProfile:
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - type
                                  type: object
                                capabilities:
                                  properties:
                                    add:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    drop:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                privileged:
                                  type: boolean
                                procMount:
                                  type: string
                                readOnlyRootFilesystem:
                                  type: boolean
                                runAsGroup:
                                  format: int64
                                  type: integer
                                runAsNonRoot:
                                  type: boolean
                                runAsUser:
                                  format: int64
                                  type: integer
                                seLinuxOptions:
                                  properties:
                                    level:
                                      type: string
                                    role:
                                      type: string
                                    type:
                                      type: string
                                    user:
                                      type: string
                                  type: object
                                seccompProfile:
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - type
                                  type: object
                                windowsOptions:
                                  properties:
                                    gmsaCredentialSpec:
                                      type: string
                                    gmsaCredentialSpecName:
                                      type: string
                                    hostProcess:
                                      type: boolean
                                    runAsUserName:
                                      type: string
                                  type: object
                              type: object
                            startupProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            stdin:
                              type: boolean
                            stdinOnce:
                              type: boolean
                            terminationMessagePath:
                              type: string
                            terminationMessagePolicy:
                              type: string
                            tty:
                              type: boolean
                            volumeDevices:
                              items:
                                properties:
                                  devicePath:
                                    type: string
                                  name:
                                    type: string
                                required:
                                - devicePath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - devicePath
                              x-kubernetes-list-type: map
                            volumeMounts:
                              items:
                                properties:
                                  bindMountOptions:
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: set
                                  mountPath:
                                    type: string
                                  mountPropagation:
                                    type: string
                                  name:
                                    type: string
                                  readOnly:
                                    type: boolean
                                  recursiveReadOnly:
                                    type: string
                                  subPath:
                                    type: string
                                  subPathExpr:
                                    type: string
                                required:
                                - mountPath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - mountPath
                              x-kubernetes-list-type: map
                            workingDir:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      dnsConfig:
                        properties:
                          nameservers:
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          options:
                            items:
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          searches:
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      dnsPolicy:
                        type: string
                      enableServiceLinks:
                        type: boolean
                      ephemeralContainers:
                        items:
                          properties:
                            args:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            command:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            env:
                              items:
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                  valueFrom:
                                    properties:
                                      configMapKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fieldRef:
                                        properties:
                                          apiVersion:
                                            type: string
                                          fieldPath:
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fileKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          optional:
                                            default: false
                                            type: boolean
                                          path:
                                            type: string
                                          volumeName:
                                            type: string
                                        required:
                                        - key
                                        - path
                                        - volumeName
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      resourceFieldRef:
                                        properties:
                                          containerName:
                                            type: string
                                          divisor:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            type: string
                                        required:
                                        - resource
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    type: object
                                required:
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - name
                              x-kubernetes-list-type: map
                            envFrom:
                              items:
                                properties:
                                  configMapRef:
                                    properties:
                                      name:
                                        default: ""
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  prefix:
                                    type: string
                                  secretRef:
                                    properties:
                                      name:
                                        default: ""
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                    x-kubernetes-map-type: atomic
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            image:
                              type: string
                            imagePullPolicy:
                              type: string
                            lifecycle:
                              properties:
                                postStart:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          format: int64
                                          type: integer
                                      required:
                                      - seconds
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                  type: object
                                preStop:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          format: int64
                                          type: integer
                                      required:
                                      - seconds
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                  type: object
                                stopSignal:
                                  type: string
                              type: object
                            livenessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            name:
                              type: string
                            ports:
                              items:
                                properties:
                                  containerPort:
                                    format: int32
                                    type: integer
                                  hostIP:
                                    type: string
                                  hostPort:
                                    format: int32
                                    type: integer
                                  name:
                                    type: string
                                  protocol:
                                    default: TCP
                                    type: string
                                required:
                                - containerPort
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - containerPort
                              - protocol
                              x-kubernetes-list-type: map
                            readinessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            resizePolicy:
                              items:
                                properties:
                                  resourceName:
                                    type: string
                                  restartPolicy:
                                    type: string
                                required:
                                - resourceName
                                - restartPolicy
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            resources:
                              properties:
                                claims:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      request:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                limits:
                                  x-kubernetes-preserve-unknown-fields: true
                                requests:
                                  x-kubernetes-preserve-unknown-fields: true
                              type: object
                            restartPolicy:
                              type: string
                            restartPolicyRules:
                              items:
                                properties:
                                  action:
                                    type: string
                                  exitCodes:
                                    properties:
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          format: int32
                                          type: integer
                                        type: array
                                        x-kubernetes-list-type: set
                                    required:
                                    - operator
                                    type: object
                                required:
                                - action
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            securityContext:
                              properties:
                                allowPrivilegeEscalation:
                                  type: boolean
                                appArmorProfile:
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - type
                                  type: object
                                capabilities:
                                  properties:
                                    add:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    drop:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                privileged:
                                  type: boolean
                                procMount:
                                  type: string
                                readOnlyRootFilesystem:
                                  type: boolean
                                runAsGroup:
                                  format: int64
                                  type: integer
                                runAsNonRoot:
                                  type: boolean
                                runAsUser:
                                  format: int64
                                  type: integer
                                seLinuxOptions:
                                  properties:
                                    level:
                                      type: string
                                    role:
                                      type: string
                                    type:
                                      type: string
                                    user:
                                      type: string
                                  type: object
                                seccompProfile:
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - type
                                  type: object
                                windowsOptions:
                                  properties:
                                    gmsaCredentialSpec:
                                      type: string
                                    gmsaCredentialSpecName:
                                      type: string
                                    hostProcess:
                                      type: boolean
                                    runAsUserName:
                                      type: string
                                  type: object
                              type: object
                            startupProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            stdin:
                              type: boolean
                            stdinOnce:
                              type: boolean
                            targetContainerName:
                              type: string
                            terminationMessagePath:
                              type: string
                            terminationMessagePolicy:
                              type: string
                            tty:
                              type: boolean
                            volumeDevices:
                              items:
                                properties:
                                  devicePath:
                                    type: string
                                  name:
                                    type: string
                                required:
                                - devicePath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - devicePath
                              x-kubernetes-list-type: map
                            volumeMounts:
                              items:
                                properties:
                                  bindMountOptions:
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: set
                                  mountPath:
                                    type: string
                                  mountPropagation:
                                    type: string
                                  name:
                                    type: string
                                  readOnly:
                                    type: boolean
                                  recursiveReadOnly:
                                    type: string
                                  subPath:
                                    type: string
                                  subPathExpr:
                                    type: string
                                required:
                                - mountPath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - mountPath
                              x-kubernetes-list-type: map
                            workingDir:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      evictionResponders:
                        items:
                          properties:
                            name:
                              minLength: 1
                              type: string
                            priority:
                              format: int32
                              maximum: 100000
                              minimum: 0
                              type: integer
                          required:
                          - name
                          - priority
                          type: object
                          x-kubernetes-map-type: atomic
                        maxItems: 10
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      hostAliases:
                        items:
                          properties:
                            hostnames:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            ip:
                              type: string
                          required:
                          - ip
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - ip
                        x-kubernetes-list-type: map
                      hostIPC:
                        type: boolean
                      hostNetwork:
                        type: boolean
                      hostPID:
                        type: boolean
                      hostUsers:
                        type: boolean
                      hostname:
                        type: string
                      hostnameOverride:
                        type: string
                      imagePullSecrets:
                        items:
                          properties:
                            name:
                              default: ""
                              type: string
                          type: object
                          x-kubernetes-map-type: atomic
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      initContainers:
                        items:
                          properties:
                            args:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            command:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            env:
                              items:
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                  valueFrom:
                                    properties:
                                      configMapKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fieldRef:
                                        properties:
                                          apiVersion:
                                            type: string
                                          fieldPath:
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fileKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          optional:
                                            default: false
                                            type: boolean
                                          path:
                                            type: string
                                          volumeName:
                                            type: string
                                        required:
                                        - key
                                        - path
                                        - volumeName
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      resourceFieldRef:
                                        properties:
                                          containerName:
                                            type: string
                                          divisor:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            type: string
                                        required:
                                        - resource
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    type: object
                                required:
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - name
                              x-kubernetes-list-type: map
                            envFrom:
                              items:
                                properties:
                                  configMapRef:
                                    properties:
                                      name:
                                        default: ""
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  prefix:
                                    type: string
                                  secretRef:
                                    properties:
                                      name:
                                        default: ""
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                    x-kubernetes-map-type: atomic
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            image:
                              type: string
                            imagePullPolicy:
                              type: string
                            lifecycle:
                              properties:
                                postStart:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          format: int64
                                          type: integer
                                      required:
                                      - seconds
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                  type: object
                                preStop:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          format: int64
                                          type: integer
                                      required:
                                      - seconds
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                  type: object
                                stopSignal:
                                  type: string
                              type: object
                            livenessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            name:
                              type: string
                            ports:
                              items:
                                properties:
                                  containerPort:
                                    format: int32
                                    type: integer
                                  hostIP:
                                    type: string
                                  hostPort:
                                    format: int32
                                    type: integer
                                  name:
                                    type: string
                                  protocol:
                                    default: TCP
                                    type: string
                                required:
                                - containerPort
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - containerPort
                              - protocol
                              x-kubernetes-list-type: map
                            readinessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            resizePolicy:
                              items:
                                properties:
                                  resourceName:
                                    type: string
                                  restartPolicy:
                                    type: string
                                required:
                                - resourceName
                                - restartPolicy
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            resources:
                              properties:
                                claims:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      request:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                limits:
                                  x-kubernetes-preserve-unknown-fields: true
                                requests:
                                  x-kubernetes-preserve-unknown-fields: true
                              type: object
                            restartPolicy:
                              type: string
                            restartPolicyRules:
                              items:
                                properties:
                                  action:
                                    type: string
                                  exitCodes:
                                    properties:
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          format: int32
                                          type: integer
                                        type: array
                                        x-kubernetes-list-type: set
                                    required:
                                    - operator
                                    type: object
                                required:
                                - action
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            securityContext:
                              properties:
                                allowPrivilegeEscalation:
                                  type: boolean
                                appArmorProfile:
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - type
                                  type: object
                                capabilities:
                                  properties:
                                    add:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    drop:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                privileged:
                                  type: boolean
                                procMount:
                                  type: string
                                readOnlyRootFilesystem:
                                  type: boolean
                                runAsGroup:
                                  format: int64
                                  type: integer
                                runAsNonRoot:
                                  type: boolean
                                runAsUser:
                                  format: int64
                                  type: integer
                                seLinuxOptions:
                                  properties:
                                    level:
                                      type: string
                                    role:
                                      type: string
                                    type:
                                      type: string
                                    user:
                                      type: string
                                  type: object
                                seccompProfile:
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - type
                                  type: object
                                windowsOptions:
                                  properties:
                                    gmsaCredentialSpec:
                                      type: string
                                    gmsaCredentialSpecName:
                                      type: string
                                    hostProcess:
                                      type: boolean
                                    runAsUserName:
                                      type: string
                                  type: object
                              type: object
                            startupProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            stdin:
                              type: boolean
                            stdinOnce:
                              type: boolean
                            terminationMessagePath:
                              type: string
                            terminationMessagePolicy:
                              type: string
                            tty:
                              type: boolean
                            volumeDevices:
                              items:
                                properties:
                                  devicePath:
                                    type: string
                                  name:
                                    type: string
                                required:
                                - devicePath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - devicePath
                              x-kubernetes-list-type: map
                            volumeMounts:
                              items:
                                properties:
                                  bindMountOptions:
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: set
                                  mountPath:
                                    type: string
                                  mountPropagation:
                                    type: string
                                  name:
                                    type: string
                                  readOnly:
                                    type: boolean
                                  recursiveReadOnly:
                                    type: string
                                  subPath:
                                    type: string
                                  subPathExpr:
                                    type: string
                                required:
                                - mountPath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - mountPath
                              x-kubernetes-list-type: map
                            workingDir:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      nodeName:
                        type: string
                      nodeSelector:
                        additionalProperties:
                          type: string
                        type: object
                        x-kubernetes-map-type: atomic
                      os:
                        properties:
                          name:
                            type: string
                        required:
                        - name
                        type: object
                      overhead:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        type: object
                      preemptionPolicy:
                        type: string
                      priority:
                        format: int32
                        type: integer
                      priorityClassName:
                        type: string
                      readinessGates:
                        items:
                          properties:
                            conditionType:
                              type: string
                          required:
                          - conditionType
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      resourceClaims:
                        items:
                          properties:
                            name:
                              type: string
                            resourceClaimName:
                              type: string
                            resourceClaimTemplateName:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      resources:
                        properties:
                          claims:
                            items:
                              properties:
                                name:
                                  type: string
                                request:
                                  type: string
                              required:
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          limits:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            type: object
                          requests:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            type: object
                        type: object
                      restartPolicy:
                        type: string
                      runtimeClassName:
                        type: string
                      schedulerName:
                        type: string
                      schedulingGates:
                        items:
                          properties:
                            name:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      schedulingGroup:
                        properties:
                          podGroupName:
                            type: string
                        type: object
                      securityContext:
                        properties:
                          appArmorProfile:
                            properties:
                              localhostProfile:
                                type: string
                              type:
                                type: string
                            required:
                            - type
                            type: object
                          fsGroup:
                            format: int64
                            type: integer
                          fsGroupChangePolicy:
                            type: string
                          runAsGroup:
                            format: int64
                            type: integer
                          runAsNonRoot:
                            type: boolean
                          runAsUser:
                            format: int64
                            type: integer
                          seLinuxChangePolicy:
                            type: string
                          seLinuxOptions:
                            properties:
                              level:
                                type: string
                              role:
                                type: string
                              type:
                                type: string
                              user:
                                type: string
                            type: object
                          seccompProfile:
                            properties:
                              localhostProfile:
                                type: string
                              type:
                                type: string
                            required:
                            - type
                            type: object
                          supplementalGroups:
                            items:
                              format: int64
                              type: integer
                            type: array
                            x-kubernetes-list-type: atomic
                          supplementalGroupsPolicy:
                            type: string
                          sysctls:
                            items:
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          windowsOptions:
                            properties:
                              gmsaCredentialSpec:
                                type: string
                              gmsaCredentialSpecName:
                                type: string
                              hostProcess:
                                type: boolean
                              runAsUserName:
                                type: string
                            type: object
                        type: object
                      serviceAccount:
                        type: string
                      serviceAccountName:
                        type: string
                      setHostnameAsFQDN:
                        type: boolean
                      shareProcessNamespace:
                        type: boolean
                      subdomain:
                        type: string
                      terminationGracePeriodSeconds:
                        format: int64
                        type: integer
                      tolerations:
                        items:
                          properties:
                            effect:
                              type: string
                            key:
                              type: string
                            operator:
                              type: string
                            tolerationSeconds:
                              format: int64
                              type: integer
                            value:
                              type: string
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      topologySpreadConstraints:
                        items:
                          properties:
                            labelSelector:
                              properties:
                                matchExpressions:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            matchLabelKeys:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            maxSkew:
                              format: int32
                              type: integer
                            minDomains:
                              format: int32
                              type: integer
                            nodeAffinityPolicy:
                              type: string
                            nodeTaintsPolicy:
                              type: string
                            topologyKey:
                              type: string
                            whenUnsatisfiable:
                              type: string
                          required:
                          - maxSkew
                          - topologyKey
                          - whenUnsatisfiable
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - topologyKey
                        - whenUnsatisfiable
                        x-kubernetes-list-type: map
                      volumes:
                        x-kubernetes-preserve-unknown-fields: true
                    required:
                    - containers
                    type: object
                type: object
              workloadRef:
                description: Takes the pod template from another object in this namespace.
                properties:
                  apiVersion:
                    description: API version of the workload, such as apps/v1.
                    type: string
                  kind:
                    description: Deployment, ReplicaSet or PodTemplate.
                    type: string
                  name:
                    description: Name of the workload.
                    type: string
                  scaleDown:
                    description: |-
                      What happens to a referenced Deployment's own pods during the Rollout's
                      first revision: "never" (the default) leaves them, "onsuccess" removes them
                      once the Rollout is Healthy, and "progressively" removes one for each
                      Rollout pod that becomes ready.
                    type: string
                type: object
            type: object
          status:
            description: How far the release has come. The promote, abort and retry
              commands write here too.
            properties:
              HPAReplicas:
                description: The pod count that autoscalers read through the scale
                  subresource.
                format: int32
                type: integer
              abort:
                description: |-
                  Set, by a person or by the controller, to stop the update and return to the
                  stable version. Clear it to retry.
                type: boolean
              abortedAt:
                description: When the controller acted on the abort.
                format: date-time
                type: string
              alb:
                description: The AWS resources behind the ALB Ingress, when target
                  groups are verified.
                properties:
                  canaryTargetGroup:
                    description: The target group of the canary Service.
                    properties:
                      arn:
                        description: The resource's Amazon Resource Name.
                        type: string
                      fullName:
                        description: The name with its ID, as CloudWatch dimensions
                          use it.
                        type: string
                      name:
                        description: The resource's short name.
                        type: string
                    required:
                    - arn
                    - name
                    type: object
                  ingress:
                    description: Name of the Ingress.
                    type: string
                  loadBalancer:
                    description: The load balancer that serves the Ingress.
                    properties:
                      arn:
                        description: The resource's Amazon Resource Name.
                        type: string
                      fullName:
                        description: The name with its ID, as CloudWatch dimensions
                          use it.
                        type: string
                      name:
                        description: The resource's short name.
                        type: string
                    required:
                    - arn
                    - name
                    type: object
                  stableTargetGroup:
                    description: The target group of the stable Service.
                    properties:
                      arn:
                        description: The resource's Amazon Resource Name.
                        type: string
                      fullName:
                        description: The name with its ID, as CloudWatch dimensions
                          use it.
                        type: string
                      name:
                        description: The resource's short name.
                        type: string
                    required:
                    - arn
                    - name
                    type: object
                type: object
              albs:
                description: The AWS resources behind each ALB Ingress, when target
                  groups are verified.
                items:
                  description: ALBStatus names the AWS resources behind one Ingress.
                  properties:
                    canaryTargetGroup:
                      description: The target group of the canary Service.
                      properties:
                        arn:
                          description: The resource's Amazon Resource Name.
                          type: string
                        fullName:
                          description: The name with its ID, as CloudWatch dimensions
                            use it.
                          type: string
                        name:
                          description: The resource's short name.
                          type: string
                      required:
                      - arn
                      - name
                      type: object
                    ingress:
                      description: Name of the Ingress.
                      type: string
                    loadBalancer:
                      description: The load balancer that serves the Ingress.
                      properties:
                        arn:
                          description: The resource's Amazon Resource Name.
                          type: string
                        fullName:
                          description: The name with its ID, as CloudWatch dimensions
                            use it.
                          type: string
                        name:
                          description: The resource's short name.
                          type: string
                      required:
                      - arn
                      - name
                      type: object
                    stableTargetGroup:
                      description: The target group of the stable Service.
                      properties:
                        arn:
                          description: The resource's Amazon Resource Name.
                          type: string
                        fullName:
                          description: The name with its ID, as CloudWatch dimensions
                            use it.
                          type: string
                        name:
                          description: The resource's short name.
                          type: string
                      required:
                      - arn
                      - name
                      type: object
                  type: object
                type: array
              availableReplicas:
                description: |-
                  Pods ready for at least minReadySeconds: of all revisions for a canary, of
                  the active one for blue-green.
                format: int32
                type: integer
              blueGreen:
                description: State of the blue-green strategy.
                properties:
                  activeSelector:
                    description: Pod-template hash that the active Service selects.
                    type: string
                  postPromotionAnalysisRunStatus:
                    description: The AnalysisRun that follows the cutover.
                    properties:
                      message:
                        description: Why the run is in that phase.
                        type: string
                      name:
                        description: Name of the AnalysisRun.
                        type: string
                      status:
                        description: Phase of the AnalysisRun.
                        type: string
                    required:
                    - name
                    - status
                    type: object
                  prePromotionAnalysisRunStatus:
                    description: The AnalysisRun that gates the cutover.
                    properties:
                      message:
                        description: Why the run is in that phase.
                        type: string
                      name:
                        description: Name of the AnalysisRun.
                        type: string
                      status:
                        description: Phase of the AnalysisRun.
                        type: string
                    required:
                    - name
                    - status
                    type: object
                  previewSelector:
                    description: Pod-template hash that the preview Service selects.
                    type: string
                  scaleUpPreviewCheckPoint:
                    description: True once the preview is approved and may grow from
                      previewReplicaCount to full size.
                    type: boolean
                type: object
              canary:
                description: State of the canary strategy.
                properties:
                  currentBackgroundAnalysisRunStatus:
                    description: The AnalysisRun that runs alongside the steps.
                    properties:
                      message:
                        description: Why the run is in that phase.
                        type: string
                      name:
                        description: Name of the AnalysisRun.
                        type: string
                      status:
                        description: Phase of the AnalysisRun.
                        type: string
                    required:
                    - name
                    - status
                    type: object
                  currentExperiment:
                    description: Name of the Experiment of the current step.
                    type: string
                  currentStepAnalysisRunStatus:
                    description: The AnalysisRun of the current step.
                    properties:
                      message:
                        description: Why the run is in that phase.
                        type: string
                      name:
                        description: Name of the AnalysisRun.
                        type: string
                      status:
                        description: Phase of the AnalysisRun.
                        type: string
                    required:
                    - name
                    - status
                    type: object
                  stablePingPong:
                    description: 'Which pingPong Service is stable: ping or pong.
                      Empty means pong.'
                    type: string
                  stepPluginStatuses:
                    description: What step plugins have done in this update.
                    items:
                      description: StepPluginStatus records one operation of a step
                        plugin.
                      properties:
                        backoff:
                          description: How long after updatedAt the plugin is called
                            again.
                          type: string
                        disabled:
                          description: True if the step was skipped because the plugin
                            is switched off.
                          type: boolean
                        executions:
                          description: How often the operation has been called.
                          format: int32
                          type: integer
                        finishedAt:
                          description: When the operation ended.
                          format: date-time
                          type: string
                        index:
                          description: Index, from 0, of the step.
                          format: int32
                          type: integer
                        message:
                          description: The plugin's explanation of the phase.
                          type: string
                        name:
                          description: Name of the plugin.
                          type: string
                        operation:
                          description: Run, Terminate or Abort.
                          type: string
                        phase:
                          description: Running, Successful, Failed or Error.
                          type: string
                        startedAt:
                          description: When the operation was first called.
                          format: date-time
                          type: string
                        status:
                          description: The plugin's own state, handed back to it on
                            the next call.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        updatedAt:
                          description: When the operation was last called.
                          format: date-time
                          type: string
                      required:
                      - index
                      - name
                      - operation
                      type: object
                    type: array
                  weights:
                    description: The split last sent to the routers. Absent without
                      a router.
                    properties:
                      additional:
                        description: The shares of an experiment's pods.
                        items:
                          description: WeightDestination is one version's share of
                            traffic.
                          properties:
                            podTemplateHash:
                              description: Pod-template hash of the pods that receive
                                it.
                              type: string
                            serviceName:
                              description: The Service that receives it.
                              type: string
                            weight:
                              description: The share, out of 100 or maxTrafficWeight.
                              format: int32
                              type: integer
                          required:
                          - weight
                          type: object
                        type: array
                      canary:
                        description: The canary's share.
                        properties:
                          podTemplateHash:
                            description: Pod-template hash of the pods that receive
                              it.
                            type: string
                          serviceName:
                            description: The Service that receives it.
                            type: string
                          weight:
                            description: The share, out of 100 or maxTrafficWeight.
                            format: int32
                            type: integer
                        required:
                        - weight
                        type: object
                      stable:
                        description: The stable version's share.
                        properties:
                          podTemplateHash:
                            description: Pod-template hash of the pods that receive
                              it.
                            type: string
                          serviceName:
                            description: The Service that receives it.
                            type: string
                          weight:
                            description: The share, out of 100 or maxTrafficWeight.
                            format: int32
                            type: integer
                        required:
                        - weight
                        type: object
                      verified:
                        description: Whether the router has confirmed the split. Absent
                          if it gives no confirmation.
                        type: boolean
                    required:
                    - canary
                    - stable
                    type: object
                type: object
              collisionCount:
                description: How often a new ReplicaSet's name was already taken.
                  It is mixed into the next hash.
                format: int32
                type: integer
              conditions:
                description: Separate aspects of the Rollout's state, each with its
                  reason.
                items:
                  description: RolloutCondition is one aspect of a Rollout's state.
                  properties:
                    lastTransitionTime:
                      description: When status last changed.
                      format: date-time
                      type: string
                    lastUpdateTime:
                      description: |-
                        When the condition was last written. The progress deadline counts from
                        that of Progressing.
                      format: date-time
                      type: string
                    message:
                      description: The cause, as a sentence for people.
                      type: string
                    reason:
                      description: The cause, as one word for programs.
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: |-
                        Available, Progressing, Healthy, Completed, Paused, InvalidSpec or ReplicaFailure; or one of
                        Outrigger's own: Held, Unprotected, Unsupported, Reverted or SpecWarning.
                      type: string
                  required:
                  - lastTransitionTime
                  - lastUpdateTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              controllerPause:
                description: True from when the controller pauses until it has acted
                  on the resume.
                type: boolean
              currentPodHash:
                description: Pod-template hash of the newest version.
                type: string
              currentStepHash:
                description: Hash of the canary steps that currentStepIndex refers
                  to.
                type: string
              currentStepIndex:
                description: |-
                  Index, from 0, of the canary step in progress. It equals the number of
                  steps once all are done, and is absent without steps.
                format: int32
                type: integer
              duration:
                description: Timing and outcome of the latest update.
                properties:
                  completionStatus:
                    description: Promoted, FastPromoted, Aborted, Superseded, RolledBack
                      or FastRolledBack.
                    type: string
                  finishedAt:
                    description: When the update ended. Absent while it runs.
                    format: date-time
                    type: string
                  manualPauseStartedAt:
                    description: When the current wait for a person began. Absent
                      when there is none.
                    format: date-time
                    type: string
                  rolloutStartedAt:
                    description: When the update began.
                    format: date-time
                    type: string
                  totalManualPauseDurationSeconds:
                    description: Seconds spent in earlier waits for a person during
                      this update.
                    format: int64
                    type: integer
                type: object
              message:
                description: Why the Rollout is in its phase.
                type: string
              observedGeneration:
                description: The metadata.generation that this status describes, in
                  decimal.
                type: string
              pauseConditions:
                description: Why the controller has paused. Clear the list to resume.
                items:
                  description: PauseCondition is one reason for which the controller
                    has paused.
                  properties:
                    reason:
                      description: CanaryPauseStep, BlueGreenPause, InconclusiveAnalysisRun
                        or InconclusiveExperiment.
                      type: string
                    startTime:
                      description: When the pause began. A timed pause counts from
                        here.
                      format: date-time
                      type: string
                  required:
                  - reason
                  - startTime
                  type: object
                type: array
              phase:
                description: |-
                  Healthy, Progressing, Paused or Degraded. Trust it only when
                  observedGeneration equals metadata.generation.
                type: string
              promoteFull:
                description: Set to skip the remaining steps, pauses and analysis.
                  The controller clears it.
                type: boolean
              readyReplicas:
                description: 'Ready pods: of all revisions for a canary, of the active
                  one for blue-green.'
                format: int32
                type: integer
              replicas:
                description: Pods of all revisions, not counting terminating ones.
                format: int32
                type: integer
              restartedAt:
                description: The spec.restartAt of the last restart to finish.
                format: date-time
                type: string
              selector:
                description: The label selector that autoscalers read through the
                  scale subresource.
                type: string
              stableRS:
                description: Pod-template hash of the last version to be fully promoted.
                type: string
              updatedReplicas:
                description: Pods of the newest version.
                format: int32
                type: integer
              workloadObservedGeneration:
                description: The generation of the workloadRef object that this status
                  describes, in decimal.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      scale:
        labelSelectorPath: .status.selector
        specReplicasPath: .spec.replicas
        statusReplicasPath: .status.HPAReplicas
      status: {}
