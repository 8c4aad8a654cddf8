package sim

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/equal"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/router/plugged"
)

// transcript records the writes that follow one command.
type transcript struct {
	start         time.Time
	quiet, events bool
	lines         strings.Builder
	deleted       []*appsv1.ReplicaSet
}

func (tr *transcript) line(c *Cluster, text string) {
	fmt.Fprintf(&tr.lines, "%6s  %s\n", c.now.Sub(tr.start).Round(100*time.Millisecond), text)
}

func (tr *transcript) noteRun(c *Cluster, before, after *v1alpha1.AnalysisRun) {
	if !tr.quiet && !tr.events {
		for _, text := range describeRun(before, after) {
			tr.line(c, text)
		}
	}
}

func (tr *transcript) noteText(c *Cluster, text string) {
	if !tr.quiet && !tr.events {
		tr.line(c, text)
	}
}

func (tr *transcript) note(c *Cluster, a rollout.Action) {
	if rs, ok := a.Object.(*appsv1.ReplicaSet); ok && a.Verb == rollout.Delete {
		tr.deleted = append(tr.deleted, rs)
	}
	switch text := describe(a); {
	case tr.events:
		for _, e := range a.Events {
			tr.line(c, e.Reason+": "+e.Message)
		}
	case text != "" && !tr.quiet:
		tr.line(c, text)
	}
}

var bookkeeping = regexp.MustCompile(`^(weight \d+ may|no traffic can) reach it$`)

// describe puts a write in one line, or in none if it is bookkeeping.
func describe(a rollout.Action) string {
	switch after := a.Object.(type) {
	case *v1alpha1.Rollout:
		if now := position(after); a.Verb == rollout.UpdateStatus && now != position(a.Before.(*v1alpha1.Rollout)) {
			return now
		}
		if a.Before.GetAnnotations()[plugged.Annotation] != after.Annotations[plugged.Annotation] {
			return "record (" + a.Why + ")"
		}
		return ""
	case *appsv1.ReplicaSet:
		before, _ := a.Before.(*appsv1.ReplicaSet)
		switch {
		case a.Verb == rollout.Create:
			return fmt.Sprintf("create %s at %d", after.Name, *after.Spec.Replicas)
		case before != nil && *before.Spec.Replicas != *after.Spec.Replicas:
			return fmt.Sprintf("scale %s %d -> %d (%s)", after.Name, *before.Spec.Replicas, *after.Spec.Replicas, a.Why)
		case a.Why == "annotations follow the Rollout", bookkeeping.MatchString(a.Why):
			return ""
		}
	case *v1alpha1.Experiment:
		if before, ok := a.Before.(*v1alpha1.Experiment); ok && before.Status.Phase != after.Status.Phase {
			return "Experiment " + after.Name + " is " + verdict(after.Status.Phase, after.Status.Message)
		} else if ok && !equal.Semantic(&before.Status, &after.Status) {
			return ""
		}
	case *autoscalingv1.Scale:
		return fmt.Sprintf("scale Deployment %s %d -> %d (%s)", after.Name, a.Before.(*autoscalingv1.Scale).Spec.Replicas, after.Spec.Replicas, a.Why)
	case *route:
		return fmt.Sprintf("route %s (%s)", after, a.Why)
	case *policyv1.PodDisruptionBudget:
		return fmt.Sprintf("%s the budget of %s (%s)", a.Verb, after.Name, a.Why)
	case *corev1.Service:
		if ofExperiment(after) {
			return fmt.Sprintf("%s Service %s", a.Verb, after.Name)
		}
		return fmt.Sprintf("point %s at %s (%s)", after.Name, cmp.Or(after.Spec.Selector[v1alpha1.HashLabel], "all pods"), a.Why)
	}
	return fmt.Sprintf("%s %s (%s)", a.Verb, a.Object.GetName(), a.Why)
}

func position(ro *v1alpha1.Rollout) string {
	text := string(ro.Status.Phase)
	if index := ro.Status.CurrentStepIndex; index != nil {
		text += fmt.Sprintf(" at step %d/%d", *index, len(stepsOf(ro)))
	}
	return text + ", stable " + cmp.Or(ro.Status.StableRS, "none")
}

// summary gives the state that a command has led to: available over asked pods for each revision, and
// the true extremes on the way there.
func summary(c *Cluster) string {
	ro := c.Rollout()
	if ro == nil {
		return ""
	}
	var b strings.Builder
	fmt.Fprintf(&b, "=> %s", position(ro))
	if ro.Status.Message != "" {
		fmt.Fprintf(&b, " (%s)", ro.Status.Message)
	}
	b.WriteString("\n   pods:")
	for _, rs := range c.stored.allSets() {
		if !ofExperiment(rs) || *rs.Spec.Replicas > 0 {
			fmt.Fprintf(&b, " %s %d/%d,", rs.Name, rs.Status.AvailableReplicas, *rs.Spec.Replicas)
		}
	}
	e := c.Extremes()
	fmt.Fprintf(&b, " peak %d (%d with terminating), lowest available %d\n", e.Peak, e.PeakWithTerminating, e.LowestAvailable)
	if shares := c.Shares(); len(shares) > 0 {
		b.WriteString("   traffic:")
		for _, rs := range c.ReplicaSets() {
			if share := shares[hashOf(rs)]; share > 0 {
				fmt.Fprintf(&b, " %s %d,", rs.Name, share)
			}
		}
		shares := experimentShares(c.proxy.routes)
		for _, name := range slices.Sorted(maps.Keys(shares)) {
			if shares[name] > 0 {
				fmt.Fprintf(&b, " %s %d,", name, shares[name])
			}
		}
		fmt.Fprintf(&b, " worst load on a pod %.2f\n", e.WorstLoad)
	}
	for _, kind := range []v1alpha1.RolloutConditionType{v1alpha1.RolloutHeld, v1alpha1.RolloutUnprotected, v1alpha1.RolloutUnsupported, v1alpha1.RolloutSpecWarning} {
		if condition := conditionOf(&ro.Status, kind); condition.Type != "" && !isHalted(&ro.Status) {
			fmt.Fprintf(&b, "   %s, %s: %s\n", kind, condition.Reason, condition.Message)
		}
	}
	if c.Waiting() != "" && !isHalted(&ro.Status) {
		fmt.Fprintf(&b, "   waiting for %s\n", c.Waiting())
	}
	return b.String()
}

func (tr *transcript) images(c *Cluster) map[string]string {
	images := map[string]string{}
	for _, rs := range append(tr.deleted, c.ReplicaSets()...) {
		if !ofExperiment(rs) {
			images[rs.Labels[v1alpha1.HashLabel]] = imageOf(&rs.Spec.Template)
		}
	}
	return images
}

func show(t *testing.T, c *Cluster, what string) string {
	var b strings.Builder
	dump := func(value any) {
		text, err := yaml.Marshal(value)
		check(t, err)
		b.Write(text)
	}
	switch what {
	case "status":
		dump(c.Rollout().Status)
	case "counts":
		s := &c.Rollout().Status
		fmt.Fprintf(&b, "%d pods, %d updated, %d available; Available=%s\n", s.Replicas, s.UpdatedReplicas, s.AvailableReplicas, conditionOf(s, v1alpha1.RolloutAvailable).Status)
	case "plugins":
		dump(c.Rollout().Status.Canary.StepPluginStatuses)
	case "duration":
		dump(c.Rollout().Status.Duration)
	case "conditions":
		for _, condition := range c.Rollout().Status.Conditions {
			fmt.Fprintf(&b, "%s=%s %s: %s\n", condition.Type, condition.Status, condition.Reason, condition.Message)
		}
	case "replicasets":
		for _, rs := range c.ReplicaSets() {
			fmt.Fprintf(&b, "%s: %s\n", rs.Name, labels.Set(rs.Annotations))
			if affinity := rs.Spec.Template.Spec.Affinity; affinity != nil {
				dump(affinity)
			}
		}
	case "runs":
		showRuns(c, &b)
	case "pods":
		for _, p := range c.pods {
			fmt.Fprintf(&b, "%s: %s\n", p.meta.Name, strings.TrimSpace(labels.Set(p.meta.Labels).String()+" "+labels.Set(p.meta.Annotations).String()))
		}
	default:
		t.Fatalf("cannot show %q", what)
	}
	return b.String()
}
