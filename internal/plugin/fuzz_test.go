package plugin

import (
	"fmt"
	"strings"
	"testing"
)

func FuzzPluginList(f *testing.F) {
	f.Add("- name: a/b\n  location: LOCATION\n  sha256: ''\n  args: [-v]\n  headersFrom: [{secretRef: {name: s}}]\n- name: a/b\n")
	f.Add("[{name: a/.., location: file:///p, disabled: 1, other: 1}, ~, 7]")
	f.Add("- {name: a/b,\n  location: LOCATION")
	f.Fuzz(func(t *testing.T, text string) {
		const password = "hunter2"
		text = strings.ReplaceAll(strings.ReplaceAll(text, password, ""), "\n  location: LOCATION", "\n  location: https://u:"+password+"@plugins.example.com/p")
		entries, warnings, err := parseList(text)
		said, names := fmt.Sprint(warnings, err), map[string]bool{}
		for _, e := range entries {
			if said += e.problem; names[e.Name] || e.problem == "" && (!validName.MatchString(e.Name) || e.Location == "") {
				t.Errorf("it takes %+v", e)
			}
			names[e.Name] = true
		}
		// A location that has run into a name or a key is repeated as that.
		if strings.Contains(strings.ReplaceAll(said, "location: https://u:"+password, ""), password) {
			t.Errorf("the password shows in %s", said)
		}
	})
}
