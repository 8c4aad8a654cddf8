package rollout

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/quantity"
)

const reasonKeepsReverting = "KeepsBeingReverted"

// Revert is a Service or a routing object on which someone keeps undoing the controller's write.
type Revert struct {
	// Object is its kind and name. Manager is the last other writer, if that is known.
	Object, Manager string
}

func revertedCondition(reverts []Revert) *condition {
	var findings []string
	for _, revert := range reverts {
		finding := revert.Object + " keeps being reverted"
		if revert.Manager != "" {
			finding += " by " + revert.Manager
		}
		findings = append(findings, finding)
	}
	c := listing(v1alpha1.RolloutReverted, reasonKeepsReverting, findings)
	if c != nil {
		c.message += ". Each time, traffic goes astray until it is put back. Have the sync leave those fields alone, as with Argo CD's ignoreDifferences."
	}
	return c
}

func revertEvents(before, after []v1alpha1.RolloutCondition) []Event {
	now := findCondition(after, v1alpha1.RolloutReverted)
	if now == nil || isTrue(before, now.Type) {
		return nil
	}
	return []Event{{Warning: true, Reason: now.Reason, Message: now.Message}}
}

// An addition is a field that Outrigger has and Argo Rollouts' CRD drops.
type addition struct {
	path  string
	isSet func(*v1alpha1.RolloutSpec) bool
}

func (a addition) name() string { return a.path[strings.LastIndex(a.path, ".")+1:] }

var additions = []addition{
	{"spec.podReplacementPolicy", func(s *v1alpha1.RolloutSpec) bool { return s.PodReplacementPolicy != "" }},
	{"spec.disruptionBudget", func(s *v1alpha1.RolloutSpec) bool { return s.DisruptionBudget != nil }},
	{"spec.strategy.canary.enforceMaxSurge", inCanary(func(c *v1alpha1.CanaryStrategy) bool { return c.EnforceMaxSurge })},
	{"spec.strategy.canary.drainSeconds", inCanary(func(c *v1alpha1.CanaryStrategy) bool { return c.DrainSeconds != nil })},
	{"spec.strategy.canary.steps[].setCanaryScale.minReplicas", inCanary(func(c *v1alpha1.CanaryStrategy) bool {
		return slices.ContainsFunc(c.Steps, func(step v1alpha1.CanaryStep) bool {
			return step.SetCanaryScale != nil && step.SetCanaryScale.MinReplicas != nil
		})
	})},
}

func inCanary(isSet func(*v1alpha1.CanaryStrategy) bool) func(*v1alpha1.RolloutSpec) bool {
	return func(s *v1alpha1.RolloutSpec) bool { return s.Strategy.Canary != nil && isSet(s.Strategy.Canary) }
}

// Additions lists the paths of the fields that Outrigger adds to a Rollout.
func Additions() (paths []string) {
	for _, a := range additions {
		paths = append(paths, a.path)
	}
	return paths
}

// Dropped lists the additions that the last applied manifest has and the stored spec lacks, each with what to do.
// Only a client-side apply leaves that record.
func Dropped(ro *v1alpha1.Rollout) (findings []string) {
	text := ro.Annotations[corev1.LastAppliedConfigAnnotation]
	for _, a := range additions {
		if a.isSet(&ro.Spec) || !strings.Contains(text, `"`+a.name()+`":`) {
			continue
		}
		var applied v1alpha1.Rollout
		if quantity.Unmarshal([]byte(text), &applied) == nil && a.isSet(&applied.Spec) {
			findings = append(findings, a.path+": was applied but is not stored, as happens when the CRD lacks it: install Outrigger's CRDs and apply again")
		}
	}
	return findings
}
