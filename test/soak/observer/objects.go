package observer

import (
	"fmt"
	"strings"
	"time"
)

// Rollout is a version of one. Its numbers are resolved against Replicas.
type Rollout struct {
	Rules
	Generation int64
	// Image is empty with a workloadRef.
	Image     string
	Paused    bool
	RestartAt time.Time

	// Observed means that the status is about this generation.
	Observed        bool
	Current, Stable string
	Step            int
	// AbortSeen is status.abortedAt, and AtPause that there is a pause condition.
	Abort, AbortSeen, PromoteFull, AtPause, ControllerPause, Restarted bool
	Phase, Message                                                     string
}

// Rules is what the guarantees come to for one spec.
type Rules struct {
	Replicas int
	// Ceiling is 0 where there is none. MinPods is the floor of a side.
	Ceiling, Floor, MinPods int
	WaitForExit             bool

	// Main and Trial are the Services that traffic takes. Blue-green has only the first, and a canary without a router neither.
	Main, Trial string
	Drain       time.Duration
	Steps       []Step
	// Background, Pre, Post and Approval are the gates that are not steps.
	Background, Pre, Post, Approval bool
}

// Step is a canary's.
type Step struct {
	// Weight is the one in force, whichever step set it.
	Weight int
	// Gate is set if the step needs measurements, and Approval if it needs a person.
	Gate     string
	Approval bool
}

func (r *Rules) blueGreen() bool { return r.Main != "" && r.Trial == "" }

// AwaitsPerson reports whether the release cannot go on without a promote.
func (r *Rollout) AwaitsPerson() bool {
	return r.Paused || (r.AtPause && (r.Approval || (r.Step < len(r.Steps) && r.Steps[r.Step].Approval)))
}

func (r *Rollout) String() string {
	return fmt.Sprintf("replicas=%d generation=%d image=%s stable=%s current=%s step=%d%s %s %q", r.Replicas, r.Generation, r.Image, r.Stable, r.Current, r.Step,
		flags(flag{"paused", r.Paused}, flag{"restarting", !r.Restarted}, flag{"abort", r.Abort}, flag{"abortedAt", r.AbortSeen}, flag{"promoteFull", r.PromoteFull},
			flag{"pauseConditions", r.AtPause}, flag{"controllerPause", r.ControllerPause}), r.Phase, r.Message)
}

// ReplicaSet is a revision's or an experiment's.
type ReplicaSet struct {
	Hash, Image string
	// Experiment names the one that owns it, if any.
	Experiment string
	Created    time.Time
	// Asked is spec.replicas, and Reported status.availableReplicas.
	Asked, Reported int
	// Kept means that it has a scale-down deadline.
	Kept bool
	// Notes are the controller's own annotations. They are shown, and never judged by.
	Notes string
}

func (r *ReplicaSet) String() string {
	return fmt.Sprintf("asks=%d reports=%d%s%s", r.Asked, r.Reported, flags(flag{"deadline", r.Kept}), r.Notes)
}

// Pod is one of a ReplicaSet. A terminating one is not Ready.
type Pod struct {
	Owner              string
	Created            time.Time
	Ready, Terminating bool
}

func (p *Pod) String() string {
	return strings.TrimSpace(flags(flag{"ready", p.Ready}, flag{"terminating", p.Terminating}, flag{"not ready", !p.Ready && !p.Terminating}))
}

// Service selects every revision if it has no Hash.
type Service struct{ Hash, Experiment string }

func (s *Service) String() string { return fmt.Sprintf("selects %q", s.Hash) }

// Route is an Ingress or an HTTPRoute.
type Route struct {
	// Weights is the percentage of the traffic that each Service gets.
	Weights map[string]int
	// Generation is set for an HTTPRoute. Confirmed is the last that its gateway has taken, and ConfirmedAt when it said so.
	Generation, Confirmed int64
	ConfirmedAt           time.Time
}

func (r *Route) pending() bool { return r != nil && r.Confirmed > 0 && r.Confirmed < r.Generation }

func (r *Route) String() string {
	return fmt.Sprint(r.Weights, flags(flag{"unconfirmed", r.pending()}))
}

// Workload is the Deployment that a workloadRef names.
type Workload struct{ Image string }

func (w *Workload) String() string { return "image=" + w.Image }

// Lease is a shard's. Holder is a process, or empty.
type Lease struct {
	Shard  int
	Holder string
}

func (l *Lease) String() string { return fmt.Sprintf("shard %d is with %q", l.Shard, l.Holder) }

type flag struct {
	name string
	set  bool
}

func flags(all ...flag) (text string) {
	for _, f := range all {
		if f.set {
			text += " " + f.name
		}
	}
	return text
}
