package demo

import (
	"io"

	"github.com/charmbracelet/lipgloss"
)

// palette uses the terminal's own colours, which suit its background. Nothing is told by colour alone.
type palette struct {
	title, quiet, good, bad, busy lipgloss.Style
	versions                      map[string]lipgloss.Style
	box                           lipgloss.Style
}

// newPalette is colourless if out is not a terminal, or if NO_COLOR is set.
func newPalette(out io.Writer) palette {
	plain := lipgloss.NewRenderer(out).NewStyle()
	in := func(colour lipgloss.Color) lipgloss.Style { return plain.Foreground(colour) }
	return palette{
		title:    plain.Bold(true),
		quiet:    plain.Faint(true),
		bad:      in("1").Bold(true),
		good:     in("2"),
		busy:     in("3"),
		versions: map[string]lipgloss.Style{oldVersion: in("6"), newVersion: in("5")},
		box:      plain.Border(lipgloss.RoundedBorder()).BorderForeground(lipgloss.Color("8")).Padding(0, 1),
	}
}
