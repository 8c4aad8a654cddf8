package rollout

import (
	"fmt"
	"strings"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// Party is who or what can end a wait. The values are public, in the view's JSON.
type Party string

// The parties.
const (
	OnPerson     Party = "person"
	OnTimer      Party = "timer"
	OnPods       Party = "pods"
	OnTraffic    Party = "traffic"
	OnAnalysis   Party = "analysis"
	OnExperiment Party = "experiment"
	OnPlugin     Party = "plugin"
	OnController Party = "controller"
)

// wait is what keeps a release from its next move. Its text completes the words "waiting for".
type wait struct {
	on   Party
	text string
}

var noWait wait

func (p Party) wait(format string, args ...any) wait { return wait{p, fmt.Sprintf(format, args...)} }

// The openings of the waits that are told apart again by their text.
const (
	ForPromote     = "a promote"
	ForSpecChange  = "a change to the spec"
	forTakeBack    = "stable to take back"
	forTrafficHome = "traffic to move to the stable Service"

	waitingFor = "waiting for "
)

// SpelledOut returns the wait that status.message names, if it names one in particular. A status has no
// field for the party. Names have no spaces, so none can pass for these words.
func SpelledOut(status *v1alpha1.RolloutStatus) (on Party, text string, ok bool) {
	text, ok = strings.CutPrefix(status.Message, waitingFor)
	switch {
	case !ok:
	case strings.HasPrefix(text, ForPromote), strings.HasPrefix(text, ForSpecChange):
		return OnPerson, text, true
	case strings.Contains(text, "AnalysisRun "):
		return OnAnalysis, text, true
	case strings.HasPrefix(text, forTakeBack), text == forTrafficHome:
		return OnTraffic, text, true
	}
	return "", "", false
}
