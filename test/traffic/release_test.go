//go:build linux

package traffic

func releaseScenarios() []scenario {
	var scenarios []scenario
	for _, story := range []scenario{{"canary", fullCanary}, {"abort", abortCanary}, {"third revision", thirdRevision}} {
		scenarios = append(scenarios, story, scenario{story.name + " with dynamicStableScale", func(a *app) {
			a.dynamic = true
			story.run(a)
		}})
	}
	return scenarios
}

func (a *app) deployUnderLoad(steps string) *load {
	a.t.Helper()
	// The delays are cut so that old pods exit while the load is on. drainSeconds keeps its default.
	a.canary = "scaleDownDelaySeconds: 1, abortScaleDownDelaySeconds: 1, steps: " + steps
	if a.dynamic {
		a.canary = "dynamicStableScale: true, steps: " + steps
	}
	a.release("v1")
	a.awaitHealthy()
	return a.startLoad("v1")
}

func fullCanary(a *app) {
	l := a.deployUnderLoad("[{setWeight: 5}, {pause: {}}, {setWeight: 90}, {pause: {}}, {setWeight: 10}, {pause: {}}, {setWeight: 100}, {pause: {}}]")
	a.release("v2")
	for i, want := range []split{{"v1": 95, "v2": 5}, {"v1": 10, "v2": 90}, {"v1": 90, "v2": 10}, {"v2": 100}} {
		a.awaitPause(int32(2*i + 1))
		l.requireSplit(want)
		if i == 2 {
			// The lower weight is only put to the test when the spare pods go.
			a.awaitPods("v2", 1)
		}
		a.promote()
	}
	a.awaitHealthy()
	a.awaitOnly("v2")
	l.requireSplit(split{"v2": 100})
	l.requireNoFailure()
}

func abortCanary(a *app) {
	l := a.deployUnderLoad("[{setWeight: 40}, {pause: {}}, {setWeight: 100}, {pause: {}}]")
	a.release("v2")
	a.awaitPause(1)
	l.requireSplit(split{"v1": 60, "v2": 40})
	a.abort()
	a.awaitPods("v2", 0)
	l.requireSplit(split{"v1": 100})

	a.release("v3")
	a.awaitPause(1)
	a.promote()
	a.awaitAllOn(l, "v3", 3)
	a.abort()
	a.awaitOnly("v1")
	l.requireSplit(split{"v1": 100})
	l.requireNoFailure()
}

func thirdRevision(a *app) {
	l := a.deployUnderLoad("[{setWeight: 30}, {pause: {}}, {setWeight: 100}, {pause: {}}]")
	a.release("v2")
	a.awaitPause(1)
	a.promote()
	a.awaitAllOn(l, "v2", 3)

	a.release("v3")
	a.awaitPause(1)
	l.requireSplit(split{"v1": 70, "v3": 30})
	a.awaitPods("v2", 0)

	a.release("v4")
	a.awaitPause(1)
	l.requireSplit(split{"v1": 70, "v4": 30})
	a.promoteFull()
	a.awaitHealthy()
	a.awaitOnly("v4")
	l.requireSplit(split{"v4": 100})
	l.requireNoFailure()
}

// awaitAllOn waits for a pause at weight 100. Under dynamicStableScale it also waits for the stable
// revision, v1, to have no pod, which is the worst state to have to come back from.
func (a *app) awaitAllOn(l *load, image string, step int32) {
	a.t.Helper()
	a.awaitPause(step)
	l.requireSplit(split{image: 100})
	if a.dynamic {
		a.awaitPods("v1", 0)
	}
}
