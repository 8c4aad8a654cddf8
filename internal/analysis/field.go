package analysis

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// pathStep matches the start of a path: ['key'], ["key"], [key] or a name, with any dot before it.
var pathStep = regexp.MustCompile(`^\.?(?:\['([^']*)'\]|\["([^"]*)"\]|\[([^\]'"]+)\]|([^.\[\]]+))`)

// FieldValue returns the value of a fieldRef: a path of the downward API, or the path to any string,
// number or boolean in the Rollout.
func FieldValue(ro *v1alpha1.Rollout, path string) (string, error) {
	var steps []string
	for rest := path; rest != "" || len(steps) == 0; {
		match := pathStep.FindStringSubmatch(rest)
		if match == nil {
			return "", fmt.Errorf("fieldPath %q is not a path such as metadata.labels['app']", path)
		}
		steps, rest = append(steps, strings.Join(match[1:], "")), rest[len(match[0]):]
	}
	if value, ok := downwardValue(ro, steps); ok {
		return value, nil
	}

	// Every decision reads the metadata's fields, once for each step that names one.
	if steps[0] == "metadata" {
		ro = &v1alpha1.Rollout{ObjectMeta: ro.ObjectMeta}
	}
	object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(ro)
	if err != nil {
		return "", fmt.Errorf("fieldPath %q: %w", path, err)
	}
	var node any = object
	for _, step := range steps {
		parent := node
		node = nil
		switch parent := parent.(type) {
		case map[string]any:
			node = parent[step]
		case []any:
			if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(parent) {
				node = parent[i]
			}
		}
		if node == nil {
			return "", fmt.Errorf("fieldPath %q: the Rollout has no %q there", path, step)
		}
	}
	switch node.(type) {
	case map[string]any, []any:
		return "", fmt.Errorf("fieldPath %q leads to an object or a list, not to a single value", path)
	}
	return fmt.Sprint(node), nil
}

// downwardValue answers as a pod's downward API does, for which a missing label is empty.
func downwardValue(ro *v1alpha1.Rollout, steps []string) (string, bool) {
	if len(steps) < 2 || len(steps) > 3 || steps[0] != "metadata" {
		return "", false
	}
	pairs, ok := map[string]map[string]string{"labels": ro.Labels, "annotations": ro.Annotations}[steps[1]]
	switch {
	case !ok:
		value, ok := map[string]string{"name": ro.Name, "namespace": ro.Namespace, "uid": string(ro.UID)}[steps[1]]
		return value, ok && len(steps) == 2
	case len(steps) == 3:
		return pairs[steps[2]], true
	}
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		lines = append(lines, fmt.Sprintf("%s=%q", key, pairs[key]))
	}
	return strings.Join(lines, "\n"), true
}
