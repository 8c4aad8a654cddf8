//go:build linux

package plugins

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/plugin"
	"github.com/outrigger-cd/outrigger/internal/plugin/plugintest"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

var hostScenarios = []scenario{
	{"downloaded metric gates a release", downloadedMetricGatesARelease},
	{"bad checksum is reported", badChecksumIsReported},
	{"killed controller leaves no plugin", killedControllerLeavesNoPlugin},
}

// gateWith deploys v1 of a Rollout whose one step is a measurement by the plugin, which is given a secret.
func (a *app) gateWith(p *plugintest.Plugin, secret string) {
	a.t.Helper()
	a.apply(`
apiVersion: v1
kind: Secret
metadata: {name: metrics}
stringData: {token: %s}
---
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata: {name: gate}
spec:
  args: [{name: token, valueFrom: {secretKeyRef: {name: metrics, key: token}}}]
  metrics: [{name: gate, consecutiveErrorLimit: 0, provider: {plugin: {%s: {token: "{{args.token}}"}}}}]
`, secret, p.Name)
	a.deploy("canary: {steps: [{analysis: {templates: [{templateName: gate}]}}]}")
}

func (a *app) awaitAbort(why string) v1alpha1.RolloutStatus {
	a.t.Helper()
	return a.awaitStatus("aborted because of "+why, func(s v1alpha1.RolloutStatus) bool { return s.Abort && strings.Contains(s.Message, why) })
}

func downloadedMetricGatesARelease(a *app) {
	const header, token = "Bearer download-credential", "metric-credential"
	p := a.newPlugin(plugin.Metric)
	script := p.Launcher()
	var strays atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/metric" || r.Header.Get("Authorization") != header {
			strays.Add(1)
			w.WriteHeader(http.StatusForbidden)
			return
		}
		fmt.Fprint(w, script)
	}))
	defer server.Close()
	must(a.t, a.client.Create(a.t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: controllerNamespace, Name: a.namespace}, StringData: map[string]string{"Authorization": header},
	}))
	a.setEntry(a.t, plugin.Router, router.GatewayAPI, fmt.Sprintf("- {name: %s, location: %q}\n", router.GatewayAPI, server.URL+"/gateway"))
	a.setEntry(a.t, plugin.Metric, p.Name, p.EntryWith(fmt.Sprintf(`location: %q, sha256: "%x", headersFrom: [{secretRef: {name: %s}}]`,
		server.URL+"/metric", sha256.Sum256([]byte(script)), a.namespace)))
	a.gateWith(p, token)

	p.On("Run", plugintest.Behavior{Once: true, Echo: true, Fail: "the token " + token + " has expired"})
	a.release("v2")
	a.awaitAbort("the token ***** has expired")
	given := string(p.Calls("Run")[0].Metric.Provider.Plugin[p.Name])
	a.check(given == `{"token":"`+token+`"}`, "the plugin was given %s", given)

	a.release("v3")
	a.awaitHealthy()
	a.check(len(p.Calls("Run")) == 2, "the plugin took %d measurements, want 2", len(p.Calls("Run")))
	a.check(strays.Load() == 0, "%d requests were for the Gateway API plugin, or lacked the header", strays.Load())
	a.check(strings.Contains(a.controller.Logged("Plugin output"), "*****"), "the plugin's output is not in the log")
	a.check(a.controller.Logged("-credential") == "", "a credential is in the log:\n%s", a.controller.Logged("-credential"))
}

func badChecksumIsReported(a *app) {
	p := a.newPlugin(plugin.Metric)
	path := p.Dir + "/launcher"
	must(a.t, os.WriteFile(path, []byte(p.Launcher()), 0o755))
	a.setEntry(a.t, plugin.Metric, p.Name, p.EntryWith(fmt.Sprintf(`location: "file://%s", sha256: %s`, path, strings.Repeat("a", 64))))
	a.gateWith(p, "unused-secret")
	a.release("v2")
	a.awaitAbort("cannot be fetched: its sha256 is")
	a.check(len(p.Calls()) == 0, "the program was run: %v", p.Calls())

	a.setEntry(a.t, plugin.Metric, p.Name, p.Entry())
	a.eventually("the mended entry to be seen", func(context.Context) error {
		return sandboxtest.Expect(strings.Contains(a.controller.Logged(p.Name), "The plugin is in place"), "it is not in the log")
	})
	a.release("v3")
	a.awaitHealthy()
}

func killedControllerLeavesNoPlugin(a *app) {
	p := a.plugin(plugin.Metric)
	p.On("Run", plugintest.Behavior{Hang: true})
	doomed := a.launch(a.t, "doomed", "--instance-id=doomed", "--leader-elect=false", "--controllers=analysis", "--namespaced", "--namespace="+a.namespace)
	a.apply(`
apiVersion: argoproj.io/v1alpha1
kind: AnalysisRun
metadata: {name: run, labels: {argo-rollouts.argoproj.io/controller-instance-id: doomed}}
spec: {metrics: [{name: m, provider: {plugin: {%s: {}}}}]}
`, p.Name)
	pid := a.awaitCalls(p, "Run", 1)[0].PID
	doomed.Kill()
	a.eventually("the plugin to have gone", func(context.Context) error {
		// An orphan stays a zombie where nothing reaps it.
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return sandboxtest.Expect(err != nil || strings.Contains(string(stat), ") Z "), "it is %s", stat)
	})
}
