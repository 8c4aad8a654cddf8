package report

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestVerdicts(t *testing.T) {
	type values = map[Subject]float64
	for name, test := range map[string]struct {
		target Target
		values values
		want   Verdict
	}{
		"no target":                    {Target{}, values{Outrigger: 1}, NoTarget},
		"at the limit":                 {AtMost(17), values{Outrigger: 17, Peer: 20}, Met},
		"over by less than is printed": {AtMost(17), values{Outrigger: 17.001}, Missed},
		"under excludes the limit":     {Under(400), values{Outrigger: 400}, Missed},
		"at the least":                 {AtLeast(28), values{Outrigger: 28}, Met},
		"below the least":              {AtLeast(28), values{Outrigger: 27}, Missed},
		"not a number":                 {AtMost(10), values{Outrigger: math.NaN()}, Missed},
		"only the peer was measured":   {AtMost(17), values{Peer: 20}, Unchecked},
		"a third":                      {OfPeer(1, 3), values{Outrigger: 10, Peer: 30}, Met},
		"over a third":                 {OfPeer(1, 3), values{Outrigger: 10.1, Peer: 30}, Missed},
		"a ratio without the peer":     {OfPeer(1, 3), values{Outrigger: 0.1, Deployments: 9}, Unchecked},
		"a ratio without Outrigger":    {OfPeer(1, 3), values{Peer: 30}, Unchecked},
		"a ratio to nothing":           {OfPeer(1, 3), values{Outrigger: 1, Peer: 0}, Unchecked},
	} {
		var report Report
		for subject, value := range test.values {
			report.Section("work").Set(Figure{Name: "figure", Target: test.target}, subject, value)
		}
		if report.Count(test.want) != 1 {
			t.Errorf("%s: want %q, got\n%s", name, test.want, report.Markdown())
		}
	}
}

func TestMarkdown(t *testing.T) {
	wall := Figure{Name: "Wall time", Unit: "s", Decimals: 1, Target: OfPeer(7, 10)}
	var report Report
	report.Section("Update %d", 100).Set(wall, Outrigger, 15.04)
	report.Section("Settled").Set(Figure{Name: "Writes", Target: AtMost(0)}, Outrigger, 0)
	report.Section("Update %d", 100).Set(wall, Peer, 20)
	report.Section("Update %d", 100).Set(wall, Deployments, 9)
	want := `| Figure | Outrigger | Peer | Ratio | Deployments | Target | Result |
|---|--:|--:|--:|--:|---|---|
| **Update 100** |  |  |  |  |  |  |
| Wall time | 15.0 s | 20.0 s | 0.75 | 9.0 s | ratio ≤ 7/10 | MISSED |
| **Settled** |  |  |  |  |  |  |
| Writes | 0 |  |  |  | ≤ 0 | met |
`
	if diff := cmp.Diff(want, report.Markdown()); diff != "" {
		t.Error(diff)
	}
}

func TestPercentile(t *testing.T) {
	for _, test := range []struct{ count, percent, want int }{{1, 99, 1}, {300, 99, 297}, {100, 99, 99}, {50, 99, 50}, {5, 50, 3}, {5, 0, 1}, {5, 100, 5}} {
		var falling []float64
		for i := range test.count {
			falling = append(falling, float64(test.count-i))
		}
		if got := Percentile(falling, test.percent); got != float64(test.want) {
			t.Errorf("percentile %d of 1 to %d is %g, want %d", test.percent, test.count, got, test.want)
		}
	}
}

func TestMedian(t *testing.T) {
	if odd, even := Median([]float64{9, 1, 2}), Median([]float64{4, 1}); odd != 2 || even != 4 {
		t.Errorf("the medians are %g and %g, want 2 and 4", odd, even)
	}
}
