package equal

import (
	"math/rand"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/randfill"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

func TestAgreesWithKubernetes(t *testing.T) {
	at := time.Unix(1e9, 0)
	limited := func(cpu string) *corev1.Pod {
		limits := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu)}
		return &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Limits: limits}}}}}
	}
	sized := func(size string) *corev1.Pod {
		source := corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{SizeLimit: new(resource.MustParse(size))}}
		return &corev1.Pod{Spec: corev1.PodSpec{Volumes: []corev1.Volume{{VolumeSource: source}}}}
	}
	with := func(meta metav1.ObjectMeta) *corev1.Pod { return &corev1.Pod{ObjectMeta: meta} }
	loose := func(value any) *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{"spec": value}}
	}
	objects := []runtime.Object{
		nil, (*corev1.Pod)(nil), &corev1.Pod{}, &corev1.Service{},
		limited("1"), limited("1000m"), limited("2"), sized("1Ki"), sized("1024"), sized("1k"),
		with(metav1.ObjectMeta{Labels: map[string]string{}, Finalizers: []string{}}),
		with(metav1.ObjectMeta{Labels: map[string]string{"a": ""}}), with(metav1.ObjectMeta{Labels: map[string]string{"b": ""}}),
		with(metav1.ObjectMeta{Finalizers: []string{"a"}}), with(metav1.ObjectMeta{Finalizers: []string{"b"}}),
		with(metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(at.UTC())}),
		with(metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(at.In(time.FixedZone("east", 3600)))}),
		with(metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(at.Add(1))}), with(metav1.ObjectMeta{DeletionTimestamp: &metav1.Time{}}),
		with(metav1.ObjectMeta{Generation: 1}), &corev1.Pod{Spec: corev1.PodSpec{HostPID: true}},
		loose([]any{}), loose([]any(nil)), loose(int64(1)), loose(1.0),
	}
	// Filled objects reach every type that the API has.
	filler := randfill.New().RandSource(rand.NewSource(1)).NilChance(0.1).NumElements(0, 2).Funcs(func(*metav1.FieldsV1, randfill.Continue) {})
	for range 5 {
		for _, object := range []runtime.Object{&v1alpha1.Rollout{}, &v1alpha1.Experiment{}, &v1alpha1.AnalysisRun{}} {
			filler.Fill(object)
			objects = append(objects, object, object.DeepCopyObject())
		}
	}
	for i, a := range objects {
		for j, b := range objects {
			if got, want := Semantic(a, b), equality.Semantic.DeepEqual(a, b); got != want {
				t.Errorf("objects %d and %d: got %t, want %t", i, j, got, want)
			}
		}
	}
}
