package demo

import (
	"strconv"
	"strings"
	"unicode"
)

// printable spells out whatever a terminal would obey instead of showing, since manifests and statuses can hold anything.
func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}

func lines(text string) []string { return strings.Split(text, "\n") }

type safeError struct{ error }

// printableError keeps the line breaks between joined errors.
func printableError(err error) error {
	if err == nil {
		return nil
	}
	return safeError{err}
}

func (e safeError) Error() string {
	all := lines(e.error.Error())
	for i := range all {
		all[i] = printable(all[i])
	}
	return strings.Join(all, "\n")
}

func (e safeError) Unwrap() error { return e.error }
