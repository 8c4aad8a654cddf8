package observer

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// App follows one Rollout and its objects. The zero value has seen nothing.
type App struct {
	state
	pods map[string]*Pod
	// workload is the image that a workloadRef leads to.
	workload string
}

// state is an App at one revision. Its maps are replaced and never changed, so a copy stays as it is.
type state struct {
	rollout  *Rollout
	sets     map[string]set
	services map[string]*Service
	route    *Route
}

// set is a ReplicaSet and the pods that it truly has. One that was deleted asks for none, and stays until they have gone.
type set struct {
	ReplicaSet
	deleted                  bool
	live, ready, terminating int
}

// Apply takes in the next change to one of the App's objects.
func (a *App) Apply(c Change) {
	switch c.Resource {
	case Rollouts:
		a.rollout, _ = c.Object.(*Rollout)
	case ReplicaSets:
		a.edit(c.Name, func(s *set) {
			rs, exists := c.Object.(*ReplicaSet)
			if s.deleted, s.Asked, s.Reported = !exists, 0, 0; exists {
				s.ReplicaSet = *rs
			}
		})
	case Pods:
		pod, _ := c.Object.(*Pod)
		a.count(pod, 1)
		a.count(a.pods[c.Name], -1)
		a.pods = with(a.pods, c.Name, pod, pod != nil)
	case Services:
		service, exists := c.Object.(*Service)
		a.services = with(a.services, c.Name, service, exists)
	default:
		switch object := c.Object.(type) {
		case *Route:
			a.route = object
		case *Workload:
			a.workload = object.Image
		}
	}
}

func (a *App) count(pod *Pod, n int) {
	if pod == nil {
		return
	}
	a.edit(pod.Owner, func(s *set) {
		if pod.Terminating {
			s.terminating += n
			return
		}
		if s.live += n; pod.Ready {
			s.ready += n
		}
	})
}

func (a *App) edit(name string, change func(*set)) {
	s, known := a.sets[name]
	s.deleted = s.deleted || !known
	change(&s)
	a.sets = with(a.sets, name, s, !s.deleted || s.live+s.terminating > 0)
}

func with[V any](old map[string]V, key string, value V, present bool) map[string]V {
	next := make(map[string]V, len(old)+1)
	maps.Copy(next, old)
	if next[key] = value; !present {
		delete(next, key)
	}
	return next
}

// Rollout returns the latest version, or nil.
func (a *App) Rollout() *Rollout { return a.rollout }

// Route returns the latest version, or nil.
func (a *App) Route() *Route { return a.route }

// ReadyPods returns their names, for each ReplicaSet that has any.
func (a *App) ReadyPods() (sides [][]string) {
	for _, owner := range slices.Sorted(maps.Keys(a.sets)) {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(a.pods)), func(name string) bool { return a.pods[name].Owner != owner || !a.pods[name].Ready })
		if len(names) > 0 {
			sides = append(sides, names)
		}
	}
	return sides
}

// Ended returns nil if the release is over, by promotion or by abort: stable has its pods and all the traffic,
// and nothing else has any.
func (a *App) Ended() error {
	r := a.rollout
	switch {
	case r == nil || !r.Observed || r.Stable == "":
		return errors.New("the controller has yet to act on its spec")
	case a.sets[a.revision(r.Current)].Image != r.Image+a.workload:
		return errors.New("the current revision does not have the image that is asked for")
	case r.Paused, !r.Restarted, r.Abort && r.Phase != "Degraded", !r.Abort && (r.Phase != "Healthy" || r.Current != r.Stable):
		return fmt.Errorf("it is at %s", r)
	}
	stable := a.revision(r.Stable)
	for name, s := range a.sets {
		want := 0
		if name == stable {
			want = r.Replicas
		}
		if s.Asked != want || s.live != want || s.ready != want || s.terminating > 0 {
			return fmt.Errorf("%s should have %d pods: %s", name, want, a.state)
		}
	}
	if shares, _ := a.shares(); stable == "" || (r.Main != "" && shares[stable] != whole) {
		return fmt.Errorf("stable does not have all the traffic: %s", a.state)
	}
	return nil
}

// revision returns the name of the Rollout's own ReplicaSet with a hash, or "".
func (s state) revision(hash string) string { return s.selectedBy(Service{Hash: hash}) }

func (s state) selectedBy(service Service) string {
	for name, candidate := range s.sets {
		if candidate.Hash == service.Hash && candidate.Experiment == service.Experiment {
			return name
		}
	}
	return ""
}

// shares is the traffic that each ReplicaSet gets, with what leads nowhere under "". It is not known until
// the main Service selects one revision.
func (s state) shares() (_ map[string]int, known bool) {
	if s.rollout == nil || s.services[s.rollout.Main] == nil || s.services[s.rollout.Main].Hash == "" {
		return nil, false
	}
	weights, shares := map[string]int{s.rollout.Main: whole}, map[string]int{}
	if s.route != nil {
		weights = s.route.Weights
	}
	for name, weight := range weights {
		target := ""
		if service := s.services[name]; service != nil {
			target = s.selectedBy(*service)
		}
		shares[target] += weight
	}
	return shares, true
}

func (s state) String() (text string) {
	shares, routed := s.shares()
	for _, name := range slices.Sorted(maps.Keys(s.sets)) {
		if set := s.sets[name]; set.Asked+set.live+set.terminating+shares[name] > 0 {
			text += fmt.Sprintf("[%s asks %d, has %d, %d ready, %d terminating", name[len(AppOf(name))+1:], set.Asked, set.live, set.ready, set.terminating)
			if routed {
				text += fmt.Sprintf(", weight %d", shares[name])
			}
			text += "]"
		}
	}
	return text
}
