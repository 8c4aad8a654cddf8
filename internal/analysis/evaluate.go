package analysis

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/types"
)

// Evaluate runs an expression over result, with the functions that conditions have, in bounded time
// and memory. An error does not repeat the expression, which may hold a secret.
func Evaluate(expression string, result any) (value any, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
		if located := (*file.Error)(nil); errors.As(err, &located) {
			err = errors.New(located.Message)
		}
	}()
	if err := checkSize(expression); err != nil {
		return nil, err
	}

	result = dereference(result)
	m := &meter{left: maxWork}
	env := map[string]any{
		"result":  result,
		"asInt":   asInt,
		"asFloat": asFloat,
		"isNaN":   math.IsNaN,
		"isInf":   func(f float64) bool { return math.IsInf(f, 0) },
		// Existing templates rely on these two looking at the result, whatever their first argument is.
		"isNil": func(any) bool { return isNil(result) },
		"default": func(_, fallback any) any {
			if isNil(result) {
				return fallback
			}
			return result
		},
		chargeFunction:  m.charge,
		matchesFunction: m.matches,
	}
	declared := types.Map{}
	for name, value := range env {
		declared[name] = types.Any // So that "isNil(result) || result < 5" compiles when there is no result.
		if value != nil {
			declared[name] = types.TypeOf(value)
		}
	}

	// Metering hides types, so they are checked first: comparing a number with a string is an error, not false.
	if _, err := expr.Compile(expression, expr.Env(declared), expr.Optimize(false)); err != nil {
		return nil, err
	}
	program, err := expr.Compile(expression, expr.Env(declared), expr.Optimize(false), expr.Patch(visitor(addMetering)))
	if err != nil {
		return nil, err
	}
	return expr.Run(program, env)
}

func dereference(value any) any {
	switch v := reflect.ValueOf(value); {
	case v.Kind() != reflect.Pointer:
		return value
	case v.IsNil():
		return nil
	default:
		return v.Elem().Interface()
	}
}

func isNil(value any) bool {
	v := reflect.ValueOf(value)
	return value == nil || (v.Kind() == reflect.Map || v.Kind() == reflect.Slice) && v.IsNil()
}

func asFloat(value any) (float64, error) {
	switch v := reflect.ValueOf(dereference(value)); {
	case v.CanFloat():
		return v.Float(), nil
	case v.CanInt():
		return float64(v.Int()), nil
	case v.CanUint():
		return float64(v.Uint()), nil
	case v.Kind() == reflect.String:
		return strconv.ParseFloat(v.String(), 64)
	}
	return 0, fmt.Errorf("%T is not a number", value)
}

func asInt(value any) (int64, error) {
	switch v := reflect.ValueOf(dereference(value)); {
	case v.CanInt():
		return v.Int(), nil
	case v.Kind() == reflect.String:
		return strconv.ParseInt(v.String(), 10, 64)
	}
	f, err := asFloat(value)
	// What such a conversion yields depends on the processor, and could satisfy any comparison.
	if err == nil && (math.IsNaN(f) || math.Abs(f) >= math.MaxInt64) {
		return 0, fmt.Errorf("%v does not fit an integer", f)
	}
	return int64(f), err
}
