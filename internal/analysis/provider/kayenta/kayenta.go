// Package kayenta has a Kayenta server judge a canary against its baseline.
package kayenta

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider"
)

const (
	executionKey = "canaryExecutionId"
	pollEvery    = 15 * time.Second
	// A judgement takes minutes. One that Kayenta has lost must not hold a rollout for ever.
	giveUpAfter = time.Hour
)

// Provider starts judgements and follows them.
type Provider struct{}

var _ provider.Follower = Provider{}

// Measure starts a judgement.
func (Provider) Measure(ctx context.Context, r *provider.Request) (provider.Reading, error) {
	spec := r.Metric.Provider.Kayenta
	usual, err := usualPeriod(r)
	if err != nil {
		return provider.Reading{}, err
	}
	request, err := newExecution(spec, usual)
	if err != nil {
		return provider.Reading{}, err
	}
	config, err := findConfig(ctx, r)
	if err != nil {
		return provider.Reading{}, err
	}
	call, err := callTo(spec, "canary/"+url.PathEscape(config), url.Values{
		"application":              {spec.Application},
		"metricsAccountName":       {spec.MetricsAccountName},
		"configurationAccountName": {spec.ConfigurationAccountName},
		"storageAccountName":       {spec.StorageAccountName},
	})
	if err != nil {
		return provider.Reading{}, err
	}
	var started struct{ CanaryExecutionID string }
	if err := r.PostJSON(ctx, call, request, &started); err != nil {
		return provider.Reading{}, err
	}
	if started.CanaryExecutionID == "" {
		return provider.Reading{}, errors.New("the reply has no " + executionKey)
	}
	return running(started.CanaryExecutionID), nil
}

// Resume asks whether the judgement is complete.
func (Provider) Resume(ctx context.Context, r *provider.Request) (provider.Reading, error) {
	spec, id := r.Metric.Provider.Kayenta, r.Previous.Metadata[executionKey]
	if id == "" {
		return provider.Reading{}, errors.New("the measurement's metadata has no " + executionKey)
	}
	call, err := callTo(spec, "canary/"+url.PathEscape(id), url.Values{"storageAccountName": {spec.StorageAccountName}})
	if err != nil {
		return provider.Reading{}, err
	}
	var s status
	switch err := r.FetchJSON(ctx, call, &s); {
	case err != nil:
		return provider.Reading{}, err
	case s.Complete == nil:
		return provider.Reading{}, errors.New("the reply does not say whether the judgement is complete")
	case *s.Complete:
		return s.verdict(r, spec.Threshold)
	case r.Previous.StartedAt != nil && r.Now.Sub(r.Previous.StartedAt.Time) > giveUpAfter:
		return provider.Reading{}, fmt.Errorf("the judgement is not complete after %s", giveUpAfter)
	}
	return running(id), nil
}

// Terminate stops following the judgement. Kayenta finishes it unobserved.
func (Provider) Terminate(context.Context, *provider.Request) (provider.Reading, error) {
	return provider.Reading{Phase: v1alpha1.AnalysisPhaseInconclusive, Message: "stopped before Kayenta had a score"}, nil
}

func running(id string) provider.Reading {
	return provider.Reading{Phase: v1alpha1.AnalysisPhaseRunning, Metadata: map[string]string{executionKey: id}, ResumeAfter: pollEvery}
}

func usualPeriod(r *provider.Request) (period, error) {
	p := period{end: r.Now.Truncate(time.Second)}
	interval, err := provider.Duration("interval", r.Metric.Interval, 0)
	if interval > 0 {
		p.start = p.end.Add(-interval)
	}
	// A first measurement is taken as the run starts, when there is nothing yet to look back on.
	if began := r.Run.Status.StartedAt; r.Metric.Provider.Kayenta.Lookback && began != nil && (p.start.IsZero() || began.Time.Before(p.start)) {
		p.start = began.Time
	}
	return p, err
}

func findConfig(ctx context.Context, r *provider.Request) (string, error) {
	spec := r.Metric.Provider.Kayenta
	call, err := callTo(spec, "canaryConfig", url.Values{
		"application":              {spec.Application},
		"configurationAccountName": {spec.ConfigurationAccountName},
	})
	if err != nil {
		return "", err
	}
	var configs []struct{ ID, Name string }
	if err := r.FetchJSON(ctx, call, &configs); err != nil {
		return "", err
	}
	for _, config := range configs {
		if config.Name == spec.CanaryConfigName && config.ID != "" {
			return config.ID, nil
		}
	}
	return "", fmt.Errorf("kayenta.canaryConfigName: application %q has no canary configuration %q", spec.Application, spec.CanaryConfigName)
}

func callTo(spec *v1alpha1.KayentaMetric, path string, params url.Values) (provider.Call, error) {
	endpoint, err := provider.Endpoint(spec.Address, path, params)
	if err != nil {
		return provider.Call{}, fmt.Errorf("kayenta.address: %w", err)
	}
	return provider.Call{URL: endpoint}, nil
}
