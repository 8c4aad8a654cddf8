package prometheus

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/expr-lang/expr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// question returns the endpoint to ask and its parameters. An instant query is left to the server's clock,
// which is the one that stamped the samples.
func question(spec *v1alpha1.PrometheusMetric, now time.Time) (string, url.Values, error) {
	if strings.TrimSpace(spec.Query) == "" {
		return "", nil, errors.New("prometheus.query is empty")
	}
	form := url.Values{"query": {spec.Query}}
	period := spec.RangeQuery
	if period == nil {
		return "query", form, nil
	}
	start, err := instant(period.Start, now)
	if err != nil {
		return "", nil, fmt.Errorf("prometheus.rangeQuery.start: %w", err)
	}
	end, err := instant(period.End, now)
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

// instant evaluates an expression in which now() is the measurement's time, so that start and end agree on it.
func instant(expression string, now time.Time) (time.Time, error) {
	const hint = `write a time, such as now() - duration("10m")`
	env := map[string]any{"now": func() time.Time { return now }}
	program, err := expr.Compile(expression, expr.Env(env), expr.DisableBuiltin("now"))
	var value any
	if err == nil {
		value, err = expr.Run(program, env)
	}
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		return time.Time{}, fmt.Errorf("%s; %s", reason, hint)
	}
	at, ok := value.(time.Time)
	if !ok {
		return at, fmt.Errorf("%q is a %T; %s", expression, value, hint)
	}
	return at, nil
}
