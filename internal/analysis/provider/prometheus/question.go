package prometheus

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
)

// question returns the endpoint to ask and its parameters. An instant query is left to the server's clock,
// which is the one that stamped the samples.
func question(spec *v1alpha1.PrometheusMetric) (string, url.Values, error) {
	if strings.TrimSpace(spec.Query) == "" {
		return "", nil, errors.New("prometheus.query is empty")
	}
	form := url.Values{"query": {spec.Query}}
	period := spec.RangeQuery
	if period == nil {
		return "query", form, nil
	}
	start, err := instant(period.Start)
	if err != nil {
		return "", nil, fmt.Errorf("prometheus.rangeQuery.start: %w", err)
	}
	end, err := instant(period.End)
	if err != nil {
		return "", nil, fmt.Errorf("prometheus.rangeQuery.end: %w", err)
	}
	if end.Before(start) {
		return "", nil, errors.New("prometheus.rangeQuery.end is before start")
	}
	step, err := time.ParseDuration(string(period.Step))
	if err != nil || step <= 0 {
		return "", nil, fmt.Errorf("prometheus.rangeQuery.step is %q, but must be a positive duration such as 1m", period.Step)
	}
	seconds := func(milliseconds int64) string { return strconv.FormatFloat(float64(milliseconds)/1000, 'f', -1, 64) }
	form.Set("start", seconds(start.UnixMilli()))
	form.Set("end", seconds(end.UnixMilli()))
	form.Set("step", seconds(step.Milliseconds()))
	return "query_range", form, nil
}

func instant(expression string) (time.Time, error) {
	value, err := analysis.Evaluate(expression, nil)
	if at, ok := value.(time.Time); ok && err == nil {
		return at, nil
	}
	if err == nil {
		err = fmt.Errorf("it gives a %T", value)
	}
	return time.Time{}, fmt.Errorf(`%w; write a time, such as now() - duration("10m")`, err)
}
