//go:build linux

package analysis

import (
	"context"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

var jobScenarios = []scenario{
	{"a Job that passes promotes", func(a *app) {
		a.releaseWithJob(sandbox.ExitAnnotation + ": 0 after 1s")
		a.awaitPromoted("v2")
		a.expectOneJob(a.awaitVerdict("smoke", successful), batchv1.JobComplete)
	}},
	{"a Job that fails rolls back", func(a *app) {
		a.releaseWithJob(sandbox.ExitAnnotation + ": 1 after 1s")
		a.awaitRolledBack(`"smoke" assessed Failed`)
		a.expectOneJob(a.awaitVerdict("smoke", failed), batchv1.JobFailed)
	}},
	{"a Job without its image pauses", func(a *app) {
		a.releaseWithJob(sandbox.FailAnnotation + ": " + string(sandbox.FailImagePull))
		a.awaitPause(v1alpha1.PauseReasonInconclusiveAnalysis)
		last := a.awaitVerdict("smoke", inconclusive)
		a.check(strings.Contains(last.Message, "ImagePullBackOff"), "the message does not say why: %s", last.Message)
		a.awaitImages("v1", "v2")
	}},
	{"a background Job that has not started holds the promotion", backgroundJob},
}

// jobMetric takes the annotation of the Job's pod, and further fields of the pod's spec.
func jobMetric(annotation, more string) string {
	return fmt.Sprintf(`provider: {job: {spec: {backoffLimit: 0, template: {
  metadata: {annotations: {%s}}, spec: {restartPolicy: Never, containers: [{name: test, image: smoke}], %s}}}}}`, annotation, more)
}

func (a *app) releaseWithJob(annotation string) {
	a.t.Helper()
	a.template("smoke", jobMetric(annotation, ""))
	a.deploy("canary: {steps: [{setWeight: 50}, {analysis: " + using("smoke") + "}]}")
	a.release("v2")
}

func (a *app) expectOneJob(m v1alpha1.Measurement, condition batchv1.JobConditionType) {
	a.t.Helper()
	var jobs batchv1.JobList
	must(a.t, a.list(a.t.Context(), &jobs))
	if len(jobs.Items) != 1 || jobs.Items[0].Name != m.Metadata["job-name"] {
		a.t.Fatalf("got %d Jobs, want only %q", len(jobs.Items), m.Metadata["job-name"])
	}
	a.check(slices.ContainsFunc(jobs.Items[0].Status.Conditions, func(c batchv1.JobCondition) bool { return c.Type == condition }), "the Job is not %s", condition)
}

func backgroundJob(a *app) {
	a.template("smoke", jobMetric(sandbox.ExitAnnotation+`: "0"`, "schedulingGates: [{name: example.com/held}]"))
	stable := a.deploy("canary: {analysis: " + using("smoke") + ", steps: [{setWeight: 50}]}")
	a.release("v2")
	status := a.awaitStatus("waiting for the metric after its last step", func(s v1alpha1.RolloutStatus) bool {
		return s.CurrentPodHash != stable && s.CurrentStepIndex != nil && *s.CurrentStepIndex == 1 && strings.Contains(s.Message, "smoke")
	})
	a.check(status.StableRS == stable, "it was promoted with no measurement")

	var pods corev1.PodList
	a.eventually("the Job's pod", func(ctx context.Context) error {
		err := a.client.List(ctx, &pods, client.InNamespace(a.namespace), client.HasLabels{batchv1.JobNameLabel})
		return sandboxtest.Expect(len(pods.Items) == 1, "there are %d (%v)", len(pods.Items), err)
	})
	a.awaitStatus("still on its stable revision", func(s v1alpha1.RolloutStatus) bool { return s.StableRS == stable })
	must(a.t, a.client.Patch(a.t.Context(), &pods.Items[0], mergePatch(`{"spec":{"schedulingGates":null}}`)))
	a.awaitPromoted("v2")
	a.expectOneJob(a.awaitVerdict("smoke", successful), batchv1.JobComplete)
}
