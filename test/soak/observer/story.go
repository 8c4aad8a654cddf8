package observer

import (
	"fmt"
	"slices"
)

const (
	storyLines = 70
	// TimeFormat is that of the controller's log, without the date.
	TimeFormat = "15:04:05.000"
)

// Story returns the last changes to an App, as a Violation has them.
func Story(h History, app string) []string {
	t := timeline{app: app}
	for i := range h.Requests {
		if h.Requests[i].App == app {
			t.requests = append(t.requests, &h.Requests[i])
		}
	}
	t.replay(slices.DeleteFunc(slices.Clone(h.Changes), func(c Change) bool { return c.Resource == Leases || AppOf(c.Name) != app }))
	return t.story(len(t.moments) - 1)
}

// story tells of the changes up to a moment. It leaves out those of the world that changed nothing of interest.
func (t *timeline) story(last int) (lines []string) {
	said := map[string]string{}
	for i := 1; i <= last; i++ {
		m := &t.moments[i]
		object, text, by := m.Resource+"/"+m.Name, "is gone", "the world"
		if m.Object != nil {
			text = m.Object.String()
		}
		if m.write != nil {
			by = m.write.Process
		} else if said[object] == text {
			continue
		}
		said[object] = text
		if last-i < 4*storyLines {
			lines = append(lines, fmt.Sprintf("%s %d %s: %s %s %s", m.At.Format(TimeFormat), m.Revision, by, object, text, m.state))
		}
	}
	return lines[max(0, len(lines)-storyLines):]
}
