package plan

import (
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/install"
)

const ownImage = "registry.example.com:5000/outrigger:0.1.0"

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// world stores what plans write. The operator's namespace is "home".
type world struct {
	t *testing.T
	Snapshot
	env map[string]string
}

func newWorld(t *testing.T) *world {
	return &world{t: t, Snapshot: Snapshot{Objects: map[Key]install.Object{}, ServiceMonitors: true}, env: map[string]string{install.ImageVariable: ownImage}}
}

func parse[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// put creates a RolloutManager that is younger than the others, or replaces its spec.
func (w *world) put(namespace, name, spec string) *v1alpha1.RolloutManager {
	w.t.Helper()
	uid := types.UID(namespace + "/" + name)
	i := slices.IndexFunc(w.Managers, func(m Manager) bool { return m.UID == uid })
	if i < 0 {
		i = len(w.Managers)
		w.Managers = append(w.Managers, Manager{RolloutManager: &v1alpha1.RolloutManager{ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: name, UID: uid, CreationTimestamp: metav1.NewTime(epoch.Add(time.Duration(i) * time.Second)),
		}}})
	}
	w.Managers[i].Spec = parse[v1alpha1.RolloutManagerSpec](w.t, spec)
	w.Managers[i].Generation++
	return w.Managers[i].RolloutManager
}

func (w *world) decide() Plan {
	w.t.Helper()
	environment, err := ReadEnvironment("home", func(name string) string { return w.env[name] })
	if err != nil {
		w.t.Fatal(err)
	}
	environment.IdleFlags = map[string]string{"service-threads": "one queue"}
	return Decide(w.Snapshot, environment)
}

// settle carries out plans until one is empty, and returns all that was written.
func (w *world) settle() (written []Change) {
	w.t.Helper()
	for range 4 {
		plan := w.decide()
		changes := plan.Sweep
		for _, outcome := range plan.Outcomes {
			changes, outcome.Manager.Status = append(changes, outcome.Changes...), outcome.Status(nil, epoch)
		}
		if len(changes) == 0 {
			return written
		}
		for _, change := range changes {
			if w.Objects[change.Key()] = change.New; change.New == nil {
				delete(w.Objects, change.Key())
			}
		}
		written = append(written, changes...)
	}
	w.t.Fatal("the plans do not end")
	return nil
}

// run settles the one RolloutManager at home.
func (w *world) run(spec string) (*v1alpha1.RolloutManager, *appsv1.Deployment) {
	w.t.Helper()
	manager := w.put("home", "main", spec)
	w.settle()
	return manager, w.deployment("home")
}

func (w *world) has(kind, namespace, name string) bool {
	return w.Objects[Key{kind, namespace, name}] != nil
}

func reasonOf(manager *v1alpha1.RolloutManager, condition string) string {
	if found := meta.FindStatusCondition(manager.Status.Conditions, condition); found != nil {
		return found.Reason
	}
	return ""
}
