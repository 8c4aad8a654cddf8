package controller

import (
	"slices"
	"testing"

	"github.com/outrigger-cd/outrigger/internal/router/registry"
)

func TestFlagsChooseWhereToLookFirst(t *testing.T) {
	for _, test := range []struct {
		apis RouterAPIs
		kind string
		want []string
	}{
		{RouterAPIs{}, "VirtualService", []string{"networking.istio.io/v1", "networking.istio.io/v1beta1", "networking.istio.io/v1alpha3"}},
		{RouterAPIs{IstioVersion: "v1alpha3"}, "DestinationRule", []string{"networking.istio.io/v1alpha3", "networking.istio.io/v1", "networking.istio.io/v1beta1"}},
		{RouterAPIs{TraefikVersion: "traefik.containo.us/v1alpha1"}, "TraefikService", []string{"traefik.containo.us/v1alpha1"}},
		{RouterAPIs{TraefikGroup: "a.example", TraefikVersion: "traefik.io/v2"}, "TraefikService", []string{"a.example/v2", "a.example/v1alpha1"}},
		{RouterAPIs{IstioVersion: "v9", TraefikGroup: "a.example"}, "Ingress", []string{"networking.k8s.io/v1"}},
	} {
		var got []string
		for _, resource := range test.apis.resources(registry.Kind(test.kind)) {
			got = append(got, resource.GroupVersion().String())
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s with %+v: got %q, want %q", test.kind, test.apis, got, test.want)
		}
	}
}
