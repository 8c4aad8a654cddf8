package rollout

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/plugged"
)

// lane is one way for traffic to reach pods: a Service or a subset, with the share that is sent to it.
// A routed canary has two. Blue-green has one, its active Service, which always has everything.
type lane struct {
	// name stays with the lane when ping-pong swaps the roles.
	name string
	// service is nil if the lane is only a subset.
	service *corev1.Service
	// paired is the lane's other Service, which is ALB's, where router.HasFixedPair.
	paired *corev1.Service
	// hashes are what its Services and its subset select. An empty one selects every pod.
	hashes []string
	// weight is the highest share that any router gives it.
	weight int
	// extra means that some requests take it whatever its weight, as by a header route.
	extra bool
	// gone means that it was only a Service, which is missing. It leads to no pod and cannot be pointed at any.
	gone bool
}

func (l *lane) services() []*corev1.Service {
	return slices.DeleteFunc([]*corev1.Service{l.service, l.paired}, func(s *corev1.Service) bool { return s == nil })
}

// unpointed are the lane's Services that have yet to be switched to a revision.
func (l *lane) unpointed(r *revision) []*corev1.Service {
	return slices.DeleteFunc(l.services(), func(s *corev1.Service) bool { return isPointed(s, r) })
}

// selects reports whether the lane leads to this revision and no other.
func (l *lane) selects(r *revision) bool {
	return r != nil && !l.gone && !slices.ContainsFunc(l.hashes, func(hash string) bool { return hash != r.hash })
}

// reaches reports whether the lane leads to this revision by its hash.
func (l *lane) reaches(r *revision) bool { return slices.Contains(l.hashes, r.hash) }

// open reports whether the lane leads to every pod, as before the first switch or after a revert from Git.
func (l *lane) open() bool { return slices.Contains(l.hashes, "") }

// load is the share to keep pods for. Nobody knows how much the extra requests are, but they need a pod.
func (l *lane) load() int { return max(l.weight, count(l.extra)) }

// traffic is the lanes as observed. A canary without a router has none.
type traffic struct {
	// main is the lane of the stable revision, and trial that of the canary.
	main, trial *lane
	routers     []router.Router
	states      []router.State
	// plugins is nil without router plugins. Otherwise its routers are the last.
	plugins *plugged.Record
	// additional are the experiments' destinations, each with the highest share that any router gives it.
	// The main lane's weight includes them, so that stable keeps the pods to take them back.
	additional []router.Destination
	// replicaSets are all that the Snapshot has, among them the experiments'.
	replicaSets []*appsv1.ReplicaSet
	aws         verification
}

func (t traffic) lanes() []*lane {
	return slices.DeleteFunc([]*lane{t.main, t.trial}, func(l *lane) bool { return l == nil })
}

// unconfirmed names a router whose proxies may not have its latest version, if there is one.
func (t traffic) unconfirmed() string {
	for _, state := range t.states {
		if state.Split != nil && state.Split.Confirmation == router.Pending {
			return state.Name
		}
	}
	if check := t.aws.pending(); check != nil {
		return check.Subject
	}
	return ""
}

func observeTraffic(s Snapshot, spec spec) traffic {
	newLane := func(name, service, paired string) *lane {
		l := &lane{name: name, service: findService(s.Services, service), paired: findService(s.Services, paired)}
		for _, service := range l.services() {
			l.hashes = append(l.hashes, service.Spec.Selector[v1alpha1.HashLabel])
		}
		return l
	}
	if spec.blueGreen != nil {
		active := newLane("active", spec.blueGreen.ActiveService, "")
		active.weight = spec.maxWeight
		return traffic{main: active}
	}
	plugins := plugged.Read(s.Rollout, len(s.Routers) == 0)
	if s.Routers = append(slices.Clip(s.Routers), plugins.Routers()...); len(s.Routers) == 0 {
		return traffic{}
	}

	stable, canary := router.Services(s.Rollout)
	var pairedStable, pairedCanary string
	if router.HasFixedPair(s.Rollout.Spec.Strategy.Canary) {
		pairedStable, pairedCanary = router.Pair(s.Rollout)
	}
	t := traffic{main: newLane("stable", stable, pairedStable), trial: newLane("canary", canary, pairedCanary), routers: s.Routers, replicaSets: s.ReplicaSets}
	if t.plugins = plugins; spec.pingPong {
		t.main.name, t.trial.name = string(v1alpha1.PPPong), string(v1alpha1.PPPing)
		if s.Rollout.Status.Canary.StablePingPong == v1alpha1.PPPing {
			t.main.name, t.trial.name = t.trial.name, t.main.name
		}
	}
	for _, r := range s.Routers {
		state := r.State()
		t.states = append(t.states, state)
		if split := state.Split; split != nil {
			stable := min(split.Stable+router.Total(split.Additional), spec.maxWeight)
			t.main.weight, t.trial.weight = max(t.main.weight, stable), max(t.trial.weight, split.Canary)
			for _, d := range split.Additional {
				t.additional = router.Highest(t.additional, d)
			}
			t.main.extra, t.trial.extra = t.main.extra || split.Pinned, t.trial.extra || split.Extra
		}
		if subsets := state.Subsets; subsets != nil {
			t.main.hashes, t.trial.hashes = append(t.main.hashes, subsets.Stable), append(t.trial.hashes, subsets.Canary)
		}
	}
	t.trial.gone = canary != "" && len(t.trial.hashes) == 0
	return t
}

// shareOf is the traffic that the routers and selectors send to a revision, as they were read.
func (v *view) shareOf(r *revision) int {
	share := 0
	for _, l := range v.lanes() {
		if l.reaches(r) {
			share += l.load()
		}
	}
	return min(share, v.maxWeight)
}
