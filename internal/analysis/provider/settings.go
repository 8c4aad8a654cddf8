package provider

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// Duration reads a field that holds a positive length of time, or is empty for the default.
func Duration(field string, text v1alpha1.DurationString, fallback time.Duration) (time.Duration, error) {
	if text == "" {
		return fallback, nil
	}
	length, err := time.ParseDuration(string(text))
	if err != nil || length <= 0 {
		return 0, fmt.Errorf("%s is %q, but must be a positive duration such as 30s or 5m", field, text)
	}
	return length, nil
}

// Endpoint adds a path and parameters to a server's address, which may have some of its own.
func Endpoint(address, path string, params url.Values) (string, error) {
	base, err := ParseURL(address)
	if err != nil {
		return "", err
	}
	endpoint := base.JoinPath(path)
	query := endpoint.Query()
	for name, values := range params {
		query[name] = values
	}
	endpoint.RawQuery = query.Encode()
	return endpoint.String(), nil
}

// Setting returns the value of a key that may be missing, without the newline that a file leaves.
func (s Secret) Setting(key string) string { return strings.TrimSpace(string(s.Data[key])) }

// Required is Setting for a key that must have a value.
func (s Secret) Required(key string) (string, error) {
	if value := s.Setting(key); value != "" {
		return value, nil
	}
	return "", fmt.Errorf("key %q is missing or empty in Secret %s", key, s.name)
}

// Credential is Required, and masks the value.
func (r *Request) Credential(s Secret, key string) (string, error) {
	value, err := s.Required(key)
	r.Mask.Add(value)
	return value, err
}
