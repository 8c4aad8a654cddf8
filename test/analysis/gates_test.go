//go:build linux

package analysis

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

var gateScenarios = []scenario{
	{"blue-green passes both analyses", func(a *app) {
		pre, post, blue, green := a.releaseBlueGreen()
		a.cutOver(pre, blue, green)
		post.answer.Store("good")
		a.awaitPromoted("v2")
		a.awaitSelects("active", green)
	}},
	{"blue-green fails before the cutover", func(a *app) {
		pre, _, blue, _ := a.releaseBlueGreen()
		pre.answer.Store("bad")
		a.awaitRolledBack(`"pre" assessed Failed`)
		a.awaitSelects("active", blue)
	}},
	{"blue-green fails after the cutover", func(a *app) {
		pre, post, blue, green := a.releaseBlueGreen()
		a.cutOver(pre, blue, green)
		post.answer.Store("bad")
		a.awaitRolledBack(`"post" assessed Failed`)
		a.awaitSelects("active", blue)
	}},
	{"an inconclusive run pauses until a person promotes", func(a *app) {
		a.template("health", a.newJudge("unsure").metric)
		a.deploy("canary: {steps: [{setWeight: 50}, {analysis: " + using("health") + "}]}")
		a.release("v2")
		a.awaitPause(v1alpha1.PauseReasonInconclusiveAnalysis)
		a.awaitVerdict("health", inconclusive)
		a.awaitImages("v1", "v2")
		a.command(`{"pauseConditions":null,"controllerPause":false,"currentStepIndex":2}`) // The plugin's promote, in this state.
		a.awaitPromoted("v2")
	}},
	{"resuming after an inconclusive run measures again", func(a *app) {
		health := a.newJudge("unsure")
		a.template("health", health.metric)
		a.deploy("canary: {steps: [{setWeight: 50}, {analysis: " + using("health") + "}]}")
		a.release("v2")
		a.awaitPause(v1alpha1.PauseReasonInconclusiveAnalysis)
		health.answer.Store("bad")
		a.resume()
		a.awaitRolledBack(`"health" assessed Failed`)
	}},
	{"a person's terminate passes the step", func(a *app) {
		a.template("health", "interval: 1h, count: 2, "+a.newJudge("good").metric)
		a.deploy("canary: {steps: [{setWeight: 50}, {analysis: " + using("health") + "}]}")
		a.release("v2")
		run, _ := a.awaitMeasurements("health", 1)
		a.awaitImages("v1", "v2")
		a.terminate("AnalysisRun", run.Name)
		a.awaitPromoted("v2")
		a.awaitVerdict("health", successful)
	}},
	{"a template nests a cluster template", func(a *app) {
		a.apply(`
apiVersion: argoproj.io/v1alpha1
kind: ClusterAnalysisTemplate
metadata: {name: %s}
spec: {metrics: [{name: shared, initialDelay: 1s, %s}]}
---
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata: {name: outer}
spec: {templates: [{templateName: %[1]s, clusterScope: true}], metrics: [{name: own, %[3]s}]}
`, a.namespace, a.newJudge("bad").metric, a.newJudge("good").metric)
		a.deploy("canary: {steps: [{setWeight: 50}, {analysis: " + using("outer") + "}]}")
		a.release("v2")
		a.awaitRolledBack(`"shared" assessed Failed`)
		run, _ := a.awaitMeasurements("shared", 1)
		a.check(len(run.Spec.Metrics) == 2, "the run has %d metrics, want those of both templates", len(run.Spec.Metrics))
	}},
}

// releaseBlueGreen returns once the analysis before the cutover is under way. Neither judge has made up its mind.
func (a *app) releaseBlueGreen() (pre, post *judge, blue, green string) {
	a.t.Helper()
	pre, post = a.newJudge("unsure"), a.newJudge("unsure")
	a.template("pre", patient+pre.metric)
	a.template("post", patient+post.metric)
	a.services("active", "preview")
	blue = a.deploy("blueGreen: {activeService: active, previewService: preview, scaleDownDelaySeconds: 1, abortScaleDownDelaySeconds: 1, " +
		"prePromotionAnalysis: " + using("pre") + ", postPromotionAnalysis: " + using("post") + "}")
	a.release("v2")
	a.awaitMeasurements("pre", 1)
	green = a.awaitStatus("on a new revision", func(s v1alpha1.RolloutStatus) bool { return s.CurrentPodHash != blue }).CurrentPodHash
	a.awaitSelects("preview", green)
	a.awaitSelects("active", blue)
	return pre, post, blue, green
}

// cutOver returns once the analysis after the cutover has outlasted the scale-down delay.
func (a *app) cutOver(pre *judge, blue, green string) {
	a.t.Helper()
	pre.answer.Store("good")
	a.awaitSelects("active", green)
	a.awaitMeasurements("post", 4)
	a.awaitStatus("still able to go back", func(s v1alpha1.RolloutStatus) bool { return s.StableRS == blue })
	a.awaitImages("v1", "v1", "v2", "v2")
}

func (a *app) awaitSelects(name, hash string) {
	a.t.Helper()
	a.eventually("the Service "+name+" to select "+hash, func(ctx context.Context) error {
		var service corev1.Service
		err := a.get(ctx, name, &service)
		return sandboxtest.Expect(service.Spec.Selector[v1alpha1.HashLabel] == hash, "it selects %v (%v)", service.Spec.Selector, err)
	})
}
