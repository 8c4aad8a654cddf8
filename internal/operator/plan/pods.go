package plan

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/internal/install"
)

// repelled matches the scheduler's counts of nodes that anti-affinity rules out: the pod's own, and that of pods already there.
var repelled = regexp.MustCompile(`(\d+) node\(s\) didn't [a-z ]+ anti-affinity rules`)

// repelledByOthers matches the second of those counts alone.
var repelledByOthers = regexp.MustCompile(`(\d+) node\(s\) didn't satisfy existing pods anti-affinity rules`)

// full matches the scheduler's words for a node without room.
var full = regexp.MustCompile(`Insufficient|Too many pods`)

// podsIn returns the pods of the Deployment argo-rollouts that have not ended, by name.
func podsIn(snapshot Snapshot, namespace string) (pods []*corev1.Pod) {
	for _, pod := range snapshot.Pods {
		if pod.Namespace != namespace || HasEnded(pod) {
			continue
		}
		if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && owner.Name == install.ControllerName+"-"+revisionOf(pod) {
			pods = append(pods, pod)
		}
	}
	slices.SortFunc(pods, func(a, b *corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
	return pods
}

// HasEnded reports whether a pod will never run again.
func HasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func revisionOf(pod *corev1.Pod) string { return pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] }

func isUpstreams(pod *corev1.Pod) bool { return pod.Annotations[pluginsAnnotation] == "" }

func isUnelected(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.Containers, func(container corev1.Container) bool {
		return container.Name == install.ControllerName && turnsElectionOff(container.Args)
	})
}

func isLeaving(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil }

func conditionOf(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}

// verdictOn returns why the scheduler found no node for a pod, or nothing.
func verdictOn(pod *corev1.Pod) string {
	scheduled := conditionOf(pod, corev1.PodScheduled)
	if isLeaving(pod) || pod.Spec.NodeName != "" || scheduled.Reason != corev1.PodReasonUnschedulable {
		return ""
	}
	verdict, _, _ := strings.Cut(scheduled.Message, " preemption:")
	return strings.TrimRight(verdict, ",. ")
}

func repelledFrom(pod *corev1.Pod) int { return nodesRuledOut(pod, repelled) }

func nodesRuledOut(pod *corev1.Pod, reason *regexp.Regexp) (nodes int) {
	for _, match := range reason.FindAllStringSubmatch(verdictOn(pod), -1) {
		count, _ := strconv.Atoi(match[1])
		nodes += count
	}
	return nodes
}

// isDeadlocked reports an update in which a new pod waits for the node of an old one that may not leave. That
// happens with fewer nodes than replicas, and on a single node whenever either pod has the anti-affinity.
func isDeadlocked(pods []*corev1.Pod) (ready int32, stuck bool) {
	occupied, revisions := map[string]bool{}, map[string]bool{}
	for _, pod := range pods {
		if pod.Spec.NodeName == "" {
			continue
		}
		if isLeaving(pod) || conditionOf(pod, corev1.PodReady).Status != corev1.ConditionTrue {
			return 0, false
		}
		occupied[pod.Spec.NodeName], revisions[revisionOf(pod)] = true, true
		ready++
	}
	return ready, slices.ContainsFunc(pods, func(pod *corev1.Pod) bool {
		// A verdict that counts more nodes than the pods now have is from before one of them left.
		nodes := repelledFrom(pod)
		return nodes > 0 && nodes <= len(occupied) && (len(revisions) > 1 || !revisions[revisionOf(pod)]) && waitsForOneOf(pods, pod)
	})
}

// waitsForOneOf reports whether it would help a pod if another of these left. The scheduler uses the same words
// for any workload's anti-affinity, and giving up a working controller for that would leave none.
func waitsForOneOf(pods []*corev1.Pod, waiting *corev1.Pod) bool {
	return slices.ContainsFunc(pods, func(placed *corev1.Pod) bool {
		switch {
		case placed.Spec.NodeName == "":
			return false
		case nodesRuledOut(waiting, repelledByOthers) > 0:
			return repels(placed, waiting)
		}
		// A node without room may be the one that an old pod has just left.
		return repels(waiting, placed) && !full.MatchString(verdictOn(waiting))
	})
}

func repels(pod, other *corev1.Pod) bool {
	affinity := pod.Spec.Affinity
	return affinity != nil && affinity.PodAntiAffinity != nil &&
		slices.ContainsFunc(affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution, func(term corev1.PodAffinityTerm) bool {
			return selects(term.LabelSelector, other.Labels)
		})
}

// overlooked returns the pods without a node, if one waits for a repelling pod that has gone, and the number of
// nodes that still have such a pod. A scheduler may not try them again for five minutes: it wakes a pod for its
// own anti-affinity, but not for another's.
func overlooked(pods []*corev1.Pod) (waiting []*corev1.Pod, repelling int) {
	nodes := map[string]bool{}
	for _, pod := range pods {
		affinity := pod.Spec.Affinity
		if pod.Spec.NodeName != "" && affinity != nil && affinity.PodAntiAffinity != nil && len(affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0 {
			nodes[pod.Spec.NodeName] = true
		}
	}
	if !slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return nodesRuledOut(pod, repelledByOthers) > len(nodes) }) {
		return nil, len(nodes)
	}
	return slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" || isLeaving(pod) }), len(nodes)
}

// fixes are in the reverse of the order in which the scheduler rules nodes out, so the first that
// matches concerns the nodes that came closest.
var fixes = []struct {
	verdict     *regexp.Regexp
	reason, fix string
}{
	{repelled, "AntiAffinity", "Anti-affinity keeps it off every node that it could use: add a node, lower spec.ha.replicas, " +
		"or let the replicas share one with spec.affinity.podAntiAffinity: {}"},
	{regexp.MustCompile(`pod affinity`), "PodAffinity", "Change spec.affinity.podAffinity, or start the pods that it asks for"},
	{full, "Resources", "Make room on a node, or lower the requests in spec.controllerResources"},
	{regexp.MustCompile(`node affinity|NodeAffinity`), "NodeSelection", "Change spec.nodePlacement.nodeSelector or spec.affinity.nodeAffinity, " +
		"add a node that matches, or tolerate the taints of one in spec.nodePlacement.tolerations"},
	{regexp.MustCompile(`taint`), "Taints", "Tolerate a node's taints in spec.nodePlacement.tolerations"},
	{regexp.MustCompile(``), "NoNode", "Add a node, or uncordon one"},
}

func explainUnschedulable(pods []*corev1.Pod) *finding {
	for _, pod := range pods {
		verdict := verdictOn(pod)
		// In an update, it is normal to wait for a pod to leave its node.
		if verdict == "" || (repelledFrom(pod) > 0 && slices.ContainsFunc(pods, isLeaving)) {
			continue
		}
		for _, known := range fixes {
			if known.verdict.MatchString(verdict) {
				return found(known.reason, "Pod %s has no node. %s. The scheduler says: %s", pod.Name, known.fix, verdict)
			}
		}
	}
	return nil
}
