package demo

import (
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

func TestCover(t *testing.T) {
	const (
		plain     = "steps: [{setWeight: 50}]"
		scaled    = "steps: [{setCanaryScale: {replicas: 2}}, {setWeight: 50}, {setCanaryScale: {matchTrafficWeight: true}}, {setWeight: 70}]"
		threshold = plain + ", replicaProgressThreshold: {type: Percent, value: 60}"
	)
	for name, test := range map[string]struct {
		canary string
		side   side
		held   bool
	}{
		"n pods cover n/R":                   {plain, side{"new", 50, 5}, true},
		"one pod short":                      {plain, side{"new", 50, 4}, false},
		"no pods":                            {plain, side{"new", 1, 0}, false},
		"a quorum ends a promotion":          {plain, side{"new", 100, 8}, true},
		"less than a quorum":                 {plain, side{"new", 100, 7}, false},
		"a quorum is no excuse on the way":   {plain, side{"new", 90, 8}, false},
		"nor for the old side":               {plain, side{"old", 100, 8}, false},
		"the size that a step asks for":      {scaled, side{"new", 50, 2}, true},
		"less than that size":                {scaled, side{"new", 50, 1}, false},
		"that size after it has lapsed":      {scaled, side{"new", 70, 2}, false},
		"a step's size is the canary's only": {scaled, side{"old", 50, 2}, false},
		"at the threshold":                   {threshold, side{"new", 50, 3}, true},
		"below the threshold":                {threshold, side{"new", 50, 2}, false},
	} {
		v := &version{rollout: &v1alpha1.Rollout{}}
		spec := "{replicas: 10, strategy: {canary: {trafficRouting: {nginx: {stableIngress: web}}, " + test.canary + "}}}"
		if err := yaml.UnmarshalStrict([]byte(spec), &v.rollout.Spec); err != nil {
			t.Fatal(err)
		}
		if f := coverOf(&subject{before: v, after: v}, "old").judge([]side{test.side}); f.held != test.held {
			t.Errorf("%s: held is %t for %s", name, f.held, f)
		}
	}
}
