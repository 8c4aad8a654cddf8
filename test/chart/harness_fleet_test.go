//go:build linux

package chart

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/census"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// app is a canary of two pods that pauses half-way.
type app struct {
	site
	namespace, name string
}

func (a app) path() string {
	return "/apis/" + v1alpha1.GroupVersion.String() + "/namespaces/" + a.namespace + "/rollouts/" + a.name
}

func (a app) patch(t *testing.T, kind types.PatchType, subresource, body string) {
	t.Helper()
	// For a moment after its CRD has changed, a kind may not be served.
	sandboxtest.Eventually(t, "a write to "+a.path(), func(ctx context.Context) error {
		return a.Client.Discovery().RESTClient().Patch(kind).AbsPath(a.path(), subresource).Param("fieldManager", "test").Body([]byte(body)).Do(ctx).Error()
	})
}

func (a app) apply(t *testing.T, image string) {
	t.Helper()
	a.patch(t, types.ApplyPatchType, "", fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: %[1]s}
spec:
  replicas: 2
  strategy: {canary: {steps: [{setWeight: 50}, {pause: {}}]}}
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec: {containers: [{name: app, image: %[2]s}]}
`, a.name, image))
}

func (a app) command(t *testing.T, status string) {
	t.Helper()
	a.patch(t, types.MergePatchType, "status", `{"status":`+status+`}`)
}

func (a app) get(ctx context.Context) (ro v1alpha1.Rollout, err error) {
	raw, err := a.Client.Discovery().RESTClient().Get().AbsPath(a.path()).DoRaw(ctx)
	if err != nil {
		return ro, err
	}
	return ro, json.Unmarshal(raw, &ro)
}

// await waits until a controller has seen the spec, and the Rollout has this phase and ready pods of these images.
func (a app) await(t *testing.T, phase v1alpha1.RolloutPhase, images map[string]int) {
	t.Helper()
	sandboxtest.Eventually(t, fmt.Sprintf("%s in %s to be %s with %v", a.name, a.site.name, phase, images), func(ctx context.Context) error {
		ro, err := a.get(ctx)
		if err != nil {
			return err
		}
		pods, err := a.Client.CoreV1().Pods(a.namespace).List(ctx, metav1.ListOptions{LabelSelector: "app=" + a.name})
		if err != nil {
			return err
		}
		got := map[string]int{}
		for _, pod := range pods.Items {
			got[pod.Spec.Containers[0].Image]++
		}
		if status := ro.Status; status.ObservedGeneration != strconv.FormatInt(ro.Generation, 10) || status.Phase != phase || status.AvailableReplicas != 2 || !maps.Equal(got, images) {
			return fmt.Errorf("generation %d has %v and %+v", ro.Generation, got, status)
		}
		return nil
	})
}

var (
	onV1    = map[string]int{"v1": 2}
	halfWay = map[string]int{"v1": 1, "v2": 1}
	onV2    = map[string]int{"v2": 2}
)

func pause(t *testing.T, apps ...app) {
	t.Helper()
	for _, a := range apps {
		a.apply(t, "v1")
	}
	for _, a := range apps {
		a.await(t, v1alpha1.RolloutPhaseHealthy, onV1)
		a.apply(t, "v2")
	}
	for _, a := range apps {
		a.await(t, v1alpha1.RolloutPhasePaused, halfWay)
	}
}

func promote(t *testing.T, apps ...app) {
	t.Helper()
	for _, a := range apps {
		a.command(t, `{"pauseConditions":null}`)
	}
	for _, a := range apps {
		a.await(t, v1alpha1.RolloutPhaseHealthy, onV2)
	}
}

// fleet is a paused release and an aborted one, which nothing may disturb.
type fleet struct {
	paused, aborted app
	census          *census.Census
	before          position
	prods           int
}

// launchFleet watches the pods for as long as ctx lasts.
func (s site) launchFleet(ctx context.Context, t *testing.T) *fleet {
	t.Helper()
	const home = "fleet"
	_, err := s.Client.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: home}}, metav1.CreateOptions{})
	must(t, err)
	f := &fleet{paused: app{s, home, "paused"}, aborted: app{s, home, "aborted"}}
	pause(t, f.paused, f.aborted)
	f.aborted.command(t, `{"abort":true}`)
	f.prod(t)
	f.census, err = census.Watch(ctx, s.Client, home, "")
	must(t, err)
	f.before = f.position(t)
	return f
}

// prod makes a controller show that it has dealt with both, by a change that calls for nothing.
// The second round cannot be answered until the writes of the first are done.
func (f *fleet) prod(t *testing.T) {
	t.Helper()
	for range 2 {
		f.prods++
		for _, a := range []app{f.paused, f.aborted} {
			a.patch(t, types.MergePatchType, "", fmt.Sprintf(`{"spec":{"progressDeadlineSeconds":%d}}`, 600+f.prods))
		}
		f.paused.await(t, v1alpha1.RolloutPhasePaused, halfWay)
		f.aborted.await(t, v1alpha1.RolloutPhaseDegraded, onV1)
	}
}

// position has, for each object, something that any change to it would alter, however brief.
type position map[string]string

func (f *fleet) position(t *testing.T) position {
	t.Helper()
	at, client := position{}, f.paused.Client
	for _, a := range []app{f.paused, f.aborted} {
		ro, err := a.get(t.Context())
		must(t, err)
		s := ro.Status
		// A pause or an abort that was lost and made again would have a later time.
		encoded, err := json.Marshal([]any{ro.UID, s.CurrentStepIndex, s.CurrentPodHash, s.StableRS, s.PauseConditions, s.Abort, s.AbortedAt, s.Phase})
		must(t, err)
		at["Rollout "+a.name] = string(encoded)
	}
	pods, err := client.CoreV1().Pods(f.paused.namespace).List(t.Context(), metav1.ListOptions{})
	must(t, err)
	for _, pod := range pods.Items {
		at["Pod "+pod.Name] = "version " + pod.ResourceVersion
	}
	sets, err := client.AppsV1().ReplicaSets(f.paused.namespace).List(t.Context(), metav1.ListOptions{})
	must(t, err)
	for _, rs := range sets.Items {
		at["ReplicaSet "+rs.Name] = fmt.Sprint("generation ", rs.Generation)
	}
	return at
}

func (f *fleet) requireUntouched(t *testing.T) {
	t.Helper()
	wantEqual(t, "the fleet in "+f.paused.site.name, f.before, f.position(t))
	must(t, f.census.Sync(t.Context()))
	if seen := f.census.Snapshot(); seen.Missed || seen.PeakWithTerminating != 4 || seen.LowestReady != 4 {
		t.Errorf("the fleet in %s did not keep its 4 ready pods: %+v", f.paused.site.name, seen)
	}
}

// requireServed shows that a controller is at work on the fleets, and has disturbed nothing.
func requireServed(t *testing.T, fleets ...*fleet) {
	t.Helper()
	for _, f := range fleets {
		f.prod(t)
		f.requireUntouched(t)
	}
}
