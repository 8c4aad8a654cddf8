package subscription

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/outrigger-cd/outrigger/internal/quantity"
)

// fields is a JSON object. Decisions are made on Go types and written to these, so that whatever the
// config does not touch stays as it was written.
type fields = map[string]any

// Apply changes a Deployment as OLM would. It warns about what had no effect, and about what OLM v0 would
// do differently.
func (s *Subscription) Apply(deployment *unstructured.Unstructured) (warnings []error, err error) {
	config := s.Config
	if config == nil {
		return nil, nil
	}
	var before appsv1.Deployment
	if err := quantity.FromUnstructured(deployment.Object, &before); err != nil {
		return nil, fmt.Errorf("read Deployment %s: %w", deployment.GetName(), err)
	}
	warn := func(field, message string) {
		warnings = append(warnings, s.ErrorAt("spec.config."+field, "in Deployment "+before.Name+", "+message))
	}
	template := child(child(deployment.Object, "spec"), "template")
	pod, was := child(template, "spec"), before.Spec.Template.Spec

	containers, _ := pod["containers"].([]any)
	for i, item := range containers {
		container, ok := item.(fields)
		if !ok {
			return nil, fmt.Errorf("read Deployment %s: spec.template.spec.containers[%d] is empty", before.Name, i)
		}
		config.applyToContainer(container, was.Containers[i])
	}
	merge(pod, "tolerations", was.Tolerations, config.Tolerations, identical)
	merge(pod, "volumes", was.Volumes, config.Volumes, func(a, b corev1.Volume) bool { return a.Name == b.Name })
	if config.NodeSelector != nil {
		set(pod, "nodeSelector", config.NodeSelector)
	}
	for _, difference := range overrideAffinity(pod, was.Affinity, config.Affinity) {
		warn(difference.field, difference.message)
	}
	for _, key := range slices.Sorted(maps.Keys(config.Annotations)) {
		for _, object := range []fields{deployment.Object, template} {
			annotations := child(child(object, "metadata"), "annotations")
			if existing, ok := annotations[key]; !ok {
				annotations[key] = config.Annotations[key]
			} else if existing != config.Annotations[key] {
				warn("annotations."+key, "the annotation is already set, and keeps its value")
			}
		}
	}
	return warnings, nil
}

func (c *Config) applyToContainer(container fields, was corev1.Container) {
	mergeEnv(container, was.Env, c.Env)
	merge(container, "envFrom", was.EnvFrom, c.EnvFrom, identical)
	merge(container, "volumeMounts", was.VolumeMounts, c.VolumeMounts, func(a, b corev1.VolumeMount) bool { return a.Name == b.Name })
	if c.Resources != nil {
		set(container, "resources", c.Resources)
	}
}

// merge puts each given item in the place of the first existing one that it matches, or at the end. Given
// items are not matched with each other, so one new volume can be mounted twice.
func merge[T any](parent fields, key string, existing, given []T, match func(a, b T) bool) {
	list, _ := parent[key].([]any)
	for _, item := range given {
		switch at := slices.IndexFunc(existing, func(other T) bool { return match(other, item) }); {
		case at < 0:
			list = append(list, toJSON(item))
		case !identical(existing[at], item):
			list[at] = toJSON(item)
		}
		parent[key] = list
	}
}

// mergeEnv differs from merge where a name is repeated: the last one counts, as it does in a pod.
func mergeEnv(container fields, existing, given []corev1.EnvVar) {
	list, _ := container["env"].([]any)
	existing = slices.Clone(existing)
	for _, variable := range given {
		named := func(other corev1.EnvVar) bool { return other.Name == variable.Name }
		if !slices.ContainsFunc(existing, named) {
			existing, list = append(existing, variable), append(list, nil)
		}
		for i := range existing {
			if named(existing[i]) {
				list[i] = toJSON(variable)
			}
		}
		container["env"] = list
	}
}

func identical[T any](a, b T) bool { return reflect.DeepEqual(a, b) }

// child returns the object under key, which it adds if there is none.
func child(parent fields, key string) fields {
	object, _ := parent[key].(fields)
	if object == nil {
		object = fields{}
		parent[key] = object
	}
	return object
}

// set writes a struct or a map under key, or removes the key if that is nil or empty.
func set[T any](parent fields, key string, value T) {
	if object, _ := toJSON(value).(fields); len(object) > 0 {
		parent[key] = object
	} else {
		delete(parent, key)
	}
}

// toJSON is for Kubernetes' own types, which always encode.
func toJSON[T any](value T) (decoded any) {
	encoded, err := json.Marshal(value)
	if err == nil {
		err = utiljson.Unmarshal(encoded, &decoded)
	}
	if err != nil {
		panic(err)
	}
	return decoded
}
