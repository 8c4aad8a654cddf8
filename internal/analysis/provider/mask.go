package provider

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Masked stands where a secret was.
const Masked = "*****"

// A secret shorter than this turns up inside other words by chance, so it is hidden only where it stands alone.
const shortSecret = 4

var userinfo = regexp.MustCompile(`://([^/\s"]+)@`)

// Mask hides secrets in text. The zero value hides only the user and password of a URL.
type Mask struct{ forms map[string]struct{} }

// Add records secrets, in each form that a request, a server's echo of it or an error may give them.
func (m *Mask) Add(secrets ...string) {
	if m.forms == nil {
		m.forms = map[string]struct{}{}
	}
	for _, secret := range secrets {
		// A Secret made from a file ends with a newline, which many readers drop.
		for _, form := range append(encodings(secret), encodings(strings.TrimSpace(secret))...) {
			m.forms[form] = struct{}{}
		}
		// A webhook's URL is a credential, and errors repeat it in parts.
		if address, err := ParseURL(strings.TrimSpace(secret)); err == nil {
			password, _ := address.User.Password()
			m.Add(password, strings.TrimRight(address.Path, "/"), strings.TrimRight(address.EscapedPath(), "/"), address.RawQuery)
		}
	}
}

func encodings(secret string) []string {
	if strings.TrimSpace(secret) == "" {
		return nil
	}
	unquote := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	asJSON, _ := json.Marshal(secret) // A string always encodes.
	asGo := unquote(strconv.Quote(secret))
	forms := []string{
		secret, html.EscapeString(secret),
		unquote(string(asJSON)), asGo, strings.ReplaceAll(asGo, "/", `\/`),
		strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(unquote(string(asJSON))),
		url.QueryEscape(secret), strings.ReplaceAll(url.QueryEscape(secret), "+", "%20"),
		url.PathEscape(secret), (&url.URL{Path: secret}).EscapedPath(), url.User(secret).String(),
	}
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		forms = append(forms, encoding.EncodeToString([]byte(secret)))
		// Inside longer text, as in user:password, the encoding depends on the offset. Whole groups of three
		// bytes do not depend on their neighbours.
		for skip := 0; skip < 3 && len(secret)-skip >= 6; skip++ {
			rest := secret[skip:]
			forms = append(forms, encoding.EncodeToString([]byte(rest[:len(rest)/3*3])))
		}
	}
	return forms
}

// Hide returns text without secrets. It finds them all before it replaces any, since they may overlap.
func (m *Mask) Hide(text string) string {
	hidden := make([]bool, len(text))
	cover := func(from, to int) {
		for i := from; i < to; i++ {
			hidden[i] = true
		}
	}
	for form := range m.forms {
		for from := 0; ; from++ {
			at := strings.Index(text[from:], form)
			if at < 0 {
				break
			}
			from += at
			if to := from + len(form); len(form) >= shortSecret || !inWord(text, from-1) && !inWord(text, to) {
				cover(from, to)
			}
		}
	}
	for _, match := range userinfo.FindAllStringSubmatchIndex(text, -1) {
		cover(match[2], match[3])
	}

	var out strings.Builder
	for i := range len(text) {
		switch {
		case !hidden[i]:
			out.WriteByte(text[i])
		case i == 0 || !hidden[i-1]:
			out.WriteString(Masked)
		}
	}
	return out.String()
}

func inWord(text string, i int) bool {
	if i < 0 || i >= len(text) {
		return false
	}
	c := text[i]
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// Excerpt hides secrets and then cuts text to at most limit bytes of valid UTF-8. Never cut text in another
// way: half a secret is no longer recognized.
func (m *Mask) Excerpt(text string, limit int) string {
	const more = "..."
	text = strings.ToValidUTF8(m.Hide(text), "?")
	if len(text) <= limit {
		return text
	}
	end := max(0, limit-len(more))
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + more
}
