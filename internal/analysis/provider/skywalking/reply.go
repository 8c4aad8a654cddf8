package skywalking

import (
	"fmt"
	"maps"
	"slices"
)

// inspect looks at the answer to each field of a query. An expression that the server cannot
// evaluate is reported in the answer's own error field, not among the GraphQL errors.
func inspect(data map[string]any) (noData bool, err error) {
	for _, name := range slices.Sorted(maps.Keys(data)) {
		answer, _ := data[name].(map[string]any)
		if reason, _ := answer["error"].(string); reason != "" {
			return false, fmt.Errorf("%s failed: %s", name, reason)
		}
		noData = noData || empty(data[name])
	}
	return noData, nil
}

// empty reports whether a part of an answer holds no measured value. Labels and ids are not values.
func empty(part any) bool {
	switch part := part.(type) {
	case nil:
		return true
	case []any:
		return !slices.ContainsFunc(part, func(item any) bool { return !empty(item) })
	case map[string]any:
		// readMetricsValues fills a gap with a default value and sets this flag.
		if part["isEmptyValue"] == true {
			return true
		}
		for _, key := range []string{"results", "values", "value"} {
			if inner, ok := part[key]; ok {
				return empty(inner)
			}
		}
		return empty(slices.Collect(maps.Values(part)))
	}
	return false
}
