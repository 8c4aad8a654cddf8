package datadog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
)

// seriesReply is the answer of /api/v1/query.
type seriesReply struct {
	Status string `json:"status"`
	Error  string `json:"error"`
	Series []struct {
		Points [][2]*float64 `json:"pointlist"` // time, value
	} `json:"series"`
}

// result is the newest value of the first series, or nil if it has none.
func (r *seriesReply) result() (any, error) {
	if r.Status != "ok" || r.Error != "" {
		return nil, fmt.Errorf("the query failed: %s", cmp.Or(r.Error, fmt.Sprintf("its status is %q", r.Status)))
	}
	if len(r.Series) == 0 {
		return nil, nil
	}
	// A bucket in which nothing has arrived yet is null, which is not zero.
	for _, point := range slices.Backward(r.Series[0].Points) {
		if point[1] != nil {
			return *point[1], nil
		}
	}
	return nil, nil
}

// scalarReply is the answer of /api/v2/query/scalar.
type scalarReply struct {
	Errors string `json:"errors"`
	Data   *struct {
		Attributes struct {
			Columns []struct {
				Type   string          `json:"type"`
				Values json.RawMessage `json:"values"` // tags for a group, else numbers
			} `json:"columns"`
		} `json:"attributes"`
	} `json:"data"`
}

// result is a number, a list with a number for each group, or nil if there is no value at all.
func (r *scalarReply) result() (any, error) {
	if r.Errors != "" {
		return nil, fmt.Errorf("the query failed: %s", r.Errors)
	}
	if r.Data == nil {
		return nil, errors.New("the reply has neither data nor errors")
	}
	var values []*float64
	grouped, columns := false, 0
	for _, column := range r.Data.Attributes.Columns {
		if column.Type == "group" {
			grouped = true
			continue
		}
		if columns++; columns > 1 {
			return nil, errors.New("the reply has several columns of numbers: combine the queries in a formula")
		}
		if len(column.Values) == 0 {
			continue
		}
		if err := json.Unmarshal(column.Values, &values); err != nil {
			return nil, fmt.Errorf("reading the reply's values: %w", err)
		}
	}
	if !slices.ContainsFunc(values, func(v *float64) bool { return v != nil }) {
		return nil, nil
	}
	if !grouped && len(values) == 1 {
		return *values[0], nil
	}
	// A group without a value stays in the list, or all(result, ...) would pass on the others alone.
	list := make([]float64, len(values))
	for i, v := range values {
		list[i] = math.NaN()
		if v != nil {
			list[i] = *v
		}
	}
	return list, nil
}
