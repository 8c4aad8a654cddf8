package controller

import (
	"encoding/json"
	"errors"
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/outrigger-cd/outrigger/internal/rollout"
)

type jsonObject = map[string]json.RawMessage

// mergePatch returns a JSON merge patch that makes the change from before to after, and that the API
// server accepts only at this resourceVersion. Fields that our types or caches lack are not in it.
func mergePatch(before, after rollout.Object, resourceVersion string) ([]byte, error) {
	if resourceVersion == "" {
		return nil, errors.New("an update needs a resourceVersion")
	}
	from, fromErr := json.Marshal(before)
	to, toErr := json.Marshal(after)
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
