//go:build linux

package e2e

import (
	"context"
	"strings"
	"testing"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// A new tag is created without a dry run, so the objections come from the creation itself.
func TestObjectionsToANewTagAreReported(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.startController()
	a := s.newApp(manifest{strategy: noSteps})
	a.release("app:1")
	a.awaitHealthy("app:1")
	before := a.podNames()

	bad := a.manifest
	bad.container = `ports: [{containerPort: 70000}]`
	a.apply(bad.yaml("app:2"))
	a.awaitCondition(v1alpha1.InvalidSpec, "InvalidSpec", "containerPort", "65535")
	a.release("app:1")
	a.awaitHealthy("app:1")

	s.kubectl("create", "quota", "one", "--hard=count/replicasets.apps=1")
	s.eventually("the quota to count the ReplicaSet", func(context.Context) error {
		used := s.kubectl("get", "quota", "one", "--output=jsonpath={.status.used}")
		return sandboxtest.Expect(strings.Contains(used, `"1"`), "it has used %s", used)
	})
	a.release("app:3")
	a.awaitCondition(v1alpha1.RolloutProgressing, "ReplicaSetCreateError", "exceeded quota")
	a.requireSamePods(before)
}
