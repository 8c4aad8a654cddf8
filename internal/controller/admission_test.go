package controller

import (
	"context"
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/outrigger-cd/outrigger/internal/rollout"
)

func TestOnlyAVerdictIsAnObjection(t *testing.T) {
	resource, kind := replicaSetResource.GroupResource(), schema.GroupKind{Group: "apps", Kind: "ReplicaSet"}
	quota := apierrors.NewForbidden(resource, "web", errors.New("exceeded quota"))
	policy := apierrors.NewInvalid(kind, "web", nil)
	policy.ErrStatus.Details.Causes = []metav1.StatusCause{{Message: "denied by a policy"}}
	terminating := apierrors.NewForbidden(resource, "web", errors.New("the namespace is being terminated"))
	terminating.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: corev1.NamespaceTerminatingCause}}

	for _, test := range []struct {
		err  error
		want *rollout.Admission
	}{
		{
			apierrors.NewInvalid(kind, "web", field.ErrorList{field.Required(field.NewPath("a", "b"), ""), field.Required(field.NewPath("c"), "")}),
			&rollout.Admission{Invalid: "a.b: Required value"},
		},
		{quota, &rollout.Admission{Refused: quota.Error()}},
		{policy, &rollout.Admission{Refused: policy.Error()}},
		{apierrors.NewBadRequest("denied by a webhook"), &rollout.Admission{Refused: "denied by a webhook"}},
		{nil, nil},
		{terminating, nil},
		{apierrors.NewAlreadyExists(resource, "web"), nil},
		{apierrors.NewUnauthorized("expired"), nil},
		{apierrors.NewTooManyRequests("busy", 1), nil},
		{apierrors.NewInternalError(errors.New("failed calling webhook")), nil},
		{context.DeadlineExceeded, nil},
	} {
		if diff := cmp.Diff(test.want, objection(test.err)); diff != "" {
			t.Errorf("%v (-want +got):\n%s", test.err, diff)
		}
	}
}
