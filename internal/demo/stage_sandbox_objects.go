package demo

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/internal/manifest"
)

var crdKind = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}

// callingOut are the kinds that make the API server depend on another server, which the sandbox does not run.
var callingOut = []schema.GroupKind{
	{Group: "admissionregistration.k8s.io", Kind: "MutatingWebhookConfiguration"},
	{Group: "admissionregistration.k8s.io", Kind: "ValidatingWebhookConfiguration"},
	{Group: "apiregistration.k8s.io", Kind: "APIService"},
}

// createOthers creates everything but the Rollouts and their templates, beginning with what the rest may need.
func (st *sandboxStage) createOthers(ctx context.Context, in *input) (notes []string, err error) {
	rank := func(d manifest.Document) int {
		if kind := kindOf(d); kind == namespaceKind || kind == crdKind {
			return 0
		}
		return 1
	}
	defined := map[schema.GroupKind]bool{}
	for _, d := range slices.SortedStableFunc(slices.Values(in.others), func(a, b manifest.Document) int { return rank(a) - rank(b) }) {
		if slices.Contains(callingOut, kindOf(d)) {
			notes = append(notes, noteOn(d, "left out, because the server that it calls does not run here."))
			continue
		}
		switch err := st.create(ctx, d.Portable(), defined[kindOf(d)]); {
		case meta.IsNoMatchError(err):
			notes = append(notes, noteOn(d, "left out, because the sandbox has no CRD or API for %s %s.", d.Object.GetAPIVersion(), d.Object.GetKind()))
		case apierrors.IsAlreadyExists(err):
			notes = append(notes, noteOn(d, "left out, because the sandbox has its own."))
		case err != nil:
			return notes, errorAt(d, "", err)
		case kindOf(d) == crdKind:
			group, _, _ := unstructured.NestedString(d.Object.Object, "spec", "group")
			kind, _, _ := unstructured.NestedString(d.Object.Object, "spec", "names", "kind")
			defined[schema.GroupKind{Group: group, Kind: kind}] = true
		}
	}
	return notes, nil
}

// create waits for the object's kind to be served if its CRD is new.
func (st *sandboxStage) create(ctx context.Context, object *unstructured.Unstructured, newCRD bool) error {
	namespaced, err := st.client.IsObjectNamespaced(object)
	if newCRD && meta.IsNoMatchError(err) {
		// Running out of time leaves the last answer in err.
		_ = wait.PollUntilContextTimeout(ctx, tick, 5*time.Second, false, func(context.Context) (bool, error) {
			namespaced, err = st.client.IsObjectNamespaced(object)
			return !meta.IsNoMatchError(err), nil
		})
	}
	if err != nil {
		return err
	}
	if namespaced {
		object.SetNamespace(cmp.Or(object.GetNamespace(), corev1.NamespaceDefault))
		if err := st.ensureNamespace(ctx, object.GetNamespace()); err != nil {
			return err
		}
	}
	return st.client.Create(ctx, object)
}

func (st *sandboxStage) ensureNamespace(ctx context.Context, name string) error {
	err := st.client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
	if client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("create its namespace: %w", err)
	}
	return nil
}
