// Package providertest runs a provider as the controller does, against a server on loopback.
package providertest

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/analysis/measure"
)

// The namespaces of the run and of the controller.
const (
	RunNamespace        = "shop"
	ControllerNamespace = "outrigger"
)

// Setup is a metric and the world that it is measured in.
type Setup struct {
	Metric v1alpha1.Metric
	Args   []v1alpha1.Argument
	// Secrets holds the data of Secrets by "namespace/name".
	Secrets map[string]map[string]string
	Env     map[string]string
	Managed bool
	// Now, if set, is where the clock stands still.
	Now time.Time
	// TimeLimit, if set, replaces the usual one.
	TimeLimit time.Duration
	// Transport, if set, answers in place of a server.
	Transport http.RoundTripper
}

// Measurer makes a Measurer that sees only the setup's Secrets and environment.
func (s Setup) Measurer() *measure.Measurer {
	options := measure.Options{
		Secrets:             s.secret,
		ControllerNamespace: ControllerNamespace,
		Getenv:              func(name string) string { return s.Env[name] },
		Managed:             s.Managed,
		TimeLimit:           s.TimeLimit,
		Transport:           s.Transport,
	}
	if !s.Now.IsZero() {
		options.Now = func() time.Time { return s.Now }
	}
	return measure.New(options)
}

func (s Setup) secret(_ context.Context, namespace, name string) (*corev1.Secret, error) {
	data, ok := s.Secrets[namespace+"/"+name]
	if !ok {
		return nil, apierrors.NewNotFound(corev1.Resource("secrets"), name)
	}
	secret := &corev1.Secret{Data: map[string][]byte{}}
	for key, value := range data {
		secret.Data[key] = []byte(value)
	}
	return secret, nil
}

// Run returns a run of the metric, and the task that starts its first measurement.
func (s Setup) Run() (*v1alpha1.AnalysisRun, analysis.Task) {
	if s.Metric.Name == "" {
		s.Metric.Name = "check"
	}
	started := metav1.NewTime(s.Now)
	if s.Now.IsZero() {
		started = metav1.Now()
	}
	return &v1alpha1.AnalysisRun{
		ObjectMeta: metav1.ObjectMeta{Namespace: RunNamespace, Name: "run", UID: "0a1b2c3d-0000-4000-8000-000000000001"},
		Spec:       v1alpha1.AnalysisRunSpec{Metrics: []v1alpha1.Metric{s.Metric}, Args: s.Args},
		Status:     v1alpha1.AnalysisRunStatus{Phase: v1alpha1.AnalysisPhaseRunning, StartedAt: &started},
	}, analysis.Task{Metric: s.Metric.Name, Op: analysis.Start, Sequence: 1}
}

// Take takes one measurement. An unfinished one is resumed a few times, without waiting.
func (s Setup) Take(t testing.TB) analysis.Outcome {
	t.Helper()
	measurer := s.Measurer()
	run, task := s.Run()
	outcome := measurer.Take(t.Context(), run, task)
	for i := 0; i < 5 && outcome.Retry == "" && !analysis.Finished(outcome.Measurement.Phase); i++ {
		task.Op, task.Previous = analysis.Resume, outcome.Measurement.DeepCopy()
		outcome = measurer.Take(t.Context(), run, task)
	}
	return outcome
}

// Expect fails the test unless a measurement was taken, with this phase and with each of the texts in its message.
func Expect(t testing.TB, outcome analysis.Outcome, phase v1alpha1.AnalysisPhase, texts ...string) {
	t.Helper()
	got := outcome.Measurement
	if got.Phase != phase {
		t.Errorf("phase is %q, want %s (value %q, message %q, retry %q)", got.Phase, phase, got.Value, got.Message, outcome.Retry)
	}
	for _, text := range texts {
		if !strings.Contains(got.Message, text) {
			t.Errorf("message %q lacks %q", got.Message, text)
		}
	}
}

// Serve starts a server for the length of the test and returns its URL.
func Serve(t testing.TB, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// JSON answers every request with a body that is declared as JSON.
func JSON(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, body)
	}
}
