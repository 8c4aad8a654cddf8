//go:build linux

package analysis

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

var prometheusScenarios = []scenario{
	{"a good version is promoted", goodVersion},
	{"a version that returns errors is rolled back", badVersion},
	{"the verdict outlasts the active controller", failover},
	{"an empty result is no pass", emptyResult},
}

// load sends each pod ten requests a second, until the test ends or for two time-outs.
func (a *app) load() {
	ctx, cancel := context.WithTimeout(a.t.Context(), 2*sandboxtest.Timeout)
	var running sync.WaitGroup
	a.t.Cleanup(func() { cancel(); running.Wait() })
	running.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(time.Second) {
			var pods corev1.PodList
			_ = a.list(ctx, &pods) // The next round tries again.
			for i := range 10 * len(pods.Items) {
				if ip := pods.Items[i/10].Status.PodIP; ip != "" {
					_, _ = get(ctx, "http://"+ip+":8080", "") // Only the pods' own counts matter.
				}
			}
		}
	})
}

// successRate is empty until Prometheus has seen the revision answer.
func (a *app) successRate(hash string) string {
	pods := fmt.Sprintf(`namespace=%q, rollouts_pod_template_hash=%q`, a.namespace, hash)
	return fmt.Sprintf(`sum(rate(http_requests_total{%s, code="200"}[10s])) / (sum(rate(http_requests_total{%[1]s}[10s])) > 0)`, pods)
}

// successMetric ends after this many measurements with data, whether they pass or fail.
func (a *app) successMetric(measurements int) string {
	return fmt.Sprintf(`interval: 1s, count: 100, inconclusiveLimit: 80, consecutiveSuccessLimit: %d, failureLimit: %d,
  successCondition: "len(result) > 0 && result[0] >= 0.95", failureCondition: "len(result) > 0 && result[0] < 0.95",
  provider: {prometheus: {address: %q, query: %q}}`, measurements, measurements-1, a.prometheus, a.successRate("{{args.hash}}"))
}

func (a *app) deployWithSuccessRate() {
	a.t.Helper()
	a.template("success-rate", a.successMetric(3))
	a.deploy("canary: {steps: [{setWeight: 50}, {analysis: " + using("success-rate") + "}]}")
	a.load()
}

func goodVersion(a *app) {
	a.deployWithSuccessRate()
	a.release("v2")
	hash := a.awaitPromoted("v2").StableRS
	last := a.awaitVerdict("success-rate", successful)
	a.check(last.Value == "[1]", "the success rate is %s, want [1]", last.Value)

	a.startRun("range", fmt.Sprintf(`successCondition: "len(result) >= 2 && all(result, # == 1)",
  provider: {prometheus: {address: %q, query: %q, rangeQuery: {start: 'now() - duration("1m")', end: now(), step: 1s}}}`, a.prometheus, a.successRate(hash)), "")
	last = a.awaitVerdict("range", successful)
	a.check(strings.HasPrefix(last.Value, "[1,1"), "the range is %s, want a list of ones", last.Value)
}

func badVersion(a *app) {
	a.deployWithSuccessRate()
	a.releaseFailing("v2", "50%")
	a.awaitRolledBack(`"success-rate" assessed Failed`)
	last := a.awaitVerdict("success-rate", failed)
	rate, err := strconv.ParseFloat(strings.Trim(last.Value, "[]"), 64)
	a.check(err == nil && rate > 0.3 && rate < 0.7, "the success rate is %s, want about a half", last.Value)
	a.awaitEvent(last.Value)
}

func emptyResult(a *app) {
	a.startRun("empty", fmt.Sprintf(`failureCondition: "any(result, # < 0.95)", provider: {prometheus: {address: %q, query: %q}}`, a.prometheus, a.successRate("none")), "")
	last := a.awaitVerdict("empty", inconclusive)
	a.check(last.Value == "[]" && strings.Contains(strings.ToLower(last.Message), "no data"), "got %s: %s", last.Value, last.Message)
}

// failover has two replicas of its own, so that the other scenarios keep their controller.
func failover(good *app) {
	const instance, measurements = "failover", 8
	t, bad := good.t, good.newApp(good.t)
	pair := []*sandboxtest.Process{good.launch(t, "replica-a", "--instance-id="+instance), good.launch(t, "replica-b", "--instance-id="+instance)}
	apps := []*app{good, bad}

	// Beside Prometheus, a provider numbers its answers, which tells each measurement from every other.
	var asked atomic.Int32
	good.template("serial", fmt.Sprintf("interval: 1s, count: %d, successCondition: result > 0, provider: {web: {url: %q}}", measurements,
		good.serve(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, asked.Add(1)) })))
	for a, templates := range map[*app]string{good: "success-rate}, {templateName: serial", bad: "success-rate"} {
		a.labels = v1alpha1.InstanceIDLabel + ": " + instance
		a.template("success-rate", a.successMetric(measurements))
		a.deploy("canary: {steps: [{setWeight: 50}, {pause: {}}, {analysis: " + using(templates) + "}]}")
		a.load()
	}
	good.release("v2")
	bad.releaseFailing("v2", "50%")
	for _, a := range apps {
		query := url.Values{"query": {a.successRate(a.awaitPause(v1alpha1.PauseReasonCanaryPauseStep).CurrentPodHash)}}
		a.eventually("Prometheus to see the canary", func(ctx context.Context) error {
			answer, err := get(ctx, a.prometheus+"/api/v1/query?"+query.Encode(), "")
			return sandboxtest.Expect(strings.Contains(answer, `"value"`), "it answers %s (%v)", answer, err)
		})
	}
	active := good.awaitActive(pair)
	for _, r := range pair {
		page, err := metricsOf(t.Context(), r)
		must(t, err)
		good.check(strings.Contains(page, "\nrollout_info{") == (r == active), "only the active replica should export the Rollouts:\n%s", page)
	}
	for _, a := range apps {
		a.resume()
	}
	for _, a := range apps {
		a.awaitMeasurements("success-rate", 2)
	}

	active.Kill()
	atKill := map[*app]*v1alpha1.AnalysisRun{}
	for _, a := range apps {
		if atKill[a], _ = a.awaitMeasurements("success-rate", 2); atKill[a].Status.CompletedAt != nil {
			t.Fatalf("%s was over before the kill", atKill[a].Name)
		}
	}
	good.awaitPromoted("v2")
	bad.awaitRolledBack(`"success-rate" assessed Failed`)
	for _, a := range apps {
		a.expectContinued(atKill[a], measurements)
	}

	_, serial := good.awaitMeasurements("serial", measurements)
	var numbers []int
	for _, m := range serial.Measurements {
		number, err := strconv.Atoi(m.Value)
		must(t, err)
		numbers = append(numbers, number)
	}
	good.check(slices.IsSorted(numbers) && len(slices.Compact(slices.Clone(numbers))) == measurements, "the recorded answers are %v", numbers)
	good.check(asked.Load() <= measurements+1, "%d requests for %d measurements, but only the one in flight at the kill may be sent again", asked.Load(), measurements)
}

func (a *app) awaitActive(replicas []*sandboxtest.Process) (active *sandboxtest.Process) {
	a.t.Helper()
	a.eventually("a replica to hold the shard", func(ctx context.Context) error {
		for _, active = range replicas {
			if page, _ := metricsOf(ctx, active); strings.Contains(page, `outrigger_shard_held{shard="0"} 1`) {
				return nil
			}
		}
		return fmt.Errorf("none of the %d does", len(replicas))
	})
	return active
}

// expectContinued wants each metric of the run to have kept what it had, and to have ended at the total.
func (a *app) expectContinued(before *v1alpha1.AnalysisRun, total int) {
	a.t.Helper()
	var after v1alpha1.AnalysisRun
	must(a.t, a.get(a.t.Context(), before.Name, &after))
	a.check(after.UID == before.UID, "%s was made anew", before.Name)
	for _, was := range before.Status.MetricResults {
		now := resultOf(&after, was.Name)
		if int(now.Count) != total || len(now.Measurements) != total || !equality.Semantic.DeepEqual(now.Measurements[:len(was.Measurements)], was.Measurements) {
			a.t.Errorf("want %d measurements of %s, beginning with those at the kill:\n%+v\ngot:\n%+v", total, was.Name, was, now)
		}
	}
}
