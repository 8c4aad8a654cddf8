package controller

import (
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// dropsOnly trims enough objects for the tables' slots to be contested, each twice as an informer may.
func dropsOnly[T rollout.Object](t *testing.T, create func() T, drop func(T)) {
	var got, want []T
	for seed := range int64(200) {
		object := create()
		filler(seed / 2).Fill(object)
		expected := object.DeepCopyObject().(T)
		expected.SetManagedFields(nil)
		drop(expected)
		if annotations := object.GetAnnotations(); annotations != nil {
			annotations[corev1.LastAppliedConfigAnnotation] = "{}"
		}
		got, want = append(got, object), append(want, expected)
	}
	for range 2 {
		for _, object := range got {
			if _, err := trim(object); err != nil {
				t.Fatal(err)
			}
		}
	}
	for i := range got {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("object %d: -want +got:\n%s", i, cmp.Diff(want[i], got[i], cmp.AllowUnexported(lenientRollout{})))
		}
	}
}

func TestTrimKeepsWhatASnapshotPromises(t *testing.T) {
	dropsOnly(t, func() *lenientRollout { return &lenientRollout{} }, func(*lenientRollout) {})
	dropsOnly(t, func() *appsv1.ReplicaSet { return &appsv1.ReplicaSet{} }, func(rs *appsv1.ReplicaSet) {
		rs.Spec.Template.Spec = corev1.PodSpec{Affinity: rs.Spec.Template.Spec.Affinity}
	})
	dropsOnly(t, func() *corev1.Service { return &corev1.Service{} }, func(s *corev1.Service) {
		s.Spec, s.Status = corev1.ServiceSpec{Selector: s.Spec.Selector}, corev1.ServiceStatus{}
	})
	dropsOnly(t, func() *policyv1.PodDisruptionBudget { return &policyv1.PodDisruptionBudget{} }, func(b *policyv1.PodDisruptionBudget) {
		b.Status = policyv1.PodDisruptionBudgetStatus{}
	})
}

func TestEqualMapsAreCachedOnce(t *testing.T) {
	var a, b lenientRollout
	for _, ro := range []*lenientRollout{&a, &b} {
		if err := ro.UnmarshalJSON([]byte(settledJSON(t))); err != nil {
			t.Fatal(err)
		}
		_, _ = trim(ro)
	}
	one := func(a, b any) bool { return reflect.ValueOf(a).UnsafePointer() == reflect.ValueOf(b).UnsafePointer() }
	if !one(b.Spec.Selector.MatchLabels, b.Spec.Template.Labels) {
		t.Error("the selector and the template have a map each")
	}
	if !one(a.Spec.Template.Spec.Containers[0].Resources.Requests, b.Spec.Template.Spec.Containers[0].Resources.Requests) {
		t.Error("each Rollout has requests of its own")
	}
}
