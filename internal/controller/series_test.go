package controller

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

var webKey = types.NamespacedName{Namespace: "shop", Name: "web"}

// seriesOf returns sorted lines of a name, its labels' values and its value, which is a histogram's sum.
func seriesOf(t *testing.T, add func(series)) []string {
	t.Helper()
	s := newScrape()
	add(s.in(""))
	var page bytes.Buffer
	if err := s.write(&page); err != nil {
		t.Fatal(err)
	}
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(&page)
	if err != nil {
		t.Fatal(err)
	}
	return linesOf(slices.Collect(maps.Values(families)))
}

func linesOf(families []*dto.MetricFamily) (lines []string) {
	for _, family := range families {
		for _, m := range family.GetMetric() {
			line := family.GetName()
			for _, label := range m.GetLabel() {
				line += "|" + label.GetValue()
			}
			if h := m.GetHistogram(); h == nil || h.GetSampleCount() > 0 {
				lines = append(lines, fmt.Sprint(line, " ", m.GetGauge().GetValue()+m.GetCounter().GetValue()+h.GetSampleSum()))
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func rolloutFrom(tb testing.TB, text string) *v1alpha1.Rollout {
	tb.Helper()
	var ro v1alpha1.Rollout
	if err := yaml.UnmarshalStrict([]byte(text), &ro); err != nil {
		tb.Fatal(err)
	}
	return &ro
}

func wantSeries(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestSeriesOfARelease(t *testing.T) {
	ro := rolloutFrom(t, `
spec: {replicas: 4, strategy: {canary: {trafficRouting: {istio: {}, nginx: {}}}}}
status:
  replicas: 6
  availableReplicas: 5
  updatedReplicas: 2
  canary: {weights: {canary: {weight: 250}, stable: {weight: 750}}}
  duration: {rolloutStartedAt: "1970-01-01T00:01:00Z", manualPauseStartedAt: "1970-01-01T00:02:00Z"}
  conditions:
    - {type: Progressing, reason: RolloutPaused}
    - {type: Held, status: "True", reason: TrafficWithdrawn}
    - {type: Held, status: "True", reason: TrafficWithdrawn}
    - {type: Reverted, status: "True", reason: KeepsBeingReverted}
    - {type: ReplicaFailure, status: "False"}`)
	wantSeries(t, seriesOf(t, func(out series) { out.of(webKey).ofRollout(ro) }),
		"outrigger_rollout_canary_traffic_ratio|web|shop 0.25",
		"outrigger_rollout_condition|web|shop|KeepsBeingReverted|Reverted 1",
		"outrigger_rollout_condition|web|shop|TrafficWithdrawn|Held 1",
		"outrigger_rollout_manual_pause_start_timestamp_seconds|web|shop 120",
		"outrigger_rollout_release_start_timestamp_seconds|web|shop 60",
		"rollout_info_replicas_available|web|shop 5", "rollout_info_replicas_desired|web|shop 4",
		"rollout_info_replicas_unavailable|web|shop 1", "rollout_info_replicas_updated|web|shop 2",
		"rollout_info|web|shop|Paused|canary|Nginx 1",
		"rollout_phase|web|shop|Abort|canary 0", "rollout_phase|web|shop|Completed|canary 0", "rollout_phase|web|shop|Error|canary 0",
		"rollout_phase|web|shop|Paused|canary 1", "rollout_phase|web|shop|Progressing|canary 0", "rollout_phase|web|shop|Timeout|canary 0")
}

func TestPhaseLabels(t *testing.T) {
	for conditions, want := range map[string]string{
		"": "Progressing",
		"{type: Progressing, reason: ReplicaSetUpdated}":                   "Progressing",
		"{type: Progressing, reason: NewReplicaSetAvailable}":              "Completed",
		"{type: Progressing, reason: ProgressDeadlineExceeded}":            "Timeout",
		"{type: Progressing, reason: ReplicaSetCreateError}":               "Error",
		"{type: Progressing, reason: RolloutAborted}":                      "Abort",
		"{type: Progressing, reason: RolloutAborted}, {type: InvalidSpec}": "InvalidSpec",
	} {
		if got := phaseLabel(&rolloutFrom(t, "status: {conditions: ["+conditions+"]}").Status); got != want {
			t.Errorf("%s: got %s, want %s", conditions, got, want)
		}
	}
}

func TestEachReleaseIsTimedOnce(t *testing.T) {
	const (
		started = `rolloutStartedAt: "1970-01-01T00:00:00Z", totalManualPauseDurationSeconds: 10`
		waiting = `currentPodHash: a, duration: {` + started + `, manualPauseStartedAt: "1970-01-01T00:01:00Z"}`
		ended   = `currentPodHash: a, duration: {` + started + `, finishedAt: "1970-01-01T00:01:10Z", completionStatus: Promoted}`
	)
	superseded := []string{"rollout_duration_seconds|Superseded 90", "rollout_manual_pause_duration_seconds|Superseded 40", "rollout_progression_duration_seconds|Superseded 50"}
	for _, test := range []struct {
		before, after string
		want          []string
	}{
		{"", waiting, nil},
		{waiting, waiting, nil},
		{ended, ended, nil},
		{ended, `currentPodHash: b, duration: {` + started + `}`, nil},
		{waiting, `currentPodHash: b, duration: {` + started + `, completionStatus: RolledBack}`, nil},
		{waiting, ended, []string{"rollout_duration_seconds|Promoted 70", "rollout_manual_pause_duration_seconds|Promoted 10", "rollout_progression_duration_seconds|Promoted 60"}},
		{waiting, `currentPodHash: b, duration: {rolloutStartedAt: "1970-01-01T00:01:30Z"}`, superseded},
		{waiting, `currentPodHash: b, duration: {` + started + `}`, superseded},
	} {
		m := newRolloutMetrics(prometheus.NewRegistry(), nil)
		m.releases.note(rollout.Action{
			Verb: rollout.UpdateStatus, Before: rolloutFrom(t, "status: {"+test.before+"}"), Object: rolloutFrom(t, "status: {"+test.after+"}"),
		}, time.Unix(90, 0))
		families, err := m.registry.Gather()
		if err != nil {
			t.Fatal(err)
		}
		wantSeries(t, linesOf(families), test.want...)
	}
}

func TestCountsGoWithTheirObjectOrShard(t *testing.T) {
	m, now, owned := newRolloutMetrics(prometheus.NewRegistry(), nil), time.Now(), true
	loop := m.loops[rolloutKind]
	send := func(requests ...string) {
		for _, request := range requests {
			method, path, _ := strings.Cut(request, " ")
			m.requests.count(httptest.NewRequest(method, path, nil), http.StatusOK, now)
		}
	}
	scraped := func() []string {
		return seriesOf(t, func(out series) {
			m.requests.addSeries(out)
			loop.addSeries(out, func(types.NamespacedName) bool { return owned })
		})
	}
	loop.observePass(webKey, time.Second, nil)
	loop.observePass(webKey, 2*time.Second, io.EOF)
	loop.countEvent(webKey, "Normal", "RolloutUpdated")
	loop.countEvent(webKey, "Normal", "RolloutUpdated")
	const rollouts, total = "/apis/argoproj.io/v1alpha1/namespaces/shop/rollouts/", "controller_clientset_k8s_request_total|"
	send("PATCH "+rollouts+"web/status", "GET "+rollouts+"gone", "GET /proxy/api/v1/namespaces/shop/pods", "POST /api/v1/namespaces/shop/events", "GET /apis/apps/v1")
	anonymous := []string{total + "Unknown|N/A||200|Get 1", total + "events|N/A|shop|200|Create 1", total + "pods|N/A|shop|200|List 1", total + "rollouts|N/A|shop|200|Get 1"}
	wantSeries(t, scraped(), slices.Concat(anonymous, []string{
		total + "rollouts|web|shop|200|Patch 1", "rollout_events_total|web|shop|RolloutUpdated|Normal 2", "rollout_reconcile_error|web|shop 1", "rollout_reconcile|web|shop 3",
	})...)

	owned = false
	wantSeries(t, scraped(), anonymous...)

	owned, now = true, now.Add(2*requestMemory)
	loop.forget(webKey)
	send("GET /apis/apps/v1/replicasets?watch=true")
	wantSeries(t, scraped(), total+"replicasets|N/A||200|Watch 1")
}
