# Code generated from internal/olm. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    helm.sh/resource-policy: keep
  name: analysisruns.argoproj.io
spec:
  group: argoproj.io
  names:
    kind: AnalysisRun
    listKind: AnalysisRunList
    plural: analysisruns
    shortNames:
    - ar
    singular: analysisrun
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - description: The run's phase
      jsonPath: .status.phase
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - description: Why the run is in its phase
      jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          AnalysisRun takes measurements and reaches a verdict. Rollouts and Experiments
          create them from templates; one can also be created directly.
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
            description: What to measure.
            properties:
              args:
                description: Arguments, which any string in a metric can use as {{args.NAME}}.
                items:
                  description: Argument is a named value that metrics can use.
                  properties:
                    name:
                      description: The NAME in {{args.NAME}}.
                      type: string
                    value:
                      description: A literal value. In a template it is a default
                        that the caller may replace.
                      type: string
                    valueFrom:
                      description: Takes the value from another object.
                      properties:
                        fieldRef:
                          description: A field of the Rollout that creates the run.
                          properties:
                            fieldPath:
                              description: Path to a single value in the Rollout,
                                such as metadata.labels['region'].
                              type: string
                          required:
                          - fieldPath
                          type: object
                        secretKeyRef:
                          description: |-
                            A key of a Secret in the run's namespace. It is read at each measurement
                            and masked in messages.
                          properties:
                            key:
                              description: Key in the Secret's data.
                              type: string
                            name:
                              description: Name of the Secret.
                              type: string
                          required:
                          - key
                          - name
                          type: object
                      type: object
                  required:
                  - name
                  type: object
                type: array
              dryRun:
                description: Metrics that are measured but cannot affect the result.
                items:
                  description: DryRun selects metrics that cannot affect a run's result.
                  properties:
                    metricName:
                      description: Unanchored regular expression for metric names.
                        It must match at least one.
                      type: string
                  required:
                  - metricName
                  type: object
                type: array
              measurementRetention:
                description: Metrics that keep another number of measurements than
                  the usual 10.
                items:
                  description: MeasurementRetention sets how many measurements some
                    metrics keep.
                  properties:
                    limit:
                      description: How many of the latest measurements stay in the
                        run's status.
                      format: int32
                      type: integer
                    metricName:
                      description: Unanchored regular expression for metric names.
                        It must match at least one.
                      type: string
                  required:
                  - limit
                  - metricName
                  type: object
                type: array
              metrics:
                description: What to measure. Metrics run in parallel, and the worst
                  result is the run's.
                items:
                  description: Metric is one thing to measure, with its schedule and
                    its limits.
                  properties:
                    consecutiveErrorLimit:
                      anyOf:
                      - type: integer
                      - type: string
                      description: Errors in a row tolerated; one more ends the metric
                        with Error. Default 4.
                      x-kubernetes-int-or-string: true
                    consecutiveSuccessLimit:
                      anyOf:
                      - type: integer
                      - type: string
                      description: Successes in a row that the metric needs, and that
                        end it early. Default 0, which is off.
                      x-kubernetes-int-or-string: true
                    count:
                      anyOf:
                      - type: integer
                      - type: string
                      description: |-
                        Measurements to take, errors not counted. Default 1 without an interval;
                        with one, measuring goes on until the run is stopped.
                      x-kubernetes-int-or-string: true
                    failureCondition:
                      description: |-
                        Expression over "result" that makes a measurement Failed. It wins over
                        successCondition; if both are set and neither holds, the measurement is
                        Inconclusive.
                      type: string
                    failureLimit:
                      anyOf:
                      - type: integer
                      - type: string
                      description: Failed measurements tolerated; one more fails the
                        metric. Default 0; -1 means no limit.
                      x-kubernetes-int-or-string: true
                    inconclusiveLimit:
                      anyOf:
                      - type: integer
                      - type: string
                      description: Inconclusive measurements tolerated; one more makes
                        the metric Inconclusive. Default 0.
                      x-kubernetes-int-or-string: true
                    initialDelay:
                      description: Time from the start of the run to the first measurement.
                        None by default.
                      type: string
                    interval:
                      description: |-
                        Time from the end of one measurement to the next, such as 1m. Without it
                        there is one measurement.
                      type: string
                    name:
                      description: Name of the metric, unique in the run.
                      type: string
                    provider:
                      description: Where measurements come from. Set exactly one provider.
                      properties:
                        cloudWatch:
                          description: Queries Amazon CloudWatch. The result has an
                            entry for each query, as in result[0].Values.
                          properties:
                            interval:
                              description: How far back the queries look. Default
                                5m.
                              type: string
                            metricDataQueries:
                              description: The queries, as in CloudWatch's GetMetricData.
                              items:
                                description: CloudWatchMetricDataQuery reads a metric
                                  or computes one from other queries.
                                properties:
                                  expression:
                                    description: Metric math over other queries. Excludes
                                      metricStat.
                                    type: string
                                  id:
                                    description: Name by which expressions refer to
                                      this query.
                                    type: string
                                  label:
                                    description: A title for this query's entry in
                                      the result.
                                    type: string
                                  metricStat:
                                    description: The metric and statistic to read.
                                      Excludes expression.
                                    properties:
                                      metric:
                                        description: The metric to read.
                                        properties:
                                          dimensions:
                                            description: The dimensions that the metric
                                              was recorded with.
                                            items:
                                              description: CloudWatchMetricStatMetricDimension
                                                is one dimension of a CloudWatch metric.
                                              properties:
                                                name:
                                                  description: Name of the dimension,
                                                    such as LoadBalancer.
                                                  type: string
                                                value:
                                                  description: The value that it must
                                                    have.
                                                  type: string
                                              type: object
                                            type: array
                                          metricName:
                                            description: Name of the metric, such
                                              as RequestCount.
                                            type: string
                                          namespace:
                                            description: CloudWatch namespace of the
                                              metric, such as AWS/ApplicationELB.
                                            type: string
                                        type: object
                                      period:
                                        anyOf:
                                        - type: integer
                                        - type: string
                                        description: Seconds that each point covers.
                                        x-kubernetes-int-or-string: true
                                      stat:
                                        description: The statistic, such as Sum, Average
                                          or p99.
                                        type: string
                                      unit:
                                        description: Reads only points recorded in
                                          this unit, such as Count.
                                        type: string
                                    type: object
                                  period:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: Seconds that each returned point
                                      covers.
                                    x-kubernetes-int-or-string: true
                                  returnData:
                                    description: |-
                                      Whether this query appears in the result; false for one that only feeds an
                                      expression. Default true.
                                    type: boolean
                                type: object
                              type: array
                          required:
                          - metricDataQueries
                          type: object
                        datadog:
                          description: |-
                            Queries Datadog. The result is a number, a list for a grouped v2 query, or
                            nil when there is no data.
                          properties:
                            aggregator:
                              description: How the points in the interval become one
                                number. Needs apiVersion v2. Default last.
                              enum:
                              - avg
                              - min
                              - max
                              - sum
                              - last
                              - percentile
                              - mean
                              - l2norm
                              - area
                              type: string
                            apiVersion:
                              default: v1
                              description: The Datadog API to call. Default v1.
                              enum:
                              - v1
                              - v2
                              type: string
                            formula:
                              description: Arithmetic over the named queries, such
                                as errors / total. Needs apiVersion v2.
                              type: string
                            interval:
                              default: 5m
                              description: How far back the query looks. Default 5m.
                              type: string
                            queries:
                              additionalProperties:
                                type: string
                              description: Named queries for formula to combine. Needs
                                apiVersion v2 and excludes query.
                              type: object
                            query:
                              description: A single query. Excludes queries.
                              type: string
                            requestTimeout:
                              default: 10s
                              description: How long to wait for an answer. Default
                                10s.
                              type: string
                            secretRef:
                              description: |-
                                The Secret with api-key, app-key and address. By default the controller's
                                DD_API_KEY, DD_APP_KEY and DD_ADDRESS are used, or else its Secret "datadog".
                              properties:
                                name:
                                  description: Name of the Secret.
                                  type: string
                                namespaced:
                                  description: Looks in the run's namespace instead
                                    of the controller's.
                                  type: boolean
                              type: object
                          type: object
                        graphite:
                          description: Queries Graphite. The result is the list of
                            points that are not null.
                          properties:
                            address:
                              description: URL of the server.
                              type: string
                            query:
                              description: Query string for the render API, such as
                                target=app.errors&from=-5min.
                              type: string
                          type: object
                        influxdb:
                          description: Runs a Flux query on InfluxDB. The result is
                            the list of record values.
                          properties:
                            profile:
                              description: Secret in the controller's namespace with
                                address, authToken and org. Default influxdb.
                              type: string
                            query:
                              description: The query, in Flux.
                              type: string
                          type: object
                        job:
                          description: Runs a Kubernetes Job. The measurement succeeds
                            or fails as the Job does.
                          properties:
                            metadata:
                              description: Labels and annotations for the Job.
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
                              description: The Job to run for each measurement (see
                                "kubectl explain job.spec").
                              properties:
                                activeDeadlineSeconds:
                                  format: int64
                                  type: integer
                                backoffLimit:
                                  format: int32
                                  type: integer
                                backoffLimitPerIndex:
                                  format: int32
                                  type: integer
                                completionMode:
                                  type: string
                                completions:
                                  format: int32
                                  type: integer
                                managedBy:
                                  type: string
                                manualSelector:
                                  type: boolean
                                maxFailedIndexes:
                                  format: int32
                                  type: integer
                                parallelism:
                                  format: int32
                                  type: integer
                                podFailurePolicy:
                                  properties:
                                    rules:
                                      items:
                                        properties:
                                          action:
                                            type: string
                                          onExitCodes:
                                            properties:
                                              containerName:
                                                type: string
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
                                            - values
                                            type: object
                                          onPodConditions:
                                            items:
                                              properties:
                                                status:
                                                  type: string
                                                type:
                                                  type: string
                                              required:
                                              - type
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - action
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  required:
                                  - rules
                                  type: object
                                podReplacementPolicy:
                                  type: string
                                scheduling:
                                  properties:
                                    disruptionMode:
                                      properties:
                                        all:
                                          type: object
                                        single:
                                          type: object
                                      type: object
                                    resourceClaims:
                                      items:
                                        properties:
                                          name:
                                            minLength: 1
                                            type: string
                                          resourceClaimName:
                                            type: string
                                          resourceClaimTemplateName:
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      maxItems: 4
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    schedulingConstraints:
                                      properties:
                                        topology:
                                          items:
                                            properties:
                                              key:
                                                minLength: 1
                                                type: string
                                            required:
                                            - key
                                            type: object
                                          maxItems: 1
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    schedulingPolicy:
                                      properties:
                                        basic:
                                          type: object
                                        gang:
                                          properties:
                                            minCount:
                                              format: int32
                                              minimum: 1
                                              type: integer
                                          type: object
                                      type: object
                                  type: object
                                selector:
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
                                successPolicy:
                                  properties:
                                    rules:
                                      items:
                                        properties:
                                          succeededCount:
                                            format: int32
                                            type: integer
                                          succeededIndexes:
                                            type: string
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  required:
                                  - rules
                                  type: object
                                suspend:
                                  type: boolean
                                template:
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
                                ttlSecondsAfterFinished:
                                  format: int32
                                  type: integer
                              required:
                              - template
                              type: object
                          required:
                          - spec
                          type: object
                        kayenta:
                          description: Has Kayenta score the canary against a baseline.
                            The thresholds decide, not conditions.
                          properties:
                            address:
                              description: URL of the Kayenta server.
                              type: string
                            application:
                              description: The application that the canary configuration
                                belongs to.
                              type: string
                            canaryConfigName:
                              description: Name of the canary configuration to judge
                                by.
                              type: string
                            configurationAccountName:
                              description: Kayenta account that holds the canary configuration.
                              type: string
                            lookback:
                              description: |-
                                For scopes without start and end, makes each judgement reach back to the
                                start of the analysis instead of covering one interval.
                              type: boolean
                            metricsAccountName:
                              description: Kayenta account that supplies the metrics.
                              type: string
                            scopes:
                              description: The pairs of baseline and canary to compare.
                              items:
                                description: KayentaScope pairs a baseline with a
                                  canary.
                                properties:
                                  controlScope:
                                    description: Selects the baseline's data.
                                    properties:
                                      end:
                                        description: End of the period, in RFC 3339.
                                        type: string
                                      region:
                                        description: The location to read metrics
                                          for.
                                        type: string
                                      scope:
                                        description: What identifies this side in
                                          the metric store, such as a pod-template
                                          hash.
                                        type: string
                                      start:
                                        description: Start of the period, in RFC 3339.
                                        type: string
                                      step:
                                        description: Seconds between data points.
                                        format: int64
                                        type: integer
                                    required:
                                    - region
                                    - scope
                                    - step
                                    type: object
                                  experimentScope:
                                    description: Selects the canary's data.
                                    properties:
                                      end:
                                        description: End of the period, in RFC 3339.
                                        type: string
                                      region:
                                        description: The location to read metrics
                                          for.
                                        type: string
                                      scope:
                                        description: What identifies this side in
                                          the metric store, such as a pod-template
                                          hash.
                                        type: string
                                      start:
                                        description: Start of the period, in RFC 3339.
                                        type: string
                                      step:
                                        description: Seconds between data points.
                                        format: int64
                                        type: integer
                                    required:
                                    - region
                                    - scope
                                    - step
                                    type: object
                                  name:
                                    description: Name of the scope in the canary configuration.
                                    type: string
                                required:
                                - controlScope
                                - experimentScope
                                - name
                                type: object
                              type: array
                            storageAccountName:
                              description: Kayenta account that stores the results.
                              type: string
                            threshold:
                              description: The scores that decide the measurement.
                              properties:
                                marginal:
                                  description: The lowest score that is Inconclusive;
                                    anything lower is Failed.
                                  format: int64
                                  type: integer
                                pass:
                                  description: The lowest score that is Successful.
                                  format: int64
                                  type: integer
                              required:
                              - marginal
                              - pass
                              type: object
                          required:
                          - address
                          - application
                          - canaryConfigName
                          - configurationAccountName
                          - metricsAccountName
                          - scopes
                          - storageAccountName
                          - threshold
                          type: object
                        newRelic:
                          description: Runs a NRQL query. The result is a map for
                            one row and a list of maps for several.
                          properties:
                            profile:
                              description: Secret in the controller's namespace with
                                personal-api-key and account-id. Default newrelic.
                              type: string
                            query:
                              description: The query, in NRQL.
                              type: string
                            timeout:
                              description: Seconds that the query may take. Default
                                5.
                              format: int64
                              type: integer
                          required:
                          - query
                          type: object
                        plugin:
                          description: Settings for a metric plugin, under the plugin's
                            name.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        prometheus:
                          description: |-
                            Runs a PromQL query. The result is a number for a scalar, else a list of
                            numbers that may be empty.
                          properties:
                            address:
                              description: URL of the server. It defaults to the controller's
                                ARGO_ROLLOUTS_PROMETHEUS_ADDRESS.
                              type: string
                            authentication:
                              description: Credentials for the server.
                              properties:
                                basicAuth:
                                  description: Sends a user name and password.
                                  properties:
                                    password:
                                      description: The user's password. Pass it through
                                        an argument with a secretKeyRef.
                                      type: string
                                    username:
                                      description: The user to log in as.
                                      type: string
                                  type: object
                                oauth2:
                                  description: Gets a token by the OAuth 2.0 client
                                    credentials grant.
                                  properties:
                                    clientId:
                                      description: The client's identifier.
                                      type: string
                                    clientSecret:
                                      description: The client's secret. Pass it through
                                        an argument with a secretKeyRef.
                                      type: string
                                    scopes:
                                      description: Scopes to ask for.
                                      items:
                                        type: string
                                      type: array
                                    tokenUrl:
                                      description: URL of the token endpoint.
                                      type: string
                                  type: object
                                sigv4:
                                  description: Signs requests for Amazon Managed Service
                                    for Prometheus.
                                  properties:
                                    profile:
                                      description: Profile in the controller's AWS
                                        configuration.
                                      type: string
                                    region:
                                      description: AWS region of the workspace.
                                      type: string
                                    roleArn:
                                      description: IAM role to assume before signing.
                                      type: string
                                  type: object
                              type: object
                            headers:
                              description: Extra request headers, such as X-Scope-OrgID.
                              items:
                                description: WebMetricHeader is an HTTP request header.
                                properties:
                                  key:
                                    description: Name of the header.
                                    type: string
                                  value:
                                    description: Value of the header.
                                    type: string
                                required:
                                - key
                                - value
                                type: object
                              type: array
                            insecure:
                              description: Accepts any TLS certificate from the server.
                              type: boolean
                            query:
                              description: The PromQL expression.
                              type: string
                            rangeQuery:
                              description: |-
                                Evaluates the query over a period instead of at one instant. All samples
                                come back in one list.
                              properties:
                                end:
                                  description: Expression for the end of the period,
                                    such as now().
                                  type: string
                                start:
                                  description: Expression for the start of the period,
                                    such as now() - duration("10m").
                                  type: string
                                step:
                                  description: Time between samples, such as 1m.
                                  type: string
                              type: object
                            timeout:
                              description: Seconds to wait for an answer. Default
                                30.
                              format: int64
                              type: integer
                          type: object
                        skywalking:
                          description: Runs a GraphQL query on Apache SkyWalking.
                            The result is the response's data object.
                          properties:
                            address:
                              description: URL of the server.
                              type: string
                            interval:
                              description: How far back $duration reaches, such as
                                5m.
                              type: string
                            query:
                              description: The query, in GraphQL. It can use the variable
                                $duration.
                              type: string
                          type: object
                        wavefront:
                          description: Queries Wavefront. The result is a number for
                            one series and a list for several.
                          properties:
                            address:
                              description: |-
                                Host of the Wavefront cluster, and the key of its token in the controller's
                                Secret "wavefront-api-tokens".
                              type: string
                            query:
                              description: The query, in Wavefront Query Language.
                              type: string
                          type: object
                        web:
                          description: |-
                            Makes an HTTP request. The result is taken from the response body, and a
                            status outside 2xx is an Error.
                          properties:
                            authentication:
                              description: Credentials for the server.
                              properties:
                                basicAuth:
                                  description: Sends a user name and password.
                                  properties:
                                    password:
                                      description: The user's password. Pass it through
                                        an argument with a secretKeyRef.
                                      type: string
                                    username:
                                      description: The user to log in as.
                                      type: string
                                  type: object
                                oauth2:
                                  description: Gets a token by the OAuth 2.0 client
                                    credentials grant.
                                  properties:
                                    clientId:
                                      description: The client's identifier.
                                      type: string
                                    clientSecret:
                                      description: The client's secret. Pass it through
                                        an argument with a secretKeyRef.
                                      type: string
                                    scopes:
                                      description: Scopes to ask for.
                                      items:
                                        type: string
                                      type: array
                                    tokenUrl:
                                      description: URL of the token endpoint.
                                      type: string
                                  type: object
                                sigv4:
                                  description: Signs requests for Amazon Managed Service
                                    for Prometheus.
                                  properties:
                                    profile:
                                      description: Profile in the controller's AWS
                                        configuration.
                                      type: string
                                    region:
                                      description: AWS region of the workspace.
                                      type: string
                                    roleArn:
                                      description: IAM role to assume before signing.
                                      type: string
                                  type: object
                              type: object
                            body:
                              description: Request body as text, for POST and PUT.
                                Excludes jsonBody.
                              type: string
                            headers:
                              description: Request headers.
                              items:
                                description: WebMetricHeader is an HTTP request header.
                                properties:
                                  key:
                                    description: Name of the header.
                                    type: string
                                  value:
                                    description: Value of the header.
                                    type: string
                                required:
                                - key
                                - value
                                type: object
                              type: array
                            insecure:
                              description: Accepts any TLS certificate from the server.
                              type: boolean
                            jsonBody:
                              description: Request body as an object that is sent
                                as JSON, for POST and PUT. Excludes body.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            jsonPath:
                              description: |-
                                Kubernetes JSONPath whose first match in the response is the result, such as
                                {$.errors.rate}. By default, the whole body.
                              type: string
                            method:
                              description: GET, POST or PUT. Default GET.
                              type: string
                            timeoutSeconds:
                              description: Seconds to wait for an answer. Default
                                10.
                              format: int64
                              type: integer
                            url:
                              description: The URL to call.
                              type: string
                          required:
                          - url
                          type: object
                      type: object
                    successCondition:
                      description: |-
                        Expression over "result" that makes a measurement Successful, such as
                        result[0] >= 0.99. Without a failureCondition, anything else is Failed.
                      type: string
                  required:
                  - name
                  - provider
                  type: object
                type: array
              terminate:
                description: Stops the run. It ends Successful unless a metric is
                  already worse.
                type: boolean
              ttlStrategy:
                description: Deletes the run some time after it ends.
                properties:
                  secondsAfterCompletion:
                    description: Seconds to keep a finished run to which neither other
                      field applies.
                    format: int32
                    type: integer
                  secondsAfterFailure:
                    description: Seconds to keep a Failed run.
                    format: int32
                    type: integer
                  secondsAfterSuccess:
                    description: Seconds to keep a Successful run.
                    format: int32
                    type: integer
                type: object
            required:
            - metrics
            type: object
          status:
            description: The measurements so far and the verdict.
            properties:
              completedAt:
                description: When the run ended. The ttlStrategy counts from here.
                format: date-time
                type: string
              dryRunSummary:
                description: Tally of the dry-run metrics.
                properties:
                  count:
                    description: All metrics, finished or not.
                    format: int32
                    type: integer
                  error:
                    description: Metrics that ended with Error.
                    format: int32
                    type: integer
                  failed:
                    description: Metrics that ended Failed.
                    format: int32
                    type: integer
                  inconclusive:
                    description: Metrics that ended Inconclusive.
                    format: int32
                    type: integer
                  successful:
                    description: Metrics that ended Successful.
                    format: int32
                    type: integer
                type: object
              message:
                description: Why the run is in its phase.
                type: string
              metricResults:
                description: The state of each metric that has started.
                items:
                  description: |-
                    MetricResult is the state of one metric. Its counters include measurements
                    that are no longer listed.
                  properties:
                    consecutiveError:
                      description: Errors since the last measurement that was not
                        one.
                      format: int32
                      type: integer
                    consecutiveSuccess:
                      description: Successes since the last measurement that was not
                        one.
                      format: int32
                      type: integer
                    count:
                      description: Measurements finished, errors not counted.
                      format: int32
                      type: integer
                    dryRun:
                      description: True if this metric cannot affect the run's result.
                      type: boolean
                    error:
                      description: Measurements that could not be taken or evaluated.
                      format: int32
                      type: integer
                    failed:
                      description: Measurements that were Failed.
                      format: int32
                      type: integer
                    inconclusive:
                      description: Measurements that were Inconclusive.
                      format: int32
                      type: integer
                    measurements:
                      description: The latest measurements, oldest first.
                      items:
                        description: Measurement is one reading of a metric.
                        properties:
                          finishedAt:
                            description: When the measurement ended. The metric's
                              interval counts from here.
                            format: date-time
                            type: string
                          message:
                            description: Why the measurement is in its phase; for
                              Error, what went wrong.
                            type: string
                          metadata:
                            additionalProperties:
                              type: string
                            description: What the provider needs to follow this measurement,
                              such as a Job's name.
                            type: object
                          phase:
                            description: Pending or Running, then Successful, Inconclusive,
                              Error or Failed.
                            type: string
                          resumeAt:
                            description: When an unfinished measurement is next checked.
                            format: date-time
                            type: string
                          startedAt:
                            description: When the measurement began.
                            format: date-time
                            type: string
                          value:
                            description: The result that the conditions were tested
                              on, as text.
                            type: string
                        required:
                        - phase
                        type: object
                      type: array
                    message:
                      description: Why the metric is in its phase.
                      type: string
                    metadata:
                      additionalProperties:
                        type: string
                      description: Details from the provider, such as the query with
                        its arguments filled in.
                      type: object
                    name:
                      description: Name of the metric.
                      type: string
                    phase:
                      description: Pending or Running, then Successful, Inconclusive,
                        Error or Failed.
                      type: string
                    successful:
                      description: Measurements that were Successful.
                      format: int32
                      type: integer
                  required:
                  - name
                  - phase
                  type: object
                type: array
              phase:
                description: Pending or Running, then Successful, Inconclusive, Error
                  or Failed.
                type: string
              runSummary:
                description: Tally of the metrics that decide the result.
                properties:
                  count:
                    description: All metrics, finished or not.
                    format: int32
                    type: integer
                  error:
                    description: Metrics that ended with Error.
                    format: int32
                    type: integer
                  failed:
                    description: Metrics that ended Failed.
                    format: int32
                    type: integer
                  inconclusive:
                    description: Metrics that ended Inconclusive.
                    format: int32
                    type: integer
                  successful:
                    description: Metrics that ended Successful.
                    format: int32
                    type: integer
                type: object
              startedAt:
                description: When the run began. Initial delays count from here.
                format: date-time
                type: string
            required:
            - phase
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
