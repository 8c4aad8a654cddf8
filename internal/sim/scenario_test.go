package sim

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/router/plugged"
)

// TestScenarios plays the stories in testdata, whose language testdata/README.md describes.
func TestScenarios(t *testing.T) {
	datadriven.Walk(t, "testdata/scenarios", func(t *testing.T, path string) {
		s := &scenario{}
		s.reset()
		datadriven.RunTest(t, path, s.run)
	})
}

type scenario struct {
	*Cluster
	transcript
	// conflicts holds the writes that have failed once. It is nil until a scenario asks for that.
	conflicts map[string]bool
}

func (s *scenario) reset() {
	s.conflicts = nil
	s.Cluster = New(Options{
		PodStart: 2 * time.Second, PodStop: time.Second, RouterLag: 5 * time.Second, ConfirmLag: time.Second, DecideExperiment: s.contended,
		OnWrite: func(a rollout.Action) { s.note(s.Cluster, a) },
		OnCall:  func(text string) { s.noteText(s.Cluster, text) },
		OnRun:   func(before, after *v1alpha1.AnalysisRun) { s.noteRun(s.Cluster, before, after) },
	})
}

func (s *scenario) run(t *testing.T, d *datadriven.TestData) string {
	s.transcript = transcript{start: s.now, quiet: d.HasArg("quiet"), events: d.HasArg("events")}
	s.ResetExtremes()
	if text, ok := s.inspect(t, d); ok {
		return s.readable(text)
	}
	s.command(t, d)
	if d.HasArg("unseen") {
		return ""
	}

	var err error
	if d.HasArg("for") {
		err = s.Run(duration(t, d, "for"))
	} else {
		err = s.Settle(45*time.Second, time.Hour)
	}
	if err != nil {
		d.Fatalf(t, "%s%v", s.readable(s.lines.String()), err)
	}
	return s.readable(s.lines.String() + summary(s.Cluster))
}

// inspect runs the commands that let no time pass.
func (s *scenario) inspect(t *testing.T, d *datadriven.TestData) (string, bool) {
	switch d.Cmd {
	case "new":
		s.reset()
	case "pods":
		s.options.PodStart, s.options.PodStop = duration(t, d, "start"), duration(t, d, "stop")
	case "router":
		s.options.RouterLag, s.options.ConfirmLag = duration(t, d, "lag"), duration(t, d, "confirm")
	case "service":
		for _, arg := range d.CmdArgs {
			s.ApplyService(newService(arg.Key))
		}
	case "template":
		s.template(t, d)
	case "answer":
		s.answer(t, d)
	case "plugin":
		s.SetMood(d.CmdArgs[0].Key, Mood(strings.TrimPrefix(d.CmdArgs[1].Key, "well")))
	case "conflicts":
		s.conflicts = map[string]bool{}
	case "show":
		return show(t, s.Cluster, d.CmdArgs[0].Key), true
	default:
		return "", false
	}
	return "", true
}

func (s *scenario) command(t *testing.T, d *datadriven.TestData) {
	word := ""
	if len(d.CmdArgs) > 0 {
		word = d.CmdArgs[0].Key
	}
	switch d.Cmd {
	case "apply":
		s.apply(t, d)
	case "deployment":
		s.deployment(t, d)
	case "scale":
		n, err := strconv.ParseInt(word, 10, 32)
		check(t, err)
		s.Edit(func(spec *v1alpha1.RolloutSpec) { spec.Replicas = ptr.To(int32(n)) })
	case "promote":
		if word == "full" {
			s.PromoteFull()
		} else {
			s.Promote()
		}
	case "pause":
		s.Edit(func(spec *v1alpha1.RolloutSpec) { spec.Paused = true })
	case "resume":
		s.Resume()
	case "skip":
		s.Skip()
	case "terminate":
		s.Terminate(s.storedName(t, word))
	case "abort":
		s.Abort()
	case "retry":
		s.Retry()
	case "restart":
		s.Restart()
	case "undo":
		check(t, s.Undo())
	case "status":
		s.updateRollout(func(ro *v1alpha1.Rollout) { patch(t, &ro.Status, d.Input) })
		s.checker.evidence.full = s.Rollout().Status.PromoteFull
	case "wait":
	default:
		s.fault(t, d, word)
	}
}

func (s *scenario) fault(t *testing.T, d *datadriven.TestData, word string) {
	switch d.Cmd {
	case "break":
		s.Break(word)
	case "mend":
		s.Mend()
	case "sicken", "kill":
		n := 1
		d.MaybeScanArgs(t, "n", &n)
		for _, p := range slices.DeleteFunc(slices.Clone(s.pods), func(p *pod) bool { return p.image != word || !p.ready() || p.experimental != d.HasArg("experiment") })[:n] {
			map[string]func(*pod){"sicken": s.sicken, "kill": s.kill}[d.Cmd](p)
		}
	case "crash":
		s.crash()
	case "delete":
		switch word {
		case "run":
			s.DeleteRun(s.storedName(t, d.CmdArgs[1].Key))
		case "service":
			s.DeleteService(d.CmdArgs[1].Key)
		}
		for _, rs := range s.ReplicaSets() {
			if imageOf(&rs.Spec.Template) == word {
				s.deleteReplicaSet(rs.Name)
			}
		}
	case "forget":
		s.updateRollout(func(ro *v1alpha1.Rollout) { delete(ro.Annotations, plugged.Annotation) })
	case "stick":
		s.controller.stuck = true
	case "pin":
		pinned := s.stored.routes[0].copy()
		pinned.Pinned = true
		s.putRoute(pinned)
	case "revert":
		if word == "routes" {
			s.revertRoutes()
		} else {
			s.ApplyService(newService(word))
		}
	case "budget":
		budget := &policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Name: word}}
		if patch(t, &budget.Spec, d.Input); d.Input == "" {
			s.deleteBudget(word)
		} else {
			s.ApplyBudget(budget)
		}
	case "drain":
		for _, p := range slices.DeleteFunc(slices.Clone(s.pods), func(p *pod) bool { return p.image != word }) {
			fmt.Fprintf(&s.lines, "%6s  the drain %s %s\n", "0s", map[bool]string{true: "evicts", false: "is refused"}[s.Evict(p.meta.Name)], p.meta.Name)
		}
	case "refuse":
		switch word {
		case "evictions":
			s.evictionsRefused = true
		case "template":
			s.admission = &rollout.Admission{Invalid: d.Input}
		case "replicasets":
			s.admission = &rollout.Admission{Refused: d.Input}
		}
	default:
		d.Fatalf(t, "unknown command %q", d.Cmd)
	}
}

func (s *scenario) apply(t *testing.T, d *datadriven.TestData) {
	ro := newRollout()
	if s.Rollout() != nil {
		ro = s.Rollout().DeepCopy()
	}
	patch(t, &ro.Spec, d.Input)
	if d.HasArg("image") {
		d.ScanArgs(t, "image", &ro.Spec.Template.Spec.Containers[0].Image)
	}
	s.Apply(ro)
}

// patch merges YAML into a value, refusing fields that it does not have.
func patch[T any](t *testing.T, value *T, text string) {
	if text == "" {
		return
	}
	change, err := yaml.YAMLToJSON([]byte(text))
	check(t, err)
	before, err := json.Marshal(value)
	check(t, err)
	after, err := jsonpatch.MergePatch(before, change)
	check(t, err)
	var patched T
	check(t, yaml.UnmarshalStrict(after, &patched))
	*value = patched
}

func newRollout() *v1alpha1.Rollout {
	return &v1alpha1.Rollout{
		ObjectMeta: metav1.ObjectMeta{Name: "app"},
		Spec: v1alpha1.RolloutSpec{
			Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "app"}},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": "app"}},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "v1"}}},
			},
		},
	}
}

func newService(name string) *corev1.Service {
	return &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: corev1.NamespaceDefault},
		Spec:       corev1.ServiceSpec{Selector: map[string]string{"app": "app"}},
	}
}

// readable writes each revision's image in place of its hash.
func (s *scenario) readable(text string) string {
	for hash, image := range s.images(s.Cluster) {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "app-"+hash, image), hash, image)
	}
	return text
}

func duration(t *testing.T, d *datadriven.TestData, name string) time.Duration {
	var text string
	d.ScanArgs(t, name, &text)
	value, err := time.ParseDuration(text)
	check(t, err)
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
