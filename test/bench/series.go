package main

import (
	"bufio"
	"bytes"
	"io"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// seriesOf sums a metric's series on a page of Prometheus text, by one label. The rest of the page is not parsed.
func seriesOf(page io.Reader, metric, label string) (map[string]float64, error) {
	var chosen bytes.Buffer
	lines := bufio.NewScanner(page)
	for lines.Scan() {
		if bytes.HasPrefix(lines.Bytes(), []byte(metric)) {
			chosen.Write(lines.Bytes())
			chosen.WriteByte('\n')
		}
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(&chosen)
	sums := map[string]float64{}
	for _, series := range families[metric].GetMetric() {
		for _, pair := range series.GetLabel() {
			if pair.GetName() == label {
				sums[pair.GetValue()] += series.GetUntyped().GetValue()
			}
		}
	}
	return sums, err
}
