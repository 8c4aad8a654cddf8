package provider

import (
	"context"
	"fmt"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// Request is one call to a provider. It is not for use by several goroutines.
type Request struct {
	// Metric has its arguments filled in.
	Metric *v1alpha1.Metric
	// Run is read-only.
	Run *v1alpha1.AnalysisRun
	// Sequence numbers the metric's measurements from 1, errors included.
	Sequence int
	// Previous is the unfinished measurement, for Resume and Terminate.
	Previous *v1alpha1.Measurement
	Now      time.Time

	// Managed says that the run is in another cluster than the controller, whose identity it may not use.
	Managed bool
	// Getenv reads the controller's environment.
	Getenv func(name string) string
	// RunSecrets and ControllerSecrets are those of the run's namespace and of the controller's. A credential
	// that belongs to the controller must never go to an address that the metric's author chose.
	RunSecrets, ControllerSecrets Secrets

	// Transport, if set, carries the calls of Fetch in place of the network.
	Transport http.RoundTripper

	// Mask holds what must not show in the outcome. Fetch adds the credentials that it recognizes, but a
	// provider adds each one that it reads from the controller's Secrets or environment.
	Mask Mask
	// Notes become the metadata of the metric's result, even if the measurement fails.
	Notes map[string]string
}

// SecretReader reads a Secret, and returns the API server's error as it is.
type SecretReader func(ctx context.Context, namespace, name string) (*corev1.Secret, error)

// Secrets are the Secrets of one namespace.
type Secrets struct {
	Namespace string
	Read      SecretReader
}

// Get reads a Secret. A missing one is the user's fault, which apierrors.IsNotFound recognizes; a failure
// of the API is marked with [Retry].
func (s Secrets) Get(ctx context.Context, name string) (Secret, error) {
	secret := Secret{name: s.Namespace + "/" + name}
	// The client refuses such a name by itself, in a way that would be retried for ever.
	if len(content.IsDNS1123Subdomain(name)) > 0 {
		return secret, fmt.Errorf("%q is not a valid name for a Secret", name)
	}
	object, err := s.Read(ctx, s.Namespace, name)
	if err != nil {
		err = fmt.Errorf("reading Secret %s: %w", secret.name, err)
		if !apierrors.IsNotFound(err) {
			err = Retry(err)
		}
		return secret, err
	}
	secret.Data = object.Data
	return secret, nil
}

// Secret is the content of a Secret.
type Secret struct {
	Data map[string][]byte
	name string
}

// Value returns the value of a key that must be there.
func (s Secret) Value(key string) (string, error) {
	value, ok := s.Data[key]
	if !ok {
		return "", fmt.Errorf("key %q is not in Secret %s", key, s.name)
	}
	return string(value), nil
}
