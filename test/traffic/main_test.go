//go:build linux

// Package traffic sends real requests through a real Traefik to sandbox pods while the outrigger binary
// releases them, and judges by the answers. The harness_*_test.go files are the harness.
package traffic

import (
	"os"
	"testing"

	"github.com/outrigger-cd/outrigger/internal/sandbox/programs"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	sandboxtest.Parallel(16)
	os.Exit(m.Run())
}

func TestRealTraffic(t *testing.T) {
	sandboxtest.InOwnNetwork(t, preparePrograms, func(t *testing.T) {
		scenarios := append(releaseScenarios(), drainScenarios()...)
		s := startSite(t, len(scenarios))
		for i, scenario := range scenarios {
			t.Run(scenario.name, func(t *testing.T) {
				t.Parallel()
				scenario.run(s.newApp(t, i))
			})
		}
	})
}

type scenario struct {
	name string
	run  func(*app)
}

func preparePrograms(t *testing.T) {
	if _, err := programs.EnsureTraefik(t.Context(), t.Output()); err != nil {
		t.Fatal(err)
	}
	sandboxtest.Binary(t)
}
