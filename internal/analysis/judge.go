package analysis

import (
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// Judge tests a result against the conditions of a resolved metric. The message names the condition
// that decided but does not quote it, since it may hold a secret by now.
func Judge(metric *v1alpha1.Metric, result any) (phase v1alpha1.AnalysisPhase, message string) {
	result = dereference(result)
	phase, message = applyConditions(metric, result)
	gap := gapIn(metric, result)
	switch {
	case gap == "":
		return phase, message
	case phase == v1alpha1.AnalysisPhaseSuccessful && metric.SuccessCondition != "":
		return phase, fmt.Sprintf("%s, and %s", gap, message)
	case phase == v1alpha1.AnalysisPhaseSuccessful:
		// Every comparison with NaN is false, so a failureCondition that is false of it shows nothing.
		phase, message = v1alpha1.AnalysisPhaseInconclusive, "only a successCondition can accept that"
	}
	return phase, fmt.Sprintf("%s, and %s; %s", gap, message, advice(gap, result))
}

func applyConditions(metric *v1alpha1.Metric, result any) (v1alpha1.AnalysisPhase, string) {
	var holds [2]bool
	for i, condition := range conditionsOf(metric) {
		if *condition.text == "" {
			continue
		}
		value, err := Evaluate(*condition.text, result)
		if err != nil {
			return v1alpha1.AnalysisPhaseError, fmt.Sprintf("%s cannot be evaluated: %v", condition.field, err)
		}
		var ok bool
		if holds[i], ok = value.(bool); !ok {
			return v1alpha1.AnalysisPhaseError, fmt.Sprintf("%s cannot be evaluated: expected bool, but got %T", condition.field, value)
		}
	}
	switch success, failure := holds[0], holds[1]; {
	case failure:
		return v1alpha1.AnalysisPhaseFailed, "failureCondition is true"
	case success:
		return v1alpha1.AnalysisPhaseSuccessful, "successCondition is true"
	case metric.SuccessCondition != "" && metric.FailureCondition != "":
		return v1alpha1.AnalysisPhaseInconclusive, "neither successCondition nor failureCondition is true"
	case metric.SuccessCondition != "":
		return v1alpha1.AnalysisPhaseFailed, "successCondition is false"
	case metric.FailureCondition != "":
		return v1alpha1.AnalysisPhaseSuccessful, "failureCondition is false"
	}
	return v1alpha1.AnalysisPhaseSuccessful, "the metric has no condition"
}

const (
	gapNoData = "no data"
	gapNaN    = "the result has NaN"
)

// gapIn says how a result falls short of being a reading, or "".
func gapIn(metric *v1alpha1.Metric, result any) string {
	v := reflect.ValueOf(result)
	switch {
	case metric.SuccessCondition == "" && metric.FailureCondition == "" && (v.Kind() == reflect.String || v.Kind() == reflect.Map) && v.Len() > 0:
		return "" // A web check without conditions asks only for the status code.
	case isEmpty(v):
		return gapNoData
	case hasNaN(v):
		return gapNaN
	}
	return ""
}

// isEmpty is also true of a container that holds only empty things, such as a row of nulls.
func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Invalid:
		return true
	case reflect.Interface, reflect.Pointer:
		return isEmpty(v.Elem())
	case reflect.String:
		return strings.TrimSpace(v.String()) == ""
	case reflect.Struct:
		values := v.FieldByName("Values") // A CloudWatch series.
		return values.IsValid() && isEmpty(values)
	case reflect.Slice, reflect.Array, reflect.Map:
		for _, item := range v.Seq2() {
			if !isEmpty(item) {
				return false
			}
		}
		return true
	}
	return false
}

func hasNaN(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		return hasNaN(v.Elem())
	case reflect.Float32, reflect.Float64:
		return math.IsNaN(v.Float())
	case reflect.String:
		return strings.EqualFold(v.String(), "NaN") // JSON can only carry it so, and asFloat reads it.
	case reflect.Struct:
		return hasNaN(v.FieldByName("Values"))
	case reflect.Slice, reflect.Array, reflect.Map:
		for _, item := range v.Seq2() {
			if hasNaN(item) {
				return true
			}
		}
	}
	return false
}

// advice shows the guard that fits the shape of a result.
func advice(gap string, result any) string {
	var guard string
	switch v := reflect.ValueOf(result); {
	case result == nil:
		guard = "isNil(result)"
	case gap == gapNoData && (v.Kind() == reflect.Slice || v.Kind() == reflect.Map || v.Kind() == reflect.String) && v.Len() == 0:
		guard = "len(result) == 0"
	case gap == gapNoData:
		return "to accept it, test for the missing value in the successCondition, as in `result.x == nil || ...` or `len(result[0].Values) == 0 || ...`"
	case v.CanFloat():
		guard = "isNaN(result)"
	case v.Kind() == reflect.String:
		guard = "isNaN(asFloat(result))"
	case v.Kind() == reflect.Slice && v.Len() == 1:
		guard = "isNaN(result[0])"
	case v.Kind() == reflect.Slice:
		guard = "any(result, isNaN(#))"
	default:
		guard = "isNaN(asFloat(result.x))"
	}
	return fmt.Sprintf("to accept it, write successCondition `%s || ...`, and start any failureCondition with `!(%[1]s) && ...`", guard)
}
