package analysis

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// Sizes in bytes. etcd refuses an object of 1.5 MiB, and a run that cannot be written never ends.
const (
	maxValue        = 2048
	maxMessage      = 1024 // Also the most that an event may say.
	maxQuery        = 4096
	maxExcerpt      = 200 // Of a value or a condition inside a message.
	maxMetadataKeys = 16
	maxMeasurements = 512 << 10 // Of all metrics together.
)

// describe says what was measured and how it was judged. It quotes conditions from the spec, with their tags.
func (p *progress) describe(m *v1alpha1.Measurement) string {
	text := "the last measurement was " + string(m.Phase)
	if m.Value != "" {
		text += " with the value " + clip(m.Value, maxExcerpt)
	}
	var conditions []string
	for _, condition := range conditionsOf(p.metric) {
		if *condition.text != "" {
			conditions = append(conditions, condition.field+": "+clip(strings.Join(strings.Fields(*condition.text), " "), maxExcerpt))
		}
	}
	switch provider := &p.metric.Provider; {
	case len(conditions) == 0:
	case provider.Job != nil || provider.Kayenta != nil:
		text += " (this provider does not use conditions)"
	default:
		text += " (" + strings.Join(conditions, "; ") + ")"
	}
	if m.Message != "" {
		text += ": " + m.Message
	}
	return clip(text, maxMessage)
}

// explain adds the last measurement to the reason for a metric's verdict.
func (p *progress) explain(reason string) string {
	if last := p.last(); last != nil {
		reason += ": " + p.describe(last)
	}
	return clip(reason, maxMessage)
}

func verdictEvent(kind, subject string, phase v1alpha1.AnalysisPhase, detail string) Event {
	message := fmt.Sprintf("%s Completed. Result: %s", subject, phase)
	if detail != "" {
		message += ". " + detail
	}
	return Event{
		Warning: phase == v1alpha1.AnalysisPhaseFailed || phase == v1alpha1.AnalysisPhaseError,
		Reason:  kind + string(phase),
		Message: clip(message, maxMessage),
	}
}

func summarise(summary *v1alpha1.RunSummary, phase v1alpha1.AnalysisPhase) {
	summary.Count++
	switch phase {
	case v1alpha1.AnalysisPhaseSuccessful:
		summary.Successful++
	case v1alpha1.AnalysisPhaseFailed:
		summary.Failed++
	case v1alpha1.AnalysisPhaseInconclusive:
		summary.Inconclusive++
	case v1alpha1.AnalysisPhaseError:
		summary.Error++
	}
}

// retain keeps the latest measurements that fit both a count and a size, and always the last.
func retain(all []v1alpha1.Measurement, count, room int) []v1alpha1.Measurement {
	for i, m := range slices.Backward(all) {
		room -= 150 + len(m.Value) + len(m.Message) // With field names and times.
		for key, value := range m.Metadata {
			room -= len(key) + len(value)
		}
		if kept := len(all) - i; kept > 1 && (kept > count || room < 0) {
			return all[i+1:]
		}
	}
	return all
}

// clip returns valid UTF-8 of at most limit bytes, which is therefore read back as it was written.
func clip(text string, limit int) string {
	const ellipsis = "..."
	if text = strings.ToValidUTF8(text, "?"); len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len(ellipsis)], "") + ellipsis
}

func clipAll(pairs map[string]string, limit int) map[string]string {
	if len(pairs) == 0 {
		return nil
	}
	clipped := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(pairs))[:min(len(pairs), maxMetadataKeys)] {
		clipped[clip(key, maxExcerpt)] = clip(pairs[key], limit)
	}
	return clipped
}
