// Package registry lists the built-in routers, and answers for all that a Rollout uses.
package registry

import (
	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/gatewayapi"
	"github.com/outrigger-cd/outrigger/internal/router/istio"
	"github.com/outrigger-cd/outrigger/internal/router/nginx"
	"github.com/outrigger-cd/outrigger/internal/router/traefik"
)

var providers = []router.Provider{gatewayapi.Provider, istio.Provider, nginx.Provider, traefik.Provider}

// Kind returns the kind of routing object with this name, or nil.
func Kind(name string) *router.Kind {
	for _, provider := range providers {
		for _, kind := range provider.Kinds {
			if kind.Name == name {
				return kind
			}
		}
	}
	return nil
}

// Queries lists all that Open may read for the Rollout.
func Queries(ro *v1alpha1.Rollout) (queries []router.Query) {
	if isRouted(ro) {
		for _, provider := range providers {
			queries = append(queries, provider.Queries(ro)...)
		}
	}
	return queries
}

// Open returns a Router for each routing object that the Rollout names, or the first field error.
func Open(ro *v1alpha1.Rollout, read router.Reader) (routers []router.Router, err error) {
	if !isRouted(ro) {
		return nil, nil
	}
	for _, provider := range providers {
		opened, err := provider.Open(ro, read)
		if err != nil {
			return nil, err
		}
		routers = append(routers, opened...)
	}
	return routers, nil
}

func isRouted(ro *v1alpha1.Rollout) bool {
	canary := ro.Spec.Strategy.Canary
	return canary != nil && canary.TrafficRouting != nil
}
