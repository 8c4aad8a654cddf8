//go:build linux

package analysis

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

const (
	monitoringDir = "../../deploy/monitoring/"
	anyJob        = `job=~".+"`
)

var monitoringScenarios = []scenario{
	{"every query of the dashboard has data", dashboardHasData},
	{"every alert fires and clears", alertsFireAndClear},
}

func (a *app) monitoringFile(name string) string {
	text, err := os.ReadFile(monitoringDir + name)
	must(a.t, err)
	return string(text)
}

func dashboardHasData(a *app) {
	var address []string
	a.eventually("the controller's port", func(context.Context) error {
		address = metricsAddress.FindStringSubmatch(a.controller.Log())
		return sandboxtest.Expect(address != nil, "it has logged none")
	})
	// The second job is as a ServiceMonitor makes it: the target's namespace pushes the Rollout's aside.
	m := a.startMonitor(a.monitoringFile("alerts.yaml"), fmt.Sprintf(`
  - {job_name: plain, scrape_interval: 1s, static_configs: [{targets: [%q]}]}
  - {job_name: renaming, scrape_interval: 1s, static_configs: [{targets: [%[1]q], labels: {namespace: delivery}}]}`, address[1]))

	a.services("stable", "canary")
	a.apply(`
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec: {rules: [{http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: stable, port: {number: 8080}}}}]}}]}
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: invalid}
spec: {selector: {matchLabels: {app: other}}, strategy: {canary: {}}}`)
	a.deploy("canary: {stableService: stable, canaryService: canary, drainSeconds: 0, trafficRouting: {nginx: {stableIngress: web}}, steps: [{setWeight: 50}, {pause: {}}]}")
	// A budget cannot protect the canary's one pod, which a condition then says.
	must(a.t, a.client.Patch(a.t.Context(), a.named("Rollout", "web"), mergePatch(`{"spec":{"disruptionBudget":{"maxUnavailable":1}}}`)))
	a.release("v2")
	a.startRun("failing", fmt.Sprintf("successCondition: result > 0, provider: {web: {url: %q}}", a.serve(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, 0) })), "")
	a.awaitPause(v1alpha1.PauseReasonCanaryPauseStep)

	for _, job := range []string{"plain", "renaming"} {
		fill := strings.NewReplacer("$job", job, "$namespace", a.namespace, "$__rate_interval", "1m")
		for _, query := range a.dashboardQueries() {
			m.await(fill.Replace(query), func(values []string) bool { return len(values) > 0 })
		}
	}
	own := fmt.Sprintf(`job="plain", namespace=%q, name="web"`, a.namespace)
	for query, want := range map[string]string{
		`rollout_info{` + own + `, strategy="canary", traffic_router="Nginx", phase="Paused"}`:          "1",
		`rollout_info_replicas_available{` + own + `}`:                                                  "3",
		`outrigger_rollout_canary_traffic_ratio{` + own + `}`:                                           "0.5",
		`rollout_events_total{` + own + `, type="Normal", reason="RolloutPaused"}`:                      "1",
		`count(rollout_reconcile_bucket{` + own + `})`:                                                  "6",
		`controller_clientset_k8s_request_total{` + own + `, verb="Patch", status_code="200"} > bool 0`: "1",
		`rollout_duration_seconds_count{job="plain", status="Promoted"} > bool 0`:                       "1",
		`outrigger_crd_missing_fields{job="plain"}`:                                                     "0",
		`ALERTS{alertname="OutriggerReleaseStuck", name="invalid", namespace="` + a.namespace + `"}`:    "1",
		`count(ALERTS{alertname=~".*(Down|Shard).*"}) or vector(0)`:                                     "0",
	} {
		m.await(query, func(values []string) bool { return slices.Equal(values, []string{want}) })
	}

	for _, name := range []string{"web", "invalid"} {
		must(a.t, a.client.Delete(a.t.Context(), a.named("Rollout", name)))
	}
	m.await(fmt.Sprintf(`{job="plain", namespace=%q, name=~"web|invalid"}`, a.namespace), func(values []string) bool { return len(values) == 0 })
}

func (a *app) dashboardQueries() (queries []string) {
	var dashboard struct {
		Templating struct {
			List []struct{ Type, Query string }
		}
		Panels []struct {
			Type, Title string
			Targets     []struct{ Expr string }
		}
	}
	must(a.t, json.Unmarshal([]byte(a.monitoringFile("dashboard.json")), &dashboard))
	for _, variable := range dashboard.Templating.List {
		if variable.Type == "query" {
			queries = append(queries, strings.TrimPrefix(variable.Query, "query_result"))
		}
	}
	for _, panel := range dashboard.Panels {
		a.check(panel.Type == "row" || len(panel.Targets) > 0, "the panel %q has no query", panel.Title)
		for _, target := range panel.Targets {
			queries = append(queries, target.Expr)
		}
	}
	a.check(len(queries) > 20, "the dashboard has only %d queries", len(queries))
	return queries
}

// The pages of a stand-in controller. NOW is the time, which also serves as a counter that keeps rising.
const (
	healthyPage = `outrigger_shards 2
outrigger_shard_held{shard="0"} 1
outrigger_shard_held{shard="1"} 1
outrigger_shards_disagreement 0
outrigger_cluster_managed{cluster="east",shard="0"} 1
outrigger_crd_missing_fields 0
rollout_info{namespace="shop",name="web",phase="Paused"} 1
rollout_info{namespace="shop",name="aborted",phase="Abort"} 1
outrigger_rollout_condition{namespace="shop",name="web",type="SpecWarning",reason="DoubtfulValue"} 1
outrigger_rollout_manual_pause_start_timestamp_seconds{namespace="shop",name="web"} NOW
rollout_reconcile_error{namespace="shop",name="web"} 3
notification_send_error{namespace="shop",name="web"} 3
`
	faultyPage = `outrigger_shards 2
outrigger_shard_held{shard="0"} 1
outrigger_shard_held{shard="1"} 0
outrigger_shards_disagreement 1
outrigger_cluster_managed{cluster="east",shard="0"} 0
outrigger_crd_missing_fields 5
rollout_info{namespace="shop",name="late",phase="Timeout"} 1
outrigger_rollout_condition{namespace="shop",name="held",type="Held",reason="RouteUnconfirmed"} 1
outrigger_rollout_condition{namespace="shop",name="dying",type="Held",reason="TrafficWithdrawn"} 1
outrigger_rollout_condition{namespace="shop",name="synced",type="Reverted",reason="KeepsBeingReverted"} 1
outrigger_rollout_manual_pause_start_timestamp_seconds{namespace="shop",name="old"} 1
rollout_reconcile_error{namespace="shop",name="failing"} NOW
notification_send_error{namespace="shop",name="unheard"} NOW
`
	standbyPage = `outrigger_shards 2
outrigger_shard_held{shard="0"} 0
outrigger_shard_held{shard="1"} 0
`
)

// alertsFireAndClear runs the rules with seconds for their minutes, on two stand-in replicas.
func alertsFireAndClear(a *app) {
	var page atomic.Value
	replica := func(text func(current string) string) string {
		return strings.TrimPrefix(a.serve(func(w http.ResponseWriter, _ *http.Request) {
			if current, _ := page.Load().(string); current == "" {
				w.WriteHeader(http.StatusServiceUnavailable)
			} else {
				fmt.Fprint(w, strings.ReplaceAll(text(current), "NOW", fmt.Sprint(float64(time.Now().UnixMilli())/1000)))
			}
		}), "http://")
	}
	shipped := a.monitoringFile("alerts.yaml")
	rules := strings.ReplaceAll(shipped, anyJob, `job="stand-in"`)
	rules = regexp.MustCompile(`\[\d+m\]`).ReplaceAllString(rules, "[2s]")
	rules = regexp.MustCompile(`offset \d+m`).ReplaceAllString(rules, "offset 2s")
	rules = regexp.MustCompile(`for: \d+m`).ReplaceAllString(rules, "for: 500ms")
	m := a.startMonitor(rules, fmt.Sprintf("\n  - {job_name: stand-in, static_configs: [{targets: [%q, %q], labels: {namespace: delivery}}]}",
		replica(func(current string) string { return current }), replica(func(string) string { return standbyPage })))

	down := map[string]string{"OutriggerDown": "No Outrigger replica is up"}
	faults := map[string]string{
		"OutriggerReleaseStuck":         "Rollout shop/late cannot go on (Timeout)",
		"OutriggerReleaseHeld":          "Rollout shop/held is held (RouteUnconfirmed)",
		"OutriggerReleaseForgotten":     "Rollout shop/old has waited a day for a person",
		"OutriggerTrafficWithdrawn":     "The canary of shop/dying has lost pods, and traffic with them",
		"OutriggerRouteReverted":        "Something keeps reverting a route or a Service of shop/synced",
		"OutriggerPassesFailing":        "The controller keeps failing on shop/failing",
		"OutriggerNotificationsFailing": "Notifications of shop/unheard are failing",
		"OutriggerShardUnowned":         "No replica is acting on shard 1",
		"OutriggerShardsDisagree":       "The replicas ask for different numbers of shards",
		"OutriggerClusterNotManaged":    "Cluster east is not being managed",
		"OutriggerCRDOutdated":          "The Rollout CRD lacks fields of Outrigger's",
	}
	a.check(strings.Count(shipped, "- alert:") == len(down)+len(faults), "an alert is not tested")
	for _, stage := range []struct {
		page string
		want map[string]string
	}{{faultyPage, faults}, {"", down}, {healthyPage, nil}} {
		page.Store(stage.page)
		a.eventually(fmt.Sprint("the alerts to be ", stage.want), func(ctx context.Context) error {
			got, err := m.alerts(ctx)
			return errors.Join(err, sandboxtest.Expect(maps.Equal(got, stage.want), "they are %v", got))
		})
	}
	// A counter that appears and never rises has told of a failure too.
	m.await(`max_over_time(ALERTS{alertname="OutriggerNotificationsFailing", name="web"}[5m])`, func(values []string) bool { return len(values) > 0 })
}
