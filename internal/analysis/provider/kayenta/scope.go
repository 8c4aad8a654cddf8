package kayenta

import (
	"errors"
	"fmt"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// execution is the request for a judgement.
type execution struct {
	Scopes     map[string]pair           `json:"scopes"`
	Thresholds v1alpha1.KayentaThreshold `json:"thresholds"`
}

type pair struct {
	Control    scope `json:"controlScope"`
	Experiment scope `json:"experimentScope"`
}

type scope struct {
	Scope string `json:"scope"`
	// Kayenta has renamed region to location, and passes over the one that it does not know.
	Region   string    `json:"region"`
	Location string    `json:"location"`
	Step     int64     `json:"step"`
	Start    time.Time `json:"start"`
	End      time.Time `json:"end"`
}

// period is what a scope covers unless it says otherwise. The start is zero if there is no default.
type period struct{ start, end time.Time }

func newExecution(spec *v1alpha1.KayentaMetric, usual period) (*execution, error) {
	if len(spec.Scopes) == 0 {
		return nil, errors.New("kayenta.scopes is empty")
	}
	e := &execution{Scopes: map[string]pair{}, Thresholds: spec.Threshold}
	for i, s := range spec.Scopes {
		if _, taken := e.Scopes[s.Name]; taken {
			return nil, fmt.Errorf("kayenta.scopes[%d]: the name %q is used twice", i, s.Name)
		}
		control, err := newScope(s.ControlScope, usual)
		if err != nil {
			return nil, fmt.Errorf("kayenta.scopes[%d].controlScope: %w", i, err)
		}
		experiment, err := newScope(s.ExperimentScope, usual)
		if err != nil {
			return nil, fmt.Errorf("kayenta.scopes[%d].experimentScope: %w", i, err)
		}
		e.Scopes[s.Name] = pair{control, experiment}
	}
	return e, nil
}

func newScope(d v1alpha1.ScopeDetail, usual period) (scope, error) {
	s := scope{Scope: d.Scope, Region: d.Region, Location: d.Region, Step: d.Step, Start: usual.start, End: usual.end}
	var err error
	if d.Start != "" {
		if s.Start, err = time.Parse(time.RFC3339, d.Start); err != nil {
			return s, fmt.Errorf("start %q is not an RFC 3339 time", d.Start)
		}
	}
	if d.End != "" {
		if s.End, err = time.Parse(time.RFC3339, d.End); err != nil {
			return s, fmt.Errorf("end %q is not an RFC 3339 time", d.End)
		}
	}
	if s.Start.IsZero() {
		return s, errors.New("there is no period to judge: set start, lookback or the metric's interval")
	}
	// Java reads an Instant only in UTC before version 12.
	s.Start, s.End = s.Start.UTC(), s.End.UTC()
	if !s.Start.Before(s.End) {
		return s, fmt.Errorf("the period from %s to %s is empty", s.Start.Format(time.RFC3339), s.End.Format(time.RFC3339))
	}
	return s, nil
}
