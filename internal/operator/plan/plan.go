// Package plan decides what the operator writes. It has no client, clock or log.
package plan

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/install"
)

// Key identifies an object of one of install.ManagedKinds.
type Key struct{ Kind, Namespace, Name string }

// KeyOf needs the object's kind to be set.
func KeyOf(object install.Object) Key {
	return Key{object.GetObjectKind().GroupVersionKind().Kind, object.GetNamespace(), object.GetName()}
}

func (k Key) String() string {
	if k.Namespace == "" {
		return k.Kind + " " + k.Name
	}
	return k.Kind + " " + k.Namespace + "/" + k.Name
}

// Manager is a RolloutManager as it was read.
type Manager struct {
	*v1alpha1.RolloutManager
	// Unreadable is set, and the spec is empty, if the CRD admitted a value that cannot be decoded.
	Unreadable error
}

// Snapshot is all that a decision reads. Decide changes none of it.
type Snapshot struct {
	Managers []Manager
	// Objects are those that have the names of install.ManagedKinds, whoever made them. A Secret is
	// only its metadata, and a ServiceMonitor is unstructured.
	Objects map[Key]install.Object
	// Pods have the labels of install.ControllerSelector.
	Pods []*corev1.Pod
	// ServiceMonitors says whether the cluster serves that kind.
	ServiceMonitors bool
	// Rival describes Argo Rollouts' operator while it runs.
	Rival string
}

func (s Snapshot) deployment(namespace string) *appsv1.Deployment {
	deployment, _ := s.Objects[Key{"Deployment", namespace, install.ControllerName}].(*appsv1.Deployment)
	return deployment
}

// Change is one write: a creation if Old is nil, a deletion if New is. A pod is deleted by eviction.
type Change struct {
	Old, New install.Object
	// Orphan makes a deletion leave the object's dependents in place.
	Orphan bool
}

// Key identifies the object that is written.
func (c Change) Key() Key { return KeyOf(cmp.Or(c.New, c.Old)) }

// Plan is the work of one pass. Its parts do not depend on each other.
type Plan struct {
	Outcomes []Outcome
	// Sweep deletes the cluster-wide objects that nothing needs any more.
	Sweep []Change
}

// Decide returns the writes that bring the cluster to what its RolloutManagers ask for. There are none once it is there.
func Decide(snapshot Snapshot, environment Environment) (plan Plan) {
	if snapshot.Rival != "" {
		for _, manager := range snapshot.Managers {
			plan.Outcomes = append(plan.Outcomes, Outcome{Manager: manager.RolloutManager, rival: snapshot.Rival})
		}
		return plan
	}

	managers := slices.DeleteFunc(slices.Clone(snapshot.Managers), func(m Manager) bool { return m.DeletionTimestamp != nil })
	slices.SortFunc(managers, func(a, b Manager) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	seats := takeSeats(snapshot, environment, managers)
	served := map[string]bool{}
	for _, manager := range managers {
		outcome := Outcome{Manager: manager.RolloutManager}
		if outcome.refusal = seats.refusal(manager); outcome.refusal == nil {
			site := site{snapshot: snapshot, environment: environment, manager: manager.RolloutManager, tendsAggregates: len(served) == 0}
			outcome = site.decide()
		}
		if outcome.refusal == nil {
			served[manager.Namespace] = true
		}
		plan.Outcomes = append(plan.Outcomes, outcome)
	}
	plan.Sweep = sweep(snapshot, environment, served)
	return plan
}

// sweep needs no finalizer and no memory of a deletion, so one that happened while the operator was down is
// cleaned up all the same. A controller that still runs, its RolloutManager refused or orphaned, keeps its roles.
func sweep(snapshot Snapshot, environment Environment, served map[string]bool) (changes []Change) {
	remove := func(kind string, names ...string) {
		for _, name := range names {
			if old := snapshot.Objects[Key{kind, "", name}]; old != nil && isMarked(old) && old.GetDeletionTimestamp() == nil {
				changes = append(changes, Change{Old: old})
			}
		}
	}
	unserved := func(namespace string) bool { return snapshot.deployment(namespace) != nil && !served[namespace] }

	if len(served) == 0 || environment.NamespaceScoped {
		if !slices.ContainsFunc(boundNamespaces(snapshot), unserved) {
			remove("ClusterRoleBinding", install.ControllerName, install.HandoverName)
			remove("ClusterRole", install.ControllerName, install.HandoverName)
		}
	}
	for key, object := range snapshot.Objects {
		if key.Kind == "Deployment" && isMarked(object) {
			return changes
		}
	}
	if len(served) == 0 {
		for _, role := range install.AggregateRoles() {
			remove("ClusterRole", role.Name)
		}
	}
	return changes
}
