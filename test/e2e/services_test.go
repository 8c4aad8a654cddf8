//go:build linux

package e2e

import (
	"context"
	"fmt"
	"maps"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

const canaryWithServices = `{canary: {stableService: stable, canaryService: canary, steps: [{setWeight: 33}, {pause: {}}]}}`

func (s *space) createServices(names ...string) {
	s.t.Helper()
	for _, name := range names {
		s.apply(fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {selector: {app: web}, ports: [{port: 80}]}}`, name))
	}
}

// checkService expects the Service to select this hash for the Rollout "web" or, if hash is empty,
// to be as it was created. What the controller's cache leaves out must be there either way.
func (s *space) checkService(ctx context.Context, name, hash string) error {
	service, err := s.cluster.Client.CoreV1().Services(s.namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if len(service.Spec.Ports) != 1 || service.Annotations[corev1.LastAppliedConfigAnnotation] == "" {
		s.t.Fatalf("Service %s has lost a field: %+v", name, service)
	}
	selector, manager := map[string]string{"app": "web"}, ""
	if hash != "" {
		selector[v1alpha1.HashLabel], manager = hash, "web"
	}
	marked := service.Annotations[v1alpha1.ManagedByAnnotation]
	return sandboxtest.Expect(maps.Equal(service.Spec.Selector, selector) && marked == manager,
		"it selects %v and is managed by %q; want %v and %q", service.Spec.Selector, marked, selector, manager)
}

func (s *space) awaitService(name, hash string) {
	s.t.Helper()
	s.eventually("Service "+name, func(ctx context.Context) error { return s.checkService(ctx, name, hash) })
}

func TestServicesFollowTheRelease(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.startController()
	s.createServices("stable", "canary")
	a := s.deploy(manifest{strategy: canaryWithServices})
	s.awaitService("stable", a.hashOf("v1"))
	s.awaitService("canary", a.hashOf("v1"))

	a.release("v2")
	a.awaitPause(1, pods{"v1": 2, "v2": 1})
	s.awaitService("canary", a.hashOf("v2"))
	s.awaitService("stable", a.hashOf("v1"))
	s.awaitEvent("SwitchService", a.hashOf("v2"))

	a.promote()
	a.awaitHealthy("v2")
	s.awaitService("stable", a.hashOf("v2"))

	s.kubectl("patch", "service", "stable", "--patch", `{"spec":{"selector":{"`+v1alpha1.HashLabel+`":"drift"}}}`)
	s.awaitService("stable", a.hashOf("v2"))

	a.patchSpec(`{"strategy":{"canary":{"canaryService":null}}}`)
	s.awaitService("canary", "")

	s.kubectl("delete", "rollout", a.name)
	s.awaitService("stable", "")
}

func TestServicesAreReleasedAfterDowntime(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	controller := s.startController()
	s.createServices("stable", "canary")
	a := s.deploy(manifest{strategy: canaryWithServices})
	s.awaitService("stable", a.hashOf("v1"))
	s.awaitService("canary", a.hashOf("v1"))

	controller.Stop()
	s.kubectl("delete", "rollout", a.name)
	s.startController()
	s.awaitService("stable", "")
	s.awaitService("canary", "")
}

func TestServiceCreatedLateWakesItsRollout(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.startController()
	a := s.newApp(manifest{strategy: canaryWithServices})
	a.release("v1")
	a.awaitCondition(v1alpha1.InvalidSpec, "InvalidSpec", "stableService")
	s.createServices("stable", "canary")
	a.awaitHealthy("v1")
}
