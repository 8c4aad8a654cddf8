package analysis

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

const (
	defaultErrorLimit = 4
	defaultRetention  = 10
	noLimit           = -1
)

// rules are a metric's schedule and limits, with arguments and defaults filled in.
type rules struct {
	metric *v1alpha1.Metric // With its tags.
	name   string
	dryRun bool
	keep   int

	initialDelay, interval time.Duration
	count                  int32 // 0 is endless.

	failureLimit, inconclusiveLimit, errorLimit, successLimit int32
}

// checkArguments finds, before anything is measured, a tag that no measurement could fill in.
func checkArguments(spec *v1alpha1.AnalysisRunSpec) error {
	values := map[string]string{}
	for i, arg := range spec.Args {
		switch {
		case isSecret(arg) && arg.Value != nil:
			return fmt.Errorf("args.%s has both a value and a secretKeyRef", arg.Name)
		case isSecret(arg):
			values[arg.Name] = strconv.Itoa(1e9 + i) // A stand-in that fits anywhere.
		case arg.Value != nil:
			values[arg.Name] = *arg.Value
		default:
			return fmt.Errorf("args.%s was not resolved", arg.Name)
		}
	}
	for i := range spec.Metrics {
		if _, err := Resolve(&spec.Metrics[i], values); err != nil {
			return fmt.Errorf("metric %q: %w", spec.Metrics[i].Name, err)
		}
	}
	return nil
}

func readRules(spec *v1alpha1.AnalysisRunSpec) ([]rules, error) {
	if len(spec.Metrics) == 0 {
		return nil, errors.New("no metrics specified")
	}
	f, isDryRun := fillerOf(spec.Args), dryRuns(spec)
	var all []rules
	for i := range spec.Metrics {
		r, err := rulesOf(&spec.Metrics[i], f)
		if err == nil && slices.ContainsFunc(all, func(other rules) bool { return other.name == r.name }) {
			err = fmt.Errorf("duplicate name '%s'", r.name)
		}
		if err != nil {
			return nil, fmt.Errorf("metrics[%d]: %w", i, err)
		}
		r.dryRun = isDryRun(r.name)
		all = append(all, r)
	}

	for i, rule := range spec.DryRun {
		if err := checkSelector(rule.MetricName, all); err != nil {
			return nil, fmt.Errorf("dryRun[%d]: %w", i, err)
		}
	}
	for i, rule := range slices.Backward(spec.MeasurementRetention) { // The first rule for a metric wins.
		if err := checkSelector(rule.MetricName, all); err != nil {
			return nil, fmt.Errorf("measurementRetention[%d]: %w", i, err)
		}
		if rule.Limit < 0 {
			return nil, fmt.Errorf("measurementRetention[%d]: limit must be >= 0", i)
		}
		selects := selector(rule.MetricName)
		for j := range all {
			if rule.Limit > 0 && selects(all[j].name) {
				all[j].keep = int(rule.Limit)
			}
		}
	}
	return all, nil
}

func checkSelector(pattern string, all []rules) error {
	if selects := selector(pattern); slices.ContainsFunc(all, func(r rules) bool { return selects(r.name) }) {
		return nil
	}
	if _, err := regexp.Compile(pattern); err != nil {
		return err
	}
	return fmt.Errorf("metricName %q matches no metric", pattern)
}

func rulesOf(m *v1alpha1.Metric, f *filler) (rules, error) {
	in := fieldReader{filler: f}
	r := rules{
		metric:            m,
		name:              in.text("name", m.Name),
		keep:              defaultRetention,
		initialDelay:      in.duration("initialDelay", m.InitialDelay),
		interval:          in.duration("interval", m.Interval),
		count:             in.integer("count", m.Count, 0, 0),
		failureLimit:      in.integer("failureLimit", m.FailureLimit, 0, noLimit),
		inconclusiveLimit: in.integer("inconclusiveLimit", m.InconclusiveLimit, 0, 0),
		errorLimit:        in.integer("consecutiveErrorLimit", m.ConsecutiveErrorLimit, defaultErrorLimit, 0),
		successLimit:      in.integer("consecutiveSuccessLimit", m.ConsecutiveSuccessLimit, 0, 0),
	}
	repeats := in.text("interval", string(m.Interval)) != ""
	switch providers := countProviders(&m.Provider); {
	case in.err != nil:
		return r, in.err
	case providers == 0:
		return r, errors.New("no provider specified")
	case providers > 1:
		return r, errors.New("multiple providers specified")
	case r.count > 1 && !repeats:
		return r, errors.New("interval must be specified when count > 1")
	case r.count > 0 && r.count < r.inconclusiveLimit:
		return r, errors.New("count must be >= inconclusiveLimit")
	case r.count > 0 && int64(r.count) < int64(r.failureLimit)+int64(r.successLimit):
		return r, errors.New("count must be >= failureLimit + consecutiveSuccessLimit")
	case r.failureLimit == noLimit && r.successLimit == 0:
		return r, errors.New("failureLimit and consecutiveSuccessLimit cannot both be disabled")
	}
	if !repeats {
		r.count = 1
	}
	r.interval = max(r.interval, time.Second) // The status keeps whole seconds.
	return r, nil
}

func countProviders(provider *v1alpha1.MetricProvider) int {
	count := len(provider.Plugin)
	for v, i := reflect.ValueOf(provider).Elem(), 0; i < v.NumField(); i++ {
		if field := v.Field(i); field.Kind() == reflect.Pointer && !field.IsNil() {
			count++
		}
	}
	return count
}

// fieldReader parses fields that may hold tags, and remembers the first error.
type fieldReader struct {
	filler *filler
	err    error
}

func (in *fieldReader) fail(field string, err error) {
	if in.err == nil {
		in.err = fmt.Errorf("%s: %w", field, err)
	}
}

func (in *fieldReader) text(field, text string) string {
	filled, err := in.filler.text(text)
	if err != nil {
		in.fail(field, err)
	}
	return filled
}

func (in *fieldReader) duration(field string, value v1alpha1.DurationString) time.Duration {
	text := in.text(field, string(value))
	if text == "" {
		return 0
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		in.fail(field, fmt.Errorf("%q is not a duration such as 30s or 5m", text))
	}
	return d
}

func (in *fieldReader) integer(field string, value *intstr.IntOrString, fallback, least int32) int32 {
	if value == nil {
		return fallback
	}
	text := in.text(field, value.String())
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
	if err != nil || n < int64(least) {
		in.fail(field, fmt.Errorf("%q is not a whole number >= %d", text, least))
	}
	return int32(n)
}

// Retention returns how many of a metric's measurements stay in the status.
func Retention(spec *v1alpha1.AnalysisRunSpec, metric string) int {
	all, _ := readRules(spec) // A run with an invalid spec takes no measurement.
	for _, r := range all {
		if r.metric.Name == metric {
			return r.keep
		}
	}
	return defaultRetention
}
