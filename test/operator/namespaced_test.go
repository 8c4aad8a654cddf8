//go:build linux

package operator

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// In namespace mode any number of RolloutManagers are accepted, so these can run side by side.
func TestInNamespaceMode(t *testing.T) {
	home := newSpace(t)
	home.installOperator()
	home.apply(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: servicemonitors.monitoring.coreos.com},
spec: {group: monitoring.coreos.com, scope: Namespaced, names: {kind: ServiceMonitor, plural: servicemonitors},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`)
	home.startOperator("NAMESPACE_SCOPED_ARGO_ROLLOUTS=True")

	for title, test := range map[string]func(*space){
		"HA absent, on and off":       haAbsentOnAndOff,
		"two nodes":                   twoNodes,
		"one node":                    oneNode,
		"one architecture":            oneArchitecture,
		"drift":                       drift,
		"restart and plugins":         restartAndPlugins,
		"refusals":                    refusals,
		"someone else's Deployment":   someoneElsesDeployment,
		"a write that the API denies": deniedWrite,
	} {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			test(newSpace(t))
		})
	}
}

// onNodes is a nodeAffinity for the named nodes.
func onNodes(names string) string {
	return requiring(corev1.LabelHostname, names)
}

func requiring(label, values string) string {
	return fmt.Sprintf("nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: %s, operator: In, values: [%s]}]}]}}", label, values)
}

func haAbsentOnAndOff(s *space) {
	check := func(on bool) {
		s.t.Helper()
		var anti *corev1.PodAntiAffinity
		replicas, args := 1, []string{"--namespaced"}
		if on {
			selector := &metav1.LabelSelector{MatchLabels: map[string]string{"app.kubernetes.io/name": name}}
			replicas, args, anti = 2, append(args, "--leader-elect=true"), &corev1.PodAntiAffinity{
				RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{LabelSelector: selector, TopologyKey: "kubernetes.io/hostname"}},
				PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{
					{Weight: 100, PodAffinityTerm: corev1.PodAffinityTerm{LabelSelector: selector, TopologyKey: "topology.kubernetes.io/zone"}},
				},
			}
		}
		spec := s.deployment().Spec
		if diff := cmp.Diff([]any{replicas, replicas, args, anti},
			[]any{int(*spec.Replicas), len(slices.Compact(s.nodes())), spec.Template.Spec.Containers[0].Args, spec.Template.Spec.Affinity.PodAntiAffinity}); diff != "" {
			s.t.Errorf("replicas, nodes, arguments and anti-affinity with HA %t:\n%s", on, diff)
		}
		s.awaitObjects(on, "PodDisruptionBudget/"+name)
	}
	s.settle("{namespaceScoped: true}")
	check(false)
	defer s.keepsAPod()()
	s.settle("{namespaceScoped: true, ha: {enabled: true}}")
	check(true)
	s.settle("{namespaceScoped: true, ha: {enabled: false}}")
	check(false)
}

func twoNodes(s *space) {
	const spec = "{namespaceScoped: true, version: %q, ha: {enabled: %t}, affinity: {%s}}"
	nodes := onNodes("node-1, node-2")
	s.settle(fmt.Sprintf(spec, "1", false, nodes))
	defer s.keepsAPod()()
	s.settle(fmt.Sprintf(spec, "1", true, nodes))
	s.settle(fmt.Sprintf(spec, "2", true, nodes))
	if got := s.nodes(); !slices.Equal(got, []string{"node-1", "node-2"}) {
		s.t.Errorf("the pods are on %v", got)
	}
	s.settle(fmt.Sprintf(spec, "2", false, nodes))
}

func oneNode(s *space) {
	const spec = "{namespaceScoped: true, ha: {enabled: %t}, affinity: {%s}}"
	node := onNodes("node-3")
	turnOn := func() {
		s.t.Helper()
		s.put("main", fmt.Sprintf(spec, true, node))
		s.eventually("the one pod that fits to be up to date", func(context.Context) error {
			pods := s.readyPods()
			return sandboxtest.Expect(len(pods) == 1 && pods[0].Spec.Affinity.PodAntiAffinity != nil, "%d are ready", len(pods))
		})
		if status := s.await("main", v1alpha1.ManagerPending, "Unschedulable/AntiAffinity"); !strings.Contains(status.Message, "spec.affinity.podAntiAffinity: {}") {
			s.t.Errorf("the message names no fix: %s", status.Message)
		}
	}
	turnOn()
	s.settle(fmt.Sprintf(spec, false, node))
	turnOn()
	status := s.settle(fmt.Sprintf(spec, true, node+", podAntiAffinity: {}"))
	if got := s.nodes(); !slices.Equal(got, []string{"node-3", "node-3"}) {
		s.t.Errorf("the pods are on %v", got)
	}
	if !meta.IsStatusConditionTrue(status.Conditions, "NotSpread") || meta.IsStatusConditionTrue(status.Conditions, "Unschedulable") {
		s.t.Errorf("the conditions are %+v", status.Conditions)
	}
}

func oneArchitecture(s *space) {
	s.settle("{namespaceScoped: true, ha: {enabled: true, replicas: 3}, affinity: {" + requiring(corev1.LabelArchStable, "arm64") + "}}")
	if got := s.nodes(); !slices.Equal(got, []string{"node-2", "node-4", "node-6"}) {
		s.t.Errorf("the pods are on %v, which are not the three arm64 nodes", got)
	}
	// The two must stay apart through the CRD.
	for affinity, cleared := range map[string]bool{"null": false, "{}": true} {
		s.settle("{namespaceScoped: true, affinity: " + affinity + "}")
		if got := s.deployment().Spec.Template.Spec.Affinity; (got == nil) != cleared {
			s.t.Errorf("affinity: %s gives %v", affinity, got)
		}
	}
}

func drift(s *space) {
	s.settle(`{namespaceScoped: true, ha: {enabled: true}, controllerResources: {limits: {memory: 0.5Gi}},
env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]}`)
	for object, patch := range map[string]string{
		"Deployment/" + name:                         `{"spec": {"replicas": 1, "strategy": {"rollingUpdate": {"maxSurge": 3}}}}`,
		"ServiceAccount/" + name:                     `{"metadata": {"labels": null}}`,
		"Role/" + name:                               `{"rules": null}`,
		"RoleBinding/" + name:                        `{"subjects": null}`,
		"ConfigMap/argo-rollouts-config":             `{"data": null}`,
		"Secret/argo-rollouts-notification-secret":   `{"metadata": {"labels": null}}`,
		"Service/argo-rollouts-metrics":              `{"spec": {"selector": {"app": "other"}}}`,
		"ServiceMonitor/" + name:                     `{"spec": {"endpoints": []}}`,
		"NetworkPolicy/argo-rollouts-network-policy": `{"spec": {"ingress": null}}`,
		"PodDisruptionBudget/" + name:                `{"spec": {"maxUnavailable": 2}}`,
		"ClusterRole/" + name + "-aggregate-to-view": `{"rules": null}`,
	} {
		s.awaitObjects(true, object)
		kind, name, _ := strings.Cut(object, "/")
		read := func(ctx context.Context) ([]any, error) {
			got, err := s.of(kind).Get(ctx, name, metav1.GetOptions{})
			if err != nil {
				return nil, err
			}
			return []any{got.GetLabels(), got.Object["spec"], got.Object["data"], got.Object["rules"], got.Object["subjects"]}, nil
		}
		want, err := read(s.t.Context())
		s.must(err)
		_, err = s.of(kind).Patch(s.t.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
		s.must(err)
		s.eventually(object+" to be repaired", func(ctx context.Context) error {
			got, err := read(ctx)
			return sandboxtest.Expect(err == nil && cmp.Equal(want, got), "%v\n%s", err, cmp.Diff(want, got))
		})
		if kind != "Deployment" {
			s.must(s.of(kind).Delete(s.t.Context(), name, metav1.DeleteOptions{}))
			s.awaitObjects(true, object)
		}
	}
}

func restartAndPlugins(s *space) {
	const spec = "{namespaceScoped: true, ha: {enabled: true}, plugins: {metric: [%s]}}"
	s.settle(fmt.Sprintf(spec, ""))
	defer s.keepsAPod()()
	replacesEveryPod := func(what string, change func()) {
		s.t.Helper()
		revision := s.readyPods()[0].Labels["pod-template-hash"]
		change()
		s.eventually(what+" to replace every pod", func(context.Context) error {
			pods := slices.DeleteFunc(s.readyPods(), func(pod corev1.Pod) bool { return pod.Labels["pod-template-hash"] == revision })
			return sandboxtest.Expect(len(pods) == 2, "%d new ones are ready", len(pods))
		})
	}
	replacesEveryPod("a restart", func() { s.RunKubectl(s.t, "--namespace", s.namespace, "rollout", "restart", "deployment", name) })
	replacesEveryPod("a plugin", func() { s.put("main", fmt.Sprintf(spec, "{name: a/b, location: 'file:///b'}")) })
	s.await("main", v1alpha1.ManagerAvailable, "Reconciled/Success")
	if s.deployment().Spec.Template.Annotations["kubectl.kubernetes.io/restartedAt"] == "" {
		s.t.Error("the restart was reverted")
	}
}

func refusals(s *space) {
	s.settle("{namespaceScoped: true}")
	before := s.deployment()
	for spec, reason := range map[string]string{
		"{namespaceScoped: true, ha: {enabled: true}}": "MultipleNamespaceScopedRolloutManager",
		"{}": "InvalidRolloutManagerScope",
		// The CRD's pattern admits this quantity, which cannot be parsed.
		"{namespaceScoped: true, controllerResources: {limits: {cpu: '1e1.5'}}}": "InvalidSpec",
	} {
		s.put("another", spec)
		s.await("another", v1alpha1.ManagerFailure, "Reconciled/"+reason)
		s.await("main", v1alpha1.ManagerAvailable, "Reconciled/Success")
	}
	s.remove("another")
	s.put("main", "{namespaceScoped: true, version: v1.7.2, ha: {enabled: true}}")
	s.await("main", v1alpha1.ManagerFailure, "Reconciled/UpstreamReleasePinned")
	if after := s.deployment(); after.UID != before.UID || after.Generation != before.Generation {
		s.t.Errorf("the Deployment changed:\n%s", cmp.Diff(before.Spec, after.Spec))
	}
}

func someoneElsesDeployment(s *space) {
	s.apply(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: argo-rollouts}, spec: {replicas: 0, selector: {matchLabels: {app: other}},
template: {metadata: {labels: {app: other}}, spec: {containers: [{name: other, image: other}]}}}}`)
	s.put("main", "{namespaceScoped: true}")
	s.await("main", v1alpha1.ManagerFailure, "Reconciled/ObjectConflict")
	sandboxtest.Consistently(s.t, 200*time.Millisecond, "the Deployment to be left alone", func(context.Context) error {
		deployment := s.deployment()
		return sandboxtest.Expect(deployment.Generation == 1 && deployment.OwnerReferences == nil, "it is %+v", deployment)
	})
	s.RunKubectl(s.t, "--namespace", s.namespace, "annotate", "deployment", name, "outrigger.dev/managed-by=operator")
	s.await("main", v1alpha1.ManagerAvailable, "Reconciled/Success")
}

func deniedWrite(s *space) {
	s.put("main", "{namespaceScoped: true, nodePlacement: {nodeSelector: {'not a label': x}}}")
	if status := s.await("main", v1alpha1.ManagerFailure, "Reconciled/ErrorOccurred"); !strings.Contains(status.Message, "nodeSelector") {
		s.t.Errorf("the message names no field: %s", status.Message)
	}
	s.put("main", "{namespaceScoped: true, nodePlacement: {nodeSelector: {disk: none}}}")
	s.await("main", v1alpha1.ManagerPending, "Unschedulable/NodeSelection")
}
