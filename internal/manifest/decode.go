package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	kjson "sigs.k8s.io/json"

	"github.com/outrigger-cd/outrigger/internal/quantity"
)

// Into decodes the object into obj, a pointer to a Go type such as
// *appsv1.Deployment. Names are case-sensitive, and fields that the type lacks
// are dropped, as an API server drops them; UnknownFields lists those. A value
// that does not fit gives an *Error with its line and field.
func (d Document) Into(obj any) error {
	if target := reflect.ValueOf(obj); target.Kind() != reflect.Pointer || target.IsNil() {
		return fmt.Errorf("decode %s: need a pointer that is not nil, got %T", d, obj)
	}
	if path, err := misfit(d.Object.Object, obj); err != nil {
		return d.errorAt(path, err)
	}
	return nil
}

// Salvage is Into, but leaves out each value that does not fit and returns an *Error for it.
// Past 100 of them it gives up, and obj is of no use.
func (d Document) Salvage(obj any) (misfits []*Error, usable bool) {
	data := d.Object.DeepCopy().Object
	for len(misfits) < maxProblems {
		reflect.ValueOf(obj).Elem().SetZero()
		path, err := misfit(data, obj)
		if err == nil {
			return misfits, true
		}
		if misfits = append(misfits, d.errorAt(path, err)); len(path) == 0 {
			break
		}
		blank(data, path)
	}
	return misfits, false
}

// blank sets the value at a path, which exists, to null.
func blank(data any, path []step) {
	switch next, last := path[0], len(path) == 1; {
	case next.isIndex && last:
		data.([]any)[next.index] = nil
	case next.isIndex:
		blank(data.([]any)[next.index], path[1:])
	case last:
		data.(map[string]any)[next.key] = nil
	default:
		blank(data.(map[string]any)[next.key], path[1:])
	}
}

// misfit decodes data into obj, or returns the first value that does not fit and why.
func misfit(data, obj any) (path []step, err error) {
	if err = decode(data, obj); err == nil {
		return nil, nil
	}

	// The decoder's errors lack list indexes, and those of types that decode
	// themselves, such as a quantity, lack any path. So narrow the object down to
	// the one value that fails alone.
	attempt := func(path []step, data any) error {
		return decode(nest(path, data), reflect.New(reflect.TypeOf(obj).Elem()).Interface())
	}
	for narrowed := true; narrowed; {
		narrowed = false
		empty, children := split(data)
		if attempt(path, empty) != nil {
			break // The fault is that there is a map or a list here at all.
		}
		// Trying each of thousands of items would take seconds for a hundred misfits.
		for list, _ := data.([]any); len(list) > 1; {
			if half := len(list) / 2; attempt(path, list[:half]) != nil {
				list, children = list[:half], children[:half]
			} else {
				list, children = list[half:], children[half:]
			}
		}
		for _, child := range children {
			childPath := append(slices.Clip(path), child.step)
			if childErr := attempt(childPath, child.data); childErr != nil {
				path, data, err, narrowed = childPath, child.data, childErr, true
				break
			}
		}
	}
	return path, explain(data, err)
}

// UnknownFields returns an *Error for each field of the object that the type of
// obj lacks, which is usually a misspelling. If Into fails, it returns that
// error alone.
func (d Document) UnknownFields(obj any) []error {
	encoded, err := json.Marshal(d.Object.Object)
	if err != nil {
		return []error{d.errorAt(nil, err)}
	}
	// The strict decoder has no guard against an absurd quantity.
	if err := d.Into(obj); err != nil {
		return []error{err}
	}
	unknown, err := kjson.UnmarshalStrict(encoded, obj, kjson.DisallowUnknownFields)
	if err != nil {
		return []error{d.errorAt(nil, err)}
	}
	for i, problem := range unknown {
		if field, ok := errors.AsType[kjson.FieldError](problem); ok {
			unknown[i] = d.errorAt(pathNamed(field.FieldPath(), nil, d.Object.Object), errors.New("unknown field"))
		}
	}
	return unknown
}

// pathNamed searches data, which lies at path, for the field with this name.
// The name cannot just be cut at its dots, because keys may contain them.
func pathNamed(name string, path []step, data any) []step {
	switch prefix := fieldName(path); {
	case prefix == name:
		return path
	case !strings.HasPrefix(name, prefix):
		return nil
	}
	_, children := split(data)
	for _, child := range children {
		if found := pathNamed(name, append(slices.Clip(path), child.step), child.data); found != nil {
			return found
		}
	}
	return nil
}

func decode(data, obj any) error {
	encoded, err := json.Marshal(data)
	if err != nil {
		return err
	}
	return quantity.Unmarshal(encoded, obj)
}

type member struct {
	step step
	data any
}

// split returns a map or a list emptied, and its members in a fixed order.
func split(data any) (empty any, members []member) {
	switch data := data.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(data)) {
			members = append(members, member{byKey(key), data[key]})
		}
		return map[string]any{}, members
	case []any:
		for i, item := range data {
			members = append(members, member{byIndex(i), item})
		}
		return []any{}, members
	default:
		return data, nil
	}
}

// nest builds an object that holds nothing but data at path.
func nest(path []step, data any) any {
	for _, next := range slices.Backward(path) {
		if next.isIndex {
			data = []any{data}
		} else {
			data = map[string]any{next.key: data}
		}
	}
	return data
}

// explain rewords a decoder's error in terms of the manifest instead of Go.
func explain(data any, err error) error {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return fmt.Errorf("cannot use %s: %w", describe(data), err)
	}
	want, hint := mismatch.Type.String(), ""
	switch kind := mismatch.Type.Kind(); {
	case kind == reflect.String:
		want = "a string"
		if mismatch.Value == "number" || mismatch.Value == "bool" {
			hint = "; put it in quotes"
		}
	case kind == reflect.Bool:
		want = "true or false"
		if data == "true" || data == "false" {
			hint = "; remove the quotes"
		}
	case kind == reflect.Slice:
		want = "a list"
	case kind == reflect.Map || kind == reflect.Struct:
		want = "a map"
	case reflect.Zero(mismatch.Type).CanInt():
		want = fmt.Sprintf("a %d-bit integer", mismatch.Type.Bits())
		if text, ok := data.(string); ok && text != "" && strings.Trim(text, "0123456789") == "" {
			hint = "; remove the quotes"
		}
	}
	return fmt.Errorf("expected %s, found %s%s", want, describe(data), hint)
}
