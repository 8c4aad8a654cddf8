package migrate

import (
	"fmt"
	"slices"
)

// Report is all that was found.
type Report struct {
	// To is the release of Argo Rollouts being returned to. It is empty for a move to Outrigger.
	To string `json:"to,omitempty"`
	// Safe means that nothing is unsafe and that every Rollout could be judged.
	Safe     bool            `json:"safe"`
	Rollouts []RolloutReport `json:"rollouts"`
	// Cluster is about the controllers, their Leases and the CRDs.
	Cluster Findings `json:"cluster"`
}

// RolloutReport is what was found about one Rollout.
type RolloutReport struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// State is where its release stands now, in a few words.
	State    string   `json:"state,omitempty"`
	Verdict  Verdict  `json:"verdict"`
	Findings Findings `json:"findings"`
}

// Verdict sums up the findings about one Rollout.
type Verdict string

const (
	// Untouched means that no pod, route, step, pause or abort would change.
	Untouched Verdict = "untouched"
	// Continues means that a release is on the move, and would go on.
	Continues Verdict = "continues"
	// Differs means that something would change, but that nothing would restart or be lost.
	Differs Verdict = "differs"
	// Endangered means that a finding is Unsafe.
	Endangered Verdict = "unsafe"
	// Unknown means that something could not be read.
	Unknown Verdict = "unknown"
)

// Finding is one fact.
type Finding struct {
	Level Level `json:"level"`
	// Reason is one word in CamelCase, for scripts.
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}

// Level is how much a Finding matters.
type Level string

const (
	// Note needs no action.
	Note Level = "note"
	// Warning is a change to know of.
	Warning Level = "warning"
	// Unsafe must be put right first.
	Unsafe Level = "unsafe"
	// Unseen is something that could not be read.
	Unseen Level = "unseen"
)

// Findings are in the order in which they were made.
type Findings []Finding

// add returns the new Finding, for the caller to set its Fix.
func (f *Findings) add(level Level, reason, format string, args ...any) *Finding {
	*f = append(*f, Finding{Level: level, Reason: reason, Message: fmt.Sprintf(format, args...)})
	return &(*f)[len(*f)-1]
}

// Has reports whether any Finding is of that level.
func (f Findings) Has(level Level) bool {
	return slices.ContainsFunc(f, func(finding Finding) bool { return finding.Level == level })
}

func (f Findings) verdict() Verdict {
	switch {
	case f.Has(Unsafe):
		return Endangered
	case f.Has(Unseen):
		return Unknown
	case f.Has(Warning):
		return Differs
	case slices.ContainsFunc(f, func(finding Finding) bool { return finding.Reason == reasonNextMove }):
		return Continues
	}
	return Untouched
}
