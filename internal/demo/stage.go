package demo

import (
	"context"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/census"
)

// stage is a cluster with a controller in it. Acts know nothing else of where they run.
type stage interface {
	// Name completes the phrase "on ...".
	Name() string
	// Prepare creates what the Rollouts need around them, and returns a note on each thing it cannot do.
	Prepare(ctx context.Context, in *input) (notes []string, err error)
	// Apply creates or changes a Rollout.
	Apply(ctx context.Context, s *subject, v *version) error
	// Promote ends the pause that seen is in. It reports false if the Rollout has changed since.
	Promote(ctx context.Context, s *subject, seen *v1alpha1.Rollout) (bool, error)
	// Cordon closes the nodes that closed picks to new pods, and opens the rest.
	Cordon(ctx context.Context, closed func(node string) bool) error
	// Evict asks for a pod to go, as a drain does. It reports false if a disruption budget refuses.
	Evict(ctx context.Context, s *subject, pod string) (bool, error)
	// Replicas is nil if the controller is not made of replicas that can be killed.
	Replicas() replicas
	// TrafficSource completes the phrase "traffic is judged from ...".
	TrafficSource(s *subject) string
	// Observe returns the Rollout and its pods as they are now.
	Observe(ctx context.Context, s *subject) (observation, error)
	// Measure returns the extremes, complete up to this moment, and starts them afresh.
	Measure(ctx context.Context, s *subject) (extremes, error)
	// Wait lets time pass on the stage's clock.
	Wait(ctx context.Context, d time.Duration) error
	Now() time.Time
	Close() error
}

// replicas are the controller's processes.
type replicas interface {
	// Election reads their Leases.
	Election(ctx context.Context) (election, error)
	// Kill gives one no chance to hand over, and returns once it is dead.
	Kill(name string)
}

// election is what the Leases say at one moment.
type election struct {
	// holder is empty if the Lease has expired.
	holder   string
	since    time.Time
	standbys []string
}

// observation is one Rollout at one moment.
type observation struct {
	rollout *v1alpha1.Rollout
	pods    []census.Pod
	runs    []*v1alpha1.AnalysisRun
	extremes
	// fault is a reason to fail the Rollout that only the stage can know.
	fault error
}

// extremes come from every change to the pods and routes, not from samples and not from the Rollout's status.
type extremes struct {
	peak, peakWithTerminating, lowestAvailable int
	traffic                                    traffic
	// missed means that changes were lost, so the numbers prove nothing.
	missed bool
}
