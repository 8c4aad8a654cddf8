// Package report holds a benchmark's figures, judges them against their targets and prints them.
package report

import (
	"fmt"
	"slices"
)

// Subject is what was measured.
type Subject string

// The subjects. Deployments are the floor: what the cluster itself costs.
const (
	Outrigger   Subject = "outrigger"
	Peer        Subject = "peer"
	Deployments Subject = "deployments"
)

// Figure is one kind of measurement.
type Figure struct {
	Name     string
	Unit     string
	Decimals int
	Target   Target
}

// Report collects values. Sections and figures keep the order in which they first appear.
type Report struct {
	sections []*Section
}

// Section is the figures of one kind of work.
type Section struct {
	title string
	rows  []*row
}

type row struct {
	Figure
	values map[Subject]float64
}

// Section returns the section with this title, adding it if it is new.
func (r *Report) Section(format string, args ...any) *Section {
	title := fmt.Sprintf(format, args...)
	if i := slices.IndexFunc(r.sections, func(s *Section) bool { return s.title == title }); i >= 0 {
		return r.sections[i]
	}
	section := &Section{title: title}
	r.sections = append(r.sections, section)
	return section
}

// Set records a subject's value of a figure.
func (s *Section) Set(figure Figure, subject Subject, value float64) {
	if i := slices.IndexFunc(s.rows, func(r *row) bool { return r.Name == figure.Name }); i >= 0 {
		s.rows[i].values[subject] = value
		return
	}
	s.rows = append(s.rows, &row{figure, map[Subject]float64{subject: value}})
}

// Count returns how many figures have this verdict.
func (r *Report) Count(verdict Verdict) int {
	count := 0
	for _, section := range r.sections {
		for _, row := range section.rows {
			if row.verdict() == verdict {
				count++
			}
		}
	}
	return count
}

func (r *row) ratio() (float64, bool) {
	ours, measured := r.values[Outrigger]
	peers := r.values[Peer]
	return ours / peers, measured && peers > 0
}

func (r *row) verdict() Verdict {
	value, known := r.values[Outrigger]
	if r.Target.relative {
		value, known = r.ratio()
	}
	switch {
	case r.Target.holds == nil:
		return NoTarget
	case !known:
		return Unchecked
	case r.Target.holds(value):
		return Met
	}
	return Missed
}
