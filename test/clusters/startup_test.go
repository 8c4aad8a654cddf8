//go:build linux

package clusters

import (
	"strings"
	"testing"
)

func TestUnusableSettingsStopTheStart(t *testing.T) {
	w := newWorld(t)
	// This user has the usual role, and not the one for Secrets.
	w.east.grant("outrigger")
	for args, want := range map[string]string{
		"--cluster-secrets --leader-elect=false": "--cluster-secrets needs leader election",
		"--cluster-exec-command=login":           "need --cluster-secrets",
		"--cluster-secrets --as=" + w.account():  "needs to list and watch Secrets in the namespace " + w.id,
	} {
		p := w.east.startInside("ctl-0", strings.Fields(args)...)
		p.AwaitLog(want)
		if err := p.Wait(); err == nil {
			t.Errorf("%s: the controller exited cleanly", args)
		}
	}
}
