package provider

import (
	"encoding/base64"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestHide(t *testing.T) {
	var mask Mask
	mask.Add("p@ss w/\"<1>\"\n", "abcdef", "defghi", "7", "", " ")
	for text, want := range map[string]string{
		`raw p@ss w/"<1>" end`:           "raw ***** end",
		`?k=p%40ss+w%2F%22%3C1%3E%22&a`:  "?k=*****&a",
		`/p@ss%20w%2F%22%3C1%3E%22/`:     "/*****/",
		`"p@ss w/\"\u003c1\u003e\"\n"`:   `"*****"`,
		`"p@ss w\/\"<1>\""`:              `"*****"`,
		"cEBzcyB3LyI8MT4i":               "*****",
		"overlap abcdefghi":              "overlap *****",
		"pin 7 of 170":                   "pin ***** of 170",
		"https://me:a@b@example.com/x@y": "https://*****@example.com/x@y",
		"nothing to hide":                "nothing to hide",
	} {
		if got := mask.Hide(text); got != want {
			t.Errorf("Hide(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestHideInsideBase64AtAnyOffset(t *testing.T) {
	const secret = "correct-horse-battery"
	var mask Mask
	mask.Add(secret)
	for _, user := range []string{"a:", "ab:", "abc:"} {
		encoded := base64.StdEncoding.EncodeToString([]byte(user + secret))
		if got := mask.Hide(encoded); len(got) > len(Masked)+12 {
			t.Errorf("most of the secret is left in %q", got)
		}
	}
}

func TestExcerptNeverCutsASecretOrARune(t *testing.T) {
	var mask Mask
	mask.Add("ZZZZ-ZZZZ")
	for limit := 3; limit < 30; limit++ {
		got := mask.Excerpt("ééé ZZZZ-ZZZZ \xff ééé", limit)
		if len(got) > limit || strings.Contains(got, "Z") || !utf8.ValidString(got) {
			t.Errorf("limit %d: got %q", limit, got)
		}
	}
}
