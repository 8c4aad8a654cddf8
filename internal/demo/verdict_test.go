package demo

import (
	"errors"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

func TestVerdict(t *testing.T) {
	capped, strict := limits{ceiling: 3, floor: 2}, limits{ceiling: 3, floor: 2, countTerminating: true}
	for name, test := range map[string]struct {
		limits  limits
		seen    extremes
		failure error
		want    string // Empty for a pass.
	}{
		"at the limits":              {strict, extremes{3, 3, 2, traffic{}, false}, nil, ""},
		"terminating pods are free":  {capped, extremes{3, 5, 2, traffic{}, false}, nil, ""},
		"one pod too many":           {capped, extremes{4, 4, 2, traffic{}, false}, nil, "peak pod count: 4 (limit: at most 3"},
		"one terminating too many":   {strict, extremes{3, 4, 2, traffic{}, false}, nil, "peak pod count: 4 (limit: at most 3"},
		"one available pod too few":  {capped, extremes{3, 3, 1, traffic{}, false}, nil, "lowest availability: 1 (limit: at least 2)"},
		"good numbers with a gap":    {capped, extremes{3, 3, 2, traffic{}, true}, nil, "missed events"},
		"good numbers but not ended": {capped, extremes{3, 3, 2, traffic{}, false}, errors.New("stuck"), "did not finish: stuck"},
	} {
		t.Run(name, func(t *testing.T) {
			judged := track{subject: &subject{}, limits: &test.limits, measured: &test.seen, failure: test.failure}
			v := verdict{outcomes: []outcome{judged.outcome(), {name: "another"}}}
			var out strings.Builder
			v.print(&out)
			err, pass := v.err(), test.want == ""
			if (err == nil) != pass || err != nil && !strings.Contains(err.Error(), test.want) {
				t.Errorf("got error %v, want %q", err, test.want)
			}
			if strings.Contains(out.String(), "PASS") != pass || strings.Contains(out.String(), "FAIL") == pass {
				t.Errorf("the report disagrees with the error %v:\n%s", err, &out)
			}
		})
	}
}

func TestLimitsOf(t *testing.T) {
	sized := func(replicas int32) *version {
		ro := &v1alpha1.Rollout{}
		ro.Spec.Replicas = &replicas
		ro.Spec.Strategy.Canary = &v1alpha1.CanaryStrategy{MaxSurge: new(intstr.FromInt(1)), MaxUnavailable: new(intstr.FromInt(0))}
		return &version{rollout: ro}
	}
	restarted := sized(4)
	restarted.rollout.Spec.RestartAt = new(metav1.Unix(1, 0))
	routed := func(capped bool) *version {
		v := sized(4)
		canary := v.rollout.Spec.Strategy.Canary
		canary.TrafficRouting, canary.EnforceMaxSurge = &v1alpha1.RolloutTrafficRouting{}, capped
		return v
	}
	for name, test := range map[string]struct {
		after *version
		want  limits
	}{
		"same size":         {sized(4), limits{ceiling: 5, floor: 4}},
		"grown":             {sized(10), limits{ceiling: 11, floor: 4}},
		"shrunk":            {sized(2), limits{ceiling: 4, floor: 2}},
		"restarted":         {restarted, limits{ceiling: 5, floor: 3}},
		"routed":            {routed(false), limits{floor: 4}},
		"routed and capped": {routed(true), limits{ceiling: 5, floor: 4}},
	} {
		if got := limitsOf(&subject{before: sized(4), after: test.after}, "old"); got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}
