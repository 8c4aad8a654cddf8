//go:build linux

package analysis

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

var runScenarios = []scenario{
	{"a provider that hangs delays no other run", hangingProvider},
	{"a Secret argument is sent and never shown", secretArgument},
	{"a run is deleted after its time to live", timeToLive},
	{"the metrics tell of a run", runMetrics},
}

func hangingProvider(a *app) {
	const hangingRuns = 8
	var hanging atomic.Int32
	url := a.serve(func(_ http.ResponseWriter, r *http.Request) {
		hanging.Add(1)
		defer hanging.Add(-1)
		select {
		case <-r.Context().Done():
		case <-a.t.Context().Done():
		}
	})
	for i := range hangingRuns {
		a.startRun(fmt.Sprint("hangs-", i), fmt.Sprintf("provider: {web: {url: %q, timeoutSeconds: 120}}", url), "")
	}
	a.eventually("every request to hang", func(context.Context) error {
		return sandboxtest.Expect(hanging.Load() == hangingRuns, "%d do", hanging.Load())
	})
	a.startRun("prompt", "interval: 1s, count: 2, "+a.newJudge("good").metric, "")
	a.awaitVerdict("prompt", successful)
	a.check(hanging.Load() == hangingRuns, "%d requests hang, want %d all along", hanging.Load(), hangingRuns)

	a.terminate("AnalysisRun", "hangs-0")
	a.eventually("a terminated run to end without its answer", func(ctx context.Context) error {
		var run v1alpha1.AnalysisRun
		err := a.get(ctx, "hangs-0", &run)
		return sandboxtest.Expect(run.Status.CompletedAt != nil, "it is %s (%v)", run.Status.Phase, err)
	})
}

func secretArgument(a *app) {
	// Escaping changes the middle, so each end is looked for by itself.
	const head, tail = "s3cr3t", "k9x7q2"
	const secret = head + `/"+` + tail
	var received atomic.Value
	url := a.serve(func(w http.ResponseWriter, r *http.Request) {
		token := r.Header.Get("X-Token")
		received.Store(token)
		if r.URL.Path == "/refuses" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprintf(w, `{"token": %q}`, token)
	})
	a.apply("apiVersion: v1\nkind: Secret\nmetadata: {name: api}\nstringData: {token: %q}", secret)
	const args = "args: [{name: token, valueFrom: {secretKeyRef: {name: api, key: token}}}]"
	web := func(url string) string {
		return fmt.Sprintf(`consecutiveErrorLimit: 0, successCondition: 'result.token == "other"',
  provider: {web: {url: "%s?token={{args.token}}", headers: [{key: X-Token, value: "{{args.token}}"}]}}`, url)
	}
	a.startRun("echoes", web(url+"/echoes"), args)
	a.startRun("refuses", web(url+"/refuses"), args)
	a.startRun("unreachable", web("http://127.0.0.1:1/"), args)
	a.startRun("query", fmt.Sprintf(`consecutiveErrorLimit: 0, provider: {prometheus: {address: %q, query: "up{ {{args.token}}"}}`, a.prometheus), args)
	echoed := a.awaitVerdict("echoes", failed)
	for _, name := range []string{"refuses", "unreachable", "query"} {
		a.awaitVerdict(name, v1alpha1.AnalysisPhaseError)
		a.awaitEvent(name)
	}
	a.check(received.Load() == secret, "the provider got %q, want the Secret's value", received.Load())
	a.check(strings.Contains(echoed.Value, "*****"), "the value %s shows no mask", echoed.Value)

	metrics, err := metricsOf(a.t.Context(), a.controller)
	must(a.t, err)
	for where, text := range map[string]string{
		"a run or an event": a.kubectl("get", "analysisruns,events", "--output=yaml"), "the log": a.controller.Log(), "the metrics": metrics,
	} {
		for line := range strings.Lines(text) {
			a.check(!strings.Contains(line, head) && !strings.Contains(line, tail), "the secret is in %s: %s", where, line)
		}
	}
}

func timeToLive(a *app) {
	const ttl = "ttlStrategy: {secondsAfterSuccess: 1, secondsAfterFailure: 3600}"
	a.startRun("fails", a.newJudge("bad").metric, ttl)
	a.awaitVerdict("fails", failed)
	a.startRun("passes", a.newJudge("good").metric, ttl)
	a.eventually("the successful run to be deleted", func(ctx context.Context) error {
		err := a.get(ctx, "passes", &v1alpha1.AnalysisRun{})
		return sandboxtest.Expect(apierrors.IsNotFound(err), "reading it gives %v", err)
	})
	a.awaitVerdict("fails", failed)
}

func runMetrics(a *app) {
	a.startRun("health", a.newJudge("bad").metric, "")
	a.awaitVerdict("health", failed)
	for _, series := range []string{
		`analysis_run_info\{name="health",namespace="%s",phase="Failed"\} 1`,
		`analysis_run_metric_phase\{.*metric="health",name="health",namespace="%s",phase="Failed",type="Web"\} 1`,
	} {
		pattern := regexp.MustCompile(fmt.Sprintf(series, a.namespace))
		a.eventually("the series "+pattern.String(), func(ctx context.Context) error {
			page, err := metricsOf(ctx, a.controller)
			return sandboxtest.Expect(pattern.MatchString(page), "there are only %q (%v)", regexp.MustCompile(".*"+a.namespace+".*").FindAllString(page, -1), err)
		})
	}
}
