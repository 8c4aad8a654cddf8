package datadog

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis/provider"
)

const defaultAddress = "https://api.datadoghq.com"

// account comes whole from one place, so that a Secret in the run's namespace cannot supply the
// address for the controller's keys.
type account struct{ address, apiKey, appKey string }

func (a account) header() http.Header {
	return http.Header{"DD-API-KEY": {a.apiKey}, "DD-APPLICATION-KEY": {a.appKey}}
}

func findAccount(ctx context.Context, r *provider.Request, ref v1alpha1.SecretRef) (account, error) {
	switch {
	case ref.Namespaced && ref.Name == "":
		return account{}, errors.New("datadog.secretRef.namespaced needs datadog.secretRef.name")
	case ref.Namespaced:
		return readAccount(ctx, r, r.RunSecrets, ref.Name)
	case ref.Name != "":
		return readAccount(ctx, r, r.ControllerSecrets, ref.Name)
	}
	env := func(name string) string { return strings.TrimSpace(r.Getenv(name)) }
	if a := (account{env("DD_ADDRESS"), env("DD_API_KEY"), env("DD_APP_KEY")}); a.address != "" && a.apiKey != "" && a.appKey != "" {
		r.Mask.Add(a.apiKey, a.appKey)
		return a, nil
	}
	return readAccount(ctx, r, r.ControllerSecrets, "datadog")
}

func readAccount(ctx context.Context, r *provider.Request, secrets provider.Secrets, name string) (a account, err error) {
	secret, err := secrets.Get(ctx, name)
	if err != nil {
		return a, err
	}
	a.address = cmp.Or(secret.Setting("address"), defaultAddress)
	if a.apiKey, err = r.Credential(secret, "api-key"); err != nil {
		return a, err
	}
	a.appKey, err = r.Credential(secret, "app-key")
	return a, err
}
