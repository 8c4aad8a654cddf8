package datadog

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strings"
)

// maxGroupsText is below the size at which the status cuts metadata, so that the list stays valid JSON.
const maxGroupsText = 900

type group struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}

// groups is the metadata that says whose values a grouped result holds, highest first.
func (r *scalarReply) groups(values []float64) map[string]string {
	tags := make([][]string, len(values))
	for _, column := range r.Data.Attributes.Columns {
		var rows [][]string
		if column.Type != "group" || json.Unmarshal(column.Values, &rows) != nil || len(rows) != len(values) {
			continue
		}
		for i, row := range rows {
			tags[i] = append(tags[i], row...)
		}
	}
	var all []group
	for i, value := range values {
		if len(tags[i]) > 0 && !math.IsNaN(value) {
			all = append(all, group{strings.Join(tags[i], ","), value})
		}
	}
	if len(all) == 0 {
		return nil
	}
	slices.SortStableFunc(all, func(a, b group) int { return cmp.Compare(b.Value, a.Value) })

	metadata, room := map[string]string{}, maxGroupsText
	var entries []string
	for _, g := range all {
		entry, _ := json.Marshal(g) // The value came from JSON.
		if room -= len(entry) + 1; room < 0 {
			metadata["groups_truncated"] = "true"
			break
		}
		entries = append(entries, string(entry))
	}
	metadata["groups"] = "[" + strings.Join(entries, ",") + "]"
	return metadata
}
