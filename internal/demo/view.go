package demo

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/outrigger-cd/outrigger/internal/census"
)

const (
	maxWidth = 80
	// Below minBoxWidth a Rollout gets a few bare lines in place of a box.
	minBoxWidth = 64
	stepsWidth  = 22
	// maxRows is the most steps, or pods, that are listed one to a line.
	maxRows  = 8
	barWidth = 20
)

var (
	spinner     = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	stateGlyphs = map[census.State]string{census.Ready: "●", census.NotReady: "◐", census.Terminating: "○"}
)

// view draws a board to fit a terminal.
type view struct {
	look          palette
	board         board
	width, height int // Zero if unknown.
	frame         int
	// final is the picture that stays behind.
	final bool
}

func (v view) render() string {
	v.width = min(cmp.Or(v.width, maxWidth), maxWidth)
	if v.board.act == "" {
		if v.final {
			return ""
		}
		return v.clip([]string{v.spin() + v.look.quiet.Render(" Starting. Ctrl-C stops and cleans up.")})
	}
	if v.width >= minBoxWidth {
		if full := v.compose(v.box); v.height == 0 || lipgloss.Height(full) <= v.height {
			return full
		}
	}
	return v.compose(v.brief)
}

func (v view) compose(draw func(panel) []string) string {
	rows := []string{"", v.look.title.Render(v.board.act) + v.look.quiet.Render(fmt.Sprintf("  %.0fs", v.board.elapsed.Seconds()))}
	for _, p := range v.board.panels {
		rows = append(rows, draw(p)...)
	}
	if v.final {
		return v.clip(append(rows, ""))
	}
	return v.clip(append(rows, v.look.quiet.Render("Ctrl-C stops and cleans up.")))
}

func (v view) clip(rows []string) string { return strings.Join(clipped(rows, v.width), "\n") }

func clipped(rows []string, width int) []string {
	for i := range rows {
		rows[i] = ansi.Truncate(rows[i], width, "…")
	}
	return rows
}

func (v view) spin() string { return v.look.busy.Render(string(spinner[v.frame%len(spinner)])) }

func (v view) headline(p panel) string {
	mark := v.spin()
	if p.failed {
		mark = v.look.bad.Render("✗")
	} else if p.arrived {
		mark = v.look.good.Render("✓")
	}
	return mark + " " + v.look.title.Render(p.name) + "  " + p.activity
}

func (v view) box(p panel) []string {
	inner := v.width - 4
	body := v.podColumn(p, inner)
	if len(p.steps) > 0 {
		steps := lipgloss.NewStyle().Width(stepsWidth).Render(strings.Join(clipped(v.stepColumn(p), stepsWidth-2), "\n"))
		body = lines(lipgloss.JoinHorizontal(lipgloss.Top, steps, strings.Join(v.podColumn(p, inner-stepsWidth), "\n")))
	}
	rows := append([]string{v.headline(p), ""}, body...)
	if len(p.sides) > 0 {
		rows = append(append(rows, "", v.look.quiet.Render("TRAFFIC")), v.sideRows(p, barWidth)...)
	}
	if len(p.measurements) > 0 {
		rows = append(rows, "", v.look.quiet.Render("ANALYSIS"))
	}
	for _, m := range p.measurements {
		rows = append(rows, v.mark(m.passed)+" "+m.text)
	}
	if len(p.findings) > 0 {
		rows = append(rows, "")
	}
	for _, f := range p.findings {
		rows = append(rows, fmt.Sprintf("%s %-19s %s  %s", v.mark(f.held), f.what, v.look.title.Render(f.observed), v.look.quiet.Render(f.limit)))
	}
	if p.failover != "" {
		rows = append(rows, v.look.busy.Render(p.failover))
	}
	return lines(v.look.box.Width(v.width).Render(strings.Join(clipped(rows, inner), "\n")))
}

func (v view) mark(held bool) string {
	if held {
		return v.look.good.Render("✓")
	}
	return v.look.bad.Render("✗")
}

// sideRows draws each version's traffic beside its ready pods, and then the drain if there is one.
func (v view) sideRows(p panel, width int) []string {
	var rows []string
	for _, s := range p.sides {
		style, filled := v.look.versions[s.version], int(math.Ceil(s.fraction*float64(width)))
		bar := style.Render(s.version+" "+strings.Repeat("█", filled)) + v.look.quiet.Render(strings.Repeat("░", width-filled))
		rows = append(rows, fmt.Sprintf("%s %4s  %s %2d ready, enough for %s", bar, s.traffic, v.mark(s.covered), s.ready, s.covers))
	}
	if p.drain != "" {
		rows = append(rows, v.look.busy.Render(p.drain))
	}
	return rows
}

// stepColumn scrolls a long list so that the current step is in sight.
func (v view) stepColumn(p panel) []string {
	rows := []string{v.look.quiet.Render(fmt.Sprintf("STEPS %d/%d", p.step, len(p.steps)))}
	first := max(0, min(p.step-maxRows/2, len(p.steps)-maxRows))
	for i := first; i < min(len(p.steps), first+maxRows); i++ {
		switch {
		case i < p.step:
			rows = append(rows, v.look.good.Render("✓ ")+p.steps[i])
		case i == p.step:
			rows = append(rows, v.look.busy.Render("▸ ")+v.look.title.Render(p.steps[i]))
		default:
			rows = append(rows, v.look.quiet.Render("· "+p.steps[i]))
		}
	}
	return rows
}

func (v view) podColumn(p panel, width int) []string {
	rows := []string{v.look.quiet.Render(fmt.Sprintf("PODS %d", len(p.pods)))}
	if len(p.pods) > maxRows {
		return clipped(append(rows, v.podTotals(p)...), width)
	}
	for _, pod := range p.pods {
		rows = append(rows, fmt.Sprintf("%s %-11s %s %s",
			v.look.versions[pod.version].Render(stateGlyphs[pod.state]+" "+pod.version), stateWords[pod.state], pod.name, v.look.quiet.Render(pod.node)))
	}
	return clipped(rows, width)
}

func (v view) podTotals(p panel) []string {
	var rows []string
	for _, version := range []string{oldVersion, newVersion} {
		for _, state := range states {
			if n := p.count(version, state); n > 0 {
				style := v.look.versions[version]
				rows = append(rows, fmt.Sprintf("%s %3d %-11s %s", style.Render(version), n, stateWords[state], style.Render(strings.Repeat(stateGlyphs[state], n))))
			}
		}
	}
	return rows
}

func (v view) brief(p panel) []string {
	rows := []string{v.headline(p)}
	if p.step < len(p.steps) {
		rows = append(rows, fmt.Sprintf("  step %d/%d, %s", p.step+1, len(p.steps), p.steps[p.step]))
	}
	for _, row := range append(v.podTotals(p), v.sideRows(p, 0)...) {
		rows = append(rows, "  "+row)
	}
	if n := len(p.measurements); n > 0 {
		rows = append(rows, "  "+v.mark(p.measurements[n-1].passed)+" "+p.measurements[n-1].text)
	}
	for _, f := range p.findings {
		rows = append(rows, fmt.Sprintf("  %s %s %s, %s", v.mark(f.held), f.what, f.observed, v.look.quiet.Render(f.limit)))
	}
	if p.failover != "" {
		rows = append(rows, "  "+v.look.busy.Render(p.failover))
	}
	return rows
}
