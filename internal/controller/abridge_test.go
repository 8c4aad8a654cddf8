package controller

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/randfill"
)

// throughTheWire returns an object as the general decoder reads it, and as the watch of ReplicaSets does.
func throughTheWire(t *testing.T, sent runtime.Object) (whole, abridged runtime.Object) {
	t.Helper()
	codecs := scheme.Codecs.WithoutConversion()
	info, _ := runtime.SerializerInfoForMediaType(codecs.SupportedMediaTypes(), runtime.ContentTypeProtobuf)
	data, err := runtime.Encode(codecs.EncoderForVersion(info.Serializer, appsv1.SchemeGroupVersion), sent)
	if err == nil {
		whole, err = runtime.Decode(codecs.DecoderToVersion(info.Serializer, nil), data)
	}
	if err == nil {
		abridged, err = runtime.Decode(abridgingCodec{codecs}.DecoderToVersion(info.Serializer, nil), data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return whole, abridged
}

func TestAbridgingLosesOnlyWhatTrimDrops(t *testing.T) {
	for seed := range int64(50) {
		sent := &appsv1.ReplicaSet{}
		randfill.NewWithSeed(seed).NilChance(0.1).NumElements(1, 2).Fill(sent)
		whole, abridged := throughTheWire(t, sent)
		rs := abridged.(*appsv1.ReplicaSet)
		if pod := rs.Spec.Template.Spec; rs.ManagedFields != nil || !cmp.Equal(pod, corev1.PodSpec{Affinity: pod.Affinity}) {
			t.Fatalf("seed %d: it was not abridged: %+v", seed, rs)
		}
		want, _ := trim(whole)
		got, _ := trim(abridged)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("seed %d: -want +got:\n%s", seed, diff)
		}
	}
}

func TestTheErrorOfAWatchIsNotAbridged(t *testing.T) {
	whole, abridged := throughTheWire(t, &metav1.Status{Status: "\x1a\x04\x12\x02\x08\x01", Reason: metav1.StatusReasonExpired})
	if diff := cmp.Diff(whole, abridged); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
