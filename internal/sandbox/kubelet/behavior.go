package kubelet

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const annotationPrefix = "sandbox.outrigger.dev/"

// Annotations that override the sandbox's Behavior for one pod. A change takes effect at once.
const (
	StartAnnotation = annotationPrefix + "start"
	StopAnnotation  = annotationPrefix + "stop"
	FailAnnotation  = annotationPrefix + "fail"
)

// Failure is a way for a pod to be unhealthy.
type Failure string

// The values of FailAnnotation. An empty Failure means FailNone.
const (
	FailNone      Failure = "none"
	FailImagePull Failure = "image-pull"
	FailCrash     Failure = "crash"
	FailUnready   Failure = "unready"
)

// Behavior is how a simulated pod acts. The zero value starts and stops at once and never fails.
type Behavior struct {
	// Start is the time from Running to Ready.
	Start time.Duration
	// Stop is the time from deletion until the pod is gone. The pod's grace period cuts it short.
	Stop time.Duration
	Fail Failure
}

// Validate reports a value that no pod can act out.
func (b Behavior) Validate() error {
	switch {
	case b.Start < 0:
		return fmt.Errorf("the start time %s is negative", b.Start)
	case b.Stop < 0:
		return fmt.Errorf("the stop time %s is negative", b.Stop)
	}
	_, err := parseFailure(string(b.Fail))
	return err
}

// withAnnotations applies a pod's overrides. A malformed one is reported and leaves its field as it was.
func (b Behavior) withAnnotations(annotations map[string]string) (Behavior, error) {
	var problems []string
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		if !strings.HasPrefix(key, annotationPrefix) {
			continue
		}
		if changed, err := b.with(key, annotations[key]); err != nil {
			problems = append(problems, fmt.Sprintf("annotation %s: %v", key, err))
		} else {
			b = changed
		}
	}
	if len(problems) > 0 {
		return b, errors.New(strings.Join(problems, "; "))
	}
	return b, nil
}

func (b Behavior) with(key, value string) (_ Behavior, err error) {
	switch key {
	case StartAnnotation:
		b.Start, err = parseDuration(value)
	case StopAnnotation:
		b.Stop, err = parseDuration(value)
	case FailAnnotation:
		b.Fail, err = parseFailure(value)
	default:
		err = errors.New("unknown key: use start, stop or fail")
	}
	return b, err
}

func parseDuration(value string) (time.Duration, error) {
	duration, err := time.ParseDuration(value)
	if err != nil || duration < 0 {
		return 0, fmt.Errorf("%q is not a duration such as 0s, 500ms or 2m", value)
	}
	return duration, nil
}

func parseFailure(value string) (Failure, error) {
	switch failure := Failure(value); failure {
	case "", FailNone, FailImagePull, FailCrash, FailUnready:
		return failure, nil
	}
	return "", fmt.Errorf("%q is not a failure: use %s, %s, %s or %s", value, FailImagePull, FailCrash, FailUnready, FailNone)
}
