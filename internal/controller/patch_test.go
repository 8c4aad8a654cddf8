package controller

import (
	"encoding/json"
	"errors"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/randfill"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

func TestMergePatch(t *testing.T) {
	service := func(annotations map[string]string) *corev1.Service {
		return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "web", ResourceVersion: "5", Annotations: annotations}}
	}
	withStatus := func(status v1alpha1.RolloutStatus) *v1alpha1.Rollout { return &v1alpha1.Rollout{Status: status} }
	replicaSet := func(replicas int32, label string) *appsv1.ReplicaSet {
		rs := &appsv1.ReplicaSet{Spec: appsv1.ReplicaSetSpec{Replicas: &replicas}}
		rs.Spec.Template.Labels = map[string]string{"role": label}
		return rs
	}
	for _, test := range []struct {
		name          string
		before, after rollout.Object
		want          string
	}{
		{"no change is only the guard", service(nil), service(nil), `{"metadata":{"resourceVersion":"7"}}`},
		{"a scale says nothing of the template", replicaSet(1, "a"), replicaSet(0, "a"), `{"metadata":{"resourceVersion":"7"},"spec":{"replicas":0}}`},
		{
			"a change in the template is written",
			replicaSet(1, "a"), replicaSet(1, "b"),
			`{"metadata":{"resourceVersion":"7"},"spec":{"template":{"metadata":{"labels":{"role":"b"}}}}}`,
		},
		{
			"a Rollout's metadata and spec are written together",
			&v1alpha1.Rollout{}, &v1alpha1.Rollout{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{"a": "1"}}, Spec: v1alpha1.RolloutSpec{Replicas: new(int32(1))}},
			`{"metadata":{"resourceVersion":"7","annotations":{"a":"1"}},"spec":{"replicas":1}}`,
		},
		{
			"the last annotation goes by name",
			service(map[string]string{"a": "1"}), service(map[string]string{}),
			`{"metadata":{"resourceVersion":"7","annotations":{"a":null}}}`,
		},
		{
			"an unchanged command is not written, a zero index is, and a zero count is removed",
			withStatus(v1alpha1.RolloutStatus{Abort: true, Replicas: 3, CurrentStepIndex: new(int32(2))}),
			withStatus(v1alpha1.RolloutStatus{Abort: true, CurrentStepIndex: new(int32(0))}),
			`{"metadata":{"resourceVersion":"7"},"status":{"currentStepIndex":0,"replicas":null}}`,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			got, err := mergePatch(test.before, test.after, "7")
			if err != nil || !jsonpatch.Equal(got, []byte(test.want)) {
				t.Errorf("got %s, %v; want %s", got, err, test.want)
			}
		})
	}
	if patch, err := mergePatch(service(nil), service(nil), ""); err == nil {
		t.Errorf("got the unguarded patch %s", patch)
	}
}

func TestChangedPartsDifferAsTheWholeObjectsDo(t *testing.T) {
	difference := func(before, after any) string {
		from, fromErr := json.Marshal(before)
		to, toErr := json.Marshal(after)
		patch, err := jsonpatch.CreateMergePatch(from, to)
		if err := errors.Join(fromErr, toErr, err); err != nil {
			t.Fatal(err)
		}
		return string(patch)
	}
	for seed := range int64(100) {
		fill := randfill.NewWithSeed(seed).NilChance(0.3).NumElements(0, 2)
		before := &v1alpha1.Rollout{}
		fill.Fill(&before.Labels)
		fill.Fill(&before.Status.Conditions)
		fill.Fill(&before.Status.Canary.Weights)
		fill.Fill(&before.Status.BlueGreen)
		after := before.DeepCopy()
		for i, field := range []any{&after.Labels, &after.Annotations, &after.Spec.Replicas, &after.Status.Conditions, &after.Status.Canary.Weights, &after.Status.Abort} {
			if seed&(1<<i) != 0 {
				fill.Fill(field)
			}
		}
		if got, want := difference(changedParts(before, after)), difference(before, after); got != want {
			t.Fatalf("seed %d: got %s, want %s", seed, got, want)
		}
	}
}
