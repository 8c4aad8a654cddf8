package sim

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/equal"
)

// The commands in this file write what kubectl and the Argo Rollouts plugin write.

// Apply creates the Rollout, or replaces its spec. Each router that it names gets a route, with all
// traffic on stable.
func (c *Cluster) Apply(ro *v1alpha1.Rollout) {
	if c.stored.rollout != nil {
		c.Edit(func(spec *v1alpha1.RolloutSpec) { *spec = *ro.Spec.DeepCopy() })
	} else {
		created := &v1alpha1.Rollout{Spec: *ro.Spec.DeepCopy()}
		created.Name, created.Namespace = ro.Name, cmp.Or(ro.Namespace, corev1.NamespaceDefault)
		created.Labels, created.Annotations = ro.Labels, ro.Annotations
		c.putRollout(created)
	}
	for _, r := range routesOf(c.stored.rollout) {
		if _, ok := named(c.stored.routes, r.Name); !ok {
			c.putRoute(r)
		}
	}
	if c.plugins.router.weights == nil {
		c.installPluginRoutes()
	}
}

// revertRoutes puts the routes back as their owner wrote them, as a sync from Git does.
func (c *Cluster) revertRoutes() {
	for _, r := range routesOf(c.stored.rollout) {
		c.putRoute(r)
	}
	c.installPluginRoutes()
	c.checker.noteRevert()
}

// ApplyService creates a Service, or puts back the selector that its owner wrote.
func (c *Cluster) ApplyService(service *corev1.Service) {
	next := service.DeepCopy()
	if stored, ok := named(c.stored.services, service.Name); ok {
		next.ObjectMeta = stored.ObjectMeta
	}
	c.putService(next)
	c.checker.noteRevert()
}

// Edit changes the Rollout's spec.
func (c *Cluster) Edit(change func(*v1alpha1.RolloutSpec)) {
	before := c.stored.rollout
	c.updateRollout(func(ro *v1alpha1.Rollout) { change(&ro.Spec) })
	after := c.stored.rollout
	if after.Generation != before.Generation && !equal.Semantic(&before.Spec.Template, &after.Spec.Template) {
		c.checker.newRelease()
	}
}

func stepsOf(ro *v1alpha1.Rollout) []v1alpha1.CanaryStep {
	if canary := ro.Spec.Strategy.Canary; canary != nil {
		return canary.Steps
	}
	return nil
}

// Promote ends a pause, or else skips the current step. It also skips a step whose analysis was inconclusive.
func (c *Cluster) Promote() {
	c.updateRollout(func(ro *v1alpha1.Rollout) {
		s, run := &ro.Status, ro.Status.Canary.CurrentStepAnalysisRunStatus
		switch {
		case len(s.PauseConditions) == 0:
			skipStep(ro)
		case s.ControllerPause && run != nil && run.Status == v1alpha1.AnalysisPhaseInconclusive:
			skipStep(ro)
			s.ControllerPause = false
		}
		s.PauseConditions, ro.Spec.Paused = nil, false
	})
	c.checker.approve(c)
}

func skipStep(ro *v1alpha1.Rollout) {
	if steps := len(stepsOf(ro)); steps > 0 {
		ro.Status.CurrentStepIndex = ptr.To(min(ptr.Deref(ro.Status.CurrentStepIndex, 0)+1, int32(steps)))
	}
}

// Resume is Argo CD's action of that name. It ends a pause and never skips a step.
func (c *Cluster) Resume() {
	c.updateRollout(func(ro *v1alpha1.Rollout) { ro.Status.PauseConditions, ro.Spec.Paused = nil, false })
	c.checker.approve(c)
}

// Skip is Argo CD's skip-current-step, which leaves controllerPause as it is.
func (c *Cluster) Skip() {
	if len(stepsOf(c.stored.rollout)) > 0 {
		c.updateRollout(func(ro *v1alpha1.Rollout) {
			skipStep(ro)
			ro.Status.PauseConditions = nil
		})
	}
}

// Terminate stops the AnalysisRun or the Experiment of that name, and reports whether there is one.
func (c *Cluster) Terminate(name string) bool {
	if run, ok := named(c.stored.runs, name); ok {
		r := c.checker.evidence.runs[run.UID]
		run = run.DeepCopy()
		run.Spec.Terminate, r.terminated = true, !r.cancelled
		c.putRun(run)
		return true
	}
	ex, ok := named(c.stored.experiments, name)
	if ok {
		r := c.checker.evidence.experiments[ex.UID]
		ex = ex.DeepCopy()
		ex.Spec.Terminate, r.terminated = true, !r.cancelled
		c.putExperiment(ex)
	}
	return ok
}

// PromoteFull skips all that is left of a release.
func (c *Cluster) PromoteFull() {
	c.updateRollout(func(ro *v1alpha1.Rollout) {
		ro.Status.PromoteFull = ro.Status.CurrentPodHash != ro.Status.StableRS
		ro.Spec.Paused = false
	})
	c.checker.approve(c)
	c.checker.aborted, c.checker.evidence.full = "", c.stored.rollout.Status.PromoteFull
}

// Abort returns to the stable revision.
func (c *Cluster) Abort() {
	c.updateRollout(func(ro *v1alpha1.Rollout) { ro.Status.Abort = true })
	c.checker.noteAbort(c)
}

// Retry starts an aborted release again.
func (c *Cluster) Retry() {
	c.updateRollout(func(ro *v1alpha1.Rollout) { ro.Status.Abort = false })
	c.checker.aborted = ""
}

// Restart replaces the pods that exist now.
func (c *Cluster) Restart() {
	c.Edit(func(spec *v1alpha1.RolloutSpec) { spec.RestartAt = new(metav1.NewTime(c.now)) })
}

// Undo puts the template of the revision before the latest into the Rollout or its Deployment, as the API server stored it.
func (c *Cluster) Undo() error {
	if len(c.stored.replicaSets) < 2 {
		return errors.New("there is no earlier revision")
	}
	ranked := slices.SortedFunc(slices.Values(c.stored.replicaSets), func(a, b *appsv1.ReplicaSet) int {
		return cmp.Compare(revisionOf(b), revisionOf(a))
	})
	template := ranked[1].Spec.Template.DeepCopy()
	delete(template.Labels, v1alpha1.HashLabel)
	c.editTemplate(func(t *corev1.PodTemplateSpec) { *t = *template })
	return nil
}

func revisionOf(rs *appsv1.ReplicaSet) int {
	n, _ := strconv.Atoi(rs.Annotations[v1alpha1.RevisionAnnotation])
	return n
}
