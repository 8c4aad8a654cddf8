package report

import "slices"

// Percentile returns the smallest sample that at least percent of the samples do not exceed. There must be one.
func Percentile(samples []float64, percent int) float64 {
	rank := (len(samples)*percent + 99) / 100
	return slices.Sorted(slices.Values(samples))[max(rank, 1)-1]
}

// Median is the higher of the two in the middle if their number is even, so that it never flatters.
func Median(samples []float64) float64 {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}
