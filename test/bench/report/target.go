package report

import "fmt"

// Target is what Outrigger's value must be. The zero value asks for nothing.
type Target struct {
	text     string
	holds    func(float64) bool
	relative bool
}

// Verdict is how a figure stands to its target.
type Verdict string

// A target is Unchecked when a subject that it needs was not measured.
const (
	NoTarget  Verdict = ""
	Met       Verdict = "met"
	Missed    Verdict = "MISSED"
	Unchecked Verdict = "not checked"
)

// AtMost includes the limit.
func AtMost(limit float64) Target {
	return Target{text: fmt.Sprintf("≤ %g", limit), holds: func(value float64) bool { return value <= limit }}
}

// AtLeast includes the limit.
func AtLeast(limit float64) Target {
	return Target{text: fmt.Sprintf("≥ %g", limit), holds: func(value float64) bool { return value >= limit }}
}

// Under excludes the limit.
func Under(limit float64) Target {
	return Target{text: fmt.Sprintf("< %g", limit), holds: func(value float64) bool { return value < limit }}
}

// OfPeer is at most this fraction of the peer's value.
func OfPeer(numerator, denominator float64) Target {
	target := AtMost(numerator / denominator)
	target.text, target.relative = fmt.Sprintf("ratio ≤ %g/%g", numerator, denominator), true
	return target
}
