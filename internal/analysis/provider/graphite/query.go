package graphite

import (
	"errors"
	"net/url"
	"strings"
	"unicode"
)

// parameters reads a query as people write it: over several lines, and with little or nothing
// escaped. url.ParseQuery would refuse the semicolons of a tagged series and a lone percent sign.
func parameters(query string) (url.Values, error) {
	params := url.Values{}
	for _, pair := range split(query) {
		if key, value, _ := strings.Cut(pair, "="); key != "" {
			params.Add(unescape(key), unescape(value))
		}
	}
	if params.Get("target") == "" {
		return nil, errors.New("graphite.query has no target: write it like target=app.errors&from=-5min")
	}
	params.Set("format", "json")
	return params, nil
}

// split cuts a query at each & and drops its white space. Between quotes, both are text.
func split(query string) []string {
	var pairs []string
	var pair strings.Builder
	var quote rune
	escaped := false
	for _, r := range query {
		switch {
		case escaped:
			escaped = false
		case quote != 0:
			escaped = r == '\\'
			if r == quote {
				quote = 0
			}
		case r == '"' || r == '\'':
			quote = r
		case r == '&':
			pairs = append(pairs, pair.String())
			pair.Reset()
			continue
		case unicode.IsSpace(r):
			continue
		}
		pair.WriteRune(r)
	}
	return append(pairs, pair.String())
}

func unescape(s string) string {
	if plain, err := url.QueryUnescape(s); err == nil {
		return plain
	}
	return s
}
