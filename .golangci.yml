version: "2"

run:
  timeout: 15m

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocritic
    - misspell
    - nilnesserr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        everywhere:
          deny:
            - pkg: github.com/argoproj/argo-rollouts
              desc: Outrigger implements this API itself
            - pkg: github.com/argoproj/argo-cd
              desc: Argo CD's dependencies would break go install
            - pkg: k8s.io/kubernetes
              desc: it needs replace directives, which break go install
        api:
          files: ["**/api/v1alpha1/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, k8s.io/api/, k8s.io/apimachinery/]
        pure:
          files: ["**/internal/rollout/*.go", "**/internal/analysis/*.go", "**/internal/experiment/*.go", "**/internal/operator/plan/*.go", "!$test"]
          deny:
            - pkg: k8s.io/client-go
              desc: the decision reads only its snapshot
            - pkg: sigs.k8s.io/controller-runtime
              desc: the decision reads only its snapshot
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^context\.TODO$
          msg: pass the caller's context, so that losing a Lease cancels the call
        - pattern: ^(time\.(Now|Since|Until)|v1\.Now)$
          msg: the decision takes the time as an argument
    gocritic:
      disabled-checks: [ifElseChain, singleCaseSwitch]
    nolintlint:
      require-explanation: true
      require-specific: true
      allow-unused: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-naming
        - name: error-return
        - name: error-strings
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: unreachable-code
        - name: var-naming
  exclusions:
    presets: [std-error-handling, common-false-positives]
    rules:
      - linters: [forbidigo]
        text: the decision takes the time
        path-except: ^internal/(rollout/|experiment/|operator/plan/|analysis/[^/]+$)

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/outrigger-cd/outrigger]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
