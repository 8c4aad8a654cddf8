package plan

import (
	"cmp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/install"
)

// seats says which RolloutManager has the objects whose names are fixed: those of each namespace, and the cluster's.
type seats struct {
	environment Environment
	cluster     *v1alpha1.RolloutManager
	namespaces  map[string]*v1alpha1.RolloutManager
}

// takeSeats takes the managers oldest first. One whose controller is running keeps its seat even if it
// is refused, so that a newcomer never takes a working controller's objects.
func takeSeats(snapshot Snapshot, environment Environment, managers []Manager) seats {
	s := seats{environment: environment, namespaces: map[string]*v1alpha1.RolloutManager{}}
	bound := boundNamespaces(snapshot)
	for _, m := range managers {
		// A Deployment or a binding that has been deleted is drift to repair, and frees no seat.
		held := cmp.Or(snapshot.Objects[Key{"Deployment", m.Namespace, install.ControllerName}], snapshot.Objects[Key{"ServiceAccount", m.Namespace, install.ControllerName}])
		if held != nil && metav1.IsControlledBy(held, m) {
			s.namespaces[m.Namespace] = m.RolloutManager
			if s.cluster == nil && (slices.Contains(bound, m.Namespace) || (bound == nil && !m.Spec.NamespaceScoped && s.refusal(m) == nil)) {
				s.cluster = m.RolloutManager
			}
		}
	}
	for _, m := range managers {
		if s.refusal(m) == nil {
			s.namespaces[m.Namespace] = m.RolloutManager
			if !m.Spec.NamespaceScoped {
				s.cluster = m.RolloutManager
			}
		}
	}
	return s
}

func (s seats) refusal(m Manager) *finding {
	neighbour := s.namespaces[m.Namespace]
	switch {
	case m.Unreadable != nil:
		return found(reasonInvalidSpec, "%v", m.Unreadable)
	case m.Spec.NamespaceScoped && !s.environment.NamespaceScoped:
		return found(reasonScope, "The operator runs one controller for the whole cluster: remove spec.namespaceScoped, or give the operator %s=true", modeVariable)
	case !m.Spec.NamespaceScoped && s.environment.NamespaceScoped:
		return found(reasonScope, "The operator has %s=true: set spec.namespaceScoped: true", modeVariable)
	case !m.Spec.NamespaceScoped && !slices.Contains(s.environment.ClusterNamespaces, m.Namespace):
		return found(reasonNamespace, "A cluster-scoped RolloutManager is accepted only in %s: move it there, or add %s to the operator's %s",
			strings.Join(s.environment.ClusterNamespaces, ", "), m.Namespace, allowListVariable)
	case !m.Spec.NamespaceScoped && s.cluster != nil && s.cluster != m.RolloutManager:
		return found(reasonSecondInCluster, "RolloutManager %s/%s already manages the cluster: delete one of the two", s.cluster.Namespace, s.cluster.Name)
	case neighbour != nil && neighbour != m.RolloutManager:
		return found(reasonSecondInNamespace, "RolloutManager %s already has this namespace: delete one of the two", neighbour.Name)
	}
	return nil
}

// boundNamespaces returns those whose controller has the ClusterRole.
func boundNamespaces(snapshot Snapshot) (namespaces []string) {
	for _, name := range []string{install.ControllerName, install.HandoverName} {
		if binding, ok := snapshot.Objects[Key{"ClusterRoleBinding", "", name}].(*rbacv1.ClusterRoleBinding); ok {
			for _, subject := range binding.Subjects {
				if subject.Kind == rbacv1.ServiceAccountKind && subject.Name == install.ControllerName {
					namespaces = append(namespaces, subject.Namespace)
				}
			}
		}
	}
	return namespaces
}
