package rollout

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// exposure is the most traffic that may be reaching a revision, given that proxies learn of changes late.
// G3 rests on it: pods are kept for the exposure, and not for what the routes say now.
//
// It is stored on the ReplicaSet and always errs upward. It rises before the route does. It falls only
// once the routers have confirmed the lower share and the drain time has passed since.
type exposure struct {
	// Lanes has an entry for each lane that may still lead to the revision, with the highest share it may have.
	Lanes map[string]int `json:"lanes"`
	// Next takes the place of Lanes at the time At.
	Next map[string]int `json:"next,omitempty"`
	At   time.Time      `json:"at,omitzero"`
}

// read is json.Unmarshal, with a short cut for the record of a revision that is not draining. Every pass reads
// one for each revision.
func (e *exposure) read(text string) error {
	entries, opened := strings.CutPrefix(text, `{"lanes":{`)
	entries, closed := strings.CutSuffix(entries, "}}")
	lanes, plain := map[string]int{}, opened && closed
	for entry := range strings.SplitSeq(entries, ",") {
		quoted, number, _ := strings.Cut(entry, `":`)
		name, named := strings.CutPrefix(quoted, `"`)
		share, _ := strconv.Atoi(number)
		lanes[name], plain = share, plain && named && plainWord(name) && strconv.Itoa(share) == number
	}
	if !plain {
		return json.Unmarshal([]byte(text), e)
	}
	e.Lanes = lanes
	return nil
}

// storedExposure reads a revision's exposure as of now. It also returns when that last fell, if it says.
func (v *view) storedExposure(r *revision) (e exposure, fell time.Time) {
	if text, ok := r.rs.Annotations[v1alpha1.ExposureAnnotation]; !ok || e.read(text) != nil || !e.plausible() {
		// Pods with no record, as after a takeover, may be getting anything.
		e = exposure{Lanes: map[string]int{}}
		if r.asked > 0 {
			for _, l := range v.lanes() {
				e.Lanes[l.name] = v.maxWeight
			}
		}
	}
	if !e.At.IsZero() && !v.now.Before(e.At) {
		return exposure{Lanes: e.Next}, e.At
	}
	return e, time.Time{}
}

// plausible reports whether a record is one that could have been written.
func (e exposure) plausible() bool {
	for _, shares := range []map[string]int{e.Lanes, e.Next} {
		for _, share := range shares {
			if share < 0 || share > math.MaxInt32 {
				return false
			}
		}
	}
	return e.Lanes != nil
}

// behind reports whether a lane leads to the revision. An open main lane counts for stable alone: the
// traffic is meant for it, and G2 keeps enough of the other pods.
func (v *view) behind(l *lane, r *revision) bool {
	return l.reaches(r) || (l.open() && l.name == v.main.name && r.hash == v.ro.Status.StableRS)
}

// inFlight is the highest share that a proxy may still be sending down a lane.
func (v *view) inFlight(l *lane) int {
	share := l.load()
	for _, r := range v.revisions {
		share = max(share, r.exposure.Lanes[l.name])
	}
	return share
}

// raised returns the exposure once the lanes are as given.
func (e exposure) raised(v *view, r *revision, lanes []*lane) exposure {
	if e.Lanes = merged(map[string]int{}, e.Lanes); !e.At.IsZero() {
		e.Next = merged(map[string]int{}, e.Next)
	}
	for _, l := range lanes {
		behind := v.behind(l, r)
		if _, lingering := e.Lanes[l.name]; behind || lingering {
			e.Lanes[l.name] = max(e.Lanes[l.name], l.load())
		}
		if _, lingering := e.Next[l.name]; (behind || lingering) && !e.At.IsZero() {
			e.Next[l.name] = max(e.Next[l.name], l.load())
		}
	}
	return e
}

// lowered starts the drain toward the observed lanes, unless one is under way.
func (e exposure) lowered(v *view, r *revision) exposure {
	observed := exposure{}.raised(v, r, v.lanes())
	switch {
	case !e.At.IsZero() && !v.overlong(e.At):
		return e
	case maps.Equal(e.Lanes, observed.Lanes):
		return exposure{Lanes: e.Lanes}
	case v.drain == 0:
		return observed
	}
	return exposure{Lanes: e.Lanes, Next: observed.Lanes, At: v.drainEnd()}
}

// drainEnd is when a drain that starts now is over, as an annotation stores it.
func (v *view) drainEnd() time.Time {
	return v.now.Add(v.drain + time.Millisecond - 1).Truncate(time.Millisecond).UTC()
}

// overlong reports whether a stored drain ends far later than one that starts now, and so starts again.
// Otherwise a mistaken drainSeconds would hold the release for years after it has been corrected.
func (v *view) overlong(end time.Time) bool { return end.After(v.drainEnd().Add(time.Hour)) }

func (e exposure) share(v *view) int {
	share := 0
	for _, weight := range e.Lanes {
		share += weight
	}
	return min(share, v.maxWeight)
}

// expose stores a revision's exposure. One that has pods always has a record, since none means the worst.
func (e *edit) expose(v *view, next exposure) {
	// A new size is the greater news.
	because := func(why string) string {
		if *e.after.Spec.Replicas != narrow(e.asked) {
			return ""
		}
		return why
	}
	if v.main == nil || (*e.after.Spec.Replicas == 0 && len(next.Lanes) == 0) {
		e.unannotate(v1alpha1.ExposureAnnotation, because("no traffic can reach it"))
		return
	}
	stored := e.recorded
	if e.marked(v1alpha1.ExposureAnnotation) && maps.Equal(stored.Lanes, next.Lanes) && maps.Equal(stored.Next, next.Next) && stored.At.Equal(next.At) {
		return
	}
	why := fmt.Sprintf("weight %d may reach it", next.share(v))
	if lower := (exposure{Lanes: next.Next}).share(v); !next.At.IsZero() && lower < next.share(v) {
		why = fmt.Sprintf("draining from weight %d to %d", next.share(v), lower)
	}
	text, _ := json.Marshal(next) // Numbers and a time always encode.
	e.annotate(v1alpha1.ExposureAnnotation, string(text), because(why))
}
