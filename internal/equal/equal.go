// Package equal compares API objects as equality.Semantic does, at a fraction of the cost: that records every
// struct it visits, in case of a cycle, and allocates for each field. API objects have no cycles.
package equal

import (
	"maps"
	"reflect"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Semantic is equality.Semantic.DeepEqual: an empty list or map equals none, and times and quantities go by value.
func Semantic[T any](a, b T) bool {
	return values(reflect.ValueOf(&a).Elem(), reflect.ValueOf(&b).Elem())
}

var (
	timeType    = reflect.TypeFor[metav1.Time]()
	stringsType = reflect.TypeFor[map[string]string]()
)

// values takes two values of one type. A struct must be addressable.
func values(a, b reflect.Value) bool {
	switch a.Kind() {
	case reflect.Bool:
		return a.Bool() == b.Bool()
	case reflect.Int, reflect.Int32, reflect.Int64:
		return a.Int() == b.Int()
	case reflect.String:
		return a.String() == b.String()
	case reflect.Pointer:
		return a.UnsafePointer() == b.UnsafePointer() || (!a.IsNil() && !b.IsNil() && values(a.Elem(), b.Elem()))
	case reflect.Slice:
		return a.Len() == b.Len() && (a.UnsafePointer() == b.UnsafePointer() || elements(a, b))
	case reflect.Map:
		if a.Len() != b.Len() || a.Len() == 0 {
			return a.Len() == b.Len()
		}
		if a.Type() == stringsType {
			return maps.Equal(a.Interface().(map[string]string), b.Interface().(map[string]string))
		}
	case reflect.Struct:
		if a.Type() == timeType {
			return a.Addr().Interface().(*metav1.Time).Equal(b.Addr().Interface().(*metav1.Time))
		}
		if equality.Semantic.Equalities[a.Type()].IsValid() {
			break
		}
		return fields(a, b)
	case reflect.Interface:
		if a.IsNil() || b.IsNil() || a.Elem().Type() != b.Elem().Type() {
			return a.IsNil() && b.IsNil()
		}
		if a.Elem().Kind() == reflect.Pointer {
			return values(a.Elem(), b.Elem())
		}
	}
	return equality.Semantic.DeepEqual(a.Interface(), b.Interface())
}

func elements(a, b reflect.Value) bool {
	for i := range a.Len() {
		if !values(a.Index(i), b.Index(i)) {
			return false
		}
	}
	return true
}

func fields(a, b reflect.Value) bool {
	for i := range a.NumField() {
		if !values(a.Field(i), b.Field(i)) {
			return false
		}
	}
	return true
}
