//go:build linux

package soak

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
	"github.com/outrigger-cd/outrigger/test/soak/observer"
)

// shape is a kind of Rollout. In its YAML, APP stands for the name and GATE(x) for an analysis at that gate.
type shape struct {
	name string
	// spec is what it has besides replicas, selector and template. others are its other objects.
	spec   string
	others []string
}

const (
	plainSteps = `steps: [{setWeight: 25}, {pause: {duration: 1s}}, {setWeight: 60}, {pause: {}}]`
	// A lower weight moves traffic the other way.
	routedSteps = `steps: [{setWeight: 10}, {setWeight: 80}, {pause: {}}, {setWeight: 40}]`
	lanes       = `stableService: APP-stable, canaryService: APP-canary, drainSeconds: 1`
	delays      = `scaleDownDelaySeconds: 2, abortScaleDownDelaySeconds: 1`
	viaNGINX    = lanes + `, trafficRouting: {nginx: {stableIngress: APP}}`
	viaGateway  = lanes + `, trafficRouting: {plugins: {argoproj-labs/gatewayAPI: {httpRoute: APP}}}`
	colors      = `activeService: APP-stable, previewService: APP-canary, ` + delays

	selector    = `selector: {matchLabels: {app: APP}}`
	podTemplate = `template: {metadata: {labels: {app: APP}}, spec: {containers: [{name: main, image: "registry.example.com/app:0", ports: [{containerPort: 80}]}]}}`

	stableService = `{apiVersion: v1, kind: Service, metadata: {name: APP-stable}, spec: {selector: {app: APP}, ports: [{port: 80}]}}`
	canaryService = `{apiVersion: v1, kind: Service, metadata: {name: APP-canary}, spec: {selector: {app: APP}, ports: [{port: 80}]}}`
	deployment    = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: APP}, spec: {replicas: 0, revisionHistoryLimit: 1, ` + selector + `, ` + podTemplate + `}}`
)

var (
	services = []string{stableService, canaryService}
	nginx    = []string{stableService, canaryService, `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: APP}, spec: {ingressClassName: nginx,
  rules: [{host: APP.example.com, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: APP-stable, port: {number: 80}}}}]}}]}}`}
	gateway = []string{stableService, canaryService, `{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: APP}, spec: {parentRefs: [{name: public}],
  rules: [{backendRefs: [{name: APP-stable, port: 80, weight: 100}, {name: APP-canary, port: 80, weight: 0}]}]}}`}
)

var shapes = []shape{
	{"plain", `strategy: {canary: {` + plainSteps + `}}`, nil},
	{"nosurge", `disruptionBudget: {maxUnavailable: 1}, strategy: {canary: {maxSurge: 0, maxUnavailable: 1, ` + plainSteps + `}}`, nil},
	{"consumer", `podReplacementPolicy: TerminationComplete, strategy: {canary: {maxSurge: 0, ` + plainSteps + `}}`, nil},
	{"workload", `workloadRef: {apiVersion: apps/v1, kind: Deployment, name: APP}, strategy: {canary: {maxSurge: 1, maxUnavailable: 0, ` + plainSteps + `}}`,
		[]string{deployment}},
	{"measured", `strategy: {canary: {maxSurge: 50%, maxUnavailable: 50%, analysis: GATE(background), steps: [{setWeight: 50}, {analysis: GATE(step)}]}}`, nil},
	{"floor", `disruptionBudget: {maxUnavailable: 1}, strategy: {canary: {minPodsPerReplicaSet: 2, ` + viaNGINX + `, ` + delays + `, ` + routedSteps + `}}`, nginx},
	{"dynamic", `strategy: {canary: {dynamicStableScale: true, minPodsPerReplicaSet: 2, ` + viaNGINX + `, ` + routedSteps + `}}`, nginx},
	{"capped", `strategy: {canary: {dynamicStableScale: true, enforceMaxSurge: true, maxSurge: 2, ` + viaGateway + `, ` + routedSteps + `}}`, gateway},
	{"trial", `strategy: {canary: {` + viaGateway + `, ` + delays + `, steps: [{setWeight: 20}, {experiment: {scaleDownDelaySeconds: 1,
  templates: [{name: old, specRef: stable, weight: 10}, {name: new, specRef: canary, weight: 10}],
  analyses: [{name: compare, templateName: counted, requiredForCompletion: true, ARGS(experiment)}]}}]}}`, gateway},
	{"manual", `disruptionBudget: {minAvailable: 50%}, strategy: {blueGreen: {autoPromotionEnabled: false, previewReplicaCount: 1, ` + colors + `}}`, services},
	{"gated", `strategy: {blueGreen: {prePromotionAnalysis: GATE(pre), postPromotionAnalysis: GATE(post), ` + colors + `}}`, services},
}

// broken names Services that do not exist. It must hold up no other Rollout, and cost no writes.
var broken = shape{"broken", `strategy: {blueGreen: {` + colors + `}}`, nil}

// Users keep spec.replicas within these.
const fewestReplicas, mostReplicas = 2, 6

// app is a Rollout.
type app struct {
	name string
	// images is how many it has been given.
	images int
	// user is held while one is giving it commands.
	user sync.Mutex
}

func (a *app) key() types.NamespacedName {
	return types.NamespacedName{Namespace: namespace, Name: a.name}
}

func (s shape) manifests(name string, replicas int) (documents []string) {
	spec := s.spec
	if !strings.Contains(spec, "workloadRef") {
		spec += ", " + selector + ", " + podTemplate
	}
	for _, gate := range []string{observer.StepGate, observer.BackgroundGate, observer.ExperimentGate, observer.PreGate, observer.PostGate} {
		template := "counted"
		if gate == observer.BackgroundGate {
			template = "endless"
		}
		spec = strings.ReplaceAll(spec, "GATE("+gate+")", "{templates: [{templateName: "+template+"}], ARGS("+gate+")}")
		spec = strings.ReplaceAll(spec, "ARGS("+gate+")", "args: [{name: subject, value: APP/"+gate+"}, {name: hash, valueFrom: {podTemplateHashValue: Latest}}]")
	}
	// Short histories fill up early, after which memory has no reason to grow.
	rollout := fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: APP}, spec: {replicas: %d, revisionHistoryLimit: 1,
  analysis: {successfulRunHistoryLimit: 1, unsuccessfulRunHistoryLimit: 1}, %s}}`, replicas, spec)
	for _, document := range s.others {
		documents = append(documents, strings.ReplaceAll(document, "APP", name))
	}
	return append(documents, strings.ReplaceAll(rollout, "APP", name))
}

// deploy creates the Rollouts, and returns when each has its pods.
func (s *site) deploy() {
	s.t.Helper()
	s.create(s.provider.templates())
	s.create(broken.manifests(broken.name, 1))
	const batch = 20
	dice := s.dice(0)
	for i := range *rollouts {
		shape := shapes[i%len(shapes)]
		a := &app{name: fmt.Sprint(shape.name, i)}
		s.apps = append(s.apps, a)
		s.create(shape.manifests(a.name, fewestReplicas+dice.IntN(mostReplicas-fewestReplicas+1)))
		// In batches, so that the start is no heavier than the rest.
		if len(s.apps)%batch == 0 || len(s.apps) == *rollouts {
			sandboxtest.EventuallyWithin(s.t, patience, "the first deploys", func(context.Context) error {
				time.Sleep(100 * time.Millisecond)
				var all error
				for name, err := range s.unended() {
					all = errors.Join(all, fmt.Errorf("%s: %w", name, err))
				}
				return all
			})
		}
	}
}

func (s *site) create(documents []string) {
	s.t.Helper()
	for _, document := range documents {
		object := &unstructured.Unstructured{}
		err := yaml.Unmarshal([]byte(document), object)
		if err == nil {
			resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
			_, err = s.objects.Resource(resource).Namespace(namespace).Create(s.t.Context(), object, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
		}
		if err != nil {
			s.t.Fatalf("create %s: %v", document, err)
		}
	}
}
