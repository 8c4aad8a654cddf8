package migrate

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/identity"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/router"
)

// judgeHandBack says what a Rollout loses, leaves behind and needs when Argo Rollouts takes it back.
func judgeHandBack(s rollout.Snapshot, to Release) Findings {
	ro, findings := s.Rollout, Findings{}
	if s.Undecodable != nil {
		findings.add(Unsafe, "InvalidSpec", "its spec cannot be read: %v", s.Undecodable)
		return findings
	}
	checkStepHash(&findings, ro, to)
	if hashes := identity.OfTemplate(&ro.Spec.Template, ro.Status.CollisionCount); ro.Status.CurrentPodHash != "" && ro.Status.CurrentPodHash != to.spelling(hashes) {
		findings.add(Warning, "TemplateHash", "%s hashes its template differently and has to find the ReplicaSet by comparing templates, "+
			"which starts a release if a webhook has changed that ReplicaSet's", to)
	}
	for _, loss := range protections(&ro.Spec) {
		findings.add(Warning, "ProtectionLost", "%s", loss)
	}
	for _, budget := range s.Budgets {
		if metav1.IsControlledBy(budget, ro) {
			findings.add(Warning, "BudgetLeft", "PodDisruptionBudget %s stays until the Rollout is deleted, and covers no later revision", budget.Name).
				Fix = fmt.Sprintf("after the hand-back: kubectl --namespace %s delete poddisruptionbudget %s", ro.Namespace, budget.Name)
		}
	}
	if canary := ro.Spec.Strategy.Canary; canary != nil && canary.TrafficRouting != nil && canary.TrafficRouting.Plugins[router.GatewayAPI] != nil {
		findings.add(Warning, "PluginNeeded", "Argo Rollouts needs the plugin %s for its routes", router.GatewayAPI).
			Fix = "list it under trafficRouterPlugins in the ConfigMap argo-rollouts-config, and let the controller update the routes"
	}
	return findings
}

func checkStepHash(findings *Findings, ro *v1alpha1.Rollout, to Release) {
	canary, stored := ro.Spec.Strategy.Canary, ro.Status.CurrentStepHash
	if canary == nil || ro.Status.CurrentPodHash == "" {
		return
	}
	hashes := identity.OfSteps(canary.Steps)
	want := to.spelling(hashes)
	if stored == want {
		return
	}
	level, effect := Unsafe, "a differing hash resets the step and clears a pause or an abort"
	if !inRelease(&ro.Status) {
		level, effect = Note, "no release is in progress, but a differing hash resets the step of one and clears its abort"
	}
	finding := findings.add(level, "StepHash", "the stored step hash is %q and %s computes %q: %s", stored, to, want, effect)
	if !hashes.Has(stored) {
		finding.Fix = "its steps have changed since a controller last looked: let Outrigger see them, and check again"
		return
	}
	// Outrigger takes either form and keeps it, so this is safe while it runs.
	finding.Fix = fmt.Sprintf(`kubectl --namespace %s patch rollout %s --subresource status --type merge --patch '{"status":{"currentStepHash":%q}}'`, ro.Namespace, ro.Name, want)
}

// protections lists the additions to the API that are in use, each with what happens without it.
func protections(spec *v1alpha1.RolloutSpec) (lost []string) {
	note := func(inUse bool, field, without string) {
		if inUse {
			lost = append(lost, field+" is ignored: "+without)
		}
	}
	note(spec.PodReplacementPolicy == v1alpha1.TerminationComplete, "spec.podReplacementPolicy", "a new pod may start before an old one has exited")
	note(spec.DisruptionBudget != nil, "spec.disruptionBudget", "a node drain may empty a side")
	canary := spec.Strategy.Canary
	if canary == nil {
		return lost
	}
	note(canary.EnforceMaxSurge, "spec.strategy.canary.enforceMaxSurge", "a routed canary may exceed replicas + maxSurge")
	note(canary.DrainSeconds != nil && *canary.DrainSeconds > 0, "spec.strategy.canary.drainSeconds", "pods may go before their traffic has")
	for i, step := range canary.Steps {
		note(step.SetCanaryScale != nil && step.SetCanaryScale.MinReplicas != nil,
			fmt.Sprintf("spec.strategy.canary.steps[%d].setCanaryScale.minReplicas", i), "the canary is sized by its weight alone")
	}
	return lost
}
