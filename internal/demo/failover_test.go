package demo

import (
	"context"
	"strings"
	"testing"
	"time"
)

// electedStage puts a scripted election in front of the simulator.
type electedStage struct {
	stage
	standbys []string
	// gap is when the standby takes the Lease, counted from the kill. With idle it then does nothing.
	gap      time.Duration
	idle     bool
	killedAt time.Time
	waited   time.Duration
}

func (st *electedStage) Replicas() replicas { return st }

func (st *electedStage) Kill(string) { st.killedAt = st.Now() }

func (st *electedStage) Election(context.Context) (election, error) {
	if since := st.killedAt.Add(st.gap); !st.killedAt.IsZero() && st.Now().After(since) {
		return election{holder: st.standbys[0], since: since}, nil
	}
	return election{holder: "first", standbys: st.standbys}, nil
}

func (st *electedStage) Now() time.Time { return st.stage.Now().Add(st.waited) }

func (st *electedStage) Wait(ctx context.Context, d time.Duration) error {
	if st.idle && !st.killedAt.IsZero() {
		st.waited += d
		return nil
	}
	return st.stage.Wait(ctx, d)
}

func TestFailoverVerdict(t *testing.T) {
	t.Parallel()
	second := []string{"second"}
	for name, test := range map[string]struct {
		stage electedStage
		want  string
	}{
		"taken over":     {electedStage{standbys: second, gap: 2500 * time.Millisecond}, "held     fail-over: second took the Lease 2.5 s after first was killed, and the release went on under it: 2 of the 3"},
		"no standby":     {electedStage{}, "BROKEN   fail-over: not shown"},
		"never taken":    {electedStage{standbys: second, gap: time.Hour}, "BROKEN   fail-over: first was killed, and no other replica has taken the Lease"},
		"killed standby": {electedStage{standbys: second, gap: -time.Second}, "BROKEN   fail-over: first was killed"},
		"idle heir":      {electedStage{standbys: second, gap: time.Second, idle: true}, "BROKEN   fail-over: second took the Lease 1.0 s after first was killed, but did not finish"},
	} {
		t.Run(name, func(t *testing.T) {
			in, err := builtInInput()
			if err != nil {
				t.Fatal(err)
			}
			var out strings.Builder
			test.stage.stage = newSimulator(in.pace, false)
			p := newPerformance(&test.stage, &plainDisplay{out: &out}, in, DefaultTimeout)
			if err := p.play(t.Context()); err != nil {
				t.Fatal(err)
			}
			p.verdict.print(&out)
			if err := p.verdict.err(); !strings.Contains(out.String(), test.want) || (err == nil) != strings.HasPrefix(test.want, "held") {
				t.Errorf("got %v, want %q in:\n%s", err, test.want, &out)
			}
		})
	}
}
