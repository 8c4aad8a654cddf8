package report

import (
	"fmt"
	"strconv"
	"strings"
)

// Markdown returns the report as one table.
func (r *Report) Markdown() string {
	var table strings.Builder
	line := func(cells ...string) { fmt.Fprintf(&table, "| %s |\n", strings.Join(cells, " | ")) }
	line("Figure", "Outrigger", "Peer", "Ratio", "Deployments", "Target", "Result")
	table.WriteString("|---|--:|--:|--:|--:|---|---|\n")
	for _, section := range r.sections {
		line("**"+section.title+"**", "", "", "", "", "", "")
		for _, row := range section.rows {
			ratio := ""
			if value, known := row.ratio(); known {
				ratio = strconv.FormatFloat(value, 'f', 2, 64)
			}
			line(row.Name, row.cell(Outrigger), row.cell(Peer), ratio, row.cell(Deployments), row.Target.text, string(row.verdict()))
		}
	}
	return table.String()
}

func (r *row) cell(subject Subject) string {
	value, measured := r.values[subject]
	if !measured {
		return ""
	}
	return strings.TrimSpace(strconv.FormatFloat(value, 'f', r.Decimals, 64) + " " + r.Unit)
}
