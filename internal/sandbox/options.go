package sandbox

import (
	"cmp"
	"fmt"
	"io"

	"github.com/outrigger-cd/outrigger/internal/sandbox/kubelet"
)

// DefaultNodes gives each of the three zones one node of each architecture.
const DefaultNodes = 6

// Options shapes a sandbox. The zero value has DefaultNodes nodes, healthy pods that start and stop at once, and prints nothing.
type Options struct {
	Nodes int
	// Pods is how a pod acts unless its annotations say otherwise.
	Pods Behavior
	// Progress is told about installing and starting the programs.
	Progress io.Writer
}

// Behavior is how long a simulated pod takes to start and to stop, and how it fails.
type Behavior = kubelet.Behavior

// Failure is a way for a simulated pod to be unhealthy.
type Failure = kubelet.Failure

// Annotations that override Options.Pods for one pod, also while it runs.
const (
	StartAnnotation = kubelet.StartAnnotation // A duration: from Running to Ready.
	StopAnnotation  = kubelet.StopAnnotation  // A duration: from deletion until gone, at most the grace period.
	FailAnnotation  = kubelet.FailAnnotation  // A Failure.
)

// The values of FailAnnotation.
const (
	FailNone      = kubelet.FailNone
	FailImagePull = kubelet.FailImagePull
	FailCrash     = kubelet.FailCrash
	FailUnready   = kubelet.FailUnready
)

func (o Options) validate() error {
	if o.Nodes < 0 {
		return fmt.Errorf("the number of nodes, %d, is negative", o.Nodes)
	}
	return o.Pods.Validate()
}

func (o Options) withDefaults() Options {
	o.Nodes = cmp.Or(o.Nodes, DefaultNodes)
	if o.Progress == nil {
		o.Progress = io.Discard
	}
	return o
}
