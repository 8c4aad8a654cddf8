package job

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
)

// The keys that tie a Job to its run. Its pods have the label too.
const (
	RunUIDLabel            = "analysisrun.argoproj.io/uid"
	RunNameAnnotation      = "analysisrun.argoproj.io/name"
	RunNamespaceAnnotation = "analysisrun.argoproj.io/namespace"
	MetricAnnotation       = "analysisrun.argoproj.io/metric-name"
)

const (
	// A Job's name is a label's value on its pods.
	maxName = 63
	// A finished Job must stay until its verdict is in the run's status, even across a failover.
	minTTLSeconds int32 = 300
)

// nameOf is the same on every replica, which is what makes starting a Job idempotent. A digest stands for a
// metric's name that cannot be part of a Job's, or that would be cut to the same as an earlier metric's.
func nameOf(run *v1alpha1.AnalysisRun, metric string, sequence int) string {
	prefix, suffix := string(run.UID)+".", "."+strconv.Itoa(sequence)
	plain := func(metric string) string {
		return prefix + metric[:min(len(metric), max(0, maxName-len(prefix)-len(suffix)))] + suffix
	}
	name := plain(metric)
	usable := len(content.IsDNS1123Subdomain(name)) == 0
	for _, earlier := range run.Spec.Metrics {
		if earlier.Name == metric {
			break
		}
		usable = usable && (earlier.Provider.Job == nil || plain(earlier.Name) != name)
	}
	if usable {
		return name
	}
	digest := sha256.Sum256([]byte(metric))
	return fmt.Sprintf("%s%x%s", prefix, digest[:6], suffix)
}

func manifest(run *v1alpha1.AnalysisRun, metric *v1alpha1.Metric, sequence int, at site) *batchv1.Job {
	spec := metric.Provider.Job
	ours := labels.Set{RunUIDLabel: string(run.UID)}
	job := &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: at.namespace,
			Name:      nameOf(run, metric.Name, sequence),
			Labels:    labels.Merge(spec.Metadata.Labels, ours),
			Annotations: labels.Merge(spec.Metadata.Annotations, labels.Set{
				RunNameAnnotation: run.Name, RunNamespaceAnnotation: run.Namespace, MetricAnnotation: metric.Name,
			}),
		},
		Spec: *spec.Spec.DeepCopy(),
	}
	job.Spec.Template.Labels = labels.Merge(job.Spec.Template.Labels, ours)
	if ttl := job.Spec.TTLSecondsAfterFinished; ttl != nil {
		*ttl = max(*ttl, minTTLSeconds)
	}
	// Anywhere else, the garbage collector would not find the owner, and would delete the Job at once.
	if at.besideRun {
		job.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(run, v1alpha1.GroupVersion.WithKind("AnalysisRun"))}
	}
	return job
}

func belongs(job *batchv1.Job, run *v1alpha1.AnalysisRun, metric string) bool {
	return job.Labels[RunUIDLabel] == string(run.UID) && job.Annotations[MetricAnnotation] == metric
}

// expired returns the metric's Jobs whose measurements the run's status no longer lists. The last that it
// lists has the number sequence.
func expired(jobs []batchv1.Job, run *v1alpha1.AnalysisRun, metric string, sequence int) []*batchv1.Job {
	listed := len(analysis.ResultOf(run, metric).Measurements)
	var old []*batchv1.Job
	for i := range jobs {
		job := &jobs[i]
		number, err := strconv.Atoi(job.Name[strings.LastIndex(job.Name, ".")+1:])
		if err == nil && number <= sequence-max(listed, 1) && belongs(job, run, metric) && job.DeletionTimestamp == nil {
			old = append(old, job)
		}
	}
	return old
}
