//go:build linux

package plugins

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/plugin"
	"github.com/outrigger-cd/outrigger/internal/plugin/plugintest"
	"github.com/outrigger-cd/outrigger/internal/plugin/wire"
	"github.com/outrigger-cd/outrigger/internal/router/plugged"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

var callScenarios = []scenario{
	{"router carries a release", routerCarriesARelease},
	{"lost raise keeps the canary", lostRaiseKeepsTheCanary},
	{"router gets an experiment", routerGetsAnExperiment},
	{"steps are undone in reverse", stepsAreUndoneInReverse},
	{"steps are skipped and terminated", stepsAreSkippedAndTerminated},
	{"upstream samples", upstreamSamples},
}

// routedBy is a strategy whose old pods go as soon as no traffic can reach them.
func routedBy(name, settings, steps string) string {
	return fmt.Sprintf(`canary: {stableService: stable, canaryService: canary, drainSeconds: 0, dynamicStableScale: true,
    trafficRouting: {managedRoutes: [{name: testers}], plugins: {%s: {%s}}}, steps: [%s]}`, name, settings, steps)
}

func (a *app) awaitHeld(text string) v1alpha1.RolloutStatus {
	a.t.Helper()
	return a.awaitStatus("held by "+text, func(s v1alpha1.RolloutStatus) bool {
		return slices.ContainsFunc(s.Conditions, func(c v1alpha1.RolloutCondition) bool {
			return c.Type == v1alpha1.RolloutHeld && strings.Contains(c.Message, text)
		})
	})
}

func (a *app) awaitPause() v1alpha1.RolloutStatus {
	a.t.Helper()
	return a.awaitStatus("paused", func(s v1alpha1.RolloutStatus) bool { return len(s.PauseConditions) > 0 })
}

func (a *app) sizeOf(hash string) int32 {
	a.t.Helper()
	var rs appsv1.ReplicaSet
	must(a.t, a.get(a.t.Context(), "web-"+hash, &rs))
	return *rs.Spec.Replicas
}

func (a *app) awaitSize(hash string, want int32) {
	a.t.Helper()
	a.eventually(fmt.Sprintf("%s to have %d pods", hash, want), func(context.Context) error {
		return sandboxtest.Expect(a.sizeOf(hash) == want, "it has another size")
	})
}

func (a *app) awaitEvent(reason, text string) {
	a.t.Helper()
	a.eventually("the event "+reason+": "+text, func(ctx context.Context) error {
		var events corev1.EventList
		if err := a.client.List(ctx, &events, client.InNamespace(a.namespace), client.MatchingFields{"reason": reason}); err != nil {
			return err
		}
		return sandboxtest.Expect(slices.ContainsFunc(events.Items, func(e corev1.Event) bool { return strings.Contains(e.Message, text) }), "none of %d has the text", len(events.Items))
	})
}

func lastCall(p *plugintest.Plugin, methods ...string) plugintest.Call {
	calls := append([]plugintest.Call{{}}, p.Calls(methods...)...)
	return calls[len(calls)-1]
}

func routerCarriesARelease(a *app) {
	p := a.newPlugin(plugin.Router)
	a.services("stable", "canary")
	v1 := a.deploy(routedBy(p.Name, "route: shop",
		`{setWeight: 50}, {setHeaderRoute: {name: testers, match: [{headerName: tester, headerValue: {exact: "yes"}}]}}, {pause: {}}`))
	a.awaitHeld("is not listed")

	p.On("VerifyWeight", plugintest.Behavior{Verification: new(int32(0))})
	a.setEntry(a.t, plugin.Router, p.Name, p.Entry())
	a.release("v2")
	s := a.awaitHeld("has not verified weight 50")
	v2 := s.CurrentPodHash
	a.check(*s.CurrentStepIndex == 0 && a.sizeOf(v1) == 2, "an unverified weight let the release reach step %d, or shrank stable", *s.CurrentStepIndex)
	hashes, weight := lastCall(p, "UpdateHash"), lastCall(p, "SetWeight")
	a.check(hashes.StableHash == v1 && hashes.CanaryHash == v2 && weight.DesiredWeight == 50, "the plugin was told %+v and %+v", hashes, weight)
	ro := weight.Rollout
	a.check(string(ro.Spec.Strategy.Canary.TrafficRouting.Plugins[p.Name]) == `{"route":"shop"}` && ro.Status.CurrentPodHash == v2 &&
		ro.Annotations[plugged.Annotation] == "", "the plugin was passed %+v", ro)

	p.On("VerifyWeight", plugintest.Behavior{})
	a.awaitPause()
	a.awaitSize(v1, 1)
	header := a.awaitCalls(p, "SetHeaderRoute", 1)[0].SetHeaderRoute
	a.check(header.Name == "testers" && header.Match[0].HeaderValue.Exact == "yes", "the header route is %+v", header)

	p.On("VerifyWeight", plugintest.Behavior{Verification: new(int32(2))})
	a.command(`{"pauseConditions":null}`)
	a.awaitSize(v1, 0)
	a.awaitStatus("over, with no word on verification", func(s v1alpha1.RolloutStatus) bool {
		return s.Phase == v1alpha1.RolloutPhaseHealthy && s.Canary.Weights.Verified == nil
	})
	hashes, weight = lastCall(p, "UpdateHash"), lastCall(p, "SetWeight")
	a.check(hashes.StableHash == v2 && hashes.CanaryHash == v2 && weight.DesiredWeight == 0, "in the end the plugin was told %+v and %+v", hashes, weight)
	a.check(lastCall(p, "SetHeaderRoute", "RemoveManagedRoutes").Method == "RemoveManagedRoutes", "the header route is left")
}

// The plugin dies in the call that raises the weight, so nobody knows whether it has. The Rollout has no Services.
func lostRaiseKeepsTheCanary(a *app) {
	p := a.plugin(plugin.Router)
	v1 := a.deploy(strings.Replace(routedBy(p.Name, "", "{pause: {}}, {setWeight: 50}, {pause: {}}"), "stableService: stable, canaryService: canary,", "", 1))
	a.release("v2")
	v2 := a.awaitStatus("paused and verified", func(s v1alpha1.RolloutStatus) bool {
		return len(s.PauseConditions) > 0 && s.Canary.Weights.Verified != nil && *s.Canary.Weights.Verified
	}).CurrentPodHash
	p.On("VerifyWeight", plugintest.Behavior{Fail: "no answer from the backend"})
	a.command(`{"pauseConditions":null}`)
	a.eventually("the raise to be sent", func(context.Context) error {
		return sandboxtest.Expect(lastCall(p, "SetWeight").DesiredWeight == 50, "it is not")
	})
	a.awaitEvent("TrafficRoutingError", "no answer from the backend")

	p.On("SetWeight", plugintest.Behavior{Crash: true})
	a.command(`{"abort":true}`)
	a.awaitHeld("SetWeight")
	a.check(a.sizeOf(v2) == 1 && a.sizeOf(v1) == 2, "the canary has %d pods and stable %d while the traffic is unknown", a.sizeOf(v2), a.sizeOf(v1))

	p.On("SetWeight", plugintest.Behavior{})
	p.On("VerifyWeight", plugintest.Behavior{})
	a.awaitSize(v2, 0)
	a.check(lastCall(p, "VerifyWeight").DesiredWeight == 0, "the canary went before its traffic")
}

func routerGetsAnExperiment(a *app) {
	p := a.plugin(plugin.Router)
	a.services("stable", "canary")
	release := func(image string) {
		a.apply(`
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: web}
spec:
  strategy: {%s}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: %s, ports: [{containerPort: 8080}]}]}
`, routedBy(p.Name, "", "{experiment: {duration: 1s, templates: [{name: trial, specRef: canary, weight: 10}]}}, {pause: {}}"), image)
	}
	release("v1")
	a.awaitHealthy()
	release("v2")
	a.awaitPause()
	a.check(slices.ContainsFunc(p.Calls("SetWeight"), func(c plugintest.Call) bool {
		d := c.AdditionalDestinations
		return len(d) == 1 && d[0].Weight == 10 && d[0].PodTemplateHash != "" && strings.HasSuffix(d[0].ServiceName, "-trial")
	}), "no call had the experiment's destination")
	a.eventually("the destination to be withdrawn", func(context.Context) error {
		return sandboxtest.Expect(len(lastCall(p, "SetWeight").AdditionalDestinations) == 0, "it is still there")
	})
}

// operations is the status of the step plugins in short.
func operations(s v1alpha1.RolloutStatus) string {
	var all []string
	for _, o := range s.Canary.StepPluginStatuses {
		if o.Disabled {
			o.Phase = "disabled"
		} else if o.Executions == 0 {
			o.Phase = "due"
		}
		all = append(all, fmt.Sprint(o.Operation, " ", o.Index, " ", o.Phase))
	}
	return strings.Join(all, ", ")
}

func (a *app) awaitOperations(want string) v1alpha1.RolloutStatus {
	a.t.Helper()
	return a.awaitStatus("at "+want, func(s v1alpha1.RolloutStatus) bool { return operations(s) == want })
}

func stepsAreUndoneInReverse(a *app) {
	p := a.plugin(plugin.Step)
	p.On("Run", plugintest.Behavior{Step: &wire.StepResult{Phase: v1alpha1.StepPluginPhaseSuccessful, Status: json.RawMessage(`{"ticket":7}`)}})
	a.deploy(fmt.Sprintf("canary: {steps: [{plugin: {name: %s, config: {id: 0}}}, {setWeight: 50}, {plugin: {name: %[1]s, config: {id: 2}}}, {pause: {}}]}", p.Name))
	a.release("v2")
	v2 := a.awaitPause().CurrentPodHash
	a.check(len(p.Calls("Run")) == 2, "two steps took %d calls", len(p.Calls("Run")))

	p.On("Abort", plugintest.Behavior{Hang: true})
	a.command(`{"abort":true}`)
	first := a.awaitCalls(p, "Abort", 1)[0].Context
	a.check(string(first.Config) == `{"id":2}` && string(first.Status) == `{"ticket":7}`, "the first Abort has the config %s and the state %s", first.Config, first.Status)
	a.awaitSize(v2, 0)
	p.On("Abort", plugintest.Behavior{})
	a.awaitOperations("Run 0 Successful, Run 2 Successful, Abort 2 Successful, Abort 0 Successful")
	a.awaitEvent("StepPluginTransition", "(step 3) aborted (Successful)")

	p.On("Run", plugintest.Behavior{Step: &wire.StepResult{Phase: v1alpha1.StepPluginPhaseFailed, Message: "ticket refused"}})
	a.command(`{"abort":false}`)
	s := a.awaitAbort("Step Plugin 1 (" + p.Name + ") failed: ticket refused")
	a.check(operations(s) == "Run 0 Failed", "after the retry the operations are %s", operations(s))
}

func stepsAreSkippedAndTerminated(a *app) {
	p, off := a.newPlugin(plugin.Step), plugintest.New(a.t, a.namespace+"/off")
	a.setEntry(a.t, plugin.Step, off.Name, off.EntryWith(`disabled: true, location: "file://`+off.Program+`"`))
	a.setEntry(a.t, plugin.Step, p.Name, p.Entry())
	p.On("Run", plugintest.Behavior{Step: &wire.StepResult{Phase: v1alpha1.StepPluginPhaseRunning, Status: json.RawMessage(`[1]`)}})
	a.deploy(fmt.Sprintf("canary: {steps: [{plugin: {name: %s}}, {plugin: {name: %s}}]}", off.Name, p.Name))
	a.release("v2")
	a.awaitHeld("not a JSON object")

	p.On("Run", plugintest.Behavior{Step: &wire.StepResult{Phase: v1alpha1.StepPluginPhaseRunning, Status: json.RawMessage(`{"job":1}`)}})
	a.awaitOperations("Run 0 disabled, Run 1 Running")
	a.command(`{"promoteFull":true}`)
	a.awaitOperations("Run 0 disabled, Run 1 Running, Terminate 1 Successful")
	a.awaitHealthy()
	state := lastCall(p, "Terminate").Context.Status
	a.check(string(state) == `{"job":1}` && len(off.Calls()) == 0, "Terminate has the state %s, and the disabled plugin had %d calls", state, len(off.Calls()))
}

func upstreamSamples(a *app) {
	dir := os.Getenv("OUTRIGGER_PEER_PLUGINS")
	if dir == "" {
		a.t.Skip("OUTRIGGER_PEER_PLUGINS does not name a folder with Argo Rollouts' sample plugins")
	}
	const routerName, stepName = "argoproj/sample-nginx", "argoproj/sample-step"
	list := func(kind plugin.Kind, name, program string) {
		a.setEntry(a.t, kind, name, fmt.Sprintf("- {name: %s, location: %q}\n", name, "file://"+filepath.Join(dir, program)))
	}
	list(plugin.Router, routerName, "trafficrouter-plugin-sample")
	list(plugin.Step, stepName, "step-plugin-sample")
	a.services("stable", "canary")
	a.apply(`
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: shop}
spec: {rules: [{host: shop.example.com, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: stable, port: {number: 8080}}}}]}}]}`)
	awaitWeight := func(want string) {
		a.eventually("the canary Ingress to have weight "+want, func(ctx context.Context) error {
			var ingress networkingv1.Ingress
			if err := a.get(ctx, "web-shop-canary", &ingress); err != nil {
				return err
			}
			return sandboxtest.Expect(ingress.Annotations["nginx.ingress.kubernetes.io/canary-weight"] == want, "it has %v", ingress.Annotations)
		})
	}

	a.deploy(routedBy(routerName, "stableIngress: shop", "{setWeight: 50}, {plugin: {name: "+stepName+", config: {async: false}}}, {pause: {}}"))
	a.release("v2")
	s := a.awaitPause()
	awaitWeight("50")
	a.check(operations(s) == "Run 1 Successful" && len(s.Canary.StepPluginStatuses[0].Status) > 0, "the step has %+v", s.Canary.StepPluginStatuses)
	a.command(`{"abort":true}`)
	a.awaitSize(s.CurrentPodHash, 0)
	awaitWeight("0")
	a.awaitOperations("Run 1 Successful, Abort 1 Successful")
}
