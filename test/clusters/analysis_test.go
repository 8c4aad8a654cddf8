//go:build linux

package clusters

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
	"github.com/outrigger-cd/outrigger/internal/shard"
)

const checkTemplate = `apiVersion: v1
kind: Secret
metadata: {name: monitor}
stringData: {token: %s}
---
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata: {name: check}
spec:
  args:
  - name: rollout
  - {name: token, valueFrom: {secretKeyRef: {name: monitor, key: token}}}
  metrics:
  - name: ok
    count: 2
    interval: 1s
    successCondition: result.ok
    provider: {web: {url: "%s/{{args.rollout}}", headers: [{key: Authorization, value: "{{args.token}}"}]}}
`

const checkedRollout = `apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: %[1]s, labels: {%[2]s: %[3]s}}
spec:
  replicas: 1
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec: {containers: [{name: app, image: %[4]s}]}
  strategy:
    canary:
      steps:
      - analysis: {templates: [{templateName: check}], args: [{name: rollout, value: %[1]s}]}
      - experiment:
          templates: [{name: trial, specRef: canary}]
          analyses: [{name: check, templateName: check, requiredForCompletion: true, args: [{name: rollout, value: %[1]s}]}]
`

func TestEachRunIsMeasuredOnceWithItsOwnClustersSecret(t *testing.T) {
	w := newWorld(t)
	var mu sync.Mutex
	calls := map[string]int{}
	monitor := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		calls[request.Header.Get("Authorization")+request.URL.Path]++
		fmt.Fprint(reply, `{"ok": true}`)
	}))
	t.Cleanup(monitor.Close)

	// Leases that outlast the test: a lost shard may repeat a measurement that was under way.
	pair := w.startPair("--leader-election-lease-duration=1h", "--leader-election-renew-deadline=50m")
	w.putSecret("east", w.east.secret(w.east.admit()))
	w.awaitCluster("east", "")
	w.home.Apply(t, w.id, fmt.Sprintf(checkTemplate, "token-of-home", monitor.URL))
	w.east.Apply(t, w.id, fmt.Sprintf(checkTemplate, "token-of-east", monitor.URL))

	first, second := w.nameInShard(0), w.nameInShard(1)
	placed := map[string]*site{first: w.home, second: w.home, "remote": w.east}
	for generation, image := range []string{"v1", "v2"} {
		for name, s := range placed {
			s.Apply(t, w.id, fmt.Sprintf(checkedRollout, name, v1alpha1.InstanceIDLabel, w.id, image))
		}
		for name, s := range placed {
			s.awaitHealthy(name, generation+1)
		}
	}

	mu.Lock()
	defer mu.Unlock()
	// Two measurements for the step, and two for the experiment.
	want := map[string]int{"token-of-home/" + first: 4, "token-of-home/" + second: 4, "token-of-east/remote": 4}
	if diff := cmp.Diff(want, calls); diff != "" {
		t.Errorf("measurements (-want +got):\n%s", diff)
	}
	for _, p := range pair {
		w.requireUnspoken(p, "token-of-home", "token-of-east")
	}
}

// nameInShard finds a name for a Rollout that falls in one of two shards.
func (w *world) nameInShard(number int) string {
	for i := 0; ; i++ {
		if name := fmt.Sprint("web", i); shard.Of(w.id+"/"+name, 2) == number {
			return name
		}
	}
}

func (s *site) awaitHealthy(name string, generation int) {
	s.t.Helper()
	s.eventually(name+" to be Healthy", func(ctx context.Context) error {
		raw, err := s.Client.Discovery().RESTClient().Get().
			AbsPath("/apis", v1alpha1.GroupVersion.String(), "namespaces", s.namespace, "rollouts", name).DoRaw(ctx)
		if err != nil {
			return err
		}
		var ro v1alpha1.Rollout
		if err := json.Unmarshal(raw, &ro); err != nil {
			return err
		}
		return sandboxtest.Expect(ro.Status.Phase == v1alpha1.RolloutPhaseHealthy && ro.Status.ObservedGeneration == fmt.Sprint(generation),
			"generation %s is %s: %s", ro.Status.ObservedGeneration, ro.Status.Phase, ro.Status.Message)
	})
}
