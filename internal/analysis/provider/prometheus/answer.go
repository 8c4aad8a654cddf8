package prometheus

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// answer is the envelope of the HTTP API.
type answer struct {
	Status    string   `json:"status"`
	ErrorType string   `json:"errorType"`
	Error     string   `json:"error"`
	Warnings  []string `json:"warnings"`
	// Partial is how VictoriaMetrics says that some of its storage did not answer.
	Partial bool `json:"isPartial"`
	Data    struct {
		Type   string          `json:"resultType"`
		Result json.RawMessage `json:"result"`
	} `json:"data"`
}

type series struct {
	Value      *sample         `json:"value"`
	Values     []*sample       `json:"values"`
	Histogram  json.RawMessage `json:"histogram"`
	Histograms json.RawMessage `json:"histograms"`
}

// sample is written as [time, "number"].
type sample float64

var errSample = errors.New(`a sample is not of the form [time, "number"]`)

func (s *sample) UnmarshalJSON(data []byte) error {
	var pair []json.RawMessage
	var text string
	if json.Unmarshal(data, &pair) != nil || len(pair) != 2 || json.Unmarshal(pair[1], &text) != nil {
		return errSample
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return errSample
	}
	*s = sample(number)
	return nil
}

// result returns a float64 for a scalar, and otherwise all samples in one list.
func (a *answer) result() (any, error) {
	switch {
	case a.Status == "error":
		return nil, fmt.Errorf("the query failed: %s: %s", a.ErrorType, a.Error)
	case a.Status != "success" || len(a.Data.Result) == 0:
		return nil, errors.New("the reply is not a Prometheus query result")
	case a.Partial:
		return nil, errors.New("the server says that its result is partial")
	case a.Data.Type == "scalar":
		var value sample
		err := value.UnmarshalJSON(a.Data.Result)
		return float64(value), err
	case a.Data.Type != "vector" && a.Data.Type != "matrix":
		return nil, fmt.Errorf("the query gives a %q, but must give a scalar, a vector or a matrix", a.Data.Type)
	}

	var all []series
	if err := json.Unmarshal(a.Data.Result, &all); err != nil {
		return nil, fmt.Errorf("reading the %s: %w", a.Data.Type, err)
	}
	numbers := []float64{}
	for _, one := range all {
		if one.Histogram != nil || one.Histograms != nil {
			return nil, errors.New("the query gives a native histogram; make it a number, as with histogram_quantile")
		}
		if a.Data.Type == "vector" {
			one.Values = []*sample{one.Value}
		}
		for _, value := range one.Values {
			if value == nil { // Read as 0, it would be a perfect error rate.
				return nil, errSample
			}
			numbers = append(numbers, float64(*value))
		}
	}
	return numbers, nil
}

// annotation matches what PromQL itself says about a query. Any other warning comes from storage.
var annotation = regexp.MustCompile(`^PromQL (info|warning)\b|^\d+ more (\w+ )?annotations omitted$`)

// missing returns the first warning that part of the data was not read, or "".
func (a *answer) missing() string {
	for _, warning := range a.Warnings {
		if warning != "" && !annotation.MatchString(warning) {
			return warning
		}
	}
	return ""
}

func (a *answer) remarks() []string {
	if len(a.Warnings) == 0 {
		return nil
	}
	return []string{"Prometheus warns: " + strings.Join(a.Warnings, "; ")}
}
