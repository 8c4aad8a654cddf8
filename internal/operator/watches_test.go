package operator

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestReportingAnErrorAgainStartsNoPass(t *testing.T) {
	manager := func(generation int64, reason, message string) *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{
			"kind": "RolloutManager", "metadata": map[string]any{"generation": generation},
			"status": map[string]any{"conditions": []any{map[string]any{"type": "Reconciled", "reason": reason, "message": message}}},
		}}
	}
	failed := manager(1, "ErrorOccurred", "request 1 was denied")
	for _, c := range []struct {
		name        string
		old, object *unstructured.Unstructured
		news        bool
	}{
		{"the error in other words", failed, manager(1, "ErrorOccurred", "request 2 was denied"), false},
		{"a new spec", failed, manager(2, "ErrorOccurred", "request 1 was denied"), true},
		{"the first error", manager(1, "Success", ""), failed, true},
		{"the error has gone", failed, manager(1, "Success", ""), true},
	} {
		if got := isNews(c.old, c.object, "home"); got != c.news {
			t.Errorf("%s: news is %t", c.name, got)
		}
	}
}
