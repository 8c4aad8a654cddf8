//go:build linux

package soak

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/outrigger-cd/outrigger/internal/delay"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
	"github.com/outrigger-cd/outrigger/test/soak/observer"
)

// tap is in the proxy of one controller process. It records the requests, and spoils some.
type tap struct {
	next     http.RoundTripper
	process  string
	recorder *recorder
	weather  *weather
}

func (t *tap) RoundTrip(r *http.Request) (*http.Response, error) {
	parsed, query := sandboxtest.ParseRequest(r), r.URL.Query()
	request := &observer.Request{Process: t.process, Method: r.Method, Resource: parsed.Resource, Subresource: parsed.Subresource, Name: parsed.Name}
	spoilt := t.weather.draw(request)
	if spoilt != nil && !spoilt.afterLanding {
		return spoilt.answer(r), nil
	}
	var response *http.Response
	var err error
	switch {
	case request.Writes():
		response, err = t.write(r, request)
	case (parsed.Resource == observer.Rollouts || parsed.Resource == observer.ReplicaSets) && !query.Has("watch"):
		selected, _, _ := strings.Cut(strings.TrimPrefix(query.Get("labelSelector"), "app="), ",")
		request.App = observer.AppOf(parsed.Name + selected)
		request.MetadataOnly = strings.Contains(r.Header.Get("Accept"), "as=PartialObjectMetadata")
		defer t.recorder.begin(request)()
		if response, err = t.next.RoundTrip(r); err == nil {
			request.Code = response.StatusCode
		}
	default:
		return t.next.RoundTrip(r)
	}
	if spoilt != nil && err == nil {
		return spoilt.answer(r), nil
	}
	return response, err
}

// write sees a request through even if its process dies, and so learns what became of it.
func (t *tap) write(r *http.Request, request *observer.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), time.Minute)
	defer cancel()
	r = r.Clone(ctx)
	sent, err := reread(&r.Body)
	if err != nil {
		return nil, err
	}
	name, guard := identify(sent)
	if request.Name == "" {
		request.Name = name
	}
	request.App, request.Guard = observer.AppOf(request.Name), guard
	// An eviction has its dry run in the body.
	if r.URL.Query().Has("dryRun") || (request.Subresource == "eviction" && bytes.Contains(sent, []byte(metav1.DryRunAll))) {
		request.Subresource = "dryRun"
	}

	defer t.recorder.begin(request)()
	response, err := t.next.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	answer, err := reread(&response.Body)
	if err != nil {
		return nil, err
	}
	request.Code = response.StatusCode
	_, request.Result = identify(answer)
	return response, nil
}

// reread returns all of a body, and leaves it to be read again.
func reread(body *io.ReadCloser) ([]byte, error) {
	if *body == nil {
		return nil, nil
	}
	defer (*body).Close()
	content, err := io.ReadAll(*body)
	*body = io.NopCloser(bytes.NewReader(content))
	return content, err
}

// identify returns the name and the resourceVersion in an object or a patch. It has neither for anything else.
func identify(body []byte) (name string, version int64) {
	var object metav1.PartialObjectMetadata
	var envelope runtime.Unknown
	if message, isProtobuf := bytes.CutPrefix(body, []byte("k8s\x00")); !isProtobuf {
		_ = json.Unmarshal(body, &object)
	} else if envelope.Unmarshal(message) == nil && envelope.Kind != "Status" {
		_ = object.Unmarshal(envelope.Raw) // Every kind has its metadata in the same field.
	}
	version, _ = strconv.ParseInt(object.ResourceVersion, 10, 64)
	return object.Name, version
}

// spoiler is a wrong answer.
type spoiler struct {
	name   string
	code   int
	reason metav1.StatusReason
	// retry has the client send the request again by itself.
	retry bool
	// afterLanding means that a write is carried out first.
	afterLanding bool
}

func (s *spoiler) answer(r *http.Request) *http.Response {
	header := http.Header{"Content-Type": {runtime.ContentTypeJSON}}
	if s.retry {
		header.Set("Retry-After", "1")
	}
	status := fmt.Sprintf(`{"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": %d, "reason": %q, "message": "injected: %s"}`, s.code, s.reason, s.name)
	return &http.Response{StatusCode: s.code, Header: header, Body: io.NopCloser(strings.NewReader(status)), ContentLength: int64(len(status)), Request: r}
}

// weather is the wrong answers that all the taps are giving at present.
type weather struct {
	mu   sync.Mutex
	dice *rand.Rand
	// spells has the spoilers in force, and how many requests each has hit.
	spells map[*spoiler]int
}

const (
	spoiltOneIn = 4
	// Each Lease error costs a term, so at the same rate there would be few other requests left to spoil.
	spoiltLeaseOneIn = 12
)

func (w *weather) draw(request *observer.Request) *spoiler {
	w.mu.Lock()
	defer w.mu.Unlock()
	odds := spoiltOneIn
	if request.Resource == observer.Leases {
		odds = spoiltLeaseOneIn
	}
	for s := range w.spells {
		if (request.Writes() || !s.afterLanding) && w.dice.IntN(odds) == 0 {
			w.spells[s]++
			return s
		}
	}
	return nil
}

// spell spoils requests for some time, and on until one has been. It returns how many were.
func (w *weather) spell(ctx context.Context, s spoiler, length time.Duration) (hits int) {
	w.mu.Lock()
	w.spells[&s] = 0
	w.mu.Unlock()
	for over := false; !over; length = 100 * time.Millisecond {
		interrupted := !delay.Passed(ctx, length)
		w.mu.Lock()
		hits = w.spells[&s]
		if over = hits > 0 || interrupted; over {
			delete(w.spells, &s)
		}
		w.mu.Unlock()
	}
	return hits
}
