package controller

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	jsonpatch "github.com/evanphx/json-patch/v5"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

type jsonObject = map[string]json.RawMessage

// mergePatch returns a JSON merge patch that makes the change from before to after, and that the API
// server accepts only at this resourceVersion. Fields that our types or caches lack are not in it.
func mergePatch(before, after rollout.Object, resourceVersion string) ([]byte, error) {
	if resourceVersion == "" {
		return nil, errors.New("an update needs a resourceVersion")
	}
	was, is := changedParts(before, after)
	from, fromErr := json.Marshal(was)
	to, toErr := json.Marshal(is)
	if err := errors.Join(fromErr, toErr); err != nil {
		return nil, fmt.Errorf("encode the object: %w", err)
	}
	difference, err := jsonpatch.CreateMergePatch(from, to)
	if err != nil {
		return nil, fmt.Errorf("compute the patch: %w", err)
	}

	patch, metadata := jsonObject{}, jsonObject{}
	if err := json.Unmarshal(difference, &patch); err != nil {
		return nil, err
	}
	if changed, ok := patch["metadata"]; ok {
		if err := json.Unmarshal(changed, &metadata); err != nil {
			return nil, err
		}
	}
	if len(after.GetAnnotations()) == 0 && len(before.GetAnnotations()) > 0 {
		// A null for the whole map would also delete the annotation that the caches leave out.
		removed := jsonObject{}
		for key := range before.GetAnnotations() {
			removed[key] = nil
		}
		if metadata["annotations"], err = json.Marshal(removed); err != nil {
			return nil, err
		}
	}
	if metadata["resourceVersion"], err = json.Marshal(resourceVersion); err != nil {
		return nil, err
	}
	if patch["metadata"], err = json.Marshal(metadata); err != nil {
		return nil, err
	}
	return json.Marshal(patch)
}

// parts is an object without what an update leaves alone.
type parts struct {
	Metadata any `json:"metadata,omitempty"`
	Spec     any `json:"spec,omitempty"`
	Status   any `json:"status,omitempty"`
}

// changedParts returns values with the same difference as before and after. Most of a Rollout or a
// ReplicaSet stays as it is, and is much cheaper to compare than to encode.
func changedParts(before, after rollout.Object) (was, is any) {
	var from, to parts
	switch after := after.(type) {
	case *v1alpha1.Rollout:
		before := before.(*v1alpha1.Rollout)
		from.Metadata, to.Metadata = changedFields(&before.ObjectMeta, &after.ObjectMeta)
		from.Spec, to.Spec = changedFields(&before.Spec, &after.Spec)
		from.Status, to.Status = changedFields(&before.Status, &after.Status)
	case *appsv1.ReplicaSet:
		before := before.(*appsv1.ReplicaSet)
		from.Metadata, to.Metadata = changedFields(&before.ObjectMeta, &after.ObjectMeta)
		from.Spec, to.Spec = changedFields(&before.Spec, &after.Spec)
	default:
		return before, after
	}
	return from, to
}

// changedFields returns two structs that have only the fields which differ, or nothing if none does.
func changedFields[T any](before, after *T) (was, is any) {
	from, to := reflect.ValueOf(before).Elem(), reflect.ValueOf(after).Elem()
	for i := range from.NumField() {
		if reflect.DeepEqual(from.Field(i).Addr().Interface(), to.Field(i).Addr().Interface()) {
			continue
		}
		if was == nil {
			was, is = new(T), new(T)
		}
		reflect.ValueOf(was).Elem().Field(i).Set(from.Field(i))
		reflect.ValueOf(is).Elem().Field(i).Set(to.Field(i))
	}
	return was, is
}
