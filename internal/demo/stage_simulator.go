package demo

import (
	"context"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/census"
	"github.com/outrigger-cd/outrigger/internal/delay"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/router/registry"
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
	traffic  map[*subject]*traffic
	nodes    nodes
}

func newSimulator(pace pace, realTime bool) *simulatorStage {
	return &simulatorStage{
		options:  sim.Options{PodStart: pace.pod, PodStop: pace.pod},
		realTime: realTime,
		now:      time.Now(),
		clusters: map[*subject]*sim.Cluster{},
		faults:   map[*subject]error{},
		traffic:  map[*subject]*traffic{},
		nodes:    nodes{open: allNodes(), of: map[string]string{}},
	}
}

func (st *simulatorStage) Name() string { return "the simulator" }

func (st *simulatorStage) Replicas() replicas { return nil }

func (st *simulatorStage) Prepare(_ context.Context, in *input) (notes []string, err error) {
	for _, s := range in.subjects {
		// Every change to the pods or the routes leads to a decision, so no state that lasts goes unseen.
		options := st.options
		options.Decide = func(snapshot rollout.Snapshot, now time.Time) rollout.Plan {
			st.noteTraffic(s)
			if !in.standIns {
				st.monitor(s)
			}
			return rollout.Decide(snapshot, now)
		}
		cluster := sim.New(options)
		for _, service := range in.servicesIn(s.key.Namespace) {
			cluster.ApplyService(service)
		}
		for ref, spec := range in.templatesFor(s.key.Namespace) {
			cluster.ApplyTemplate(ref, spec)
		}
		st.clusters[s], st.traffic[s] = cluster, &traffic{}
	}
	for _, d := range in.others {
		switch kind := kindOf(d); {
		case kind == serviceKind, kind == namespaceKind:
		case registry.KindOf(d.Object) != nil:
			notes = append(notes, noteOn(d, "not read, because the simulator makes its own route for each router."))
		default:
			notes = append(notes, noteOn(d, "left out, because the simulator has only Rollouts, Services and analysis templates."))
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
	seen := observation{rollout: cluster.Rollout(), runs: cluster.Runs(), extremes: st.extremes(s), fault: st.faults[s]}
	pods := cluster.Pods()
	st.nodes.schedule(pods)
	for _, pod := range pods {
		state := census.NotReady
		if pod.Terminating {
			state = census.Terminating
		} else if pod.Ready {
			state = census.Ready
		}
		seen.pods = append(seen.pods, census.Pod{Name: pod.Name, Hash: pod.Hash, Node: st.nodes.of[pod.Name], State: state})
	}
	return seen, nil
}

func (st *simulatorStage) Measure(_ context.Context, s *subject) (extremes, error) {
	measured := st.extremes(s)
	st.clusters[s].ResetExtremes()
	st.traffic[s] = &traffic{}
	return measured, nil
}

func (st *simulatorStage) extremes(s *subject) extremes {
	st.noteTraffic(s)
	e := st.clusters[s].Extremes()
	return extremes{peak: e.Peak, peakWithTerminating: e.PeakWithTerminating, lowestAvailable: e.LowestAvailable, traffic: *st.traffic[s]}
}

func (st *simulatorStage) noteTraffic(s *subject) {
	cluster, ready := st.clusters[s], map[string]int{}
	for _, pod := range cluster.Pods() {
		if pod.Ready {
			ready[pod.Hash]++
		}
	}
	st.traffic[s].note(cluster.Shares(), ready)
}

// monitor tells the simulator's providers what the sandbox's monitor would say of the newest pods.
func (st *simulatorStage) monitor(s *subject) {
	cluster := st.clusters[s]
	ro := cluster.Rollout()
	var ready []map[string]string
	for _, pod := range cluster.Pods() {
		if pod.Ready && pod.Hash == ro.Status.CurrentPodHash {
			ready = append(ready, ro.Spec.Template.Annotations)
		}
	}
	answer := sim.Answer{Reply: sim.Erring}
	if rate, known := successRate(ready); known {
		answer = sim.Answer{Result: rate}
	}
	cluster.SetAnswer(ro.Spec.Template.Spec.Containers[0].Image, answer)
}

func (st *simulatorStage) TrafficSource(*subject) string {
	return "the simulator's routes, Services and pods"
}

func (st *simulatorStage) Wait(ctx context.Context, d time.Duration) error {
	st.now = st.now.Add(d)
	for s, cluster := range st.clusters {
		if st.faults[s] == nil && cluster.Rollout() != nil {
			st.faults[s] = cluster.Run(d)
		}
	}
	if st.realTime {
		return delay.Sleep(ctx, d)
	}
	return ctx.Err()
}

func (st *simulatorStage) Now() time.Time { return st.now }

func (st *simulatorStage) Close() error { return nil }
