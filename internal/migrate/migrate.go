// Package migrate says whether a cluster's Rollouts can pass between Argo Rollouts and Outrigger
// unharmed. It changes nothing.
package migrate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/controller"
)

// Options say which Rollouts are to move, and which way.
type Options struct {
	// Namespace is empty for all.
	Namespace  string
	InstanceID string
	RouterAPIs controller.RouterAPIs
	// BackTo is the release being returned to, or nil for a move to Outrigger.
	BackTo *Release
}

// Check reads the cluster. It fails only if the Rollouts cannot be listed: anything else that cannot be
// read is in the Report.
func Check(ctx context.Context, config *rest.Config, options Options) (Report, error) {
	previewer, err := controller.NewPreviewer(config, controller.Options{
		WatchNamespace: options.Namespace, InstanceID: options.InstanceID, RouterAPIs: options.RouterAPIs,
	})
	if err != nil {
		return Report{}, err
	}
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return Report{}, err
	}
	keys, others, err := previewer.Rollouts(ctx)
	switch {
	case apierrors.IsNotFound(err):
		return Report{}, errors.New("the cluster does not serve Rollouts, so there is nothing to migrate")
	case apierrors.IsForbidden(err) && options.Namespace == "":
		return Report{}, fmt.Errorf("%w; keep to one namespace with --namespace", err)
	case err != nil:
		return Report{}, err
	}

	report := Report{Rollouts: []RolloutReport{}, Cluster: Findings{}}
	for _, key := range keys {
		if one, exists := checkRollout(ctx, previewer, key, options.BackTo); exists {
			report.Rollouts = append(report.Rollouts, one)
		}
		if ctx.Err() != nil {
			return Report{}, ctx.Err()
		}
	}
	if others > 0 {
		report.Cluster.add(Note, "OtherInstance", "Rollouts that were left out because their instance id is another: %d", others)
	}
	report.Cluster = append(report.Cluster, checkControllers(ctx, client, options)...)
	if options.BackTo != nil {
		report.To = options.BackTo.String()
	} else {
		report.Cluster = append(report.Cluster, checkCRDs(ctx, config)...)
	}
	report.Safe = !report.Cluster.Has(Unsafe) &&
		!slices.ContainsFunc(report.Rollouts, func(r RolloutReport) bool { return r.Verdict == Endangered || r.Verdict == Unknown })
	return report, ctx.Err()
}

func checkRollout(ctx context.Context, previewer *controller.Previewer, key types.NamespacedName, backTo *Release) (r RolloutReport, exists bool) {
	r = RolloutReport{Namespace: key.Namespace, Name: key.Name, Findings: Findings{}}
	var preview controller.Preview
	var err error
	if backTo != nil {
		preview.Snapshot, err = previewer.Read(ctx, key)
	} else {
		preview, err = previewer.Preview(ctx, key)
	}
	switch {
	case apierrors.IsNotFound(err) && preview.Snapshot.Rollout == nil:
		return r, false
	case err != nil:
		r.Findings.unseen("all that it depends on", err)
	case backTo != nil:
		r.State, r.Findings = stateOf(preview.Snapshot.Rollout), judgeHandBack(preview.Snapshot, *backTo)
	default:
		r.State, r.Findings = stateOf(preview.Snapshot.Rollout), judgeAdoption(preview)
	}
	r.Verdict = r.Findings.verdict()
	return r, true
}

func (f *Findings) unseen(what string, err error) {
	reason := "ReadFailed"
	if apierrors.IsForbidden(err) {
		reason = "Forbidden"
	}
	f.add(Unseen, reason, "could not see %s: %v", what, err)
}

func stateOf(ro *v1alpha1.Rollout) string {
	s, state := &ro.Status, string(ro.Status.Phase)
	switch canary := ro.Spec.Strategy.Canary; {
	case s.CurrentPodHash == "":
		return "New"
	case s.Abort:
		return "Aborted"
	case inRelease(s) && canary != nil && s.CurrentStepIndex != nil:
		return fmt.Sprintf("%s at step %d/%d", state, *s.CurrentStepIndex, len(canary.Steps))
	}
	return state
}

func inRelease(s *v1alpha1.RolloutStatus) bool { return s.CurrentPodHash != s.StableRS }
