package manifest

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func FuzzRead(f *testing.F) {
	f.Add(configMap("a") + "x: &x {a: [1]}\ny: {<<: [*x]}\n...\n---\n")
	f.Add(`{"kind": "PodList", "apiVersion": "v1", "items": [{}]} {}`)
	f.Add("\xff\xfek\x00:\x00")
	f.Add("kind: Pod\r\napiVersion: v1\r\nspec:\r\n  containers:\r\n  - {nme: a, name: 1, name: 2, resources: {limits: {cpu: '1e-2000000000'}}}\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		// YAML also breaks lines at characters of several bytes, and may fail just past the last one.
		lines := 2 + strings.Count(text, "\n") + strings.Count(text, "\r") + strings.Count(text, "\x85") + strings.Count(text, "\u2028") + strings.Count(text, "\u2029")
		if _, isUTF16 := utf16Order([]byte(text)); isUTF16 {
			lines = len(text)
		}
		requirePlace := func(err error, inObject bool) {
			t.Helper()
			at, located := errors.AsType[*Error](err)
			if !located || at.File != stdinName || at.Line > lines || inObject && (at.Line < 1 || at.Field == "") {
				t.Errorf("the error has no place in the text: %v", err)
			}
		}
		documents, problems := ReadAll([]string{"-"}, strings.NewReader(text))
		for _, problem := range problems {
			requirePlace(problem, false)
		}
		for _, d := range documents {
			if d.Line < 1 || d.Line > lines || d.Portable().GetKind() == "" {
				t.Errorf("document without a line or a kind: %#v", d)
			}
			misfits, _ := d.Salvage(&corev1.Pod{})
			for _, misfit := range misfits {
				requirePlace(misfit, true)
			}
			for _, repeat := range d.RepeatedKeys() {
				requirePlace(repeat, false)
			}
			for _, unknown := range d.UnknownFields(&corev1.Pod{}) {
				requirePlace(unknown, false)
			}

			written, _ := json.Marshal(d.Object.Object)
			if again, _ := json.Marshal(readOne(t, string(written)).Object.Object); string(again) != string(written) {
				t.Errorf("%s is read back as %s", written, again)
			}
		}
	})
}

// People paste passwords unquoted, whatever YAML makes of their first characters.
func FuzzPasswordInASecret(f *testing.F) {
	for _, around := range [][2]string{{"*", ""}, {"!!int ", ""}, {"{", "}"}, {"\"", "\\q"}, {"@", ""}, {"[", ": {"}, {"{~: ", "}"}, {"{~: [", "]}"}, {"!!timestamp ", "`"}, {"*", "'"}, {"{<<: ", "}"}} {
		f.Add(around[0], around[1])
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		if strings.ContainsAny(before+after, "\n\r\u0085\u2028\u2029") {
			return // That is no longer one value.
		}
		_, err := readText("apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n  password: " + before + "hunter2" + after + "\n")
		if err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the error quotes it: %v", err)
		}
	})
}
