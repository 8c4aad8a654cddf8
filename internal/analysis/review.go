package analysis

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// Unknown stands, in a review, for the value of an argument that only a release can give.
const Unknown = "\x00unknown"

// Use is a place in a Rollout or an Experiment that makes a run from templates.
type Use struct {
	// Field is the place, and RefFields has the field that names each of Refs.
	Field     string
	Refs      []Ref
	RefFields []string

	Args      []v1alpha1.Argument
	DryRun    []v1alpha1.DryRun
	Retention []v1alpha1.MeasurementRetention
	// MustEnd means that the release waits for the run.
	MustEnd bool
}

// Remark is one thing that a review found in a spec.
type Remark struct {
	// Field starts at the spec, as in metrics[0].count.
	Field, Message string
	// Metric is the name of the metric that it is about, or "".
	Metric string
	// Fatal means that no run could start, here or under Argo Rollouts.
	Fatal bool
}

// Review is Validate for a spec that has yet to become a run. It goes on past the first fault, passes over
// what depends on an argument without a value, and adds what would only show in a measurement.
func Review(spec *v1alpha1.AnalysisRunSpec) (remarks []Remark) {
	known := fillerOf(spec.Args)
	for _, arg := range spec.Args {
		if _, has := known.args[arg.Name]; !has {
			known.args[arg.Name] = Unknown
		}
	}
	var all []rules
	named, isDryRun := true, dryRuns(spec)
	for i := range spec.Metrics {
		r := review{known: known, metric: spec.Metrics[i].DeepCopy(), path: fmt.Sprintf("metrics[%d]", i)}
		name := nameOf(r.metric, spec.Args)
		named = named && !tagPattern.MatchString(name) && !strings.Contains(name, Unknown)
		if slices.ContainsFunc(all, func(other rules) bool { return other.name == name }) && named {
			r.add(".name", true, "an earlier metric has the same name")
		}
		all = append(all, rules{name: name})
		r.schedule()
		r.conditions(isDryRun(name))
		remarks = append(remarks, r.remarks...)
	}

	check := func(field, pattern string) {
		if err := checkSelector(pattern, all); err != nil && named {
			remarks = append(remarks, Remark{Field: field + ".metricName", Message: err.Error(), Fatal: true})
		}
	}
	for i, rule := range spec.DryRun {
		check(fmt.Sprintf("dryRun[%d]", i), rule.MetricName)
	}
	for i, rule := range spec.MeasurementRetention {
		check(fmt.Sprintf("measurementRetention[%d]", i), rule.MetricName)
	}
	return remarks
}

// review is the work on one metric, of which it has its own copy.
type review struct {
	known   *filler
	metric  *v1alpha1.Metric
	path    string
	remarks []Remark
}

func (r *review) add(field string, fatal bool, message string) {
	r.remarks = append(r.remarks, Remark{Field: r.path + field, Message: message, Metric: r.metric.Name, Fatal: fatal})
}

// isOpen reports whether text has a tag whose value is not at hand.
func (r *review) isOpen(text string) bool {
	filled, err := (&filler{args: r.known.args}).text(text)
	return err != nil || strings.Contains(filled, Unknown)
}

// schedule asks rulesOf again and again, each time with the field at fault set to a value that fits any other.
func (r *review) schedule() {
	m := r.metric.DeepCopy()
	if count := countProviders(&m.Provider); count != 1 {
		r.add(".provider", true, fmt.Sprintf("must have exactly one provider, but has %d", count))
	}
	m.Provider = v1alpha1.MetricProvider{Web: &v1alpha1.WebMetric{}}

	type setting struct {
		name, text string
		clear      func()
	}
	settings := []setting{
		{"name", m.Name, func() { m.Name = "" }},
		{"initialDelay", string(m.InitialDelay), func() { m.InitialDelay = "" }},
		{"interval", string(m.Interval), func() { m.Interval = "1s" }},
		{"count", m.Count.String(), func() { m.Count = nil }},
		{"failureLimit", m.FailureLimit.String(), func() { m.FailureLimit = nil }},
		{"inconclusiveLimit", m.InconclusiveLimit.String(), func() { m.InconclusiveLimit = nil }},
		{"consecutiveErrorLimit", m.ConsecutiveErrorLimit.String(), func() { m.ConsecutiveErrorLimit = nil }},
		{"consecutiveSuccessLimit", m.ConsecutiveSuccessLimit.String(), func() {
			if m.ConsecutiveSuccessLimit = nil; m.FailureLimit.String() == "-1" {
				m.FailureLimit = nil
			}
		}},
	}
	for _, s := range settings {
		if !r.isOpen(s.text) {
			continue
		}
		s.clear()
		_, declaredErr := (&filler{args: r.known.args}).text(s.text)
		if _, err := r.known.text(s.text); err != nil && declaredErr == nil {
			r.add("."+s.name, false, err.Error()) // Argo Rollouts takes these from a Secret too.
		}
	}
	for range settings {
		_, err := rulesOf(m, &filler{args: r.known.args})
		if err == nil {
			return
		}
		i := slices.IndexFunc(settings, func(s setting) bool { return strings.HasPrefix(err.Error(), s.name) })
		if i < 0 {
			r.add("", true, err.Error())
			return
		}
		r.add("."+settings[i].name, true, strings.TrimPrefix(err.Error(), settings[i].name+": "))
		settings[i].clear()
	}
}

func (r *review) conditions(dryRun bool) {
	standIns := &filler{args: map[string]string{}}
	for name, value := range r.known.args {
		if strings.Contains(value, Unknown) {
			value = "1"
		}
		standIns.args[name] = value
	}
	readable := true
	for _, e := range conditionsOf(r.metric) {
		filled, err := standIns.expression(*e.text)
		if err == nil && filled != "" {
			_, err = parser.Parse(filled)
		}
		if located, ok := errors.AsType[*file.Error](err); ok {
			err = errors.New(located.Message)
		}
		if err != nil && !r.isOpen(*e.text) {
			r.add("."+e.field, false, "cannot be evaluated, so the run ends with an Error: "+err.Error())
		}
		*e.text, readable = filled, readable && err == nil
	}
	if readable && !dryRun {
		r.gaps()
	}
}

// gaps finds a result without a reading that the conditions alone would pass, and that Judge holds back.
func (r *review) gaps() {
	for _, result := range gapsOf(r.metric) {
		alone, _ := applyConditions(r.metric, result)
		if phase, _ := Judge(r.metric, result); alone != v1alpha1.AnalysisPhaseSuccessful || phase == alone {
			continue
		}
		field, gap := "", gapIn(r.metric, result)
		if r.metric.FailureCondition != "" {
			field = ".failureCondition"
		}
		what := gap
		if gap == gapNaN {
			what = "NaN"
		} else if result == "" {
			what = "an empty body (a 204)"
		}
		r.add(field, false, fmt.Sprintf("passes on %s under Argo Rollouts, but is Inconclusive here and pauses the release; %s", what, advice(gap, result)))
		return
	}
}

// gapsOf lists what a metric's provider gives in place of a reading, other than an error.
func gapsOf(m *v1alpha1.Metric) []any {
	switch p := m.Provider; {
	case p.Prometheus != nil:
		return []any{[]float64{}, []float64{math.NaN()}, math.NaN()}
	case p.Datadog != nil, p.Web != nil && p.Web.JSONPath != "" && m.FailureCondition != "":
		return []any{nil}
	case p.Graphite != nil:
		return []any{[]float64{}}
	case p.Web != nil && p.Web.JSONPath == "":
		return []any{""}
	}
	return nil
}

// Tags lists the {{...}} tags in a text, each with the name of its argument, or with "" if it has none.
func Tags(text string) (tags, names []string) {
	tags = tagPattern.FindAllString(text, -1)
	for _, tag := range tags {
		name, isArg := strings.CutPrefix(strings.TrimSpace(tag[2:len(tag)-2]), "args.")
		if !isArg {
			name = ""
		}
		names = append(names, name)
	}
	return tags, names
}

// Unresolved lists the arguments that the templates declare and that neither they nor args give a value.
func Unresolved(t Templates, all []Ref, args []v1alpha1.Argument) (names []string) {
	var declared []v1alpha1.Argument
	for _, ref := range all {
		declared = append(declared, t[ref].Args...)
	}
	offered := slices.Concat(declared, args)
	for _, arg := range declared {
		given := slices.ContainsFunc(offered, func(other v1alpha1.Argument) bool { return other.Name == arg.Name && hasValue(other) })
		if !given {
			names = appendNew(names, []string{arg.Name})
		}
	}
	return names
}
