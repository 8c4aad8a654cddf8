//go:build linux

package ha

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
)

const anchorLease = "argo-rollouts-controller-lock"

// record is what the API server saw a site's replicas do. It uses nothing that they say of themselves.
type record struct {
	site *site
	// writes are in the order of their arrival. They include those that were refused.
	writes []write
	reigns []reign
}

// write is a request to change a Rollout or something of it.
type write struct {
	sandbox.AuditEvent
	app string
	// excused marks G7's exception: it may have been under way when its process froze.
	excused bool
}

func (w write) String() string {
	return fmt.Sprintf("%s by %s at %s (%s %s: %d)", w.app, shortName(w.User.Name), w.Received.Format(time.StampMicro), w.Verb, w.URI, w.Response.Code)
}

// reign is the state of the Leases from one change to the next.
type reign struct {
	from  time.Time
	count int
	// holders has the user of each shard that its holder has written. One that was only handed over has none yet.
	holders map[int]string
}

type freeze struct {
	user string
	at   time.Time
}

func (s *site) record() record {
	s.t.Helper()
	events, err := s.cluster.AuditLog()
	s.must(err)
	events = slices.DeleteFunc(events, func(e sandbox.AuditEvent) bool {
		return e.Object.Namespace != s.namespace || e.Object.Resource == "events" || strings.Contains(e.URI, "dryRun=")
	})
	slices.SortStableFunc(events, func(a, b sandbox.AuditEvent) int { return a.Received.Compare(b.Received) })
	r := record{site: s}
	for _, event := range events {
		if event.Object.Resource == "leases" {
			r.noteLease(event)
		} else {
			app, _, _ := strings.Cut(event.Object.Name, "-")
			r.writes = append(r.writes, write{AuditEvent: event, app: app})
		}
	}
	for _, f := range s.freezes {
		r.excuse(f)
	}
	return r
}

func (r *record) noteLease(event sandbox.AuditEvent) {
	number, err := strconv.Atoi(strings.TrimPrefix(event.Object.Name, anchorLease+".shard-"))
	if (err != nil && event.Object.Name != anchorLease) || event.Response.Code >= http.StatusMultipleChoices {
		return
	}
	var lease coordinationv1.Lease
	if event.Verb != "delete" {
		r.site.must(json.Unmarshal(event.Body, &lease))
	}
	before := r.reignAt(event.Received)
	after := reign{from: event.Received, count: before.count, holders: map[int]string{}}
	maps.Copy(after.holders, before.holders)
	delete(after.holders, number)
	// No two live replicas share a pod name, so that tells a renewal from a hand-over.
	pod, _, _ := strings.Cut(shortName(event.User.Name), ".")
	if holder := lease.Spec.HolderIdentity; holder != nil && strings.HasPrefix(*holder, "outrigger/"+pod+"_") {
		after.holders[number] = event.User.Name
	}
	if number == 0 {
		after.count, _ = strconv.Atoi(lease.Annotations["outrigger.dev/shards"]) // The first holder has yet to set it.
	}
	if after.count != before.count || !maps.Equal(after.holders, before.holders) {
		r.reigns = append(r.reigns, after)
	}
}

// excuse allows a frozen replica one more write to each Rollout, as it makes one at a time, if that
// cannot overwrite anything: it has a resourceVersion, or it creates.
func (r *record) excuse(f freeze) {
	used := map[string]bool{}
	for i, w := range r.writes {
		if w.User.Name != f.user || w.Completed.Before(f.at) || used[w.app] {
			continue
		}
		var body struct {
			Metadata      metav1.ObjectMeta    `json:"metadata"`
			Preconditions metav1.Preconditions `json:"preconditions"`
		}
		_ = json.Unmarshal(w.Body, &body) // A body that cannot be read has no guard.
		used[w.app] = true
		r.writes[i].excused = w.Verb == "create" || body.Metadata.ResourceVersion != "" || body.Preconditions.ResourceVersion != nil
	}
}

func (r record) reignAt(at time.Time) reign {
	for _, reign := range slices.Backward(r.reigns) {
		if !reign.from.After(at) {
			return reign
		}
	}
	return reign{}
}

func (r record) owner(in reign, app string) string {
	if in.count == 0 {
		return ""
	}
	return in.holders[r.site.shardOf(app, in.count)]
}

// overlaps finds two replicas' periods on one Rollout that overlap. A period runs from the arrival of a
// replica's first write to the completion of its last, and a new one begins only when it wins the shard anew.
func (r record) overlaps() (faults []string) {
	type key struct {
		user, app string
		won       time.Time
	}
	type period struct{ first, last write }
	var periods []*period
	open := map[key]*period{}
	for _, w := range r.writes {
		if w.excused {
			continue
		}
		k, owner := key{user: w.User.Name, app: w.app}, ""
		for _, reign := range r.reigns {
			previous := owner
			if owner = r.owner(reign, w.app); owner == k.user && previous != k.user && reign.from.Before(w.Received) {
				k.won = reign.from
			}
		}
		if open[k] == nil {
			open[k] = &period{first: w}
			periods = append(periods, open[k])
		}
		open[k].last = w
	}
	for i, earlier := range periods {
		for _, later := range periods[i+1:] {
			if later.first.app == earlier.first.app && later.first.User != earlier.first.User && later.first.Received.Before(earlier.last.Completed) {
				faults = append(faults, fmt.Sprintf("two writers: %s falls between %s and %s", later.first, earlier.first, earlier.last))
			}
		}
	}
	return faults
}

// trespasses finds writes by a replica that did not have the Rollout's shard, even if nobody else wrote.
func (r record) trespasses() (faults []string) {
	for _, w := range r.writes {
		if owner := r.owner(r.reignAt(w.Received), w.app); owner != w.User.Name && !w.excused {
			faults = append(faults, fmt.Sprintf("a write to %s, while its shard was with %q", w, shortName(owner)))
		}
	}
	return faults
}

// firstWrite returns a replica's first successful write to an app after a given time.
func (r record) firstWrite(by *replica, app string, since time.Time) (write, bool) {
	for _, w := range r.writes {
		if w.User.Name == by.user && w.app == app && w.Received.After(since) && w.Response.Code < http.StatusMultipleChoices {
			return w, true
		}
	}
	return write{}, false
}
