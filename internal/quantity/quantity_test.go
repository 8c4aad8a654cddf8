package quantity_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/outrigger-cd/outrigger/internal/quantity"
)

func TestOnlyAQuantityIsHeldToTheRange(t *testing.T) {
	for text, refused := range map[string]bool{
		"250m": false, "1Ei": false, "1E": false, "1e999": false, "1e-0000999": false,
		"1e-2000000000": true, "1E+2000000000": true, "-.5e1000": true, "e9999": true, "\u00a01e-2000000000\u00a0": true,
		"1" + strings.Repeat("0", 1<<20): true,
	} {
		object := map[string]any{"image": text, "args": []any{`"` + text + `"`}}
		var plain corev1.Container
		if err := quantity.FromUnstructured(object, &plain); err != nil || plain.Image != text {
			t.Errorf("%.20q as an image gives %.20q and %v", text, plain.Image, err)
		}
		object["resources"] = map[string]any{"limits": map[string]any{"cpu": text}}
		data, _ := json.Marshal(object)
		_, parseErr := quantity.Parse(text)
		for _, err := range []error{parseErr, quantity.Unmarshal(data, &corev1.Container{}), quantity.FromUnstructured(object, &corev1.Container{})} {
			if errors.Is(err, quantity.ErrRange) != refused || !refused && err != nil {
				t.Errorf("%.20q as a quantity gives %v", text, err)
			}
		}
	}
}

func FuzzQuantity(f *testing.F) {
	for _, text := range []string{"1.5Gi", "1e-2000000000", "1e999", `\"1e9999`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		encoded, _ := json.Marshal(text)
		var label string
		if err := quantity.Unmarshal(encoded, &label); err != nil {
			t.Fatalf("as a string: %v", err)
		}
		var list corev1.ResourceList
		if quantity.Unmarshal([]byte(`{"cpu":`+string(encoded)+`}`), &list) != nil {
			return
		}
		// Arithmetic is as slow as parsing for a large exponent.
		sum := list.Cpu().DeepCopy()
		if sum.Add(*list.Memory()); sum.Cmp(*list.Cpu()) != 0 {
			t.Errorf("%s and nothing make %s", list.Cpu(), &sum)
		}
	})
}
