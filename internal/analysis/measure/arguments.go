package measure

import (
	"context"
	"fmt"
	"slices"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider"
)

// resolve sets r.Metric to the task's metric, with the run's arguments filled in.
func resolve(ctx context.Context, r *provider.Request, task analysis.Task) error {
	metrics := r.Run.Spec.Metrics
	i := slices.IndexFunc(metrics, func(metric v1alpha1.Metric) bool { return metric.Name == task.Metric })
	if i < 0 {
		return fmt.Errorf("the run has no metric %q", task.Metric)
	}
	// A Secret that has gone must not keep a Job from being judged or stopped. Following one needs no argument.
	if task.Op != analysis.Start && metrics[i].Provider.Job != nil {
		r.Metric = &metrics[i]
		_, _ = arguments(ctx, r) // For the mask.
		return nil
	}
	args, err := arguments(ctx, r)
	if err != nil {
		return err
	}
	if r.Metric, err = analysis.Resolve(&metrics[i], args); err != nil {
		return err
	}
	r.Metric.Name = task.Metric
	return nil
}

// arguments reads Secrets afresh, so that a rotated credential is used at once.
func arguments(ctx context.Context, r *provider.Request) (map[string]string, error) {
	args := map[string]string{}
	secrets := map[string]provider.Secret{}
	for _, arg := range r.Run.Spec.Args {
		if arg.ValueFrom == nil || arg.ValueFrom.SecretKeyRef == nil {
			if arg.Value != nil {
				args[arg.Name] = *arg.Value
			}
			continue
		}
		ref := arg.ValueFrom.SecretKeyRef
		if _, read := secrets[ref.Name]; !read {
			secret, err := r.RunSecrets.Get(ctx, ref.Name)
			if err != nil {
				return nil, fmt.Errorf("argument %q: %w", arg.Name, err)
			}
			secrets[ref.Name] = secret
		}
		value, err := secrets[ref.Name].Value(ref.Key)
		if err != nil {
			return nil, fmt.Errorf("argument %q: %w", arg.Name, err)
		}
		r.Mask.Add(value)
		args[arg.Name] = value
	}
	return args, nil
}
