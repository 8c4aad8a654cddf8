package session

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

// A cookie reads back as it was written, and after any damage either so or not at all.
func FuzzCookie(f *testing.F) {
	f.Add("a", uint16(0), "")
	f.Add(strings.Repeat("é", 2500), uint16(2), "-9223372036854775808")
	f.Add("\x00\"", uint16(9), "; a=1.AAAA")
	key, _ := LoadKey(f.Context(), nil)
	cookie, now := Cookie[string]{"a", key}, time.Now()
	f.Fuzz(func(t *testing.T, value string, at uint16, damage string) {
		w := httptest.NewRecorder()
		if !utf8.ValidString(value) || cookie.Write(w, &http.Request{}, Scope{}, value, now.Add(time.Hour)) != nil {
			return
		}
		var header string
		for _, line := range w.Header().Values("Set-Cookie") {
			part, _, _ := strings.Cut(line, ";")
			header += part + "; "
		}
		read := func(header string) (string, bool) {
			return cookie.Read(&http.Request{Header: http.Header{"Cookie": {header}}}, Scope{}, now)
		}
		if got, ok := read(header); !ok || got != value {
			t.Errorf("it reads back as %q, %t", got, ok)
		}
		cut := int(at) % len(header)
		if got, ok := read(header[:cut] + damage + header[cut+1:]); ok && got != value {
			t.Errorf("after the damage it reads as %q", got)
		}
	})
}
