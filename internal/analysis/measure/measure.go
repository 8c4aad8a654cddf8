// Package measure takes one measurement of a metric. It is the only way to a provider, so that limits,
// judging and masking are the same for all of them.
package measure

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"runtime/debug"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider"
	"github.com/outrigger-cd/outrigger/internal/plugin"
)

// Options connect a Measurer to the cluster whose runs it measures.
type Options struct {
	// Secrets reads from the runs' cluster.
	Secrets provider.SecretReader
	// ControllerSecrets reads from the controller's own cluster. It defaults to Secrets.
	ControllerSecrets provider.SecretReader
	// ControllerNamespace holds the providers' credentials.
	ControllerNamespace string
	// Jobs reads and writes Jobs, and lists their pods, in the runs' cluster. It must not read from a cache.
	Jobs client.Client
	// Plugins runs the metric plugins. By default there are none.
	Plugins *plugin.Host
	// Managed says that the runs' cluster is not the controller's own. Its runs get neither the controller's
	// environment nor its AWS identity.
	Managed bool
	// Getenv defaults to os.Getenv.
	Getenv func(name string) string
	// Now defaults to time.Now.
	Now func() time.Time
	// TimeLimit defaults to provider.TimeLimit.
	TimeLimit time.Duration
	// Transport defaults to the network.
	Transport http.RoundTripper
}

// SecretsOf reads Secrets with a client, which should not be one that caches them.
func SecretsOf(reader client.Reader) provider.SecretReader {
	return func(ctx context.Context, namespace, name string) (*corev1.Secret, error) {
		secret := &corev1.Secret{}
		return secret, reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, secret)
	}
}

// Measurer takes measurements, any number at once. It keeps tokens between them.
type Measurer struct {
	options Options
	sources []source
}

// New makes a Measurer. It makes no request.
func New(options Options) *Measurer {
	if options.ControllerSecrets == nil {
		options.ControllerSecrets = options.Secrets
	}
	if options.Managed {
		options.Getenv = func(string) string { return "" }
	} else if options.Getenv == nil {
		options.Getenv = os.Getenv
	}
	if options.Plugins == nil {
		options.Plugins = plugin.Refusing("no plugins are run here")
	}
	if options.Now == nil {
		options.Now = time.Now
	}
	if options.TimeLimit == 0 {
		options.TimeLimit = provider.TimeLimit
	}
	return &Measurer{options: options, sources: append(sources(options), hostedSources()...)}
}

// Take does a task and returns within the time limit. It does not change run, and nor may the caller afterwards.
// If ctx ends first, nothing was measured and the outcome asks for a retry.
func (m *Measurer) Take(ctx context.Context, run *v1alpha1.AnalysisRun, task analysis.Task) analysis.Outcome {
	started := m.options.Now()
	tooLong := fmt.Errorf("the measurement took more than %s", m.options.TimeLimit)
	limited, cancel := context.WithTimeoutCause(ctx, m.options.TimeLimit, tooLong)
	defer cancel()

	done := make(chan analysis.Outcome, 1)
	go func() {
		r := m.request(run, task, started)
		reading, err := m.read(limited, r, task)
		done <- outcome(r, task, reading, err, m.options.Now())
	}()

	// Work that heeds its context knows better what it was waiting for, and whether that was the Kubernetes API.
	const grace = time.Second
	var result analysis.Outcome
	select {
	case result = <-done:
	case <-ctx.Done():
	case <-time.After(m.options.TimeLimit + grace):
		result = outcome(m.request(run, task, started), task, provider.Reading{}, tooLong, m.options.Now())
	}
	if ctx.Err() != nil {
		return analysis.Outcome{Task: task, Retry: "the measurement was interrupted"}
	}
	return result
}

func (m *Measurer) request(run *v1alpha1.AnalysisRun, task analysis.Task, now time.Time) *provider.Request {
	r := &provider.Request{
		Run: run, Sequence: task.Sequence, Now: now, Managed: m.options.Managed, Transport: m.options.Transport,
		Getenv:            m.options.Getenv,
		RunSecrets:        provider.Secrets{Namespace: run.Namespace, Read: m.options.Secrets},
		ControllerSecrets: provider.Secrets{Namespace: m.options.ControllerNamespace, Read: m.options.ControllerSecrets},
		Notes:             map[string]string{},
	}
	if task.Op != analysis.Start {
		r.Previous = task.Previous
	}
	return r
}

// read returns a reading that has a phase, or an error.
func (m *Measurer) read(ctx context.Context, r *provider.Request, task analysis.Task) (reading provider.Reading, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = errors.New(r.Mask.Hide(fmt.Sprint("internal error while measuring: ", cause)))
			logr.FromContextOrDiscard(ctx).Error(err, "A measurement panicked", "metric", task.Metric, "stack", string(debug.Stack()))
		}
	}()

	if err := resolve(ctx, r, task); err != nil {
		return reading, err
	}
	source, err := pick(m.sources, &r.Metric.Provider)
	if err != nil {
		return reading, err
	}
	if reading, err = call(ctx, source, r, task.Op); err != nil {
		return reading, err
	}
	return judge(r.Metric, reading), nil
}

func call(ctx context.Context, source provider.Provider, r *provider.Request, op analysis.Op) (provider.Reading, error) {
	follower, follows := source.(provider.Follower)
	switch {
	case op == analysis.Start:
		return source.Measure(ctx, r)
	case r.Previous == nil:
		return provider.Reading{}, errors.New("there is no unfinished measurement to continue")
	case op == analysis.Terminate && follows:
		return follower.Terminate(ctx, r)
	case op == analysis.Terminate:
		return provider.Reading{Phase: v1alpha1.AnalysisPhaseInconclusive, Message: "stopped before it had a result"}, nil
	case follows:
		return follower.Resume(ctx, r)
	}
	return source.Measure(ctx, r)
}
