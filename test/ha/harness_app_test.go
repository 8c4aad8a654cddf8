//go:build linux

package ha

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/census"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// shape is the size and the strategy of an app. NAME in the strategy stands for the app's name.
type shape struct {
	replicas, maxPods, minReady int
	strategy                    string
}

var (
	// stepped has no room to spare, so two replicas that each took a pod away would show.
	stepped = shape{replicas: 3, maxPods: 3, minReady: 2, strategy: `{maxSurge: 0, maxUnavailable: 1, canaryService: NAME-canary, stableService: NAME-stable,
      steps: [{setWeight: 34}, {pause: {duration: 2s}}, {setWeight: 67}, {pause: {duration: 1s}}]}`}
	// brief is released in the fewest writes.
	brief = shape{replicas: 1, maxPods: 2, minReady: 1, strategy: `{maxSurge: 1, maxUnavailable: 0}`}
)

const appManifest = `apiVersion: v1
kind: Service
metadata: {name: NAME-canary}
spec: {selector: {app: NAME}, ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: NAME-stable}
spec: {selector: {app: NAME}, ports: [{port: 80}]}
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: NAME}
spec:
  replicas: %d
  revisionHistoryLimit: 1
  strategy:
    canary: %s
  selector:
    matchLabels: {app: NAME}
  template:
    metadata:
      labels: {app: NAME}
      annotations: {sandbox.outrigger.dev/start: 300ms}
    spec:
      containers: [{name: app, image: v1}]
---
`

// app is a Rollout. Its name has no hyphen, and starts the names of its ReplicaSets and Services.
type app struct {
	site *site
	shape
	name   string
	census *census.Census
}

// deploy brings up apps, dealt out evenly over a number of shards. With fewer shards, each of those
// still has one. The pods are judged from when all are healthy.
func (s *site) deploy(apps, shards int, shape shape) {
	s.t.Helper()
	var manifest strings.Builder
	for i := 0; len(s.apps) < apps; i++ {
		name := "app" + strconv.Itoa(i)
		if s.shardOf(name, shards) != len(s.apps)%shards || slices.ContainsFunc(s.apps, func(a *app) bool { return a.name == name }) {
			continue
		}
		counted, err := census.Watch(s.t.Context(), s.cluster.Client, s.namespace, "app="+name)
		s.must(err)
		s.apps = append(s.apps, &app{site: s, shape: shape, name: name, census: counted})
		manifest.WriteString(strings.ReplaceAll(fmt.Sprintf(appManifest, shape.replicas, shape.strategy), "NAME", name))
	}
	s.cluster.Apply(s.t, s.namespace, manifest.String())
	for _, a := range s.apps {
		a.awaitReleased()
		a.census.Reset()
	}
}

func (a *app) path() []string {
	return []string{"/apis", v1alpha1.GroupVersion.String(), "namespaces", a.site.namespace, "rollouts", a.name}
}

func (a *app) get(ctx context.Context) (*v1alpha1.Rollout, error) {
	raw, err := a.site.cluster.Client.Discovery().RESTClient().Get().AbsPath(a.path()...).DoRaw(ctx)
	if err != nil {
		return nil, err
	}
	current := &v1alpha1.Rollout{}
	return current, json.Unmarshal(raw, current)
}

func (a *app) patchSpec(ctx context.Context, spec string) error {
	return a.site.cluster.Client.Discovery().RESTClient().Patch(types.MergePatchType).AbsPath(a.path()...).Body([]byte(`{"spec":` + spec + `}`)).Do(ctx).Error()
}

func isObserved(ro *v1alpha1.Rollout) bool {
	return ro.Status.ObservedGeneration == strconv.FormatInt(ro.Generation, 10)
}

func isReleased(ro *v1alpha1.Rollout) bool {
	return isObserved(ro) && ro.Status.Phase == v1alpha1.RolloutPhaseHealthy
}

// releaseNext starts a release, unless one is in flight.
func (a *app) releaseNext(ctx context.Context) error {
	current, err := a.get(ctx)
	if err != nil || !isReleased(current) {
		return err
	}
	return a.patchSpec(ctx, fmt.Sprintf(`{"template":{"spec":{"containers":[{"name":"app","image":"v%d"}]}}}`, current.Generation+1))
}

// awaitReleased waits for the Rollout to say that it is healthy, and requires the pods to bear that out.
func (a *app) awaitReleased() {
	s := a.site
	s.t.Helper()
	var current *v1alpha1.Rollout
	s.eventually(a.name+" to be released", func(ctx context.Context) (err error) {
		if current, err = a.get(ctx); err != nil {
			return err
		}
		return sandboxtest.Expect(isReleased(current), "generation %d has the status %+v", current.Generation, current.Status)
	})
	s.eventually("the census to catch up", a.census.Sync)
	if pods := a.census.Snapshot(); pods.Live != a.replicas || pods.ByHash[current.Status.CurrentPodHash].Ready != a.replicas {
		s.t.Fatalf("%s is healthy at %s, but its pods are %+v", a.name, current.Status.CurrentPodHash, pods.ByHash)
	}
	pods, err := s.cluster.Client.CoreV1().Pods(s.namespace).List(s.t.Context(), metav1.ListOptions{LabelSelector: "app=" + a.name})
	s.must(err)
	for _, pod := range pods.Items {
		if got, want := pod.Spec.Containers[0].Image, current.Spec.Template.Spec.Containers[0].Image; pod.DeletionTimestamp == nil && got != want {
			s.t.Fatalf("%s is healthy, but %s runs %s and not %s", a.name, pod.Name, got, want)
		}
	}
}

// release starts one release of each app.
func (s *site) release() {
	s.t.Helper()
	for _, a := range s.apps {
		s.must(a.releaseNext(s.t.Context()))
	}
}

// keepReleasing starts a release of each app now, and another whenever one has finished, until stop is called.
func (s *site) keepReleasing() (stop func()) {
	s.t.Helper()
	s.release()
	stopping := make(chan struct{})
	var running sync.WaitGroup
	for _, a := range s.apps {
		running.Go(func() {
			for {
				select {
				case <-stopping:
					return
				case <-time.After(250 * time.Millisecond):
					_ = a.releaseNext(s.t.Context()) // The API server may be down on purpose.
				}
			}
		})
	}
	stop = sync.OnceFunc(func() { close(stopping); running.Wait() })
	s.t.Cleanup(stop)
	return stop
}

// judge waits for the releases in flight, and then checks G1 and G2 by the pods and G7 by the audit log.
func (s *site) judge() {
	s.t.Helper()
	for _, a := range s.apps {
		a.awaitReleased()
		switch pods := a.census.Snapshot(); {
		case pods.Missed:
			s.t.Errorf("the census of %s missed events, so it proves nothing", a.name)
		case pods.PeakLive > a.maxPods || pods.LowestReady < a.minReady:
			s.t.Errorf("%s had up to %d pods and as few as %d ready; the limits are %d and %d", a.name, pods.PeakLive, pods.LowestReady, a.maxPods, a.minReady)
		}
	}
	record := s.record()
	for _, fault := range append(record.overlaps(), record.trespasses()...) {
		s.t.Error(fault)
	}
	s.t.Logf("judged %d writes over %d changes of holder or count", len(record.writes), len(record.reigns))
}
