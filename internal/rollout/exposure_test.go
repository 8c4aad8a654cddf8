package rollout

import (
	"encoding/json"
	"reflect"
	"testing"
)

func FuzzAnExposureIsReadAsJSON(f *testing.F) {
	for _, text := range []string{
		`{"lanes":{}}`, `{"lanes":{"stable":100}}`, `{"lanes":{"canary":0,"stable":75}}`, `{"lanes":{"a":1,"a":2}}`,
		`{"lanes":{"a":1},"next":{"a":0}}`, `{"lanes":{"a":01}}`, `{"lanes":{"a":+1}}`, `{"lanes":{"a":1,}}`, `{"lanes":{"\u0061":1}}`, `{"lanes":{a":1}}`, ``,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var got, want exposure
		gotErr, wantErr := got.read(text), json.Unmarshal([]byte(text), &want)
		if (gotErr == nil) != (wantErr == nil) || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v and %v, want %+v and %v", got, gotErr, want, wantErr)
		}
	})
}
