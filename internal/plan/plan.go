package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/manifest"
)

// Options are what the user adds to the manifests.
type Options struct {
	// Replicas, if set, overrides spec.replicas and any autoscaler.
	Replicas *Span
	// AbortAt, if set, is the index of a step to plan an abort from.
	AbortAt *int
	// PodStart and PodStop are how long a pod takes to be ready and to exit. Zero takes the least that
	// its template allows.
	PodStart, PodStop time.Duration
}

// Make plans each Rollout among the documents. One that cannot be planned is in the report's Errors, and
// does not keep the others from it.
func Make(ctx context.Context, documents []manifest.Document, options Options) (Report, error) {
	report, in := Report{Rollouts: []Rollout{}}, index(documents)
	rollouts := in[kindOf(v1alpha1.GroupVersion.Group, "Rollout")]
	if len(rollouts) == 0 {
		if len(documents) > 0 {
			first := documents[0]
			return report, fmt.Errorf("there is no Rollout in the input; its first object, at %s:%d, has the kind %q and the apiVersion %q",
				first.File, first.Line, first.Object.GetKind(), first.Object.GetAPIVersion())
		}
		return report, errors.New("there is no Rollout in the input")
	}
	for _, document := range rollouts {
		planned, err := planRollout(ctx, in, document, options)
		switch {
		case ctx.Err() != nil:
			return report, ctx.Err()
		case err != nil:
			// A misspelt field is often the cause, and its warning is lost with the plan.
			if fields := unknownFields(document); len(fields) > 0 {
				err = fmt.Errorf("%w; outrigger lint suggests what was meant by the unknown %s %s", err, plural(len(fields), "field"), and(fields))
			}
			report.Errors = append(report.Errors, err.Error())
		default:
			report.Rollouts = append(report.Rollouts, planned)
		}
	}
	return report, nil
}

func planRollout(ctx context.Context, in input, document manifest.Document, options Options) (Rollout, error) {
	s, err := newSubject(in, document, options)
	if err != nil {
		return Rollout{}, err
	}
	span, source, err := s.span(options.Replicas)
	if err != nil {
		return Rollout{}, err
	}
	// The steps are shown at the Rollout's own size, or as near to it as the range allows.
	shown := min(max(int(ptr.Deref(s.ro.Spec.Replicas, 1)), span.From), span.To)
	sizes := span.sizes(shown)

	releases, warnings, tried, err := s.releases(ctx, sizes, shown, options)
	if err != nil {
		return Rollout{}, err
	}
	span.To = sizes[tried-1]

	planned := Rollout{
		Name: s.ro.Name, Namespace: s.ro.Namespace, File: document.File, Line: document.Line,
		Strategy: s.strategy(), Routers: s.routers, MaxWeight: s.maxWeight(),
		Release:  releases[max(0, slices.IndexFunc(releases, func(r Release) bool { return r.Replicas == shown }))],
		Warnings: []string{}, WarningDetails: append(warnings.list(tried), s.warnings...), Assumptions: s.assumptions,
	}
	if span.From < span.To {
		planned.Range = &Range{From: span.From, To: span.To, Source: source, Sampled: tried <= span.To-span.From, Releases: releases}
		planned.Release = worst(planned.Release, releases)
	}
	for _, w := range planned.WarningDetails {
		planned.Warnings = append(planned.Warnings, fmt.Sprintf("%s:%d: %s: %s. Fix: %s.", w.File, w.Line, w.Field, w.text(), w.Fix))
	}
	return planned, nil
}

// releases plans the first of the sizes: all, unless an autoscaler's range has more than can be played.
func (s *subject) releases(ctx context.Context, sizes []int, shown int, options Options) (releases []Release, warnings gathered, tried int, err error) {
	var first *fault
	for _, replicas := range sizes {
		release, found, err := s.release(ctx, replicas, options.AbortAt)
		problem, faulty := errors.AsType[*fault](err)
		switch {
		case faulty:
			// A ceiling or a deadline may suit only some of the sizes.
			first = cmp.Or(first, problem)
			found = []Warning{s.warning("cannot-finish", problem.field, problem.message, "change that field so that it suits the whole range, or narrow the range")}
		case errors.Is(err, errTooMuchWork) && options.Replicas == nil && replicas > shown && len(releases) > 0:
			s.assume("The autoscaler's sizes above %d are left out, because they take too many moves to simulate", sizes[tried-1])
			return releases, warnings, tried, nil
		case err != nil:
			return nil, nil, 0, s.document.ErrorAt("", err.Error())
		default:
			releases = append(releases, release)
		}
		warnings.add(replicas, replicas == shown, found)
		tried++
	}
	if len(releases) == 0 {
		return nil, nil, 0, s.document.ErrorAt(first.field, first.message)
	}
	return releases, warnings, tried, nil
}

// worst gives a release the worst figures of any size.
func worst(shown Release, releases []Release) Release {
	if shown.Abort != nil {
		shown.Abort = new(*shown.Abort)
	}
	for _, r := range releases {
		if shown.cover(r.Cost); shown.Abort != nil {
			shown.Abort.cover(r.Abort.Cost)
		}
	}
	return shown
}

// fault is why the controller would not finish a release.
type fault struct{ field, message string }

func (f *fault) Error() string { return f.field + ": " + f.message }
