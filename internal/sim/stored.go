package sim

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"unicode/utf8"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// asStored is a status after JSON, which drops what the API cannot hold, such as parts of a second.
func asStored[Status any](status *Status) Status {
	if survivesJSON(reflect.ValueOf(status)) {
		return *status
	}
	return throughJSON(status)
}

func throughJSON[Status any](status *Status) (stored Status) {
	text, err := json.Marshal(status)
	if err := errors.Join(err, json.Unmarshal(text, &stored)); err != nil {
		panic(fmt.Sprintf("a status does not survive JSON: %v", err))
	}
	return stored
}

var timeType, rawType = reflect.TypeFor[metav1.Time](), reflect.TypeFor[json.RawMessage]()

// survivesJSON reports whether a value is sure to come back as it is. Looking costs a twentieth of trying.
func survivesJSON(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Bool, reflect.Int32, reflect.Int64:
		return true
	case reflect.String:
		return utf8.ValidString(v.String())
	case reflect.Pointer:
		// A zero time is written as null.
		return v.IsNil() || (survivesJSON(v.Elem()) && (v.Elem().Type() != timeType || !v.Elem().IsZero()))
	case reflect.Map:
		if v.IsNil() {
			return true
		}
		entries, _ := v.Interface().(map[string]string)
		for key, value := range entries {
			if !utf8.ValidString(key) || !utf8.ValidString(value) {
				return false
			}
		}
		return len(entries) > 0
	case reflect.Slice:
		if v.Type() == rawType && v.Len() > 0 {
			text, err := json.Marshal(json.RawMessage(v.Bytes()))
			return err == nil && bytes.Equal(text, v.Bytes()) && string(text) != "null"
		}
		for i := range v.Len() {
			if !survivesJSON(v.Index(i)) {
				return false
			}
		}
		return v.IsNil() || v.Len() > 0
	case reflect.Struct:
		if v.Type() == timeType {
			return v.Addr().Interface().(*metav1.Time).Nanosecond() == 0
		}
		for i := range v.NumField() {
			if field := v.Field(i); !field.CanInterface() || !survivesJSON(field) {
				return false
			}
		}
		return true
	}
	return false
}
