// Package job measures by running a Kubernetes Job.
package job

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider"
)

// Keys of a measurement's metadata.
const (
	nameKey      = "job-name"
	namespaceKey = "job-namespace"
)

const apiTimeout = 30 * time.Second

// Provider runs one Job for each measurement.
type Provider struct {
	local client.Client

	mutex  sync.Mutex
	remote client.Client
}

// New makes a Provider. The client is for the runs' cluster, and must not read from a cache: a Job that it
// does not find counts as deleted.
func New(local client.Client) *Provider { return &Provider{local: local} }

// Measure creates the Job, or finds the one that an earlier attempt at this measurement created.
func (p *Provider) Measure(ctx context.Context, r *provider.Request) (provider.Reading, error) {
	at, err := p.site(r)
	if err != nil {
		return provider.Reading{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, apiTimeout)
	defer cancel()

	job := manifest(r.Run, r.Metric, r.Sequence, at)
	switch err := at.client.Create(ctx, job); {
	case apierrors.IsInvalid(err):
		return provider.Reading{}, err
	case apierrors.IsAlreadyExists(err):
		// Its verdict is left to Resume, which makes sure whose Job it is.
	case err != nil:
		return provider.Reading{}, provider.Retry(fmt.Errorf("creating Job %s/%s: %w", job.Namespace, job.Name, err))
	}
	return provider.Reading{
		Phase:       v1alpha1.AnalysisPhaseRunning,
		Metadata:    map[string]string{nameKey: job.Name, namespaceKey: job.Namespace},
		ResumeAfter: minPoll,
	}, nil
}

// Resume judges the Job. Once it has ended, Jobs older than the retained measurements are deleted.
func (p *Provider) Resume(ctx context.Context, r *provider.Request) (provider.Reading, error) {
	ctx, cancel := context.WithTimeout(ctx, apiTimeout)
	defer cancel()
	at, job, err := p.find(ctx, r)
	if apierrors.IsNotFound(err) {
		return ended(v1alpha1.AnalysisPhaseError, job, deleted), nil
	} else if err != nil {
		return provider.Reading{}, err
	}

	reading, done := verdict(job)
	if !done {
		var pods corev1.PodList
		if err := at.client.List(ctx, &pods, client.InNamespace(job.Namespace), podsOf(job)); err != nil {
			return provider.Reading{}, provider.Retry(fmt.Errorf("listing the pods of Job %s/%s: %w", job.Namespace, job.Name, err))
		}
		reading = judge(job, pods.Items, r.Now)
	}
	if analysis.Finished(reading.Phase) {
		// A failure here must not hold up a verdict. The next measurement tries again.
		if err := collect(ctx, at, r); err != nil {
			logr.FromContextOrDiscard(ctx).Error(err, "Could not delete old Jobs", "metric", r.Metric.Name)
		}
	}
	return reading, nil
}

// Terminate deletes the Job, unless it has a verdict: a failure that has happened still counts.
func (p *Provider) Terminate(ctx context.Context, r *provider.Request) (provider.Reading, error) {
	ctx, cancel := context.WithTimeout(ctx, apiTimeout)
	defer cancel()
	at, job, err := p.find(ctx, r)
	if err == nil {
		if reading, done := verdict(job); done {
			return reading, nil
		}
		err = remove(ctx, at, job)
	}
	if client.IgnoreNotFound(err) != nil {
		return provider.Reading{}, err
	}
	return ended(v1alpha1.AnalysisPhaseInconclusive, job, "was stopped before it finished"), nil
}

// find reads the measurement's Job. If it is not found, the Job that is returned has only its name.
func (p *Provider) find(ctx context.Context, r *provider.Request) (site, *batchv1.Job, error) {
	at, err := p.site(r)
	if err != nil {
		return at, nil, err
	}
	// The namespace is never taken from the status, which the run's author can write.
	key := client.ObjectKey{Namespace: at.namespace, Name: nameOf(r.Run, r.Metric.Name, r.Sequence)}
	if name := r.Previous.Metadata[nameKey]; name != "" && !strings.ContainsAny(name, "*/%") {
		key.Name = name // Another release may have named it.
	}
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: key.Name}}
	switch err := at.client.Get(ctx, key, job); {
	case apierrors.IsNotFound(err):
		return at, job, err
	case err != nil:
		return at, nil, provider.Retry(fmt.Errorf("reading Job %s: %w", key, err))
	case !belongs(job, r.Run, r.Metric.Name):
		return at, nil, fmt.Errorf("the Job %s belongs to another run or metric", key)
	}
	return at, job, nil
}

func podsOf(job *batchv1.Job) client.MatchingLabels {
	if job.Spec.Selector == nil {
		return client.MatchingLabels{RunUIDLabel: job.Labels[RunUIDLabel]}
	}
	return job.Spec.Selector.MatchLabels
}

func collect(ctx context.Context, at site, r *provider.Request) error {
	if r.Sequence == 1 {
		return nil
	}
	var jobs batchv1.JobList
	if err := at.client.List(ctx, &jobs, client.InNamespace(at.namespace), client.MatchingLabels{RunUIDLabel: string(r.Run.UID)}); err != nil {
		return err
	}
	for _, job := range expired(jobs.Items, r.Run, r.Metric.Name, r.Sequence) {
		if err := remove(ctx, at, job); err != nil {
			return err
		}
	}
	return nil
}

func remove(ctx context.Context, at site, job *batchv1.Job) error {
	// By default, a Job's pods outlive it.
	err := at.client.Delete(ctx, job, client.PropagationPolicy(metav1.DeletePropagationBackground), client.Preconditions{UID: &job.UID})
	if client.IgnoreNotFound(err) != nil {
		return provider.Retry(fmt.Errorf("deleting Job %s/%s: %w", job.Namespace, job.Name, err))
	}
	return nil
}
