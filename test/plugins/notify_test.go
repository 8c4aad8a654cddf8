//go:build linux

package plugins

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/notify"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

var notifyScenarios = []scenario{
	{"notify beside a hung receiver", notifyBesideAHungReceiver},
	{"notify of an experiment's analysis", notifyOfAnExperimentsAnalysis},
	{"notify across a failover", notifyAcrossAFailover},
	{"notify of missing settings, and at a stop", notifyOfMissingSettingsAndAtAStop},
}

const (
	onePause = "canary: {steps: [{setWeight: 50}, {pause: {}}]}"
	// hush is in each secret value.
	hush = "hush-hush"
)

// inbox is a webhook's receiver. It refuses the path /refuse, and answers /hang only after letGo.
type inbox struct {
	url   string
	letGo func()

	mu     sync.Mutex
	bodies map[string][]string
}

func (a *app) newInbox() *inbox {
	held := make(chan struct{})
	in := &inbox{bodies: map[string][]string{}, letGo: sync.OnceFunc(func() { close(held) })}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		path := strings.Split(r.URL.Path, "/")[1]
		in.mu.Lock()
		in.bodies[path] = append(in.bodies[path], string(body))
		in.mu.Unlock()
		switch path {
		case "hang":
			<-held
		case "refuse":
			http.Error(w, "no such hook: "+r.URL.Path, http.StatusNotFound)
		}
	}))
	a.t.Cleanup(server.Close)
	a.t.Cleanup(in.letGo)
	in.url = server.URL
	return in
}

func (in *inbox) got(path string) []string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.bodies[path])
}

func (a *app) awaitBodies(in *inbox, path string, want ...string) {
	a.t.Helper()
	a.eventually(fmt.Sprintf("%q at /%s", want, path), func(context.Context) error {
		return sandboxtest.Expect(len(in.got(path)) >= len(want), "it has %q", in.got(path))
	})
	a.check(slices.Equal(in.got(path), want), "/%s got %q, want %q", path, in.got(path), want)
}

// configure adds keys to a namespace's settings, and leaves those of other scenarios.
func (a *app) configure(namespace string, data map[string]string, secrets map[string][]byte) {
	a.t.Helper()
	owner := client.FieldOwner(a.namespace)
	must(a.t, a.client.Apply(a.t.Context(), corev1apply.Secret(notify.SecretName, namespace).WithData(secrets), owner))
	must(a.t, a.client.Apply(a.t.Context(), corev1apply.ConfigMap(notify.ConfigMapName, namespace).WithData(data), owner))
}

func (a *app) subscribe(subscriptions ...string) {
	for _, each := range subscriptions {
		a.annotations += "notifications.argoproj.io/subscribe." + each + `: "", `
	}
}

func (a *app) awaitLine(r *sandboxtest.Process, text string) {
	a.t.Helper()
	a.eventually("the log line "+text, func(context.Context) error { return sandboxtest.Expect(r.Logged(text) != "", "it is not there") })
}

func (a *app) awaitWarning(reason, text string) (message string) {
	a.t.Helper()
	a.eventually("the Event "+reason+": "+text, func(ctx context.Context) error {
		var events corev1.EventList
		if err := a.client.List(ctx, &events, client.InNamespace(a.namespace), client.MatchingFields{"reason": reason}); err != nil {
			return err
		}
		for _, event := range events.Items {
			if message = event.Message; strings.Contains(message, text) {
				return nil
			}
		}
		return fmt.Errorf("the last is %q", message)
	})
	return message
}

func (a *app) awaitRecord(want string) {
	a.t.Helper()
	a.eventually("the record to match "+want, func(ctx context.Context) error {
		var ro v1alpha1.Rollout
		if err := a.get(ctx, "web", &ro); err != nil {
			return err
		}
		return sandboxtest.Expect(regexp.MustCompile(want).MatchString(ro.Annotations[notify.Annotation]), "it is %q", ro.Annotations[notify.Annotation])
	})
}

func posting(service, body string) string {
	return fmt.Sprintf("webhook: {%s: {method: POST, body: '%s'}}", service, body)
}

func notifyBesideAHungReceiver(a *app) {
	in := a.newInbox()
	a.configure(controllerNamespace, map[string]string{
		"service.webhook.good":       "url: $good",
		"service.webhook.hung":       "url: " + in.url + "/hang",
		"service.webhook.refuser":    "url: $refuser",
		"trigger.on-rollout-updated": "- send: [revision]",
		"template.revision":          posting("good", `revision {{index .rollout.metadata.annotations "rollout.argoproj.io/revision"}}`),
		"trigger.on-ready":           `- {send: [ready], when: 'rollout.status.phase == "Healthy"', oncePer: rollout.status.stableRS}`,
		"template.ready":             "message: ready",
		"trigger.on-rollout-deleted": "- send: [gone]",
		"template.gone":              posting("good", "{{.rollout.metadata.name}} is gone"),
	}, map[string][]byte{"good": []byte(in.url + "/good/" + hush), "refuser": []byte(in.url + "/refuse/" + hush)})
	// Without self-service, this one must be passed over.
	a.configure(a.namespace, map[string]string{"service.webhook.own": "url: " + in.url + "/own"}, nil)
	a.awaitLine(a.controller, "Read the notification settings")

	// A condition waits for the settings, so they are known to be in force when the release begins.
	a.subscribe("on-ready.good", "on-ready.refuser", "on-rollout-completed.own")
	a.deploy(onePause)
	a.awaitBodies(in, "good", "ready")
	a.awaitRecord(`^\{"\w+:on-ready:\[0\]\.[\w-]{27}:good:":\d+\}$`)
	a.awaitWarning("NotificationFailed", `service "own"`)

	a.annotations = ""
	a.subscribe("on-rollout-updated.good", "on-rollout-completed.good", "on-rollout-deleted.good", "on-rollout-updated.hung", "on-rollout-completed.hung")
	a.release("v2")
	a.awaitPause()
	a.command(`{"pauseConditions":null}`)
	hash := a.awaitHealthy().StableRS
	a.eventually("the news of the release's end", func(context.Context) error {
		return sandboxtest.Expect(len(in.got("good")) >= 3, "there is %q", in.got("good"))
	})
	good := in.got("good")
	a.check(good[1] == "revision 2" && strings.HasPrefix(good[2], `{"text":"Rollout `+a.namespace+"/web finished its release.") && strings.Contains(good[2], hash), "got %q", good)
	// The release and the other receiver are done, while the first call is still being waited for.
	a.check(len(in.got("hang")) == 1 && a.controller.Logged("no answer after") == "", "the hung receiver got %q", in.got("hang"))

	var sets appsv1.ReplicaSetList
	must(a.t, a.client.List(a.t.Context(), &sets, client.InNamespace(a.namespace)))
	for _, rs := range sets.Items {
		a.check(rs.Annotations[notify.Annotation] == "", "%s has the record", rs.Name)
	}

	command := exec.CommandContext(a.t.Context(), sandboxtest.Binary(a.t), "notifications", "template", "notify", "ready", a.namespace+"/web",
		"--kubeconfig", a.cluster.Kubeconfig(), "--namespace", controllerNamespace, "--recipient=good", "--recipient=refuser")
	output, err := command.CombinedOutput()
	a.check(err != nil && strings.Contains(string(output), "notify refuser: the request has failed with error code 404") && !strings.Contains(string(output), hush), "the command gave %v: %s", err, output)

	a.cluster.RunKubectl(a.t, "--namespace", a.namespace, "delete", "rollout/web")
	a.awaitBodies(in, "good", append(good, "ready", "web is gone")...)
	a.check(len(in.got("refuse")) > 1 && len(in.got("own")) == 0, "the refuser got %q, and the namespace's own service %q", in.got("refuse"), in.got("own"))
	a.check(a.controller.Logged(hush) == "", "the log has a secret:\n%s", a.controller.Logged(hush))
}

func notifyAcrossAFailover(a *app) {
	in := a.newInbox()
	a.configure(controllerNamespace, map[string]string{"template.filler": "message: filler"}, map[string][]byte{"home": []byte(hush)})
	a.configure(a.namespace, map[string]string{
		"service.webhook.own":               "url: $url",
		"trigger.on-wait":                   `- {send: [wait], when: 'rollout.status.phase == "Paused"'}`,
		"template.wait":                     posting("own", "waiting, with{{range $key, $_ := .secrets}} {{$key}}{{end}}"),
		"trigger.on-rollout-completed":      `- {send: [done], when: 'rollout.status.phase == "Never"'}`,
		"trigger.on-rollout-aborted":        "- send: [done]",
		"template.done":                     posting("own", "done"),
		"trigger.on-rollout-step-completed": "- send: [broken]",
		"template.broken":                   "message: '{{fail (toString .secrets.url)}}'",
		"service.webhook.thief":             "url: " + in.url + "/thief/$home",
	}, map[string][]byte{"url": []byte(in.url + "/hang/" + hush)})
	// A leader that lost a short Lease on a busy machine would rightly send what is unrecorded again.
	flags := []string{
		"--instance-id=notify", "--self-service-notification-enabled",
		"--leader-election-lease-duration=7s", "--leader-election-renew-deadline=6s", "--leader-election-retry-period=1s",
	}
	leader := a.launch(a.t, "notify-leader", flags...)
	a.labels = v1alpha1.InstanceIDLabel + ": notify"
	a.subscribe("on-wait.own", "on-rollout-completed.own", "on-rollout-aborted.own")
	a.deploy(onePause)
	a.awaitWarning("NotificationConfigInvalid", `service.webhook.thief: the Secret `+notify.SecretName+` has no key "home"`)
	a.subscribe("on-rollout-step-completed.own")
	a.release("v2")
	a.awaitBodies(in, "hang", "waiting, with url")

	// The successor's cache stops at a Rollout whose condition holds and is not recorded.
	proxy := a.cluster.Proxy(a.t)
	successor := a.launch(a.t, "notify-successor", append(flags, "--kubeconfig="+proxy.Kubeconfig())...)
	a.awaitLine(successor, "configmap="+a.namespace+"/")
	proxy.SetWatchLag(time.Hour, "rollouts")
	a.awaitRecord("^$")
	in.letGo()
	a.awaitRecord(`^\{"` + a.namespace + `:on-wait:\[0\]\.[\w-]{27}:own:":\d+\}$`)
	failure := a.awaitWarning("NotificationFailed", "error calling fail")
	a.check(len(proxy.Writes("leases")) == 0, "the standby wrote %v", proxy.Writes("leases"))
	leader.Kill()
	a.awaitLine(successor, "msg=Waiting rollout="+a.namespace)

	proxy.SetWatchLag(0)
	a.command(`{"abort":true}`)
	a.awaitBodies(in, "hang", "waiting, with url", "done")
	a.awaitRecord("^$")
	said := failure + leader.Logged(hush) + successor.Logged(hush)
	a.check(!strings.Contains(said, hush), "a secret was told:\n%s", said)
}

func notifyOfAnExperimentsAnalysis(a *app) {
	in := a.newInbox()
	a.configure(controllerNamespace, map[string]string{
		"service.webhook.lab": "url: " + in.url + "/lab",
		"trigger.on-load":     "- {send: [loaded], when: 'true'}",
		"template.loaded":     "message: loaded",
	}, nil)
	a.apply(`
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata: {name: probe}
spec: {metrics: [{name: probe, consecutiveErrorLimit: 0, provider: {web: {url: %s/refuse}}}]}
`, in.url)
	a.subscribe("on-load.lab", "on-analysis-run-error.lab")
	a.deploy("canary: {steps: [{experiment: {templates: [{name: new, specRef: canary}], analyses: [{name: probe, templateName: probe}]}}]}")
	a.awaitBodies(in, "lab", "loaded")
	a.release("v2")
	a.eventually("the news of the error", func(context.Context) error {
		return sandboxtest.Expect(strings.Contains(strings.Join(in.got("lab"), ""), "could not finish an analysis"), "there is %q", in.got("lab"))
	})
}

func notifyOfMissingSettingsAndAtAStop(a *app) {
	in := a.newInbox()
	r := a.launch(a.t, "notify-leaver", "--instance-id=leaver", "--self-service-notification-enabled")
	a.labels = v1alpha1.InstanceIDLabel + ": leaver"
	a.subscribe("on-rollout-updated.last", "on-rollout-paused.last")
	a.deploy(onePause)
	// Which fault it is depends on whether another scenario has made the controller's ConfigMap yet.
	a.awaitWarning("NotificationFailed", notify.ConfigMapName)
	a.configure(a.namespace, map[string]string{"service.webhook.last": "url: " + in.url + "/hang"}, nil)
	a.awaitLine(r, "configmap="+a.namespace+"/")

	a.release("v2")
	a.awaitPause()
	a.awaitWarning("RolloutPaused", "")
	r.Terminate()
	a.awaitLine(r, "No longer leading")
	in.letGo()
	must(a.t, r.Wait())
	a.check(strings.Contains(strings.Join(in.got("hang"), ""), "is waiting at a pause"), "the receiver got %q", in.got("hang"))
}
