package observer

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/outrigger-cd/outrigger/internal/shard"
)

// tenure is the revisions, from the first up to but not including the second, at which a Lease named one holder.
// until is 0 while it still does.
type tenure struct {
	Lease
	from, until int64
	ended       time.Time
}

func tenuresOf(leases []Change) (all []*tenure) {
	open := map[string]*tenure{}
	for _, c := range leases {
		lease, exists := c.Object.(*Lease)
		if t := open[c.Name]; t != nil && exists && t.Lease == *lease {
			continue
		} else if t != nil {
			t.until, t.ended = c.Revision, c.At
		}
		if delete(open, c.Name); exists {
			open[c.Name] = &tenure{Lease: *lease, from: c.Revision}
			all = append(all, open[c.Name])
		}
	}
	return all
}

// loopOf tells a Rollout's own writes from those of its runs and experiments, which go on side by side.
func loopOf(r *Request) string {
	ofExperiment := (r.Resource == ReplicaSets || r.Resource == Services) && strings.Count(r.Name, "-") > 1
	if ofExperiment || r.Resource == "analysisruns" || r.Resource == "experiments" {
		return r.Name
	}
	return ""
}

// checkRequests is G7 and G9. It goes by what was sent, so a write counts even if the API server refused it.
func (j *judge) checkRequests(h History, tenures []*tenure) {
	number := shard.Of(h.Namespace+"/"+j.app, h.Shards)
	// Each has one write under way at most.
	type worker struct {
		tenure *tenure
		loop   string
	}
	excused := map[worker]bool{}
	for _, r := range j.requests {
		if !r.Writes() {
			continue
		}
		expect := func(guarantee string, ok bool, detail string) {
			if !ok {
				j.report(guarantee, j.at(max(r.Seen, r.Result)), r.Received, fmt.Sprintf("%s (%d), sent at revision %d, %s", r, r.Code, r.Seen, detail))
			}
		}
		expect("G9", h.QuietFrom.IsZero() || r.Received.Before(h.QuietFrom), "comes long after the Rollout has settled")
		if r.Resource == Events {
			continue
		}
		j.verdict.Writes++
		if r.Method == http.MethodPatch || r.Method == http.MethodPut {
			j.verdict.Judged["G9"]++
			expect("G9", !r.succeeded() || r.Result != r.Guard, "changes nothing")
			expect("G7", r.Guard != 0, "has no resourceVersion to guard it")
		}

		j.verdict.Judged["G7"]++
		var last *tenure
		for _, t := range slices.Backward(tenures) {
			if t.Shard == number && t.Holder == r.Process && t.from <= r.Seen {
				last = t
				break
			}
		}
		if last != nil && (last.until == 0 || last.until > r.Seen) {
			continue
		}
		by := worker{last, loopOf(r)}
		late := last != nil && !excused[by] && r.Received.Sub(last.ended) < readsLast
		if excused[by] = true; late {
			j.verdict.Late++
		}
		expect("G7", late, fmt.Sprintf("is not from the holder of shard %d, and was not under way when it lost that", number))
	}
}
