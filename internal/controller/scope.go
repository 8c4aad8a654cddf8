package controller

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// scope is the set of Rollouts, runs and experiments that this controller manages.
type scope struct {
	namespace string // Empty for all.
	instance  labels.Selector
}

func newScope(options Options) (scope, error) {
	operator, values := selection.DoesNotExist, []string(nil)
	if options.InstanceID != "" {
		operator, values = selection.Equals, []string{options.InstanceID}
	}
	instance, err := labels.NewRequirement(v1alpha1.InstanceIDLabel, operator, values)
	if err != nil {
		return scope{}, fmt.Errorf("the instance id %q must be a valid label value: %w", options.InstanceID, err)
	}
	return scope{namespace: options.WatchNamespace, instance: labels.NewSelector().Add(*instance)}, nil
}

func (s scope) includes(object metav1.Object) bool {
	return s.instance.Matches(labels.Set(object.GetLabels()))
}

func (s scope) String() string {
	return fmt.Sprintf("%s in %s", s.instance, cmp.Or(s.namespace, "all namespaces"))
}
