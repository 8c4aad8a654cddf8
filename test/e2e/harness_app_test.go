//go:build linux

package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/census"
	"github.com/outrigger-cd/outrigger/internal/sandbox"
)

// manifest describes a Rollout. Only strategy is required.
type manifest struct {
	name     string // Default "web".
	replicas int    // Default 3.
	// strategy, labels and container are YAML flow style: the value of spec.strategy, and more entries
	// for the Rollout's labels and for its container. spec is one more line of the spec.
	strategy, labels, container, spec string
	// How long a pod takes to be ready and to exit.
	start, stop time.Duration
}

func (m manifest) yaml(image string) string {
	return fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: %[1]s
  labels: {%[2]s}
spec:
  replicas: %[3]d
  strategy: %[4]s
  %[5]s
  selector:
    matchLabels: {app: %[1]s}
  template:
    metadata:
      labels: {app: %[1]s}
      annotations: {%[6]s: %[7]s, %[8]s: %[9]s}
    spec:
      containers:
        - {name: app, image: %[10]s, %[11]s}
`, m.name, m.labels, m.replicas, m.strategy, m.spec, sandbox.StartAnnotation, m.start, sandbox.StopAnnotation, m.stop, image, m.container)
}

// app is a Rollout as its owner sees it: a manifest, kubectl, and its pods. Revisions go by their image.
type app struct {
	*space
	manifest
	census *census.Census
}

// newApp starts counting the app's pods. It creates nothing.
func (s *space) newApp(m manifest) *app {
	s.t.Helper()
	m.name, m.replicas = cmp.Or(m.name, "web"), cmp.Or(m.replicas, 3)
	counted, err := census.Watch(s.t.Context(), s.cluster.Client, s.namespace, "app="+m.name)
	if err != nil {
		s.t.Fatal(err)
	}
	return &app{space: s, manifest: m, census: counted}
}

// deploy brings up image v1. The census's extremes count from when it is healthy.
func (s *space) deploy(m manifest) *app {
	s.t.Helper()
	a := s.newApp(m)
	a.release("v1")
	a.awaitHealthy("v1")
	a.census.Reset()
	return a
}

func (a *app) release(image string) {
	a.t.Helper()
	a.apply(a.yaml(image))
}

// The commands send what "kubectl argo rollouts" sends.

func (a *app) promote()     { a.t.Helper(); a.command(`{"pauseConditions":null}`) }
func (a *app) promoteFull() { a.t.Helper(); a.command(`{"promoteFull":true}`) }
func (a *app) abort()       { a.t.Helper(); a.command(`{"abort":true}`) }
func (a *app) retry()       { a.t.Helper(); a.command(`{"abort":false}`) }

func (a *app) command(status string) {
	a.t.Helper()
	a.patch(`{"status":`+status+`}`, "status")
}

func (a *app) patchSpec(spec string) {
	a.t.Helper()
	a.patch(`{"spec":` + spec + `}`)
}

func (a *app) patch(patch string, subresource ...string) {
	a.t.Helper()
	err := a.cluster.Client.Discovery().RESTClient().Patch(types.MergePatchType).AbsPath(a.path()).Suffix(subresource...).
		Body([]byte(patch)).Do(a.t.Context()).Error()
	if err != nil {
		a.t.Fatalf("patch %s with %s: %v", a.name, patch, err)
	}
}

func (a *app) path() string {
	return "/apis/" + v1alpha1.GroupVersion.String() + "/namespaces/" + a.namespace + "/rollouts/" + a.name
}

// restart names the next second, since a pod created in this one would not count as older.
func (a *app) restart() {
	a.t.Helper()
	a.patchSpec(fmt.Sprintf(`{"restartAt":%q}`, time.Now().Add(time.Second).UTC().Format(time.RFC3339)))
}

// state is a Rollout without its spec, which some tests make unreadable.
type state struct {
	Metadata metav1.ObjectMeta      `json:"metadata"`
	Status   v1alpha1.RolloutStatus `json:"status"`
}

func (a *app) state(ctx context.Context) (current state, err error) {
	raw, err := a.cluster.Client.Discovery().RESTClient().Get().AbsPath(a.path()).DoRaw(ctx)
	if err == nil {
		err = json.Unmarshal(raw, &current)
	}
	return current, err
}

// awaitStatus waits for a status of the current generation that satisfies done.
func (a *app) awaitStatus(what string, done func(v1alpha1.RolloutStatus) bool) v1alpha1.RolloutStatus {
	a.t.Helper()
	var current state
	a.eventually(a.name+" to be "+what, func(ctx context.Context) (err error) {
		if current, err = a.state(ctx); err != nil {
			return err
		}
		if current.Status.ObservedGeneration == strconv.FormatInt(current.Metadata.Generation, 10) && done(current.Status) {
			return nil
		}
		status, _ := json.Marshal(current.Status)
		return fmt.Errorf("generation %d has the status %s", current.Metadata.Generation, status)
	})
	return current.Status
}

// awaitHealthy waits for the Rollout to say that it is, and then requires the pods to bear that out.
func (a *app) awaitHealthy(image string) {
	a.t.Helper()
	a.awaitStatus("healthy", func(s v1alpha1.RolloutStatus) bool { return s.Phase == v1alpha1.RolloutPhaseHealthy })
	a.requirePods(pods{image: a.replicas})
}

// awaitPause waits for the pause step at this index, and then requires these pods.
func (a *app) awaitPause(step int32, want pods) {
	a.t.Helper()
	a.awaitStatus(fmt.Sprintf("paused at step %d", step), func(s v1alpha1.RolloutStatus) bool {
		return len(s.PauseConditions) > 0 && s.CurrentStepIndex != nil && *s.CurrentStepIndex == step
	})
	a.requirePods(want)
}

// awaitCondition waits for a condition whose message has each of the texts.
func (a *app) awaitCondition(kind v1alpha1.RolloutConditionType, reason string, texts ...string) v1alpha1.RolloutStatus {
	a.t.Helper()
	return a.awaitStatus(fmt.Sprintf("marked %s because of %q", reason, texts), func(s v1alpha1.RolloutStatus) bool {
		return slices.ContainsFunc(s.Conditions, func(c v1alpha1.RolloutCondition) bool {
			return c.Type == kind && c.Reason == reason &&
				!slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(c.Message, text) })
		})
	})
}

// replicaSets returns the app's ReplicaSets by image. Two for one image fail the test.
func (a *app) replicaSets() map[string]appsv1.ReplicaSet {
	a.t.Helper()
	list, err := a.cluster.Client.AppsV1().ReplicaSets(a.namespace).List(a.t.Context(), metav1.ListOptions{LabelSelector: "app=" + a.name})
	if err != nil {
		a.t.Fatal(err)
	}
	byImage := map[string]appsv1.ReplicaSet{}
	for _, rs := range list.Items {
		image := rs.Spec.Template.Spec.Containers[0].Image
		if other, ok := byImage[image]; ok {
			a.t.Fatalf("ReplicaSets %s and %s both run %s", other.Name, rs.Name, image)
		}
		byImage[image] = rs
	}
	return byImage
}

func (a *app) hashOf(image string) string {
	a.t.Helper()
	rs, ok := a.replicaSets()[image]
	if !ok {
		a.t.Fatalf("no ReplicaSet runs %s", image)
	}
	return rs.Labels[census.HashLabel]
}
