package kubelet

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

const annotationPrefix = "sandbox.outrigger.dev/"

// Annotations that override the sandbox's Behavior for one pod. A change takes effect at once.
const (
	StartAnnotation  = annotationPrefix + "start"
	StopAnnotation   = annotationPrefix + "stop"
	FailAnnotation   = annotationPrefix + "fail"
	ExitAnnotation   = annotationPrefix + "exit"
	ErrorsAnnotation = annotationPrefix + "errors"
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

	// Only annotations set these. errorPercent is the share of requests that a serving pod answers with 500.
	exit         *exit
	errorPercent int
}

// exit is how the containers end by themselves.
type exit struct {
	code  int32
	after time.Duration // From Running.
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
	case ExitAnnotation:
		b.exit, err = parseExit(value)
	case ErrorsAnnotation:
		b.errorPercent, err = parsePercent(value)
	default:
		err = errors.New("unknown key: use start, stop, fail, exit or errors")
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

func parseExit(value string) (*exit, error) {
	codeText, afterText, timed := strings.Cut(value, " after ")
	code, err := strconv.ParseUint(codeText, 10, 8)
	if err != nil {
		return nil, fmt.Errorf(`%q is not an exit such as "0" or "1 after 5s", with a code up to 255`, value)
	}
	parsed := &exit{code: int32(code)}
	if timed {
		parsed.after, err = parseDuration(afterText)
	}
	return parsed, err
}

func parsePercent(value string) (int, error) {
	number, marked := strings.CutSuffix(value, "%")
	percent, err := strconv.Atoi(number)
	if !marked || err != nil || percent < 0 || percent > 100 {
		return 0, fmt.Errorf("%q is not a whole percentage from 0%% to 100%%", value)
	}
	return percent, nil
}
