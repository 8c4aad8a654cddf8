//go:build linux

// Package plugins runs the outrigger binary, under the shipped rules, with plugins and notification receivers.
// The test binary is itself the plugin. The harness_*_test.go files are the harness; the others are the scenarios.
package plugins

import (
	"os"
	"slices"
	"testing"

	"github.com/outrigger-cd/outrigger/internal/plugin/plugintest"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	plugintest.Main()
	sandboxtest.Parallel(32)
	os.Exit(m.Run())
}

type scenario struct {
	name string
	run  func(*app)
}

func TestPlugins(t *testing.T) {
	s := startSite(t)
	for _, scenario := range slices.Concat(
		hostScenarios,
		callScenarios,
		notifyScenarios,
	) {
		t.Run(scenario.name, func(t *testing.T) {
			t.Parallel()
			scenario.run(s.newApp(t))
		})
	}
}
