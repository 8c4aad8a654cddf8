package controller

import (
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

func TestMergePatch(t *testing.T) {
	service := func(annotations map[string]string) *corev1.Service {
		return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "web", ResourceVersion: "5", Annotations: annotations}}
	}
	withStatus := func(status v1alpha1.RolloutStatus) *v1alpha1.Rollout { return &v1alpha1.Rollout{Status: status} }
	for _, test := range []struct {
		name          string
		before, after rollout.Object
		want          string
	}{
		{"no change is only the guard", service(nil), service(nil), `{"metadata":{"resourceVersion":"7"}}`},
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
