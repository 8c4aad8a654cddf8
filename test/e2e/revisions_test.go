//go:build linux

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// An undo copies a ReplicaSet's template, whose server defaults give it another hash.
func TestUndoFindsTheEarlierReplicaSet(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.startController()
	a := s.deploy(manifest{strategy: noSteps})
	a.release("v2")
	a.awaitHealthy("v2")

	first := a.replicaSets()["v1"]
	delete(first.Spec.Template.Labels, v1alpha1.HashLabel)
	template, err := json.Marshal(first.Spec.Template)
	if err != nil {
		t.Fatal(err)
	}
	s.kubectl("patch", "rollout", a.name, "--type=json", "--patch", fmt.Sprintf(`[{"op":"replace","path":"/spec/template","value":%s}]`, template))
	a.awaitHealthy("v1")
	if now := a.replicaSets()["v1"]; now.UID != first.UID || now.Annotations[v1alpha1.RevisionAnnotation] != "3" {
		t.Errorf("v1 runs in %s as revision %s; want %s as revision 3", now.Name, now.Annotations[v1alpha1.RevisionAnnotation], first.Name)
	}
}

// The ReplicaSet's hash is none that we compute, so only the server's defaults can show that it matches.
func TestAdoptionThroughDryRunRestartsNoPod(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.startController()
	a := s.newApp(manifest{strategy: noSteps})
	s.apply(`apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: web-earlier
  labels: &labels {app: web, rollouts-pod-template-hash: earlier}
spec:
  replicas: 3
  selector: {matchLabels: *labels}
  template:
    metadata:
      labels: *labels
      annotations: {sandbox.outrigger.dev/start: 0s, sandbox.outrigger.dev/stop: 0s}
    spec:
      containers: [{name: app, image: v1}]
`)
	a.awaitPods(pods{"v1": 3})
	before := a.podNames()

	a.release("v1")
	a.awaitHealthy("v1")
	a.awaitOwned("v1")
	a.requireSamePods(before)

	// Nothing but the orphan's own change can wake the Rollout now.
	s.kubectl("patch", "replicaset", "web-earlier", "--type=merge", "--patch", `{"metadata":{"ownerReferences":null}}`)
	a.awaitOwned("v1")
	a.requireSamePods(before)
}

func (a *app) awaitOwned(image string) {
	a.t.Helper()
	a.eventually("the ReplicaSet to be adopted", func(context.Context) error {
		rs := a.replicaSets()[image]
		owner := metav1.GetControllerOf(&rs)
		return sandboxtest.Expect(owner != nil && owner.Kind == "Rollout" && owner.Name == a.name, "its controller is %v", owner)
	})
}

func TestReplicaSetThatNoLongerMatchesIsReleased(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.startController()
	a := s.deploy(manifest{strategy: noSteps})
	a.release("v2")
	a.awaitHealthy("v2")

	name := a.replicaSets()["v1"].Name
	s.kubectl("label", "replicaset", name, "app=elsewhere", "--overwrite")
	s.eventually("the ReplicaSet to be released", func(context.Context) error {
		owners := s.kubectl("get", "replicaset", name, "--output=jsonpath={.metadata.ownerReferences}")
		return sandboxtest.Expect(owners == "", "its owners are %s", owners)
	})
}

func TestTakenNameGivesAnotherHash(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.startController()
	a := s.deploy(manifest{strategy: noSteps, spec: "revisionHistoryLimit: 0"})
	taken := a.replicaSets()["v1"].Name
	a.release("v2")
	a.awaitHealthy("v2")
	s.eventually("the history to be trimmed", func(context.Context) error { return sandboxtest.Expect(len(a.replicaSets()) == 1, "v1 is still there") })

	// Without the hash label it is in no cache and no list.
	s.apply(fmt.Sprintf(`{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: %s}, spec: {replicas: 0, selector: {matchLabels: {app: other}},
  template: {metadata: {labels: {app: other}}, spec: {containers: [{name: app, image: other}]}}}}`, taken))
	a.release("v1")
	a.awaitHealthy("v1")
	if name := a.replicaSets()["v1"].Name; name == taken {
		t.Errorf("the Rollout took over %s", name)
	}
}
