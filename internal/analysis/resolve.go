package analysis

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// tagPattern excludes inner braces, so that in requests{service:{{args.name}}} the outer pair is text.
var tagPattern = regexp.MustCompile(`\{\{[^{}]*\}\}`)

// maxFilled bounds the text that arguments add to one metric.
const maxFilled = 4 << 20

// Resolve returns a copy of metric with each {{args.NAME}} filled in. A value stays text: it is not
// searched for tags, and it cannot add a field to the metric or a clause to a condition. No error
// quotes a value, since it may be a secret.
func Resolve(metric *v1alpha1.Metric, args map[string]string) (*v1alpha1.Metric, error) {
	f := &filler{args: args}
	rest := metric.DeepCopy()
	for _, e := range expressionsOf(rest) {
		*e.text = ""
	}
	resolved, err := f.metric(rest)
	if err != nil {
		return nil, err
	}
	targets := expressionsOf(resolved)
	for i, e := range expressionsOf(metric) {
		if *targets[i].text, err = f.expression(*e.text); err != nil {
			return nil, fmt.Errorf("%s: %w", e.field, err)
		}
	}
	return resolved, nil
}

// expression is a field of a metric that is written in expr.
type expression struct {
	field string
	text  *string
}

func expressionsOf(m *v1alpha1.Metric) []expression {
	list := conditionsOf(m)
	if p := m.Provider.Prometheus; p != nil && p.RangeQuery != nil {
		list = append(list, expression{"rangeQuery.start", &p.RangeQuery.Start}, expression{"rangeQuery.end", &p.RangeQuery.End})
	}
	return list
}

func conditionsOf(m *v1alpha1.Metric) []expression {
	return []expression{{"successCondition", &m.SuccessCondition}, {"failureCondition", &m.FailureCondition}}
}

// filler replaces tags with the values of arguments.
type filler struct {
	args    map[string]string
	secrets map[string]bool // Arguments that exist but whose values are not at hand.
	filled  int
}

// fillerOf knows the values that stand in a run's spec.
func fillerOf(args []v1alpha1.Argument) *filler {
	f := &filler{args: map[string]string{}, secrets: map[string]bool{}}
	for _, arg := range args {
		if isSecret(arg) {
			f.secrets[arg.Name] = true
		} else if arg.Value != nil {
			f.args[arg.Name] = *arg.Value
		}
	}
	return f
}

func isSecret(arg v1alpha1.Argument) bool {
	return arg.ValueFrom != nil && arg.ValueFrom.SecretKeyRef != nil
}

func (f *filler) value(tag string) (string, error) {
	name, isArg := strings.CutPrefix(strings.TrimSpace(tag[2:len(tag)-2]), "args.")
	value, known := f.args[name]
	f.filled += len(value)
	switch {
	case isArg && f.secrets[name]:
		return "", fmt.Errorf("%s comes from a Secret, which is read only to measure: give names, counts, limits and intervals a plain value", tag)
	case !isArg || !known:
		return "", fmt.Errorf("failed to resolve %s", tag)
	case !utf8.ValidString(value):
		return "", fmt.Errorf("the value of %s is not UTF-8 text", tag)
	case f.filled > maxFilled:
		return "", fmt.Errorf("arguments add more than %d MiB to the metric", maxFilled>>20)
	}
	return value, nil
}

func (f *filler) text(text string) (filled string, err error) {
	filled = tagPattern.ReplaceAllStringFunc(text, func(tag string) (value string) {
		if err == nil {
			value, err = f.value(tag)
		}
		return value
	})
	return filled, err
}

// metric goes through decoded JSON, which reaches jsonBody and a plugin's settings like any other field.
func (f *filler) metric(metric *v1alpha1.Metric) (*v1alpha1.Metric, error) {
	encoded, err := json.Marshal(metric)
	if err != nil {
		return nil, err
	}
	if !bytes.Contains(encoded, []byte("{{")) && metric.Provider.Web == nil && metric.Provider.Plugin == nil {
		return metric.DeepCopy(), nil // It has no tag, and no raw JSON that could hide one.
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	var tree any
	if err := decoder.Decode(&tree); err != nil {
		return nil, err
	}
	if tree, err = f.tree(tree); err != nil {
		return nil, err
	}
	var filled bytes.Buffer
	encoder := json.NewEncoder(&filled)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(tree); err != nil {
		return nil, err
	}
	resolved := new(v1alpha1.Metric)
	return resolved, json.Unmarshal(filled.Bytes(), resolved)
}

func (f *filler) tree(node any) (_ any, err error) {
	switch node := node.(type) {
	case string:
		return f.text(node)
	case []any:
		for i := range node {
			if node[i], err = f.tree(node[i]); err != nil {
				return nil, err
			}
		}
	case map[string]any:
		filled := make(map[string]any, len(node))
		for _, key := range slices.Sorted(maps.Keys(node)) {
			name, err := f.text(key)
			if err != nil {
				return nil, err
			}
			if _, taken := filled[name]; taken {
				return nil, fmt.Errorf("the key %q repeats another once arguments are filled in", key)
			}
			if filled[name], err = f.tree(node[key]); err != nil {
				return nil, err
			}
		}
		return filled, nil
	}
	return node, nil
}

// nameOf returns the name under which a metric appears in the status.
func nameOf(metric *v1alpha1.Metric, args []v1alpha1.Argument) string {
	if name, err := fillerOf(args).text(metric.Name); err == nil {
		return name
	}
	return metric.Name
}
