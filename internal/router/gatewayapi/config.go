// Package gatewayapi steers the routes of the Gateway API, from the settings of the argoproj-labs/gatewayAPI plugin.
package gatewayapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
)

const group = "gateway.networking.k8s.io"

var (
	httpRoute = &router.Kind{Name: "HTTPRoute", Group: group, Resource: "httproutes", Versions: []string{"v1", "v1beta1"}}
	grpcRoute = &router.Kind{Name: "GRPCRoute", Group: group, Resource: "grpcroutes", Versions: []string{"v1", "v1alpha2"}}
	tcpRoute  = &router.Kind{Name: "TCPRoute", Group: group, Resource: "tcproutes", Versions: []string{"v1", "v1alpha2"}}
	tlsRoute  = &router.Kind{Name: "TLSRoute", Group: group, Resource: "tlsroutes", Versions: []string{"v1", "v1alpha3", "v1alpha2"}}

	configPath = router.Path.Child("plugins").Key(router.GatewayAPI)
)

// Provider serves trafficRouting.plugins["argoproj-labs/gatewayAPI"].
var Provider = router.Provider{Kinds: []*router.Kind{httpRoute, grpcRoute, tcpRoute, tlsRoute}, Queries: queries, Open: open}

type config struct {
	Namespace string `json:"namespace"`

	HTTPRoute string `json:"httpRoute"`
	GRPCRoute string `json:"grpcRoute"`
	TCPRoute  string `json:"tcpRoute"`
	TLSRoute  string `json:"tlsRoute"`

	HTTPRoutes []listedRoute `json:"httpRoutes"`
	GRPCRoutes []listedRoute `json:"grpcRoutes"`
	TCPRoutes  []listedRoute `json:"tcpRoutes"`
	TLSRoutes  []listedRoute `json:"tlsRoutes"`

	HTTPRouteSelector *metav1.LabelSelector `json:"httpRouteSelector"`
	GRPCRouteSelector *metav1.LabelSelector `json:"grpcRouteSelector"`
	TCPRouteSelector  *metav1.LabelSelector `json:"tcpRouteSelector"`
	TLSRouteSelector  *metav1.LabelSelector `json:"tlsRouteSelector"`

	DisableInProgressLabel bool   `json:"disableInProgressLabel"`
	InProgressLabelKey     string `json:"inProgressLabelKey"`
	InProgressLabelValue   string `json:"inProgressLabelValue"`
}

type listedRoute struct {
	Name            string `json:"name"`
	UseHeaderRoutes bool   `json:"useHeaderRoutes"`
}

// settings is a config that has been checked and given its defaults.
type settings struct {
	// choices has each kind's named routes before its selector.
	choices []choice
	// labelKey is empty if the in-progress label is turned off.
	labelKey, labelValue string
}

type choice struct {
	router.Query
	headerRoutes bool
}

// readSettings returns nil if the Rollout does not use this router.
func readSettings(ro *v1alpha1.Rollout) (*settings, error) {
	raw, used := ro.Spec.Strategy.Canary.TrafficRouting.Plugins[router.GatewayAPI]
	if !used {
		return nil, nil
	}
	var c config
	if err := json.Unmarshal(raw, &c); err != nil {
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
			return nil, field.TypeInvalid(configPath.Child(mismatch.Field), field.OmitValueType{}, fmt.Sprintf("a JSON %s does not fit here", mismatch.Value))
		}
		return nil, field.TypeInvalid(configPath, field.OmitValueType{}, "must be an object")
	}

	var s settings
	if !c.DisableInProgressLabel {
		s.labelKey = cmp.Or(c.InProgressLabelKey, "rollouts.argoproj.io/gatewayapi-canary")
		s.labelValue = cmp.Or(c.InProgressLabelValue, "in-progress")
	}
	for _, entry := range []struct {
		kind     *router.Kind
		key      string
		name     string
		list     []listedRoute
		selector *metav1.LabelSelector
	}{
		{httpRoute, "httpRoute", c.HTTPRoute, c.HTTPRoutes, c.HTTPRouteSelector},
		{grpcRoute, "grpcRoute", c.GRPCRoute, c.GRPCRoutes, c.GRPCRouteSelector},
		{tcpRoute, "tcpRoute", c.TCPRoute, c.TCPRoutes, c.TCPRouteSelector},
		{tlsRoute, "tlsRoute", c.TLSRoute, c.TLSRoutes, c.TLSRouteSelector},
	} {
		choose := func(q router.Query, headerRoutes bool) {
			q.Kind, q.Namespace = entry.kind, cmp.Or(c.Namespace, ro.Namespace)
			s.choices = append(s.choices, choice{q, headerRoutes && (q.Kind == httpRoute || q.Kind == grpcRoute)})
		}
		if entry.name != "" {
			choose(router.Query{Name: entry.name, Field: configPath.Child(entry.key)}, true)
		}
		for i, listed := range entry.list {
			choose(router.Query{Name: listed.Name, Field: configPath.Child(entry.key + "s").Index(i).Child("name")}, listed.UseHeaderRoutes)
		}
		if entry.selector != nil {
			path := configPath.Child(entry.key + "Selector")
			selector, err := metav1.LabelSelectorAsSelector(entry.selector)
			if err != nil {
				return nil, field.Invalid(path, field.OmitValueType{}, err.Error())
			}
			choose(router.Query{Selector: selector, Field: path}, false)
		}
	}
	if len(s.choices) == 0 {
		return nil, field.Required(configPath, "name a route, for example with httpRoute, httpRoutes or httpRouteSelector")
	}
	return &s, nil
}

func queries(ro *v1alpha1.Rollout) (all []router.Query) {
	// Open reports settings that cannot be read.
	if s, _ := readSettings(ro); s != nil {
		for _, c := range s.choices {
			all = append(all, c.Query)
		}
	}
	return all
}
