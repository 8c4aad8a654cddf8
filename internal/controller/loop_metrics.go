package controller

import (
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

var passBuckets = [...]float64{0.01, 0.15, 0.25, 0.5, 1}

var passBounds = func() (bounds []string) {
	for _, bound := range passBuckets {
		bounds = append(bounds, string(appendValue(nil, bound)))
	}
	return bounds
}()

// loopNames are the series that the passes over one kind have. Only Rollouts have events.
type loopNames struct {
	resource                 string
	passes, failures, events *seriesName
}

func namesOfLoop(prefix, resource, subject string, events *seriesName) loopNames {
	return loopNames{
		resource: resource, events: events,
		passes:   objectDesc(prefix+"_reconcile", "Seconds taken by one pass over "+subject+"."),
		failures: objectDesc(prefix+"_reconcile_error", "Passes over "+subject+" that failed, write conflicts aside."),
	}
}

var loopNamesByKind = map[string]loopNames{
	rolloutKind:    namesOfLoop("rollout", rolloutResource.Resource, "a Rollout", objectDesc("rollout_events_total", "Events recorded on a Rollout.", "type", "reason")),
	runKind:        namesOfLoop("analysis_run", runResource.Resource, "an AnalysisRun", nil),
	experimentKind: namesOfLoop("experiment", experimentResource.Resource, "an Experiment", nil),
}

// loopMetrics counts by object. The client library's vectors would take kilobytes for each, and a
// search of all series to forget one.
type loopMetrics struct {
	loopNames
	mu      sync.Mutex
	tallies map[types.NamespacedName]*tally
}

type tally struct {
	// within has the passes that took no longer than each of passBuckets.
	within           [len(passBuckets)]uint64
	passes, failures uint64
	seconds          float64
	events, requests counts
}

// counts is a short list of counters with two labels.
type counts []labelledCount

type labelledCount struct {
	labels [2]string
	value  uint64
}

func (c *counts) increment(labels [2]string) {
	if i := slices.IndexFunc(*c, func(known labelledCount) bool { return known.labels == labels }); i >= 0 {
		(*c)[i].value++
	} else {
		*c = append(*c, labelledCount{labels, 1})
	}
}

func (m *loopMetrics) update(key types.NamespacedName, change func(*tally)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(shared(m.tallies, key, func() *tally { return &tally{} }))
}

func (m *loopMetrics) observePass(key types.NamespacedName, took time.Duration, err error) {
	m.update(key, func(t *tally) {
		t.passes++
		t.seconds += took.Seconds()
		for i, bound := range passBuckets {
			if took.Seconds() <= bound {
				t.within[i]++
			}
		}
		if err != nil {
			t.failures++
		}
	})
}

func (m *loopMetrics) countEvent(key types.NamespacedName, eventType, reason string) {
	if m.events != nil {
		m.update(key, func(t *tally) { t.events.increment([2]string{eventType, reason}) })
	}
}

// countRequest returns false for an object that has no series, since nothing would remove one.
func (m *loopMetrics) countRequest(key types.NamespacedName, verb, code string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	t := m.tallies[key]
	if t != nil {
		t.requests.increment([2]string{verb, code})
	}
	return t != nil
}

func (m *loopMetrics) forget(key types.NamespacedName) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.tallies, key)
}

// addSeries takes the lock anew for each object, so that a scrape holds up no pass.
func (m *loopMetrics) addSeries(out series, owned func(types.NamespacedName) bool) {
	m.mu.Lock()
	tallies := maps.Clone(m.tallies)
	m.mu.Unlock()
	for key, t := range tallies {
		if owned(key) {
			m.addTally(out.of(key), t)
		}
	}
}

func (m *loopMetrics) addTally(out series, t *tally) {
	m.mu.Lock()
	defer m.mu.Unlock()
	out.histogram(m.passes, passBounds, t.within[:], t.passes, t.seconds)
	if t.failures > 0 {
		out.counter(m.failures, t.failures)
	}
	for _, c := range t.events {
		out.counter(m.events, c.value, c.labels[0], c.labels[1])
	}
	for _, c := range t.requests {
		out.counter(requestsDesc, c.value, m.resource, c.labels[0], c.labels[1])
	}
}
