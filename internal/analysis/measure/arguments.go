package measure

import (
	"cmp"
	"context"
	"errors"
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
	args, err := arguments(ctx, r)
	// Following a Job needs arguments only for the mask. A Secret that has gone must not keep it from being
	// judged or stopped.
	if task.Op != analysis.Start && metrics[i].Provider.Job != nil && !retries(err) {
		r.Metric = &metrics[i]
		return nil
	}
	if err != nil {
		return err
	}
	if r.Metric, err = analysis.Resolve(&metrics[i], args); err != nil {
		return err
	}
	r.Metric.Name = task.Metric
	return nil
}

// arguments reads Secrets afresh, so that a rotated credential is used at once. It masks all that it can read.
func arguments(ctx context.Context, r *provider.Request) (map[string]string, error) {
	args := map[string]string{}
	secrets := map[string]provider.Secret{}
	read := func(ref *v1alpha1.SecretKeyRef) (string, error) {
		if _, known := secrets[ref.Name]; !known {
			secret, err := r.RunSecrets.Get(ctx, ref.Name)
			if err != nil {
				return "", err
			}
			secrets[ref.Name] = secret
		}
		return secrets[ref.Name].Value(ref.Key)
	}

	var missing error
	for _, arg := range r.Run.Spec.Args {
		switch {
		case arg.ValueFrom != nil && arg.ValueFrom.SecretKeyRef != nil:
			value, err := read(arg.ValueFrom.SecretKeyRef)
			if err != nil {
				err = fmt.Errorf("argument %q: %w", arg.Name, err)
			}
			if retries(err) {
				return nil, err
			}
			missing = cmp.Or(missing, err)
			r.Mask.Add(value)
			args[arg.Name] = value
		case arg.Value != nil:
			args[arg.Name] = *arg.Value
		}
	}
	return args, missing
}

func retries(err error) bool {
	_, marked := errors.AsType[*provider.RetryError](err)
	return marked
}
