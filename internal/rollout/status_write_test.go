package rollout

import (
	"reflect"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// A field that sameStatus overlooked would never be written.
func TestSameStatusSeesEveryField(t *testing.T) {
	var status v1alpha1.RolloutStatus
	var walk func(path string, value reflect.Value)
	walk = func(path string, value reflect.Value) {
		before := status.DeepCopy()
		switch {
		case value.Type() == reflect.TypeFor[metav1.Time]():
			value.Set(reflect.ValueOf(metav1.NewTime(time.Unix(1, 0))))
		case value.Kind() == reflect.Struct:
			for field, inner := range value.Fields() {
				walk(path+"."+field.Name, inner)
			}
		case value.Kind() == reflect.Pointer:
			value.Set(reflect.New(value.Type().Elem()))
			defer walk(path, value.Elem())
		case value.Kind() == reflect.Slice:
			value.Set(reflect.MakeSlice(value.Type(), 1, 1))
			defer walk(path+"[0]", value.Index(0))
		case value.Kind() == reflect.String:
			value.SetString("x")
		case value.Kind() == reflect.Bool:
			value.SetBool(true)
		case value.CanInt():
			value.SetInt(1)
		default:
			value.SetUint(1)
		}
		if sameStatus(before, &status) {
			t.Errorf("a change in %s goes unseen", path)
		}
		if !sameStatus(status.DeepCopy(), &status) {
			t.Errorf("with %s, a status differs from its copy", path)
		}
	}
	walk("status", reflect.ValueOf(&status).Elem())
}
