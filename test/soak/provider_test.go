//go:build linux

package soak

import (
	"fmt"
	"hash/fnv"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/outrigger-cd/outrigger/test/soak/observer"
)

// provider answers the web metrics, and tells the recorder what it said.
type provider struct{ url string }

// One gate in faultyOneIn finds fault with a revision, and always does.
const faultyOneIn = 6

func startProvider(t *testing.T, seed uint64, recorder *recorder) *provider {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{app}/{gate}/{hash}", func(w http.ResponseWriter, r *http.Request) {
		lot := fnv.New32a()
		fmt.Fprint(lot, seed, r.URL.Path)
		answer := observer.Answer{At: time.Now(), App: r.PathValue("app"), Gate: r.PathValue("gate"), Hash: r.PathValue("hash"), Good: lot.Sum32()%faultyOneIn != 0}
		recorder.addAnswer(answer)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"good": %t}`, answer.Good)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return &provider{url: server.URL}
}

func (p *provider) templates() []string {
	template := func(name, timing string) string {
		return fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: AnalysisTemplate, metadata: {name: %s}, spec: {args: [{name: subject}, {name: hash}],
  metrics: [{name: good, %s, successCondition: result.good, provider: {web: {url: "%s/{{args.subject}}/{{args.hash}}"}}}]}}`, name, timing, p.url)
	}
	return []string{template("counted", fmt.Sprint("interval: 1s, count: ", observer.Measurements)), template("endless", "interval: 5s")}
}
