//go:build linux

package e2e

import (
	"context"
	"fmt"
	"maps"
	"testing"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/census"
	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

const oneAtATime = `disruptionBudget: {maxUnavailable: 1}`

// awaitBudgets waits for the namespace's budgets to be these, each with how many evictions Kubernetes says it allows.
// A budget goes by the image that it selects, or else by its name.
func (a *app) awaitBudgets(want map[string]int32) {
	a.t.Helper()
	a.eventually(fmt.Sprint("the budgets ", want), func(ctx context.Context) error {
		list, err := a.cluster.Client.PolicyV1().PodDisruptionBudgets(a.namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		got, replicaSets := map[string]int32{}, a.replicaSets()
		for _, budget := range list.Items {
			name := budget.Name
			for image, rs := range replicaSets {
				if maps.Equal(budget.Spec.Selector.MatchLabels, rs.Spec.Selector.MatchLabels) {
					name = image
				}
			}
			if budget.Status.ObservedGeneration == budget.Generation {
				got[name] = budget.Status.DisruptionsAllowed
			}
		}
		return sandboxtest.Expect(len(list.Items) == len(want) && maps.Equal(got, want), "of %d, these are up to date: %v", len(list.Items), got)
	})
}

func (a *app) podsOf(image string, state census.State) (found []census.Pod) {
	a.t.Helper()
	hash := a.hashOf(image)
	for _, pod := range a.count().Pods {
		if pod.Hash == hash && pod.State == state {
			found = append(found, pod)
		}
	}
	return found
}

// tryEviction asks whether a drain could evict the pod now, and evicts nothing.
func (a *app) tryEviction(pod census.Pod) error {
	return a.cluster.Client.PolicyV1().RESTClient().Post().
		AbsPath("/api/v1/namespaces", a.namespace, "pods", pod.Name, "eviction").MaxRetries(0).
		Body(&policyv1.Eviction{
			ObjectMeta:    metav1.ObjectMeta{Name: pod.Name},
			DeleteOptions: &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}},
		}).Do(a.t.Context()).Error()
}

func (a *app) requireEvictable(pod census.Pod) {
	a.t.Helper()
	if err := a.tryEviction(pod); err != nil {
		a.t.Fatalf("%s cannot be evicted: %v", pod.Name, err)
	}
}

func TestEachServingRevisionHasItsOwnBudget(t *testing.T) {
	t.Parallel()
	a, h := deployRouted(t, manifest{replicas: 4, spec: oneAtATime,
		strategy: routedCanary(`minPodsPerReplicaSet: 2, scaleDownDelaySeconds: 600, steps: [{setWeight: 10}, {pause: {}}]`)})
	a.awaitBudgets(map[string]int32{"v1": 1})
	a.release("v2")
	a.awaitPause(1, pods{"v1": 4, "v2": 2})
	a.awaitBudgets(map[string]int32{"v1": 1, "v2": 1})

	canary := a.podsOf("v2", census.Ready)
	a.kubectl("annotate", "pod", canary[0].Name, sandbox.FailAnnotation+"=unready")
	a.awaitBudgets(map[string]int32{"v1": 1, "v2": 0})
	err := a.cluster.Client.PolicyV1().Evictions(a.namespace).Evict(t.Context(), &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: a.namespace, Name: canary[1].Name}})
	if !apierrors.IsTooManyRequests(err) {
		t.Fatalf("evicting the last ready canary pod gave %v, want a refusal", err)
	}
	a.requireEvictable(a.podsOf("v1", census.Ready)[0])
	a.requireEvictable(canary[0])
	a.setFailure("v2", sandbox.FailNone)

	// The old pods are kept for a quick way back, but serve nothing, so they must not hold up a drain.
	a.promote()
	h.awaitShares(map[string]int{"v2": 100})
	a.awaitBudgets(map[string]int32{"v2": 1})
	a.requirePods(pods{"v1": 4, "v2": 4})

	a.patchSpec(`{"disruptionBudget":null}`)
	a.awaitBudgets(nil)
}

func TestBlueGreenBudgetFollowsTheActiveService(t *testing.T) {
	t.Parallel()
	a, h := deployBlueGreen(t, `autoPromotionEnabled: false, scaleDownDelaySeconds: 600`, `disruptionBudget: {minAvailable: 1}`)
	a.release("v2")
	a.awaitApproval(pods{"v1": 3, "v2": 3})
	a.awaitBudgets(map[string]int32{"v1": 2})
	a.promote()
	h.awaitSelected("active", "v2")
	a.awaitBudgets(map[string]int32{"v2": 2})
}

func TestAnotherBudgetDisplacesOurs(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.startController()
	a := s.deploy(manifest{replicas: 4, spec: oneAtATime, strategy: `{canary: {}}`})
	a.awaitBudgets(map[string]int32{"v1": 1})

	s.apply(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: theirs}, spec: {minAvailable: 2, selector: {matchLabels: {app: web}}}}`)
	a.awaitBudgets(map[string]int32{"theirs": 2})
	a.awaitCondition(v1alpha1.RolloutUnprotected, "OtherBudget", "theirs", "remove spec.disruptionBudget")
	a.requireEvictable(a.podsOf("v1", census.Ready)[0])

	s.kubectl("delete", "poddisruptionbudget", "theirs")
	a.awaitBudgets(map[string]int32{"v1": 1})
	a.awaitNoCondition(v1alpha1.RolloutUnprotected)
}

func TestSinglePodCanBeEvictedAndTheStatusWarns(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.startController()
	a := s.deploy(manifest{replicas: 1, spec: `disruptionBudget: {minAvailable: 100%}`, strategy: `{canary: {}}`})
	a.awaitBudgets(map[string]int32{"v1": 1})
	a.requireEvictable(a.podsOf("v1", census.Ready)[0])
	a.awaitCondition(v1alpha1.RolloutUnprotected, "SinglePod")
}

// The stable pods are stacked so that spreading all pods together would put both canary pods in one zone.
func TestMatchLabelKeysSpreadsEachRevision(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.startController()
	a := s.newApp(manifest{replicas: 4, start: 100 * time.Millisecond, spec: oneAtATime, strategy: `{canary: {steps: [{setWeight: 50}, {pause: {}}]}}`})
	release := func(image, zones, podSpec string) {
		t.Helper()
		s.apply(a.yaml(image) + fmt.Sprintf(`      affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
        {matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [%s]}]}]}}}
%s`, zones, podSpec))
	}
	release("v1", "zone-a", "")
	a.awaitHealthy("v1")
	release("v2", "zone-a, zone-b", `      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule,
           labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [rollouts-pod-template-hash]}
`)
	a.awaitPause(1, pods{"v1": 2, "v2": 2})

	zones := map[string]int{}
	for _, pod := range a.podsOf("v2", census.Ready) {
		zones[s.kubectl("get", "node", pod.Node, `--output=jsonpath={.metadata.labels.topology\.kubernetes\.io/zone}`)]++
	}
	if want := map[string]int{"zone-a": 1, "zone-b": 1}; !maps.Equal(zones, want) {
		t.Errorf("the canary pods are in %v, want %v", zones, want)
	}
}
