package examples_test

import (
	"path/filepath"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/manifest"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/sim"
)

func TestEachExampleCompletesARelease(t *testing.T) {
	files, err := filepath.Glob("*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("no examples found: %v", err)
	}
	for _, file := range files {
		t.Run(file, func(t *testing.T) {
			ro, services := read(t, file)
			if errs := rollout.Validate(&ro.Spec); len(errs) > 0 {
				t.Fatal(errs.ToAggregate())
			}
			if warnings := rollout.Warnings(&ro.Spec); len(warnings) > 0 {
				t.Errorf("warnings: %q", warnings)
			}

			cluster := sim.New(sim.Options{PodStart: 2 * time.Second, PodStop: time.Second})
			for _, service := range services {
				cluster.ApplyService(service)
			}
			cluster.Apply(ro)
			first := finish(t, cluster)
			cluster.Edit(func(spec *v1alpha1.RolloutSpec) { spec.Template.Spec.Containers[0].Image += "-next" })
			second := finish(t, cluster)

			if first == second {
				t.Fatalf("the stable revision is still %s", first)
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

func read(t *testing.T, file string) (ro *v1alpha1.Rollout, services []*corev1.Service) {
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
			services = append(services, decode[corev1.Service](t, document))
		default:
			t.Fatalf("this test cannot check %s", document)
		}
	}
	if ro == nil {
		t.Fatal("there is no Rollout")
	}
	return ro, services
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
	for range len(cluster.Rollout().Spec.Strategy.Canary.Steps) + 1 {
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
