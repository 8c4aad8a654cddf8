//go:build linux

// Package analysis runs the outrigger binary, under the shipped rules, with real Prometheus, real Traefik and
// the real Job controller. The harness_*_test.go files are the harness; the others are the scenarios.
package analysis

import (
	"os"
	"slices"
	"testing"

	"github.com/outrigger-cd/outrigger/internal/sandbox/programs"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	sandboxtest.Parallel(32)
	os.Exit(m.Run())
}

type scenario struct {
	name string
	run  func(*app)
}

func TestAnalysis(t *testing.T) {
	sandboxtest.InOwnNetwork(t, preparePrograms, func(t *testing.T) {
		s := startSite(t)
		for _, scenario := range slices.Concat(prometheusScenarios, jobScenarios, gateScenarios, runScenarios, experimentScenarios, monitoringScenarios) {
			t.Run(scenario.name, func(t *testing.T) {
				t.Parallel()
				scenario.run(s.newApp(t))
			})
		}
	})
}

func preparePrograms(t *testing.T) {
	if _, err := programs.EnsurePrometheus(t.Context(), t.Output()); err != nil {
		t.Fatal(err)
	}
	if _, err := programs.EnsureTraefik(t.Context(), t.Output()); err != nil {
		t.Fatal(err)
	}
	sandboxtest.Binary(t)
}
