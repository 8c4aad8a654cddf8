//go:build linux

package analysis

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"

	"github.com/outrigger-cd/outrigger/internal/sandbox/programs"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// monitor is a Prometheus of one scenario's own, with alert rules.
type monitor struct {
	app *app
	url string
}

var monitors atomic.Int32

func (a *app) startMonitor(rules, jobs string) *monitor {
	t, dir := a.t, a.t.TempDir()
	program, err := programs.EnsurePrometheus(t.Context(), t.Output())
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "rules.yaml"), []byte(rules), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "prometheus.yml"),
		[]byte("global: {scrape_interval: 500ms, evaluation_interval: 500ms}\nrule_files: [rules.yaml]\nscrape_configs:"+jobs), 0o600))
	// The network is the test's own, and nothing else in it uses these loopback addresses.
	address := fmt.Sprintf("127.0.9.%d:9090", monitors.Add(1))
	sandboxtest.StartProcess(t, "Prometheus", exec.Command(program, "--config.file="+filepath.Join(dir, "prometheus.yml"), "--web.listen-address="+address))
	return &monitor{a, "http://" + address}
}

func (m *monitor) ask(ctx context.Context, path string, data any) error {
	body, err := get(ctx, m.url+"/api/v1/"+path, "")
	if err != nil {
		return fmt.Errorf("%w: %s", err, body)
	}
	return json.Unmarshal([]byte(body), &struct{ Data any }{data})
}

// await waits until the values of the query's series are as wanted.
func (m *monitor) await(query string, done func(values []string) bool) {
	m.app.t.Helper()
	m.app.eventually("the query "+query, func(ctx context.Context) error {
		var data struct {
			Result []struct {
				Metric map[string]string
				Value  [2]any
			}
		}
		err := m.ask(ctx, "query?query="+url.QueryEscape(query), &data)
		var values []string
		for _, series := range data.Result {
			values = append(values, fmt.Sprint(series.Value[1]))
		}
		return errors.Join(err, sandboxtest.Expect(done(values), "it gives %v", data.Result))
	})
}

// alerts returns the summaries by name, each followed by "?" while it is only pending. It fails if a rule does.
func (m *monitor) alerts(ctx context.Context) (map[string]string, error) {
	var data struct {
		Groups []struct {
			Rules []struct {
				Name, Health, LastError string
				Alerts                  []struct {
					State       string
					Annotations struct{ Summary string }
				}
			}
		}
	}
	err := m.ask(ctx, "rules", &data)
	summaries := map[string]string{}
	for _, group := range data.Groups {
		for _, rule := range group.Rules {
			err = errors.Join(err, sandboxtest.Expect(rule.Health == "ok", "%s is %s: %s", rule.Name, rule.Health, rule.LastError))
			for _, alert := range rule.Alerts {
				if summaries[rule.Name] += alert.Annotations.Summary; alert.State != "firing" {
					summaries[rule.Name] += "?"
				}
			}
		}
	}
	return summaries, err
}
