package demo

import (
	"context"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/census"
	"github.com/outrigger-cd/outrigger/internal/sim"
)

// simulatorStage gives each Rollout an in-memory cluster of its own, all on one clock.
type simulatorStage struct {
	options sim.Options
	// realTime slows the virtual clock to the wall's, for a person who is watching.
	realTime bool
	now      time.Time
	clusters map[*subject]*sim.Cluster
	faults   map[*subject]error
}

func newSimulator(pace pace, realTime bool) *simulatorStage {
	return &simulatorStage{
		options:  sim.Options{PodStart: pace.pod, PodStop: pace.pod},
		realTime: realTime,
		now:      time.Now(),
		clusters: map[*subject]*sim.Cluster{},
		faults:   map[*subject]error{},
	}
}

func (st *simulatorStage) Name() string { return "the simulator" }

func (st *simulatorStage) Prepare(_ context.Context, in *input) (notes []string, err error) {
	for _, s := range in.subjects {
		cluster := sim.New(st.options)
		for _, service := range in.servicesIn(s.key.Namespace) {
			cluster.ApplyService(service)
		}
		st.clusters[s] = cluster
	}
	for _, d := range in.others {
		if kind := kindOf(d); kind != serviceKind && kind != namespaceKind {
			notes = append(notes, noteOn(d, "left out, because the simulator has only Rollouts and Services."))
		}
	}
	return notes, nil
}

func (st *simulatorStage) Apply(_ context.Context, s *subject, v *version) error {
	st.clusters[s].Apply(v.rollout)
	return nil
}

func (st *simulatorStage) Promote(_ context.Context, s *subject, seen *v1alpha1.Rollout) (bool, error) {
	cluster := st.clusters[s]
	if cluster.Rollout().ResourceVersion != seen.ResourceVersion {
		return false, nil
	}
	cluster.Promote()
	return true, nil
}

func (st *simulatorStage) Observe(_ context.Context, s *subject) (observation, error) {
	cluster := st.clusters[s]
	seen := observation{rollout: cluster.Rollout(), extremes: simulatedExtremes(cluster), fault: st.faults[s]}
	for _, pod := range cluster.Pods() {
		state := census.NotReady
		if pod.Terminating {
			state = census.Terminating
		} else if pod.Ready {
			state = census.Ready
		}
		seen.pods = append(seen.pods, census.Pod{Name: pod.Name, Hash: pod.Hash, State: state})
	}
	return seen, nil
}

func (st *simulatorStage) Measure(_ context.Context, s *subject) (extremes, error) {
	cluster := st.clusters[s]
	defer cluster.ResetExtremes()
	return simulatedExtremes(cluster), nil
}

func simulatedExtremes(cluster *sim.Cluster) extremes {
	e := cluster.Extremes()
	return extremes{peak: e.Peak, peakWithTerminating: e.PeakWithTerminating, lowestAvailable: e.LowestAvailable}
}

func (st *simulatorStage) Wait(ctx context.Context, d time.Duration) error {
	st.now = st.now.Add(d)
	for s, cluster := range st.clusters {
		if st.faults[s] == nil {
			st.faults[s] = cluster.Run(d)
		}
	}
	if st.realTime {
		return sleep(ctx, d)
	}
	return ctx.Err()
}

func (st *simulatorStage) Now() time.Time { return st.now }

func (st *simulatorStage) Close() error { return nil }
