package manifest

import (
	"strconv"
	"strings"
)

// Error is a problem at a place in a user's input. Parts that are unknown or do
// not apply are zero.
type Error struct {
	File   string
	Line   int
	Object string // Such as "Rollout shop/web".
	Field  string // Such as "spec.template.spec.containers[0].image".
	Err    error
}

// Error reads like "web.yaml:7: Rollout web: spec.replicas: what is wrong".
func (e *Error) Error() string {
	parts := []string{e.File}
	if e.Line > 0 {
		parts[0] += ":" + strconv.Itoa(e.Line)
	}
	for _, part := range []string{e.Object, e.Field, e.Err.Error()} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ": ")
}

func (e *Error) Unwrap() error { return e.Err }
