// Package quantity keeps absurd quantities from Kubernetes' parser, which works out every digit: it takes
// hours and gigabytes over a cpu of "1e-2000000000". A CRD's pattern lets that in, so whatever decodes a
// user's custom resource or file does it here.
package quantity

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "sigs.k8s.io/json"
)

const maxDigits, maxExponentDigits = 200, 3

// ErrRange is the error for a quantity that is not read.
var ErrRange = errors.New("a quantity may have at most 200 digits, and an exponent from -999 to 999")

// Parse is resource.ParseQuantity.
func Parse(text string) (resource.Quantity, error) {
	if outOfRange([]byte(text)) {
		return resource.Quantity{}, ErrRange
	}
	return resource.ParseQuantity(text)
}

// Unmarshal decodes JSON as an API server does, into a pointer.
func Unmarshal(data []byte, into any) error {
	if err := check(data, into); err != nil {
		return err
	}
	return kjson.UnmarshalCaseSensitivePreserveInts(data, into)
}

// FromUnstructured is that of runtime's converter.
func FromUnstructured(object map[string]any, into any) error {
	data, err := json.Marshal(object)
	if err != nil {
		return err
	}
	if err := check(data, into); err != nil {
		return err
	}
	return runtime.DefaultUnstructuredConverter.FromUnstructured(object, into)
}

// check has to tell a quantity from a commit such as "1e45678" in a label, which only the type can. So it
// spoils each string that looks out of range, and sees whether the decoder takes one for a quantity.
func check(data []byte, into any) error {
	var spoiled []byte
	copied, at := 0, 0
	for text := range bytes.SplitSeq(data, []byte(`"`)) {
		if outOfRange(text) {
			spoiled, copied = append(append(spoiled, data[copied:at]...), '?'), at
		}
		at += len(text) + 1
	}
	if spoiled == nil {
		return nil
	}
	scratch := reflect.New(reflect.TypeOf(into).Elem()).Interface()
	if errors.Is(kjson.UnmarshalCaseSensitivePreserveInts(append(spoiled, data[copied:]...), scratch), resource.ErrFormatWrong) {
		return ErrRange
	}
	return nil
}

func outOfRange(text []byte) bool {
	text = bytes.TrimSpace(text)
	digits := numerals(text)
	if rest := text[digits:]; digits <= maxDigits && len(rest) > 0 && (rest[0] == 'e' || rest[0] == 'E') {
		exponent := bytes.TrimLeft(rest[1:], "+-0")
		return len(exponent) > maxExponentDigits && numerals(exponent) == len(exponent)
	}
	return digits > maxDigits
}

// numerals counts the digits, signs and points that a text starts with.
func numerals(text []byte) int {
	for i, c := range text {
		if (c < '0' || c > '9') && c != '.' && c != '+' && c != '-' {
			return i
		}
	}
	return len(text)
}
