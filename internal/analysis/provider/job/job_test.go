package job

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

const uid = "0a1b2c3d-0000-4000-8000-000000000001"

func runOf(metrics ...string) *v1alpha1.AnalysisRun {
	run := &v1alpha1.AnalysisRun{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "run", UID: uid}}
	for _, name := range metrics {
		run.Spec.Metrics = append(run.Spec.Metrics, v1alpha1.Metric{Name: name, Provider: v1alpha1.MetricProvider{Job: &v1alpha1.JobMetric{}}})
	}
	return run
}

func TestJudge(t *testing.T) {
	created := metav1.NewTime(time.Unix(1_800_000_000, 0))
	base := batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: "j", UID: "job", CreationTimestamp: created}}
	pod := func(status corev1.PodStatus) []corev1.Pod {
		owner := metav1.NewControllerRef(&base, batchv1.SchemeGroupVersion.WithKind("Job"))
		return []corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Name: "p", CreationTimestamp: created, OwnerReferences: []metav1.OwnerReference{*owner}}, Status: status}}
	}
	waiting := func(reason string) []corev1.ContainerStatus {
		return []corev1.ContainerStatus{{Name: "c", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}}}}
	}
	has := func(kind batchv1.JobConditionType, status corev1.ConditionStatus, succeeded int32) func(*batchv1.Job) {
		return func(job *batchv1.Job) {
			job.Status = batchv1.JobStatus{Succeeded: succeeded, Conditions: []batchv1.JobCondition{{Type: kind, Status: status, Reason: "Why"}}}
		}
	}
	running := pod(corev1.PodStatus{Phase: corev1.PodRunning})
	unschedulable := pod(corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Message: "no room"}}})
	initializing := pod(corev1.PodStatus{
		InitContainerStatuses: []corev1.ContainerStatus{{State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}},
		ContainerStatuses:     waiting("PodInitializing"),
	})
	stranger := pod(corev1.PodStatus{ContainerStatuses: waiting("ErrImagePull")})
	stranger[0].OwnerReferences[0].UID = "another"

	for name, c := range map[string]struct {
		job  func(*batchv1.Job)
		pods []corev1.Pod
		// phases are those at first and at the deadline.
		phases, says string
	}{
		"complete":          {has(batchv1.JobComplete, "True", 1), nil, "Successful Successful", ""},
		"no completions":    {has(batchv1.JobComplete, "True", 0), nil, "Inconclusive Inconclusive", "ran no pod"},
		"not complete":      {has(batchv1.JobComplete, "False", 1), running, "Running Running", ""},
		"failed":            {has(batchv1.JobFailed, "True", 0), nil, "Failed Failed", "Why"},
		"bound to fail":     {has(batchv1.JobFailureTarget, "True", 0), running, "Failed Failed", "Why"},
		"deleted":           {func(j *batchv1.Job) { j.DeletionTimestamp = &created }, running, "Error Error", "deleted"},
		"suspended":         {func(j *batchv1.Job) { j.Spec.Suspend = new(true) }, nil, "Running Running", "suspended"},
		"between attempts":  {func(j *batchv1.Job) { j.Status.Failed = 1 }, nil, "Running Running", "none of its pods"},
		"long init":         {nil, initializing, "Running Running", ""},
		"taking turns":      {nil, slices.Concat(unschedulable, running), "Running Running", ""},
		"no image":          {nil, pod(corev1.PodStatus{ContainerStatuses: waiting("ImagePullBackOff")}), "Inconclusive Inconclusive", "ImagePullBackOff"},
		"no image for init": {nil, pod(corev1.PodStatus{InitContainerStatuses: waiting("InvalidImageName")}), "Inconclusive Inconclusive", "InvalidImageName"},
		"config error":      {nil, pod(corev1.PodStatus{ContainerStatuses: waiting("CreateContainerConfigError")}), "Running Inconclusive", "ConfigError"},
		"no volume":         {nil, pod(corev1.PodStatus{ContainerStatuses: waiting("ContainerCreating")}), "Running Inconclusive", "has not started"},
		"unschedulable":     {nil, unschedulable, "Running Inconclusive", "no room"},
		"never created":     {nil, nil, "Running Inconclusive", "has no pod"},
		"another Job's pod": {nil, stranger, "Running Inconclusive", "has no pod"},
	} {
		job := base.DeepCopy()
		if c.job != nil {
			c.job(job)
		}
		first, last := judge(job, c.pods, created.Time), judge(job, c.pods, created.Add(startDeadline))
		if got := fmt.Sprint(first.Phase, " ", last.Phase); got != c.phases || !strings.Contains(first.Message, c.says) || !strings.Contains(last.Message, c.says) {
			t.Errorf("%s: got %s (%q, %q), want %s with %q", name, got, first.Message, last.Message, c.phases, c.says)
		}
	}
}

func TestNames(t *testing.T) {
	run := runOf("smoke", "integration-tests-of-the-shop-eu", "integration-tests-of-the-shop-us", "Smoke Test", "abcdefghijklmnopqrstuvw-x")
	if got := nameOf(run, "smoke", 3); got != uid+".smoke.3" {
		t.Errorf("got %s", got)
	}
	if got := nameOf(run, "integration-tests-of-the-shop-eu", 1); got != uid+".integration-tests-of-the.1" {
		t.Errorf("got %s", got)
	}
	seen := map[string]bool{}
	for _, metric := range run.Spec.Metrics {
		for _, sequence := range []int{1, 10, 1000} {
			name := nameOf(run, metric.Name, sequence)
			if seen[name] || len(name) > maxName || len(content.IsDNS1123Subdomain(name)) > 0 {
				t.Errorf("%s is taken or invalid", name)
			}
			seen[name] = true
		}
	}
}

func TestManifest(t *testing.T) {
	run := runOf("smoke")
	metric := &run.Spec.Metrics[0]
	metric.Provider.Job.Metadata.Labels = map[string]string{"team": "a", RunUIDLabel: "another"}
	metric.Provider.Job.Spec.TTLSecondsAfterFinished = new(int32(0))

	job := manifest(run, metric, 1, site{namespace: "shop", besideRun: true})
	if !belongs(job, run, "smoke") || job.Labels["team"] != "a" || job.Spec.Template.Labels[RunUIDLabel] != uid || !metav1.IsControlledBy(job, run) {
		t.Errorf("the Job is not tied to its run: %+v", job)
	}
	if *job.Spec.TTLSecondsAfterFinished != minTTLSeconds || *metric.Provider.Job.Spec.TTLSecondsAfterFinished != 0 {
		t.Error("the TTL must be raised on the Job alone")
	}
	if job = manifest(run, metric, 1, site{namespace: "jobs"}); job.Namespace != "jobs" || job.OwnerReferences != nil {
		t.Errorf("a Job elsewhere has %+v", job.ObjectMeta)
	}
}

func TestExpired(t *testing.T) {
	run := runOf("a", "b")
	run.Status.MetricResults = []v1alpha1.MetricResult{{Name: "a", Measurements: make([]v1alpha1.Measurement, 2)}}
	var jobs []batchv1.Job
	for sequence := 1; sequence <= 5; sequence++ {
		for i := range run.Spec.Metrics {
			jobs = append(jobs, *manifest(run, &run.Spec.Metrics[i], sequence, site{}))
		}
	}
	var got []string
	for _, job := range expired(jobs, run, "a", 4) {
		got = append(got, strings.TrimPrefix(job.Name, uid))
	}
	if !slices.Equal(got, []string{".a.1", ".a.2"}) {
		t.Errorf("got %v", got)
	}
}

func TestAMetricWithATagInItsNameKeepsItsJobs(t *testing.T) {
	run := runOf("{{args.suite}}")
	run.Spec.Args = []v1alpha1.Argument{{Name: "suite", Value: new("smoke")}}
	run.Status.MetricResults = []v1alpha1.MetricResult{{Name: "smoke", Measurements: make([]v1alpha1.Measurement, 2)}}
	first := manifest(run, &run.Spec.Metrics[0], 1, site{})
	if old := expired([]batchv1.Job{*first}, run, "{{args.suite}}", 2); len(old) > 0 {
		t.Errorf("%s is deleted while its measurement is listed", old[0].Name)
	}
}
