// Package hosted_test checks the providers for vendors' metric stores against servers on loopback.
// They share a package because each test binary takes longer to link than to run.
package hosted_test

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider/providertest"
)

const (
	key = providertest.Credential

	successful   = v1alpha1.AnalysisPhaseSuccessful
	inconclusive = v1alpha1.AnalysisPhaseInconclusive
	failed       = v1alpha1.AnalysisPhaseFailed
	errored      = v1alpha1.AnalysisPhaseError

	// awkward is a query that must reach the server as it is written.
	awkward = "a{b=\"c\\\"}\"} + 100% &d=$e #f\n</g>"
)

var now = time.Unix(1_800_000_000, 0) // 2027-01-15T08:00:00Z

func TestMain(m *testing.M) {
	providertest.IsolateAWS()
	m.Run()
}

type setup = providertest.Setup

// example is a reply, or a change to the metric, and the measurement that follows from it.
type example struct {
	name   string
	change func(*setup)
	// reply is the body of each answer. If it and serve are empty, no request may be made.
	reply string
	serve http.HandlerFunc
	// when replaces the successCondition.
	when        string
	phase       v1alpha1.AnalysisPhase
	value, says string
}

func check(t *testing.T, base func(address string) setup, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			s := base(providertest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
				switch {
				case e.serve != nil:
					e.serve(w, r)
				case e.reply != "":
					_, _ = io.WriteString(w, e.reply)
				default:
					t.Errorf("unexpected request for %s", r.URL)
				}
			}))
			s.Metric.SuccessCondition = e.when
			if e.change != nil {
				e.change(&s)
			}
			outcome := s.Take(t)
			providertest.Expect(t, outcome, e.phase, e.says)
			if got := outcome.Measurement.Value; e.value != "" && got != e.value {
				t.Errorf("value is %s, want %s", got, e.value)
			}
		})
	}
}

// request is what a vendor's API expects.
type request struct {
	method, path string
	query, form  url.Values
	header       map[string]string
	json         string
}

// answer checks each request before it gives the reply.
func (want request) answer(t *testing.T, reply string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		same := func(what string, want, got any) {
			if diff := gocmp.Diff(want, got); diff != "" {
				t.Errorf("%s of the request (-want +got):\n%s", what, diff)
			}
		}
		same("method and path", cmp.Or(want.method, http.MethodGet)+" "+want.path, r.Method+" "+r.URL.Path)
		same("query", want.query.Encode(), r.URL.Query().Encode())
		for name, value := range want.header {
			same(name, value, r.Header.Get(name))
		}
		if want.form != nil {
			same("error in the form", nil, r.ParseForm())
			same("form", want.form, r.PostForm)
		}
		if want.json != "" {
			var wanted, got any
			same("error in the expected body", nil, json.Unmarshal([]byte(want.json), &wanted))
			same("error in the body", nil, json.NewDecoder(r.Body).Decode(&got))
			same("body", wanted, got)
			same("Content-Type", "application/json", r.Header.Get("Content-Type"))
		}
		_, _ = io.WriteString(w, reply)
	}
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

// hang answers nothing until the client leaves.
func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}
