package providertest

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider"
)

// Credential is what a Subject uses for its keys, tokens and passwords, alone or with a suffix.
const Credential = "s3cr3t/Zq+9x=Kw7"

// Subject is a provider that speaks HTTP.
type Subject struct {
	// Setup returns a metric that asks the server at address. If it has a successCondition, Good meets it.
	Setup func(address string) Setup
	// Good answers as the vendor does when there is data, and Empty as it does when there is none.
	Good, Empty http.HandlerFunc
}

type fault struct {
	name    string
	handler http.HandlerFunc
	// says is in the message of the Error that must follow. If it is empty, anything but a pass will do.
	says string
}

// Conform checks that a provider passes on a good answer and on no bad one, even under conditions that
// object to nothing, and that it shows and forwards no credential.
func Conform(t *testing.T, subject Subject) {
	t.Helper()
	t.Run("good", func(t *testing.T) {
		outcome := subject.Setup(Serve(t, subject.Good)).Take(t)
		Expect(t, outcome, v1alpha1.AnalysisPhaseSuccessful)
		expectNoCredential(t, outcome)
	})
	for _, fault := range faults(t, subject) {
		for name, failureCondition := range map[string]string{"no condition": "", "only a failureCondition": "false"} {
			t.Run(fault.name+"/"+name, func(t *testing.T) {
				setup := subject.Setup(Serve(t, fault.handler))
				setup.Metric.SuccessCondition, setup.Metric.FailureCondition = "", failureCondition
				if strings.HasPrefix(fault.name, "hang") {
					setup.TimeLimit = 50 * time.Millisecond
				}
				outcome := setup.Take(t)
				if got := outcome.Measurement; fault.says != "" {
					Expect(t, outcome, v1alpha1.AnalysisPhaseError, fault.says)
				} else if got.Phase == v1alpha1.AnalysisPhaseSuccessful || got.Message == "" {
					t.Errorf("want a message and no pass, got %+v", outcome)
				}
				expectNoCredential(t, outcome)
			})
		}
	}
}

func faults(t *testing.T, subject Subject) []fault {
	t.Helper()
	// good sends the good answer's headers and returns its body, for a fault to spoil.
	good := func(w http.ResponseWriter, r *http.Request) []byte {
		recorder := httptest.NewRecorder()
		subject.Good(recorder, r)
		w.Header().Set("Content-Type", recorder.Header().Get("Content-Type"))
		return recorder.Body.Bytes()
	}
	elsewhere := Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if request, _ := httputil.DumpRequest(r, true); reveals(string(request)) || r.Header.Get("Authorization") != "" {
			t.Errorf("a credential followed a redirect:\n%s", request)
		}
		w.WriteHeader(http.StatusForbidden)
	})
	return []fault{
		{"401", refuse(http.StatusUnauthorized), "401"},
		{"429", refuse(http.StatusTooManyRequests), "Retry-After: 17"},
		{"500", refuse(http.StatusInternalServerError), "500"},
		{"hang", hang, "took more than"},
		{"hang in the body", func(w http.ResponseWriter, r *http.Request) {
			_, _ = w.Write(good(w, r))
			_ = http.NewResponseController(w).Flush()
			hang(w, r)
		}, "took more than"},
		{"empty result", subject.Empty, ""},
		{"empty body", JSON(""), ""},
		{"empty object", JSON("{}"), ""},
		{"null", JSON("null"), ""},
		{"malformed", JSON(`{"data": [1, "`), ""},
		{"cut short", func(w http.ResponseWriter, r *http.Request) {
			body := good(w, r)
			w.Header().Set("Content-Length", fmt.Sprint(len(body)+1))
			_, _ = w.Write(body)
		}, "unexpected EOF"},
		{"oversized", func(w http.ResponseWriter, r *http.Request) {
			_, _ = w.Write(good(w, r))
			_, _ = w.Write(bytes.Repeat([]byte("\n"), provider.MaxReply))
		}, "larger than"},
		{"redirect", func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
		}, ""},
	}
}

// refuse repeats the request's credentials, as a careless server does.
func refuse(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		request, _ := httputil.DumpRequest(r, true)
		w.Header().Set("Retry-After", "17")
		w.WriteHeader(status)
		for line := range strings.Lines(string(request)) {
			if reveals(line) || strings.HasPrefix(line, "Authorization") {
				_, _ = io.WriteString(w, line)
			}
		}
	}
}

func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // Only then does the server notice that the client has left.
	<-r.Context().Done()
}

func reveals(text string) bool {
	for word := range strings.FieldsSeq(text) {
		decoded, _ := base64.StdEncoding.DecodeString(word)
		text += " " + string(decoded)
	}
	return strings.Contains(text, Credential[:6]) || strings.Contains(text, url.QueryEscape(Credential[6:]))
}

func expectNoCredential(t *testing.T, outcome analysis.Outcome) {
	t.Helper()
	got := outcome.Measurement
	if text := fmt.Sprintln(got.Message, got.Value, got.Metadata, outcome.Metadata, outcome.Retry); reveals(text) {
		t.Errorf("a credential shows in the outcome: %s", text)
	}
}
