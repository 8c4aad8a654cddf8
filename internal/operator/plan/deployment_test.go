package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/install"
)

const (
	defaultNodes = `nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [
  {key: kubernetes.io/arch, operator: In, values: [amd64, arm64]}, {key: kubernetes.io/os, operator: In, values: [linux]}]}]}}`
	ourPods      = `labelSelector: {matchLabels: {app.kubernetes.io/name: argo-rollouts}}`
	byHost       = `requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, ` + ourPods + `}]`
	byZone       = `preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, podAffinityTerm: {topologyKey: topology.kubernetes.io/zone, ` + ourPods + `}}]`
	defaultApart = `podAntiAffinity: {` + byHost + `, ` + byZone + `}`
)

func TestHighAvailabilityAbsentOnThenOff(t *testing.T) {
	w := newWorld(t)
	for _, step := range []struct {
		spec           string
		replicas       int32
		args, affinity string
		surge          int32
	}{
		{`{}`, 1, "", defaultNodes, 1},
		{`{ha: {enabled: true}}`, 2, "--leader-elect=true", defaultNodes + ", " + defaultApart, 0},
		{`{ha: {enabled: true, replicas: 3, shards: 4}}`, 3, "--leader-elect=true --shards 4 --sharding dynamic", defaultNodes + ", " + defaultApart, 0},
		{`{ha: {enabled: true, replicas: 1}}`, 1, "--leader-elect=true", defaultNodes + ", " + defaultApart, 1},
		{`{ha: {enabled: false, replicas: 3, shards: 4}}`, 1, "", defaultNodes, 1},
	} {
		_, deployment := w.run(step.spec)
		spec, pod := deployment.Spec, deployment.Spec.Template.Spec
		want := []any{step.replicas, step.args, parse[*corev1.Affinity](t, "{"+step.affinity+"}"), step.surge, 1 - step.surge, step.replicas > 1}
		got := []any{
			*spec.Replicas, strings.Join(pod.Containers[0].Args, " "), pod.Affinity,
			spec.Strategy.RollingUpdate.MaxSurge.IntVal, spec.Strategy.RollingUpdate.MaxUnavailable.IntVal, w.has("PodDisruptionBudget", "home", "argo-rollouts"),
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: replicas, arguments, affinity, maxSurge, maxUnavailable and budget:\n%s", step.spec, diff)
		}
	}
}

// The numbers are the rows of OLM's truth table. Row 3, with no affinity to override, cannot occur.
func TestAffinityOverride(t *testing.T) {
	const (
		arm    = `nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/arch, operator: In, values: [arm64]}]}]}}`
		beside = `podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: rack, labelSelector: {matchLabels: {app: db}}}]}`
		others = `podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}]}`
	)
	of := func(blocks ...string) string { return "{" + strings.Join(blocks, ", ") + "}" }
	for _, row := range []struct {
		name, override, want string
		spread               bool
	}{
		{"1 null", "null", of(defaultNodes, defaultApart), true},
		{"2 empty", "{}", "null", false},
		{"4 absent blocks are kept", of(beside), of(defaultNodes, beside, defaultApart), true},
		{"5 nodes are replaced", of(arm), of(arm, defaultApart), true},
		{"5 anti-affinity is replaced", of(others), of(defaultNodes, others), false},
		{"6 empty nodes", of("nodeAffinity: {}", "podAffinity: {}"), of(defaultApart), true},
		{"7 empty anti-affinity", of(arm, "podAntiAffinity: {}"), of(arm), false},
		{"8 only required", of("podAntiAffinity: " + of(byHost)), of(defaultNodes, "podAntiAffinity: "+of(byHost)), true},
		{"8 only preferred", of("podAntiAffinity: " + of(byZone)), of(defaultNodes, "podAntiAffinity: "+of(byZone)), false},
		{"9 empty lists", of("podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: []}"), of(defaultNodes), false},
		{"10 no node terms", of("nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: []}}"), of(defaultApart), true},
		{"11 nothing left", of("nodeAffinity: {}", "podAntiAffinity: {}"), "null", false},
	} {
		manager, deployment := newWorld(t).run("{ha: {enabled: true}, affinity: " + row.override + "}")
		if diff := cmp.Diff(parse[*corev1.Affinity](t, row.want), deployment.Spec.Template.Spec.Affinity); diff != "" {
			t.Errorf("row %s:\n%s", row.name, diff)
		}
		if warned := reasonOf(manager, v1alpha1.ManagerNotSpread) != ""; warned == row.spread {
			t.Errorf("row %s: NotSpread is %t", row.name, warned)
		}
	}
}

func TestImage(t *testing.T) {
	for _, c := range []struct{ spec, variable, want string }{
		{`{}`, "", ownImage},
		{`{}`, "mirror/o@sha256:aa", "mirror/o@sha256:aa"},
		{`{version: "sha256:aa"}`, "mirror/o@sha256:aa", "mirror/o@sha256:aa"},
		{`{version: 0.2.0}`, "", "registry.example.com:5000/outrigger:0.2.0"},
		{`{version: v1.2.3}`, "mirror/o:v1.2.3", "mirror/o:v1.2.3"},
		{`{image: "mine:5000/o"}`, "mirror/o:dev", "mine:5000/o:dev"},
		{`{image: "mine/o:7"}`, "", "mine/o:7"},
		{`{image: mine/o, version: v1.7.2}`, "", "mine/o:v1.7.2"},
		{`{image: mine/o, version: "sha256:bb"}`, "", "mine/o@sha256:bb"},
		{`{version: v1.7.2}`, "", reasonPinned},
		{`{version: "sha256:bb"}`, "", reasonPinned},
		{`{image: mirror/argo-rollouts, version: v1.7.2}`, "", reasonPinned},
		{`{image: "mirror/argo-rollouts:v1.7.2"}`, "", reasonPinned},
		{`{}`, "mirror/argo-rollouts:v1.9.1", reasonPinned},
		{`{image: mirror/argo-rollouts, version: 0.2.0}`, "", "mirror/argo-rollouts:0.2.0"},
		{`{image: mirror/argoproj/argo-rollouts}`, "", reasonPinned},
		{`{}`, "mirror/argoproj/argo-rollouts:v1.9.1", reasonPinned},
	} {
		w := newWorld(t)
		w.env[imageVariable] = c.variable
		manager, deployment := w.run(c.spec)
		got := reasonOf(manager, v1alpha1.ManagerReconciled)
		if len(w.Objects) > 0 {
			got = deployment.Spec.Template.Spec.Containers[0].Image
		}
		if got != c.want {
			t.Errorf("%s with the variable %q gives %s, want %s", c.spec, c.variable, got, c.want)
		}
	}
}

func TestExtraArguments(t *testing.T) {
	for extra, want := range map[string]string{
		`--loglevel, debug`:                     "--leader-elect=true --loglevel debug",
		`--leader-elect, "true", --qps=5`:       "--leader-elect=true --qps=5",
		`--leader-elect, --namespaced`:          "--leader-elect=true --namespaced",
		`--leader-elect=false`:                  reasonInvalidSpec,
		`--leader-elect, "false"`:               reasonInvalidSpec,
		`--healthzPort, "-1"`:                   reasonInvalidSpec,
		`--metricsPort=9000, --healthzPort=901`: "--leader-elect=true --metricsPort=9000 --healthzPort=901 on 901 9000",
	} {
		manager, deployment := newWorld(t).run("{ha: {enabled: true}, extraCommandArgs: [" + extra + "]}")
		got := reasonOf(manager, v1alpha1.ManagerReconciled)
		if deployment != nil {
			container := deployment.Spec.Template.Spec.Containers[0]
			ports := fmt.Sprint(" on ", container.Ports[0].ContainerPort, container.Ports[1].ContainerPort)
			got = strings.Join(container.Args, " ") + strings.TrimPrefix(ports, " on 8080 8090")
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", extra, got, want)
		}
	}
	if _, deployment := newWorld(t).run("{extraCommandArgs: [--leader-elect=false]}"); deployment.Spec.Strategy.Type != "Recreate" {
		t.Errorf("two pods with no election would overlap under %+v", deployment.Spec.Strategy)
	}
}

func TestPodSettings(t *testing.T) {
	w := newWorld(t)
	w.env["HTTP_PROXY"], w.env["http_proxy"], w.env["https_proxy"], w.env["no_proxy"], w.env[pullPolicyVariable] = "upper", "lower", "secure", "inherited", "Never"
	_, deployment := w.run(`{env: [{name: Z, value: "0"}, {name: A, value: $(Z)}, {name: NO_PROXY, value: mine}, {name: Z, value: "1"}],
nodePlacement: {nodeSelector: {disk: ssd}, tolerations: [{key: a}]}, controllerResources: {limits: {memory: 1Gi}}}`)
	pod := deployment.Spec.Template.Spec
	var env []string
	for _, variable := range pod.Containers[0].Env {
		env = append(env, variable.Name+"="+variable.Value)
	}
	if diff := cmp.Diff([]any{
		"POD_NAME= POD_NAMESPACE= GOMEMLIMIT= HTTP_PROXY=upper https_proxy=secure Z=1 A=$(Z) NO_PROXY=mine", corev1.PullNever,
		map[string]string{"kubernetes.io/os": "linux", "disk": "ssd"}, []corev1.Toleration{{Key: "a"}}, parse[corev1.ResourceRequirements](t, "{limits: {memory: 1Gi}}"),
	}, []any{strings.Join(env, " "), pod.Containers[0].ImagePullPolicy, pod.NodeSelector, pod.Tolerations, pod.Containers[0].Resources}); diff != "" {
		t.Error(diff)
	}
	if _, deployment := w.run("{imagePullPolicy: Always}"); deployment.Spec.Template.Spec.Containers[0].ImagePullPolicy != corev1.PullAlways {
		t.Error("the variable wins over spec.imagePullPolicy")
	}
	if _, err := ReadEnvironment("home", func(string) string { return "Sometimes" }); err == nil || !strings.Contains(err.Error(), pullPolicyVariable) {
		t.Errorf("a bad pull policy gives the error %v", err)
	}
}

// pod takes a revision, then a node with an optional state, or else the scheduler's verdict.
func pod(revision, state string) *corev1.Pod {
	p := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Namespace: "home", Name: revision, Annotations: map[string]string{pluginsAnnotation: "x"},
		Labels:          map[string]string{"pod-template-hash": revision, install.NameLabel: install.ControllerName},
		OwnerReferences: []metav1.OwnerReference{{Kind: "ReplicaSet", Name: "argo-rollouts-" + revision, Controller: new(true)}},
	}}
	p.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: install.HardAntiAffinity(install.ControllerSelector())}
	if !strings.HasPrefix(state, "node-") {
		p.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable, Message: state}}
		return p
	}
	if p.Spec.NodeName, state, _ = strings.Cut(state, " "); state != "starting" {
		p.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	}
	if state == "leaving" {
		p.DeletionTimestamp = new(metav1.NewTime(epoch))
	}
	return p
}

func TestPodsWithoutANode(t *testing.T) {
	const (
		oneFull   = "0/3 nodes are available: 1 node(s) didn't match pod anti-affinity rules, 2 node(s) didn't match Pod's node affinity/selector. preemption: 1 node(s) didn't match pod anti-affinity rules."
		twoFull   = "0/2 nodes are available: 2 node(s) didn't match pod anti-affinity rules."
		repelling = "0/1 nodes are available: 1 node(s) didn't satisfy existing pods anti-affinity rules."
	)
	avoidsDatabases := func(p *corev1.Pod) *corev1.Pod {
		p.Spec.Affinity.PodAntiAffinity = install.HardAntiAffinity(map[string]string{"app": "db"})
		return p
	}
	for _, c := range []struct {
		name                  string
		replicas, unavailable int32
		reason                string
		pods                  []*corev1.Pod
	}{
		{"too few nodes, and no update", 2, 1, "AntiAffinity", []*corev1.Pod{pod("a", "node-1"), pod("a", oneFull)}},
		{"an update on one node", 2, 2, "AntiAffinity", []*corev1.Pod{pod("a", "node-1"), pod("b", oneFull)}},
		{"HA turned off on one node", 1, 1, "AntiAffinity", []*corev1.Pod{pod("a", "node-1"), pod("b", repelling)}},
		{"three replicas on two nodes", 3, 2, "AntiAffinity", []*corev1.Pod{pod("a", "node-1"), pod("b", "node-2"), pod("b", twoFull)}},
		{"the new pod has yet to start", 3, 1, "AntiAffinity", []*corev1.Pod{pod("a", "node-1"), pod("b", "node-2 starting"), pod("b", twoFull)}},
		{"an old pod is leaving", 2, 1, "", []*corev1.Pod{pod("a", "node-1"), pod("a", "node-2 leaving"), pod("b", twoFull)}},
		{"it has left, and the verdict is stale", 2, 1, "AntiAffinity", []*corev1.Pod{pod("a", "node-1"), pod("b", twoFull)}},
		{"it has left, and the verdict is that its node is full", 2, 1, "AntiAffinity", []*corev1.Pod{pod("a", "node-1"), pod("b", "1 Insufficient cpu, "+oneFull)}},
		{"the new pod avoids another workload", 1, 0, "AntiAffinity", []*corev1.Pod{pod("a", "node-1"), avoidsDatabases(pod("b", oneFull))}},
		{"another workload repels the new pod", 1, 0, "AntiAffinity", []*corev1.Pod{avoidsDatabases(pod("a", "node-1")), pod("b", repelling)}},
		{"no room", 1, 0, "Resources", []*corev1.Pod{pod("a", "node-1"), pod("b", "1 Insufficient cpu, 1 node(s) had untolerated taint(s).")}},
		{"taints", 1, 0, "Taints", []*corev1.Pod{pod("a", "1 node(s) had untolerated taint(s).")}},
		{"cordoned", 1, 0, "NoNode", []*corev1.Pod{pod("a", "1 node(s) were unschedulable.")}},
	} {
		w := newWorld(t)
		w.Pods = c.pods
		manager, deployment := w.run(fmt.Sprintf("{ha: {enabled: true, replicas: %d}}", c.replicas))
		unavailable, reason := deployment.Spec.Strategy.RollingUpdate.MaxUnavailable.IntVal, reasonOf(manager, v1alpha1.ManagerUnschedulable)
		if unavailable != c.unavailable || reason != c.reason {
			t.Errorf("%s: maxUnavailable %d and reason %q, want %d and %q", c.name, unavailable, reason, c.unavailable, c.reason)
		}
	}
}

func TestOverlookedPodsAreRequeuedOnce(t *testing.T) {
	w := newWorld(t)
	w.run("{}")
	old, waiting := pod("a", "node-1 leaving"), pod("b", "1 node(s) didn't satisfy existing pods anti-affinity rules.")
	for _, step := range []struct {
		name      string
		pods      []*corev1.Pod
		evictions int
	}{
		{"the old pod is still there", []*corev1.Pod{old, waiting}, 0},
		{"it has gone", []*corev1.Pod{waiting}, 1},
		{"the successor is repelled too, so by someone else", []*corev1.Pod{waiting}, 0},
	} {
		w.Pods = step.pods
		evictions := 0
		for _, change := range w.settle() {
			if change.Old == waiting {
				evictions++
			}
		}
		if evictions != step.evictions {
			t.Errorf("%s: %d evictions", step.name, evictions)
		}
	}
}

func TestAnUnelectedPodStopsBeforeAnElectedOneStarts(t *testing.T) {
	w := newWorld(t)
	_, deployment := w.run("{extraCommandArgs: [--leader-elect=false]}")
	w.Pods = []*corev1.Pod{pod("a", "node-1")}
	w.Pods[0].Spec.Containers = deployment.Spec.Template.Spec.Containers
	for _, want := range []string{"Recreate", "RollingUpdate"} {
		if _, deployment := w.run("{ha: {enabled: true}}"); string(deployment.Spec.Strategy.Type) != want {
			t.Errorf("with %d unelected pods, the strategy is %s", len(w.Pods), deployment.Spec.Strategy.Type)
		}
		w.Pods = nil
	}
}

func TestARestartByTheSpecOrByKubectl(t *testing.T) {
	w := newWorld(t)
	const spec = "{additionalMetadata: {annotations: {" + restartAnnotation + ": %s}}}"
	w.run(fmt.Sprintf(spec, "monday"))
	if _, deployment := w.run(fmt.Sprintf(spec, "tuesday")); deployment.Spec.Template.Annotations[restartAnnotation] != "tuesday" {
		t.Errorf("the pods have %v", deployment.Spec.Template.Annotations)
	}
	w.deployment("home").Spec.Template.Annotations[restartAnnotation] = "wednesday"
	if written := w.settle(); len(written) > 0 {
		t.Errorf("kubectl's restart caused a write to %s", written[0].Key())
	}
}

func TestADeploymentThatAWebhookRewritesBecomesAvailable(t *testing.T) {
	w := newWorld(t)
	_, deployment := w.run("{}")
	deployment.Spec.Template.Spec.Containers[0].Image = "mirror/" + ownImage
	deployment.Status.Replicas, deployment.Status.UpdatedReplicas, deployment.Status.ReadyReplicas = 1, 1, 1
	for _, step := range []struct {
		spec string
		want v1alpha1.ManagerPhase
	}{{"{}", v1alpha1.ManagerAvailable}, {"{version: 0.2.0}", v1alpha1.ManagerPending}} {
		w.put("home", "main", step.spec)
		if got := w.decide().Outcomes[0].Status(nil, epoch).Phase; got != step.want {
			t.Errorf("%s is %s, want %s", step.spec, got, step.want)
		}
	}
	w.put("home", "main", "{}")
	deployment.Spec.Template.Annotations = nil
	if got := w.decide().Outcomes[0].Status(nil, epoch).Phase; got != v1alpha1.ManagerPending {
		t.Errorf("with Argo Rollouts' pods after a hand-back, the phase is %s", got)
	}
}
