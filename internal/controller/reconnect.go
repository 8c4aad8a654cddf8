package controller

import (
	"errors"
	"net/http"
	"time"

	"github.com/outrigger-cd/outrigger/internal/shard"
)

const reconnectWait = 500 * time.Millisecond

// patient keeps trying to open a watch while the API server is away. An informer that saw each failure
// would back off for up to a minute, and stay blind that long after the outage.
type patient struct{ next http.RoundTripper }

func (p patient) RoundTrip(request *http.Request) (*http.Response, error) {
	for {
		response, err := p.next.RoundTrip(request)
		if request.URL.Query().Get("watch") != "true" || errors.Is(err, shard.ErrLost) {
			return response, err
		}
		if err == nil {
			if response.StatusCode != http.StatusTooManyRequests && response.StatusCode < http.StatusInternalServerError {
				return response, nil
			}
			response.Body.Close()
		}
		select {
		case <-request.Context().Done():
			return nil, request.Context().Err()
		case <-time.After(reconnectWait):
		}
	}
}

func (p patient) WrappedRoundTripper() http.RoundTripper { return p.next }
