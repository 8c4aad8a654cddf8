package controller

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

func TestListIsTrimmedAndNeverTakenInPart(t *testing.T) {
	sent := &appsv1.ReplicaSetList{ListMeta: metav1.ListMeta{ResourceVersion: "7", Continue: "more"}}
	want := &internalversion.List{ListMeta: sent.ListMeta}
	for _, name := range []string{"a", "b", "c"} {
		rs := appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"app": name}}}
		want.Items = append(want.Items, rs.DeepCopy())
		rs.Spec.Template.Spec.Containers = []corev1.Container{{Image: strings.Repeat(name, 200)}}
		sent.Items = append(sent.Items, rs)
	}
	for _, format := range []string{runtime.ContentTypeProtobuf, runtime.ContentTypeJSON} {
		info, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), format)
		data, err := runtime.Encode(scheme.Codecs.WithoutConversion().EncoderForVersion(info.Serializer, appsv1.SchemeGroupVersion), sent)
		if err != nil {
			t.Fatal(err)
		}
		for length := range len(data) + 1 {
			got, err := readList(bytes.NewReader(data[:length]), &appsv1.ReplicaSet{})
			if err != nil && length < len(data) {
				continue
			}
			if diff := cmp.Diff(runtime.Object(want), got); diff != "" {
				t.Fatalf("%s, %d of %d bytes: %v, -want +got:\n%s", format, length, len(data), err, diff)
			}
		}
	}
}

func TestListOutlastsAnUndecodableRollout(t *testing.T) {
	for items, want := range map[string]int{`null`: 0, `[]`: 0, `[{"spec":{"restartAt":"soon"}},` + settledJSON(t) + `]`: 2} {
		got, err := readList(strings.NewReader(`{"items":`+items+`,"metadata":{"resourceVersion":"7"}}`), &lenientRollout{})
		if err != nil {
			t.Fatal(err)
		}
		list := got.(*internalversion.List)
		if len(list.Items) != want || list.ResourceVersion != "7" {
			t.Fatalf("want %d items at version 7; got %+v", want, list)
		}
		for i, item := range list.Items {
			if ro := item.(*lenientRollout); (ro.undecodable != nil) != (i == 0) || ro.ManagedFields != nil {
				t.Errorf("item %d is %+v", i, ro)
			}
		}
	}
}
