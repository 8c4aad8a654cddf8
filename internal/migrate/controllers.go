package migrate

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/pager"

	"github.com/outrigger-cd/outrigger/internal/controller"
	"github.com/outrigger-cd/outrigger/internal/shard"
)

// survey is who may be writing Rollouts.
type survey struct {
	// leases are those of either product that are held.
	leases []*coordinationv1.Lease
	// leasesSeen has the namespaces whose Leases could be listed; the empty one stands for all.
	leasesSeen []string
	upstreams  []upstream
}

// checkControllers looks for a controller that would write the same Rollouts as Outrigger at the same time.
func checkControllers(ctx context.Context, client kubernetes.Interface, options Options) (findings Findings) {
	var s survey
	now := time.Now()
	s.leasesSeen = listWidely(ctx, &findings, options, "Leases",
		func(ctx context.Context, namespace string, o metav1.ListOptions) (runtime.Object, error) {
			return client.CoordinationV1().Leases(namespace).List(ctx, o)
		},
		func(lease *coordinationv1.Lease) {
			if isAnchor(lease.Name) && shard.IsHeld(lease, now) {
				s.leases = append(s.leases, lease.DeepCopy())
			}
		})
	listWidely(ctx, &findings, options, "pods",
		func(ctx context.Context, namespace string, o metav1.ListOptions) (runtime.Object, error) {
			o.FieldSelector = "status.phase!=Succeeded,status.phase!=Failed"
			return client.CoreV1().Pods(namespace).List(ctx, o)
		},
		func(pod *corev1.Pod) {
			u, ok := upstreamIn(pod)
			if ok && !slices.ContainsFunc(s.upstreams, u.sameAs) {
				s.upstreams = append(s.upstreams, u)
			}
		})
	return append(s.judge(options), findings...)
}

// listWidely lists in every namespace or, failing that, where a controller is most likely to be. It
// returns the namespaces that it saw.
func listWidely[T runtime.Object](ctx context.Context, findings *Findings, options Options, what string,
	list func(context.Context, string, metav1.ListOptions) (runtime.Object, error), visit func(T),
) (seen []string) {
	in := func(namespace string) error {
		pages := pager.New(func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
			return list(ctx, namespace, o)
		})
		return pages.EachListItem(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
			visit(item.(T))
			return nil
		})
	}
	err := in(metav1.NamespaceAll)
	if err == nil {
		return []string{metav1.NamespaceAll}
	}
	for _, namespace := range slices.Compact([]string{controller.DefaultNamespace, cmp.Or(options.Namespace, controller.DefaultNamespace)}) {
		if in(namespace) == nil {
			seen = append(seen, namespace)
		}
	}
	where := "any namespace"
	if len(seen) > 0 {
		where = "namespaces other than " + strings.Join(seen, " and ")
	}
	findings.unseen("the "+what+" of "+where+", so a controller there may have been missed", err)
	return seen
}

var helperLease = regexp.MustCompile(`\.(shard-\d+|replica-.+)$`)

func isAnchor(name string) bool {
	base := shard.LeaseName("")
	return name == base || (strings.HasPrefix(name, base+"-") && !helperLease.MatchString(name))
}

func (u upstream) sameAs(other upstream) bool {
	u.release, other.release = nil, nil
	return u == other
}

func (s survey) judge(options Options) (findings Findings) {
	ours := shard.LeaseName(options.InstanceID)
	for _, lease := range s.leases {
		holder := *lease.Spec.HolderIdentity
		switch {
		case shard.IsOutrigger(holder):
			findings.add(Note, "LeaseHeld", "Outrigger (%s) holds the Lease %s/%s", holder, lease.Namespace, lease.Name)
		case lease.Name == ours:
			findings.add(Note, "LeaseHeld", "Argo Rollouts (%s) holds the Lease %s/%s; Outrigger waits until it stops", holder, lease.Namespace, lease.Name)
		default:
			findings.add(Note, "LeaseHeld", "Argo Rollouts (%s) holds the Lease %s/%s, which Outrigger does not wait for", holder, lease.Namespace, lease.Name)
		}
	}
	for _, u := range s.upstreams {
		s.judgeUpstream(&findings, u, options)
	}
	if to := options.BackTo; to != nil && options.InstanceID != "" && !to.namesLeaseByInstance() {
		findings.add(Warning, "LeaseName", "%s leaves the instance id out of its Lease's name, so with --instance-id %s it would not wait for Outrigger", to, options.InstanceID).
			Fix = "stop Outrigger first, or hand the Rollouts back by changing their label"
	}
	return findings
}

func (s survey) judgeUpstream(findings *Findings, u upstream, options Options) {
	competes := u.instanceID == options.InstanceID && (u.manages == "" || options.Namespace == "" || u.manages == options.Namespace)
	level, effect, fix := Note, "it manages other Rollouts", ""
	if competes {
		level, effect, fix = Unsafe, "it and Outrigger would both write the same Rollouts", "never run the two together: stop one before the other starts"
	}
	named, plain := s.isHeld(u.leaseNamespace, shard.LeaseName(u.instanceID)), s.heldByUpstream(u.leaseNamespace, shard.LeaseName(""))
	oldNaming := u.instanceID != "" && plain && !s.heldByUpstream(u.leaseNamespace, shard.LeaseName(u.instanceID))
	if u.release != nil {
		oldNaming = u.instanceID != "" && !u.release.namesLeaseByInstance()
	}

	switch {
	case !u.elects:
		findings.add(level, "NoLease", "%s runs Argo Rollouts with --leader-elect=false: %s", u.workload, effect).Fix = fix
	case oldNaming && options.InstanceID == "":
		findings.add(Warning, "LeaseName", "%s has the instance id %s but, like all releases up to v1.9, uses the Lease %s: "+
			"Outrigger would wait for it, though it manages other Rollouts", u.workload, u.instanceID, shard.LeaseName("")).
			Fix = "give Outrigger an instance id, or upgrade that controller to v1.10"
	case oldNaming:
		findings.add(level, "LeaseName", "%s has the instance id %s but, like all releases up to v1.9, leaves it out of its Lease's name: %s", u.workload, u.instanceID, effect).Fix = fix
	case !named && (slices.Contains(s.leasesSeen, metav1.NamespaceAll) || slices.Contains(s.leasesSeen, u.leaseNamespace)):
		findings.add(level, "NoLease", "%s runs Argo Rollouts, but nobody holds the Lease %s/%s: %s", u.workload, u.leaseNamespace, shard.LeaseName(u.instanceID), effect).Fix = fix
	}
}

// isHeld counts a Lease that Outrigger holds, since Argo Rollouts then stands by.
func (s survey) isHeld(namespace, name string) bool { return s.holder(namespace, name) != "" }

func (s survey) heldByUpstream(namespace, name string) bool {
	return s.isHeld(namespace, name) && !shard.IsOutrigger(s.holder(namespace, name))
}

func (s survey) holder(namespace, name string) string {
	for _, lease := range s.leases {
		if lease.Namespace == namespace && lease.Name == name {
			return *lease.Spec.HolderIdentity
		}
	}
	return ""
}
