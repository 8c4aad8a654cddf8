//go:build linux

package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// cappedCanary is the release of a consumer group that has one pod for each partition.
const cappedCanary = `{canary: {maxSurge: 0, steps: [{setWeight: 10}, {pause: {}}, {setWeight: 50}, {pause: {}}, {setWeight: 90}, {pause: {}}]}}`

func TestPodCap(t *testing.T) {
	t.Parallel()
	stories := []struct {
		name string
		play func(*app)
	}{
		{"steps", throughEveryStep},
		{"abort", throughAbort},
		{"restart", throughRestart},
		{"third revision", throughThirdRevision},
	}
	worlds := []struct {
		name        string
		waitForExit bool
		lag         time.Duration
	}{
		{"slow exits and late watches", true, 2 * time.Second},
		{"late watches", false, 2 * time.Second},
		{"slow exits", true, 0},
		{"plain", false, 0},
	}
	for _, world := range worlds {
		for _, story := range stories {
			t.Run(world.name+"/"+story.name, func(t *testing.T) {
				t.Parallel()
				s := newSpace(t)
				_, proxy := s.startProxiedController()
				m := manifest{strategy: cappedCanary, start: 500 * time.Millisecond}
				if world.waitForExit {
					m.spec, m.stop = "podReplacementPolicy: TerminationComplete", 3*time.Second
				}
				a := s.deploy(m)
				proxy.SetWatchLag(world.lag)

				a.release("v2")
				a.awaitPause(1, pods{"v1": 2, "v2": 1})
				story.play(a)
				a.requireWithin(bounds{maxPods: 3, minReady: 2, terminating: world.waitForExit})
			})
		}
	}
}

func throughEveryStep(a *app) {
	a.promote()
	a.awaitPause(3, pods{"v1": 1, "v2": 2})
	a.promote()
	a.awaitPause(5, pods{"v1": 1, "v2": 2})
	a.promote()
	a.awaitHealthy("v2")
}

// throughAbort aborts while a pod is being replaced.
func throughAbort(a *app) {
	changed := a.census.Changed()
	a.promote()
	a.awaitChange(changed)
	a.abort()
	a.awaitPods(pods{"v1": 3})
	a.awaitCondition(v1alpha1.RolloutProgressing, "RolloutAborted")
	a.retry()
	a.awaitPause(1, pods{"v1": 2, "v2": 1})
}

func throughRestart(a *app) {
	old := a.podNames()
	a.restart()
	a.awaitReplaced(old, pods{"v1": 2, "v2": 1})
	a.awaitStatus("restarted", func(s v1alpha1.RolloutStatus) bool { return s.RestartedAt != nil })
	a.awaitPause(1, pods{"v1": 2, "v2": 1})
}

// throughThirdRevision applies v3 while a pod is being replaced.
func throughThirdRevision(a *app) {
	changed := a.census.Changed()
	a.promote()
	a.awaitChange(changed)
	a.release("v3")
	a.awaitPause(1, pods{"v1": 2, "v3": 1})
	a.promoteFull()
	a.awaitHealthy("v3")
}

// This is also the proof that the census sees what TerminationComplete is there to prevent.
func TestReplacementDoesNotWaitForExitByDefault(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.startController()
	a := s.deploy(manifest{strategy: cappedCanary, stop: 30 * time.Second})
	a.release("v2")
	a.awaitPause(1, pods{"v1": 2, "v2": 1})
	a.requireWithin(bounds{maxPods: 3, minReady: 2})
	if peak := a.count().PeakWithTerminating; peak != 4 {
		t.Errorf("there were up to %d pods, terminating ones included; want 4", peak)
	}
}

func TestScaleInMidUpdate(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.startController()
	a := s.deploy(manifest{replicas: 4, strategy: `{canary: {maxSurge: 0, steps: [{setWeight: 25}, {pause: {}}]}}`})
	a.release("v2")
	a.awaitPause(1, pods{"v1": 3, "v2": 1})

	a.kubectl("scale", "rollout", a.name, "--replicas=8")
	a.awaitPods(pods{"v1": 6, "v2": 2})
	a.awaitStatus("counting 8 pods", func(s v1alpha1.RolloutStatus) bool { return s.HPAReplicas == 8 })
	a.awaitPause(1, pods{"v1": 6, "v2": 2})
	a.requireWithin(bounds{maxPods: 8, minReady: 3})
	scale := a.kubectl("get", "rollout", a.name, "--subresource=scale", "--output=jsonpath={.spec.replicas} {.status.replicas} {.status.selector}")
	if want := "8 8 app=web"; strings.TrimSpace(scale) != want {
		t.Errorf("the scale subresource reads %q, want %q", scale, want)
	}

	a.kubectl("scale", "rollout", a.name, "--replicas=4")
	a.awaitPods(pods{"v1": 3, "v2": 1})
	a.census.Reset()
	a.promote()
	a.awaitHealthy("v2")
	a.requireWithin(bounds{maxPods: 4, minReady: 3})
}

func TestReleaseOutrunsStuckWatches(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	_, proxy := s.startProxiedController()
	a := s.deploy(manifest{strategy: `{canary: {maxSurge: 0}}`})
	proxy.SetWatchLag(time.Hour, "replicasets")
	a.release("v2")
	a.awaitHealthy("v2")
	a.requireWithin(bounds{maxPods: 3, minReady: 2})
}
