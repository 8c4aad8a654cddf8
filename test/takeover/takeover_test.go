//go:build linux

package takeover

import (
	"strings"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/identity"
	"github.com/outrigger-cd/outrigger/internal/migrate"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

func TestTakeover(t *testing.T) {
	t.Parallel()
	for release, spell := range map[string]spelling{"v1.8": upTo18, "v1.9": from19} {
		t.Run(release, func(t *testing.T) {
			s := sharedSpace(t)
			s.plant(canary("settled"), spell, atRest)
			s.plant(canary("paused"), spell, atPause)
			s.plant(canary("timed"), spell, leftover{stable: 2, canary: 2, step: timedPause, pausedFor: 10 * time.Minute})
			s.plant(canary("due"), spell, leftover{stable: 2, canary: 2, step: timedPause, pausedFor: 2 * time.Hour})
			s.plant(canary("aborted"), spell, atAbort)
			s.plant(s.routed("routed"), spell, leftover{stable: 4, canary: 1, step: manualPause})
			s.plant(s.withAnalysis(canary("measured"), byWeb), spell, atPause)
			s.plant(s.withAnalysis(canary("plugged"), byPlugin), spell, atPause)
			still := []string{"settled", "paused", "timed", "aborted", "routed", "measured"}
			before := s.positions(still...)

			wantEqual(t, "the forecast", map[string]string{
				"settled": "untouched", "paused": "untouched", "timed": "untouched", "aborted": "untouched", "routed": "untouched",
				"due": "continues", "measured": "untouched", "plugged": "untouched",
			}, verdicts(s.migrate(), migrate.Unsafe))

			s.startOutrigger("--namespaced")
			// Its hour is over only if the time under Argo Rollouts counts.
			s.awaitHealthy("due")
			s.prod(still...)
			wantEqual(t, "after the takeover", before, s.positions(still...))

			for _, name := range []string{"paused", "routed"} {
				s.command(name, `{"pauseConditions":null}`)
				s.awaitPause(name, timedPause)
				wantEqual(t, name+"'s revision after a promote", before[name].Current, s.get(name).Status.CurrentPodHash)
			}
		})
	}
}

func TestHandBackLeavesWhatUpstreamNeeds(t *testing.T) {
	s := sharedSpace(t)
	controller := s.startOutrigger("--namespaced")
	s.launchFleet(addAll)
	before := s.positions(fleet...)
	controller.Stop()
	wantEqual(t, "after Outrigger has stopped", before, s.positions(fleet...))

	// What Argo Rollouts sees of the steps is what a manifest without our additions has.
	plain := newSpace(t, s.cluster).routed("routed").Spec.Strategy.Canary.Steps
	for _, name := range []string{"routed", "routed-aborted"} {
		ro := s.get(name)
		wantEqual(t, name+"'s step hash", identity.OfSteps(plain).Current, ro.Status.CurrentStepHash)
		wantEqual(t, name+"'s template hash", identity.OfTemplate(&ro.Spec.Template, nil).Current, ro.Status.CurrentPodHash)
	}
	for _, name := range []string{"aborted", "routed-aborted"} {
		if at := before[name]; !at.Abort || at.AbortedAt == nil || at.Objects["ReplicaSet "+name+"-"+at.Stable] == "" {
			t.Errorf("%s lacks its abort or its stable ReplicaSet: %+v", name, at)
		}
	}

	report := s.migrate("--back")
	const lost = " ProtectionLost"
	got := verdicts(report, migrate.Warning)
	wantEqual(t, "a canary", "differs"+lost+lost+" BudgetLeft", got["settled"])
	wantEqual(t, "a routed canary", "differs"+strings.Repeat(lost, 5)+" BudgetLeft BudgetLeft", got["routed"])
	wantEqual(t, "safe", true, report.Safe)
}

func TestMovingByInstanceID(t *testing.T) {
	s := sharedSpace(t)
	s.plant(canary("stays"), from19, atPause)
	s.plant(canary("aborted"), from19, atAbort)
	s.plant(s.routed("routed"), from19, leftover{stable: 4, canary: 1, step: manualPause})
	all := []string{"stays", "aborted", "routed"}
	controllers := map[string]*sandboxtest.Process{"": s.startOutrigger("--namespaced"), "trial": s.startOutrigger("--namespaced", "--instance-id=trial")}
	controllers["trial"].AwaitLog("Managing Rollouts")
	s.prod(all...)
	before := s.positions(all...)

	writes := func(id, name string) int { return strings.Count(controllers[id].Log(), s.namespace+"/"+name) }
	for _, move := range []struct{ from, to string }{{"", "trial"}, {"trial", ""}} {
		s.setInstance("aborted", move.to)
		s.setInstance("routed", move.to)
		s.prod(all...)
		former := writes(move.from, "routed")
		s.prod(all...)
		wantEqual(t, "after the move to "+move.to, before, s.positions(all...))
		wantEqual(t, "writes of the former controller", former, writes(move.from, "routed"))
	}
	if writes("trial", "routed") == 0 || writes("trial", "stays") > 0 {
		t.Errorf("the trial controller wrote the wrong Rollouts:\n%s", controllers["trial"].Log())
	}
	s.command("routed", `{"pauseConditions":null}`)
	s.awaitPause("routed", timedPause)
	wantEqual(t, "the aborted Rollout's phase", v1alpha1.RolloutPhaseDegraded, s.get("aborted").Status.Phase)
}
