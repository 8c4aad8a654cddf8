//go:build linux

package analysis

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/manifest"
	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

const replicas = 2

// app is a namespace with at most one Rollout, named web. Revisions go by their image.
type app struct {
	*site
	t         *testing.T
	namespace string
	// strategy and labels are the Rollout's, in YAML flow style.
	strategy, labels string
}

func (s *site) newApp(t *testing.T) *app {
	a := &app{site: s, t: t, namespace: s.cluster.Namespace(t)}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("statuses:\n%s\nthe controller's log:\n%s", a.statuses(), s.controller.Logged(a.namespace))
		}
	})
	return a
}

func (a *app) statuses() string {
	return a.kubectl("get", "rollouts,analysisruns,experiments,jobs", `--output=jsonpath={range .items[*]}{.kind} {.metadata.name} {.status}{"\n"}{end}`)
}

func (a *app) kubectl(args ...string) string {
	a.t.Helper()
	return a.cluster.RunKubectl(a.t, append([]string{"--namespace", a.namespace}, args...)...)
}

// apply does without kubectl, whose start would cost the scenarios more than all their other work.
func (a *app) apply(format string, args ...any) {
	a.t.Helper()
	documents, err := manifest.Read([]string{"-"}, strings.NewReader(fmt.Sprintf(format, args...)))
	must(a.t, err)
	for _, d := range documents {
		object := d.Portable()
		if namespaced, _ := a.client.IsObjectNamespaced(object); namespaced { // An unknown kind fails below.
			object.SetNamespace(a.namespace)
		}
		must(a.t, a.client.Apply(a.t.Context(), client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("test"), client.ForceOwnership))
	}
}

// template makes an AnalysisTemplate with one metric, both of that name, and the argument hash.
func (a *app) template(name, metric string) {
	a.t.Helper()
	a.apply(`
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata: {name: %s}
spec: {args: [{name: hash, value: ""}], metrics: [{name: %[1]s, %s}]}
`, name, metric)
}

// using is an analysis of the newest revision by one template.
func using(template string) string {
	return fmt.Sprintf("{templates: [{templateName: %s}], args: [{name: hash, valueFrom: {podTemplateHashValue: Latest}}]}", template)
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
	return a.awaitPromoted("v1").StableRS
}

func (a *app) release(image string) { a.t.Helper(); a.releaseFailing(image, "0%") }

func (a *app) releaseFailing(image, errorShare string) {
	a.t.Helper()
	a.apply(`
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: web, labels: {%s}}
spec:
  replicas: %d
  strategy: {%s}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}, annotations: {%s: %q}}
    spec: {containers: [{name: app, image: %s, ports: [{containerPort: 8080}]}]}
`, a.labels, replicas, a.strategy, sandbox.ErrorsAnnotation, errorShare, image)
}

// resume sends what Argo CD's resume does, and "kubectl argo rollouts promote" at a pause step.
func (a *app) resume() { a.t.Helper(); a.command(`{"pauseConditions":null}`) }

func (a *app) command(status string) {
	a.t.Helper()
	must(a.t, a.client.Status().Patch(a.t.Context(), a.named("Rollout", "web"), mergePatch(`{"status":`+status+`}`)))
}

func (a *app) terminate(kind, name string) {
	a.t.Helper()
	must(a.t, a.client.Patch(a.t.Context(), a.named(kind, name), mergePatch(`{"spec":{"terminate":true}}`)))
}

func mergePatch(patch string) client.Patch {
	return client.RawPatch(types.MergePatchType, []byte(patch))
}

func (a *app) named(kind, name string) client.Object {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind))
	object.SetNamespace(a.namespace)
	object.SetName(name)
	return object
}

func (a *app) get(ctx context.Context, name string, object client.Object) error {
	return a.client.Get(ctx, client.ObjectKey{Namespace: a.namespace, Name: name}, object)
}

func (a *app) list(ctx context.Context, list client.ObjectList) error {
	return a.client.List(ctx, list, client.InNamespace(a.namespace))
}

// eventually polls more slowly than sandboxtest does: the scenarios share a few cores.
func (a *app) eventually(what string, check func(context.Context) error) {
	a.t.Helper()
	sandboxtest.Eventually(a.t, what, func(ctx context.Context) error {
		err := check(ctx)
		if err != nil {
			time.Sleep(250 * time.Millisecond)
		}
		return err
	})
}

func (a *app) awaitStatus(what string, done func(v1alpha1.RolloutStatus) bool) (status v1alpha1.RolloutStatus) {
	a.t.Helper()
	a.eventually("the Rollout to be "+what, func(ctx context.Context) error {
		var ro v1alpha1.Rollout
		if err := a.get(ctx, "web", &ro); err != nil {
			return err
		}
		status = ro.Status
		return sandboxtest.Expect(status.ObservedGeneration == strconv.FormatInt(ro.Generation, 10) && done(status), "it is %s: %s", status.Phase, status.Message)
	})
	return status
}

func (a *app) awaitPause(reason v1alpha1.PauseReason) v1alpha1.RolloutStatus {
	a.t.Helper()
	return a.awaitStatus("paused by "+string(reason), func(s v1alpha1.RolloutStatus) bool {
		return slices.ContainsFunc(s.PauseConditions, func(c v1alpha1.PauseCondition) bool { return c.Reason == reason })
	})
}

func (a *app) awaitPromoted(image string) v1alpha1.RolloutStatus {
	a.t.Helper()
	status := a.awaitStatus("healthy", func(s v1alpha1.RolloutStatus) bool { return s.Phase == v1alpha1.RolloutPhaseHealthy })
	a.awaitImages(slices.Repeat([]string{image}, replicas)...)
	return status
}

// awaitRolledBack also wants the status to say why.
func (a *app) awaitRolledBack(why string) {
	a.t.Helper()
	a.awaitStatus("aborted because of "+why, func(s v1alpha1.RolloutStatus) bool {
		return s.Abort && s.Phase == v1alpha1.RolloutPhaseDegraded && strings.Contains(s.Message, why)
	})
	a.awaitImages(slices.Repeat([]string{"v1"}, replicas)...)
}

// awaitImages waits until the pods, apart from those of Jobs, have these images, which are sorted.
func (a *app) awaitImages(want ...string) {
	a.t.Helper()
	a.eventually(fmt.Sprint("the pods to be ", want), func(ctx context.Context) error {
		var pods corev1.PodList
		if err := a.client.List(ctx, &pods, client.InNamespace(a.namespace), client.HasLabels{v1alpha1.HashLabel}); err != nil {
			return err
		}
		var images []string
		for i := range pods.Items {
			images = append(images, pods.Items[i].Spec.Containers[0].Image)
		}
		slices.Sort(images)
		return sandboxtest.Expect(slices.Equal(images, want), "they are %v", images)
	})
}

func (a *app) awaitEvent(text string) {
	a.t.Helper()
	a.eventually("an event with "+text, func(ctx context.Context) error {
		var events corev1.EventList
		if err := a.list(ctx, &events); err != nil {
			return err
		}
		return sandboxtest.Expect(slices.ContainsFunc(events.Items, func(e corev1.Event) bool { return strings.Contains(e.Message, text) }), "there is none")
	})
}

func (a *app) check(ok bool, format string, args ...any) {
	a.t.Helper()
	if !ok {
		a.t.Errorf(format, args...)
	}
}
