package kubelet

import (
	"fmt"
	"net/http"
	"sync"
)

// MetricsPath is where a serving pod shows the requests that it has answered, in Prometheus' text format.
const MetricsPath = "/metrics"

// requests chooses and counts one pod's answers.
type requests struct {
	mu           sync.Mutex
	errorPercent int
	// owed is in hundredths of an error. It spreads the errors evenly, so a few requests show the true share.
	owed           int
	served, failed int
}

func (r *requests) setErrorPercent(percent int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.errorPercent = percent
}

// next counts a request and returns the status of its answer.
func (r *requests) next() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.owed += r.errorPercent; r.owed >= 100 {
		r.owed -= 100
		r.failed++
		return http.StatusInternalServerError
	}
	r.served++
	return http.StatusOK
}

func (r *requests) expose(w http.ResponseWriter) {
	r.mu.Lock()
	served, failed := r.served, r.failed
	r.mu.Unlock()
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	fmt.Fprintf(w, `# HELP http_requests_total Requests answered, by status.
# TYPE http_requests_total counter
http_requests_total{code="200"} %d
http_requests_total{code="500"} %d
`, served, failed)
}
