# What a console offers as the starting point of each kind, after the RolloutManager.
- apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: web}
  spec:
    replicas: 4
    selector: &selector {matchLabels: {app: web}}
    strategy: {canary: {steps: [{setWeight: 25}, {pause: {}}]}}
    template: &template
      metadata: {labels: {app: web}}
      spec: {containers: [{name: web, image: "registry.example.com/web:1"}]}
- apiVersion: argoproj.io/v1alpha1
  kind: AnalysisTemplate
  metadata: {name: web-is-up}
  spec: &analysis
    metrics:
      - name: up
        successCondition: result[0] == 1
        provider: {prometheus: {address: "http://prometheus.example.com:9090", query: 'min(up{job="web"})'}}
- apiVersion: argoproj.io/v1alpha1
  kind: ClusterAnalysisTemplate
  metadata: {name: web-is-up}
  spec: *analysis
- apiVersion: argoproj.io/v1alpha1
  kind: AnalysisRun
  metadata: {name: web-is-up}
  spec: *analysis
- apiVersion: argoproj.io/v1alpha1
  kind: Experiment
  metadata: {name: web-trial}
  spec:
    duration: 10m
    templates: [{name: trial, selector: *selector, template: *template}]
