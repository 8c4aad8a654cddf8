package controller

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/manifest"
	"github.com/outrigger-cd/outrigger/internal/quantity"
)

// lenientRollout is a Rollout whose decoding does not fail. The CRD lets in values that the Go types
// cannot hold, such as "maxSurge: 99999999999", and one of them would break the list and the watch for all.
type lenientRollout struct {
	v1alpha1.Rollout
	// undecodable, when set, means that there is no spec, and only the readable fields of the status.
	undecodable error
}

// The other kinds are read in the same way.
type (
	lenientRun struct {
		v1alpha1.AnalysisRun
		undecodable error
		// compact means that most of the spec and the measurements was left out, so it must not be judged.
		compact bool
	}
	lenientExperiment struct {
		v1alpha1.Experiment
		undecodable error
	}
	// lenientTemplate is also a ClusterAnalysisTemplate, which differs only in having no namespace.
	lenientTemplate struct {
		v1alpha1.AnalysisTemplate
		undecodable error
	}
)

type lenientList[T runtime.Object] struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`

	Items []T `json:"items"`
}

func (r *lenientRollout) UnmarshalJSON(data []byte) (err error) {
	r.undecodable, err = salvage(data, &r.Rollout)
	return err
}

func (r *lenientRun) UnmarshalJSON(data []byte) (err error) {
	r.undecodable, err = salvage(data, &r.AnalysisRun)
	return err
}

func (e *lenientExperiment) UnmarshalJSON(data []byte) (err error) {
	e.undecodable, err = salvage(data, &e.Experiment)
	return err
}

func (t *lenientTemplate) UnmarshalJSON(data []byte) (err error) {
	t.undecodable, err = salvage(data, &t.AnalysisTemplate)
	return err
}

// salvage decodes all of an object or else, with the reason, its metadata and the readable fields of its status.
func salvage[T any](data []byte, into *T) (undecodable, err error) {
	var empty T
	if *into = empty; decodeStored(data, into) == nil {
		return nil, nil
	}
	// Kubernetes' own decoder has the last word on what is readable.
	*into = empty
	failure := quantity.Unmarshal(data, into)
	if failure == nil {
		return nil, nil
	}

	var parts struct {
		metav1.TypeMeta `json:",inline"`
		Metadata        metav1.ObjectMeta `json:"metadata"`
		Status          jsonObject        `json:"status"`
	}
	if err := kjson.Unmarshal(data, &parts); err != nil {
		return nil, err // The API server checks these itself, so this is not a stored object.
	}
	maps.DeleteFunc(parts.Status, func(name string, value json.RawMessage) bool {
		field, err := json.Marshal(map[string]jsonObject{"status": {name: value}})
		return err != nil || kjson.Unmarshal(field, new(T)) != nil
	})
	readable, err := json.Marshal(parts)
	if err != nil {
		return nil, err
	}
	*into = empty
	return locate[T](data, failure), kjson.Unmarshal(readable, into)
}

// locate names the field at fault, which the decoder's own error often does not.
func locate[T any](data []byte, failure error) error {
	var object unstructured.Unstructured
	if kjson.Unmarshal(data, &object.Object) != nil {
		return failure
	}
	err := manifest.Document{Object: &object}.Into(new(T))
	if located, ok := errors.AsType[*manifest.Error](err); ok {
		return fmt.Errorf("%s: %w", located.Field, located.Err)
	}
	return failure
}

func (r *lenientRollout) DeepCopyObject() runtime.Object {
	return &lenientRollout{Rollout: *r.DeepCopy(), undecodable: r.undecodable}
}

func (r *lenientRun) DeepCopyObject() runtime.Object {
	return &lenientRun{AnalysisRun: *r.DeepCopy(), undecodable: r.undecodable, compact: r.compact}
}

func (e *lenientExperiment) DeepCopyObject() runtime.Object {
	return &lenientExperiment{Experiment: *e.DeepCopy(), undecodable: e.undecodable}
}

func (t *lenientTemplate) DeepCopyObject() runtime.Object {
	return &lenientTemplate{AnalysisTemplate: *t.DeepCopy(), undecodable: t.undecodable}
}

func (l *lenientList[T]) DeepCopyObject() runtime.Object {
	out := &lenientList[T]{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy()}
	for _, item := range l.Items {
		out.Items = append(out.Items, item.DeepCopyObject().(T))
	}
	return out
}
