// Package observer judges a controller by what happened in the cluster. It shares no arithmetic with the
// controller, and takes no count or verdict from a Rollout's status.
//
// Its input is a History: every stored change in the order of its revision, the controllers' requests as a
// proxy saw them, and the answers that a metric provider gave. Judge is pure.
package observer

import (
	"fmt"
	"net/http"
	"strings"
	"time"
)

// The resources that the observer tells apart.
const (
	Rollouts    = "rollouts"
	ReplicaSets = "replicasets"
	Pods        = "pods"
	Services    = "services"
	Leases      = "leases"
	Events      = "events"
)

// History is all that was seen of one run.
type History struct {
	// Namespace has all the Rollouts, and Shards is how many shards they are dealt over.
	Namespace string
	Shards    int

	Changes  []Change
	Requests []Request
	Answers  []Answer
	// QuietFrom, unless it is zero, is when every Rollout had been settled for long enough to need no more writes.
	QuietFrom time.Time
}

// AppOf returns the Rollout that an object belongs to. A Rollout's name has no dash or dot, and starts those of its objects.
func AppOf(name string) string {
	if i := strings.IndexAny(name, "-."); i >= 0 {
		return name[:i]
	}
	return name
}

// Change is one stored version of an object.
type Change struct {
	Revision       int64
	At             time.Time
	Resource, Name string
	// Object is nil for a deletion.
	Object Object
}

// Object is what the observer keeps of one: a Rollout, ReplicaSet, Pod, Service, Route, Workload or Lease.
type Object interface{ fmt.Stringer }

// Request is one that a controller process sent.
type Request struct {
	Process                     string
	Method                      string
	Resource, Subresource, Name string
	// App is whose objects it is about. A list has no Name.
	App string
	// MetadataOnly is set for a read that leaves out the spec and the status.
	MetadataOnly bool

	Received, Answered time.Time
	// Seen is a revision that the cluster had reached when the request was received.
	Seen int64
	// Guard is the resourceVersion that a write demands, and Result the one in its answer.
	Guard, Result int64
	// Code is the API server's, whatever the process was told. It is 0 if there was no answer.
	Code int
}

// Writes reports whether the request is meant to change something.
func (r *Request) Writes() bool { return r.Method != http.MethodGet }

func (r *Request) succeeded() bool {
	return r.Code >= http.StatusOK && r.Code < http.StatusMultipleChoices
}

// inDoubt means that the write may have landed or not.
func (r *Request) inDoubt() bool { return r.Code == 0 || r.Code >= http.StatusInternalServerError }

func (r *Request) String() string {
	return fmt.Sprintf("%s %s by %s", r.Method, strings.TrimSuffix(r.Resource+"/"+r.Name+"/"+r.Subresource, "/"), r.Process)
}

// The gates at which a Rollout can ask the provider.
const (
	StepGate       = "step"
	BackgroundGate = "background"
	ExperimentGate = "experiment"
	PreGate        = "pre"
	PostGate       = "post"
)

// Measurements is how many good answers a gate needs. The background's needs one.
const Measurements = 2

// Answer is one measurement, as the provider gave it.
type Answer struct {
	At              time.Time
	App, Hash, Gate string
	Good            bool
}
