package demo

import (
	"io"
	"os"

	"charm.land/lipgloss/v2"
)

// palette uses the terminal's own colours, which suit its background. Nothing is told by colour alone.
type palette struct {
	title, quiet, good, bad, busy lipgloss.Style
	versions                      map[string]lipgloss.Style
	box                           lipgloss.Style
}

// newPalette is colourless if out is not a terminal, or if NO_COLOR is set.
func newPalette(out io.Writer) palette {
	plain := lipgloss.NewStyle()
	box := plain.Border(lipgloss.RoundedBorder()).Padding(0, 1)
	if !isScreen(out) || os.Getenv("NO_COLOR") != "" {
		return palette{box: box}
	}
	in := plain.Foreground
	return palette{
		title:    plain.Bold(true),
		quiet:    plain.Faint(true),
		bad:      in(lipgloss.Red).Bold(true),
		good:     in(lipgloss.Green),
		busy:     in(lipgloss.Yellow),
		versions: map[string]lipgloss.Style{oldVersion: in(lipgloss.Cyan), newVersion: in(lipgloss.Magenta)},
		box:      box.BorderForeground(lipgloss.BrightBlack),
	}
}
