package controller

import (
	"encoding/json"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/manifest"
)

// lenientRollout is a Rollout whose decoding does not fail. The CRD lets in values that the Go types
// cannot hold, such as "maxSurge: 99999999999", and one of them would break the list and the watch for all.
type lenientRollout struct {
	v1alpha1.Rollout
	// undecodable, when set, means that there is no spec, and only the readable fields of the status.
	undecodable error
}

type lenientRolloutList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`

	Items []lenientRollout `json:"items"`
}

func lenientCodecs() runtime.NegotiatedSerializer {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypeWithName(v1alpha1.GroupVersion.WithKind(rolloutKind), &lenientRollout{})
	scheme.AddKnownTypeWithName(v1alpha1.GroupVersion.WithKind(rolloutKind+"List"), &lenientRolloutList{})
	metav1.AddToGroupVersion(scheme, v1alpha1.GroupVersion)
	return serializer.NewCodecFactory(scheme).WithoutConversion()
}

func (r *lenientRollout) UnmarshalJSON(data []byte) error {
	*r = lenientRollout{}
	failure := kjson.Unmarshal(data, &r.Rollout)
	if failure == nil {
		return nil
	}

	var parts struct {
		metav1.TypeMeta `json:",inline"`
		Metadata        metav1.ObjectMeta          `json:"metadata"`
		Status          map[string]json.RawMessage `json:"status"`
	}
	if err := kjson.Unmarshal(data, &parts); err != nil {
		return err // The API server checks these itself, so this is not a stored object.
	}
	r.Rollout = v1alpha1.Rollout{TypeMeta: parts.TypeMeta, ObjectMeta: parts.Metadata, Status: readableStatus(parts.Status)}
	r.undecodable = locate(data, failure)
	return nil
}

func readableStatus(fields map[string]json.RawMessage) v1alpha1.RolloutStatus {
	var status v1alpha1.RolloutStatus
	for name, value := range fields {
		field, err := json.Marshal(map[string]json.RawMessage{name: value})
		// A failed decoding can leave half a value behind, so each is tried on a copy.
		if trial := status.DeepCopy(); err == nil && kjson.Unmarshal(field, trial) == nil {
			status = *trial
		}
	}
	return status
}

// locate names the field at fault, which the decoder's own error often does not.
func locate(data []byte, failure error) error {
	var object unstructured.Unstructured
	if kjson.Unmarshal(data, &object.Object) != nil {
		return failure
	}
	err := manifest.Document{Object: &object}.Into(&v1alpha1.Rollout{})
	if located, ok := errors.AsType[*manifest.Error](err); ok {
		return fmt.Errorf("%s: %w", located.Field, located.Err)
	}
	return failure
}

func (r *lenientRollout) DeepCopyObject() runtime.Object {
	return &lenientRollout{Rollout: *r.DeepCopy(), undecodable: r.undecodable}
}

func (l *lenientRolloutList) DeepCopyObject() runtime.Object {
	out := &lenientRolloutList{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy()}
	for i := range l.Items {
		out.Items = append(out.Items, lenientRollout{Rollout: *l.Items[i].DeepCopy(), undecodable: l.Items[i].undecodable})
	}
	return out
}
