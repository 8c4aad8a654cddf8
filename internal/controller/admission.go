package controller

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// rejection is a failed Create, which Decide has an answer to.
type rejection struct {
	error
	kind, name string
	// admission is nil if the name is taken.
	admission *rollout.Admission
}

func (a *api) createReplicaSet(ctx context.Context, rs *appsv1.ReplicaSet) (rollout.Object, error) {
	created, err := a.builtin.AppsV1().ReplicaSets(rs.Namespace).Create(ctx, rs, metav1.CreateOptions{})
	return created, rejected(replicaSetKind, rs.Name, err)
}

// rejected turns the error of a Create into a rejection, unless it may pass by itself.
func rejected(kind, name string, err error) error {
	if admission := objection(err); admission != nil || apierrors.IsAlreadyExists(err) {
		return &rejection{error: err, kind: kind, name: name, admission: admission}
	}
	return err
}

// dryRun asks what the API server makes of a ReplicaSet. An error means that it gave no verdict.
func (a *api) dryRun(ctx context.Context, rs *appsv1.ReplicaSet) (*rollout.Admission, error) {
	client := a.builtin.AppsV1().ReplicaSets(rs.Namespace)
	options := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}
	admitted, err := client.Create(ctx, rs, options)
	if apierrors.IsAlreadyExists(err) {
		// The question is about the template, so any free name will do.
		rs = rs.DeepCopy()
		rs.Name, rs.GenerateName = "", rs.Name
		admitted, err = client.Create(ctx, rs, options)
	}
	if err == nil {
		return &rollout.Admission{Template: &admitted.Spec.Template}, nil
	}
	if admission := objection(err); admission != nil {
		return admission, nil
	}
	return nil, fmt.Errorf("check the pod template with a dry run: %w", err)
}

// objection returns the API server's verdict against an object, or nil if err is not one.
func objection(err error) *rollout.Admission {
	failure, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || isRoutine(err) {
		return nil
	}
	status := failure.Status()
	switch status.Code {
	case http.StatusUnauthorized, http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return nil
	}
	if status.Code < http.StatusBadRequest || status.Code >= http.StatusInternalServerError {
		return nil
	}
	// An admission policy also answers Invalid, but names no field. Its verdict can change while the spec does not.
	if details := status.Details; apierrors.IsInvalid(err) && details != nil && len(details.Causes) > 0 && details.Causes[0].Field != "" {
		return &rollout.Admission{Invalid: details.Causes[0].Field + ": " + details.Causes[0].Message}
	}
	return &rollout.Admission{Refused: err.Error()}
}
