//go:build linux

package plugins

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/manifest"
	"github.com/outrigger-cd/outrigger/internal/plugin"
	"github.com/outrigger-cd/outrigger/internal/plugin/plugintest"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// app is a namespace with at most one Rollout, named web. Revisions go by their image.
type app struct {
	*site
	t         *testing.T
	namespace string
	replicas  int
	// strategy, labels and annotations are the Rollout's, in YAML flow style without the outer braces.
	strategy, labels, annotations string
}

func (s *site) newApp(t *testing.T) *app {
	a := &app{site: s, t: t, namespace: s.cluster.Namespace(t), replicas: 2}
	t.Cleanup(func() {
		if t.Failed() {
			statuses := s.cluster.RunKubectl(t, "--namespace", a.namespace, "get", "rollouts,analysisruns",
				`--output=jsonpath={range .items[*]}{.kind} {.metadata.name} {.status}{"\n"}{end}`)
			t.Logf("statuses:\n%s\nthe controller's log:\n%s", statuses, s.controller.Logged(a.namespace))
		}
	})
	return a
}

// newPlugin returns a plugin of this scenario's own that is not listed yet.
func (a *app) newPlugin(kind plugin.Kind) *plugintest.Plugin {
	return plugintest.New(a.t, a.namespace+"/"+string(kind))
}

// plugin returns a listed plugin of this scenario's own. Its process ends when the controller does.
func (a *app) plugin(kind plugin.Kind) *plugintest.Plugin {
	a.t.Helper()
	p := a.newPlugin(kind)
	a.setEntry(a.t, kind, p.Name, p.Entry())
	return p
}

// awaitCalls returns the calls of a method once there are at least count.
func (a *app) awaitCalls(p *plugintest.Plugin, method string, count int) (calls []plugintest.Call) {
	a.t.Helper()
	a.eventually(fmt.Sprintf("%d calls of %s", count, method), func(context.Context) error {
		calls = p.Calls(method)
		return sandboxtest.Expect(len(calls) >= count, "there are %d", len(calls))
	})
	return calls
}

// apply takes objects that have a namespace, and puts them into the app's.
func (a *app) apply(format string, args ...any) {
	a.t.Helper()
	documents, err := manifest.Read([]string{"-"}, strings.NewReader(fmt.Sprintf(format, args...)))
	must(a.t, err)
	for _, d := range documents {
		object := d.Portable()
		object.SetNamespace(a.namespace)
		must(a.t, a.client.Apply(a.t.Context(), client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("test"), client.ForceOwnership))
	}
}

func (a *app) services(names ...string) {
	a.t.Helper()
	for _, name := range names {
		a.apply("apiVersion: v1\nkind: Service\nmetadata: {name: %s}\nspec: {selector: {app: web}, ports: [{port: 8080}]}", name)
	}
}

// deploy brings up v1, and returns its hash.
func (a *app) deploy(strategy string) string {
	a.t.Helper()
	a.strategy = strategy
	a.release("v1")
	return a.awaitHealthy().StableRS
}

func (a *app) release(image string) {
	a.t.Helper()
	a.apply(`
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: web, labels: {%s}, annotations: {%s}}
spec:
  replicas: %d
  strategy: {%s}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: %s}]}
`, a.labels, a.annotations, a.replicas, a.strategy, image)
}

// command merges JSON into the status, as in {"abort":true} or {"pauseConditions":null}.
func (a *app) command(status string) {
	a.t.Helper()
	ro := &v1alpha1.Rollout{ObjectMeta: metav1.ObjectMeta{Namespace: a.namespace, Name: "web"}}
	must(a.t, a.client.Status().Patch(a.t.Context(), ro, client.RawPatch(types.MergePatchType, []byte(`{"status":`+status+`}`))))
}

func (a *app) get(ctx context.Context, name string, object client.Object) error {
	return a.client.Get(ctx, client.ObjectKey{Namespace: a.namespace, Name: name}, object)
}

// eventually polls more slowly than sandboxtest does: the scenarios share a few cores.
func (a *app) eventually(what string, check func(context.Context) error) {
	a.t.Helper()
	sandboxtest.EventuallyWithin(a.t, time.Minute, what, func(ctx context.Context) error {
		err := check(ctx)
		if err != nil {
			time.Sleep(150 * time.Millisecond)
		}
		return err
	})
}

func (a *app) awaitStatus(what string, done func(v1alpha1.RolloutStatus) bool) v1alpha1.RolloutStatus {
	a.t.Helper()
	var ro v1alpha1.Rollout
	a.eventually("the Rollout to be "+what, func(ctx context.Context) error {
		ro = v1alpha1.Rollout{}
		if err := a.get(ctx, "web", &ro); err != nil {
			return err
		}
		current := ro.Status.ObservedGeneration == strconv.FormatInt(ro.Generation, 10)
		return sandboxtest.Expect(current && done(ro.Status), "it is %s: %s", ro.Status.Phase, ro.Status.Message)
	})
	return ro.Status
}

func (a *app) awaitHealthy() v1alpha1.RolloutStatus {
	a.t.Helper()
	return a.awaitStatus("healthy", func(s v1alpha1.RolloutStatus) bool { return s.Phase == v1alpha1.RolloutPhaseHealthy })
}

func (a *app) check(ok bool, format string, args ...any) {
	a.t.Helper()
	if !ok {
		a.t.Errorf(format, args...)
	}
}
