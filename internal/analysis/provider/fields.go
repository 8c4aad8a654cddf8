package provider

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// TimeLimit is the longest that one call to a provider may take, whatever timeout the metric asks for.
const TimeLimit = 5 * time.Minute

// Timeout reads a field that counts seconds, in which 0 asks for the default.
func Timeout(field string, seconds int64, fallback time.Duration) (time.Duration, error) {
	switch {
	case seconds < 0:
		return 0, fmt.Errorf("%s is %d, but must not be negative", field, seconds)
	case seconds == 0:
		return fallback, nil
	}
	// Past the limit, it is the limit that ends the call and says so.
	return time.Duration(min(seconds, int64(2*TimeLimit/time.Second))) * time.Second, nil
}

// Headers turns a metric's headers into a request's. The last of one name wins.
func Headers(headers []v1alpha1.WebMetricHeader) http.Header {
	all := http.Header{}
	for _, header := range headers {
		all.Set(header.Key, strings.TrimSpace(header.Value)) // A Secret made from a file ends with a newline.
	}
	return all
}
