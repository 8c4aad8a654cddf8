package demo

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/outrigger-cd/outrigger/internal/census"
)

// failover kills the controller's active replica during a release, and follows what comes of it.
type failover struct {
	killed   string
	killedAt time.Time
	// podsAtKill tells apart the pods that came later.
	podsAtKill []census.Pod
	// heir is the replica that took the Lease, and gap how long after the kill the Lease says it did.
	heir string
	gap  time.Duration
}

// releaseThroughFailover is a plain release on a stage that has no replicas.
func releaseThroughFailover(ctx context.Context, p *performance) error {
	if p.stage.Replicas() != nil {
		p.running()[0].failover = &failover{}
	}
	return release(ctx, p)
}

func (p *performance) advanceFailover(ctx context.Context, t *track) error {
	f, replicas := t.failover, p.stage.Replicas()
	if f == nil || f.heir != "" || f.killed == "" && !t.midway() {
		return nil
	}
	now, err := replicas.Election(ctx)
	switch {
	case err != nil:
		return err
	case now.holder == "":
	case f.killed == "" && len(now.standbys) > 0:
		f.killed, f.killedAt, f.podsAtKill = now.holder, p.stage.Now(), t.seen.pods
		replicas.Kill(f.killed)
		p.display.Say(fmt.Sprintf("controller: %s holds the Lease, and the demo kills it with SIGKILL while pods are moving. %s has to wait for the Lease to expire.",
			f.killed, now.standbys[0]))
	case f.killed != "" && now.holder != f.killed && now.since.After(f.killedAt):
		f.heir, f.gap = now.holder, now.since.Sub(f.killedAt)
		p.display.Say(fmt.Sprintf("controller: %s.", f))
	}
	return nil
}

// midway is the worst moment to lose the controller: both versions are serving, and an old pod is on its
// way out with no replacement yet.
func (t *track) midway() bool {
	has := func(version string, state census.State) bool {
		return slices.ContainsFunc(t.seen.pods, func(pod census.Pod) bool { return t.versionOf(pod.Hash) == version && pod.State == state })
	}
	return has(newVersion, census.Ready) && has(oldVersion, census.Ready) && has(oldVersion, census.Terminating)
}

// String is empty until a replica is killed.
func (f *failover) String() string {
	switch {
	case f == nil || f.killed == "":
		return ""
	case f.heir == "":
		return fmt.Sprintf("%s was killed, and no other replica has taken the Lease", f.killed)
	}
	return fmt.Sprintf("%s took the Lease %.1f s after %s was killed", f.heir, f.gap.Seconds(), f.killed)
}

// judge wants more than a Lease that changed hands: the pods must show that the heir did the rest.
func (f *failover) judge(pods []census.Pod, finished bool) finding {
	later := 0
	for _, pod := range pods {
		if !slices.ContainsFunc(f.podsAtKill, func(before census.Pod) bool { return before.Name == pod.Name }) {
			later++
		}
	}
	result := finding{what: "fail-over", observed: f.String()}
	switch {
	case f.killed == "":
		result.observed = "not shown, since no standby was seen while pods were moving"
	case f.heir == "":
	case !finished || later == 0:
		result.observed += ", but did not finish the release"
	default:
		result.observed += fmt.Sprintf(", and the release went on under it: %d of the %d pods came later", later, len(pods))
		result.held = true
	}
	return result
}
