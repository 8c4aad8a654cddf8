package examples_test

import (
	"path/filepath"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/manifest"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/registry"
	"github.com/outrigger-cd/outrigger/internal/sim"
)

func TestEachExampleCompletesARelease(t *testing.T) {
	files, err := filepath.Glob("*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("no examples found: %v", err)
	}
	for _, file := range files {
		t.Run(file, func(t *testing.T) {
			cluster := sim.New(sim.Options{PodStart: 2 * time.Second, PodStop: time.Second, RouterLag: time.Second})
			ro := read(t, file, cluster)
			if errs := rollout.Validate(&ro.Spec); len(errs) > 0 {
				t.Fatal(errs.ToAggregate())
			}
			if warnings := rollout.Warnings(&ro.Spec); len(warnings) > 0 {
				t.Errorf("warnings: %q", warnings)
			}

			cluster.Apply(ro)
			first := finish(t, cluster)
			cluster.ResetExtremes()
			cluster.Edit(func(spec *v1alpha1.RolloutSpec) { spec.Template.Spec.Containers[0].Image += "-next" })
			second := finish(t, cluster)

			if first == second {
				t.Fatalf("the stable revision is still %s", first)
			}
			if load := cluster.Extremes().WorstLoad; load > 1 {
				t.Errorf("a pod got %.2f times its usual traffic", load)
			}
			pods := cluster.Pods()
			if len(pods) != int(*ro.Spec.Replicas) {
				t.Errorf("got %d pods, want %d", len(pods), *ro.Spec.Replicas)
			}
			for _, pod := range pods {
				if pod.Hash != second || !pod.Ready {
					t.Errorf("pod %+v is not a ready pod of %s", pod, second)
				}
			}
		})
	}
}

// read returns a file's Rollout, and gives what it depends on to the cluster.
func read(t *testing.T, file string, cluster *sim.Cluster) (ro *v1alpha1.Rollout) {
	t.Helper()
	documents, err := manifest.Read([]string{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, document := range documents {
		switch document.Object.GetKind() {
		case "Rollout":
			ro = decode[v1alpha1.Rollout](t, document)
		case "Service":
			cluster.ApplyService(decode[corev1.Service](t, document))
		case "AnalysisTemplate":
			template := decode[v1alpha1.AnalysisTemplate](t, document)
			cluster.ApplyTemplate(analysis.Ref{Name: template.Name}, &template.Spec)
		case "ClusterAnalysisTemplate":
			template := decode[v1alpha1.ClusterAnalysisTemplate](t, document)
			cluster.ApplyTemplate(analysis.Ref{Name: template.Name, Cluster: true}, &template.Spec)
		case "Ingress":
			decode[networkingv1.Ingress](t, document)
		case "HTTPRoute":
			decode[gatewayv1.HTTPRoute](t, document)
		default:
			t.Fatalf("this test cannot check %s", document)
		}
	}
	if ro == nil {
		t.Fatal("there is no Rollout")
	}
	checkRoutes(t, ro, documents)
	return ro
}

// checkRoutes gives the routing objects to the real routers, since the simulator makes its own.
func checkRoutes(t *testing.T, ro *v1alpha1.Rollout, documents []manifest.Document) {
	t.Helper()
	routers, err := registry.Open(ro, func(q router.Query) (found []*unstructured.Unstructured, _ error) {
		for _, document := range documents {
			if document.Object.GetKind() == q.Kind.Name && document.Object.GetName() == q.Name {
				found = append(found, document.Portable())
			}
		}
		return found, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range routers {
		if state := r.State(); state.Split.Stable != 100 || state.Split.Canary != 0 {
			t.Errorf("%s starts at %+v, not with everything on stable", state.Name, state.Split)
		}
	}
}

func decode[T any](t *testing.T, document manifest.Document) *T {
	t.Helper()
	object := new(T)
	if err := document.Into(object); err != nil {
		t.Fatal(err)
	}
	for _, err := range document.UnknownFields(object) {
		t.Error(err)
	}
	return object
}

// finish promotes at each pause that outlasts an hour, and returns the hash that ends up stable.
func finish(t *testing.T, cluster *sim.Cluster) string {
	t.Helper()
	pauses := 1 // Blue-green's.
	if canary := cluster.Rollout().Spec.Strategy.Canary; canary != nil {
		pauses = len(canary.Steps)
	}
	for range pauses + 1 {
		if err := cluster.Run(time.Hour); err != nil {
			t.Fatal(err)
		}
		status := cluster.Rollout().Status
		if status.Phase == v1alpha1.RolloutPhaseHealthy {
			return status.StableRS
		}
		if status.Phase != v1alpha1.RolloutPhasePaused {
			break
		}
		cluster.Promote()
	}
	t.Fatalf("%s, and waiting for %s", cluster.Rollout().Status.Phase, cluster.Waiting())
	return ""
}
