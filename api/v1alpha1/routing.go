package v1alpha1

import "encoding/json"

// RolloutTrafficRouting configures the routers of a canary. Each one that is
// set receives the same weight.
type RolloutTrafficRouting struct {
	// Splits traffic with Istio VirtualServices.
	Istio *IstioTrafficRouting `json:"istio,omitempty"`
	// Splits traffic with a canary Ingress for ingress-nginx.
	Nginx *NginxTrafficRouting `json:"nginx,omitempty"`
	// Splits traffic with an Ingress of the AWS Load Balancer Controller.
	ALB *ALBTrafficRouting `json:"alb,omitempty"`
	// Splits traffic with a Service Mesh Interface TrafficSplit.
	SMI *SMITrafficRouting `json:"smi,omitempty"`
	// Splits traffic with Ambassador (Emissary) Mappings.
	Ambassador *AmbassadorTrafficRouting `json:"ambassador,omitempty"`
	// Splits traffic with AWS App Mesh.
	AppMesh *AppMeshTrafficRouting `json:"appMesh,omitempty"`
	// Splits traffic with a weighted TraefikService.
	Traefik *TraefikTrafficRouting `json:"traefik,omitempty"`
	// The header and mirror routes that steps may create, highest precedence
	// first. Routes with these names are removed when an update ends, so do not
	// list one of your own.
	ManagedRoutes []ManagedRoute `json:"managedRoutes,omitempty"`
	// Splits traffic with an Apache APISIX route.
	Apisix *ApisixTrafficRouting `json:"apisix,omitempty"`
	// Settings for router plugins, by plugin name, such as argoproj-labs/gatewayAPI.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Plugins map[string]json.RawMessage `json:"plugins,omitempty"`
	// The weight that means all traffic; 1000 allows steps of 0.1%. Needs NGINX
	// or a plugin. Default 100.
	MaxTrafficWeight *int32 `json:"maxTrafficWeight,omitempty"`
}

// ManagedRoute names a route that the controller owns.
type ManagedRoute struct {
	// The name used by setHeaderRoute or setMirrorRoute steps.
	Name string `json:"name"`
}

// IstioTrafficRouting names the Istio objects to edit.
type IstioTrafficRouting struct {
	// The VirtualService whose weights are set. Excludes virtualServices.
	VirtualService *IstioVirtualService `json:"virtualService,omitempty"`
	// Splits between subsets of one host instead of between two Services.
	DestinationRule *IstioDestinationRule `json:"destinationRule,omitempty"`
	// Several VirtualServices that get the same weights. Excludes virtualService.
	VirtualServices []IstioVirtualService `json:"virtualServices,omitempty"`
}

// IstioVirtualService selects routes of a VirtualService.
type IstioVirtualService struct {
	// Name of the VirtualService, or name.namespace for one in another namespace.
	Name string `json:"name"`
	// Names of the HTTP routes to edit. A lone route need not be named.
	Routes []string `json:"routes,omitempty"`
	// The TLS routes to edit. A lone route need not be listed.
	TLSRoutes []TLSRoute `json:"tlsRoutes,omitempty"`
	// The TCP routes to edit. A lone route need not be listed.
	TCPRoutes []TCPRoute `json:"tcpRoutes,omitempty"`
}

// TLSRoute identifies a TLS route of a VirtualService by what it matches.
type TLSRoute struct {
	// The port that the route matches.
	Port int64 `json:"port,omitempty"`
	// The server names that the route matches.
	SNIHosts []string `json:"sniHosts,omitempty"`
}

// TCPRoute identifies a TCP route of a VirtualService by what it matches.
type TCPRoute struct {
	// The port that the route matches.
	Port int64 `json:"port,omitempty"`
}

// IstioDestinationRule names the subsets that stand for the two versions.
type IstioDestinationRule struct {
	// Name of the DestinationRule.
	Name string `json:"name"`
	// Subset whose labels are kept on the canary's pods.
	CanarySubsetName string `json:"canarySubsetName"`
	// Subset whose labels are kept on the stable pods.
	StableSubsetName string `json:"stableSubsetName"`
	// Other subsets that keep their weights, which come out of stable's share.
	AdditionalSubsetNames []string `json:"additionalSubsetNames,omitempty"`
}

// NginxTrafficRouting names the Ingresses to give a canary twin.
type NginxTrafficRouting struct {
	// Prefix of the canary annotations. Default nginx.ingress.kubernetes.io.
	AnnotationPrefix string `json:"annotationPrefix,omitempty"`
	// The Ingress that routes to the stable Service. Excludes stableIngresses.
	StableIngress string `json:"stableIngress,omitempty"`
	// Annotations for the canary Ingress whose keys get annotationPrefix, such as canary-by-header.
	AdditionalIngressAnnotations map[string]string `json:"additionalIngressAnnotations,omitempty"`
	// Several Ingresses that route to the stable Service. Excludes stableIngress.
	StableIngresses []string `json:"stableIngresses,omitempty"`
	// Annotations for the canary Ingress whose keys are used as written.
	CanaryIngressAnnotations map[string]string `json:"canaryIngressAnnotations,omitempty"`
}

// ALBTrafficRouting names the Ingresses whose forward action is set.
type ALBTrafficRouting struct {
	// The Ingress to annotate. Excludes ingresses.
	Ingress string `json:"ingress,omitempty"`
	// Port of the stable and canary Services that receives the traffic.
	ServicePort int32 `json:"servicePort"`
	// Backend name in the Ingress rule, which also names the action. It defaults
	// to stableService and is required with pingPong.
	RootService string `json:"rootService,omitempty"`
	// Keeps a client on the version that it first reached.
	StickinessConfig *StickinessConfig `json:"stickinessConfig,omitempty"`
	// Prefix of the action annotations. Default alb.ingress.kubernetes.io.
	AnnotationPrefix string `json:"annotationPrefix,omitempty"`
	// Several Ingresses to annotate. Excludes ingress.
	Ingresses []string `json:"ingresses,omitempty"`
}

// StickinessConfig is an ALB's target group stickiness.
type StickinessConfig struct {
	// Whether clients stay with a target group.
	Enabled bool `json:"enabled"`
	// Seconds that a client stays with its target group.
	DurationSeconds int64 `json:"durationSeconds"`
}

// SMITrafficRouting describes the TrafficSplit to create.
type SMITrafficRouting struct {
	// The Service that clients call. It defaults to stableService.
	RootService string `json:"rootService,omitempty"`
	// Name of the TrafficSplit. It defaults to the Rollout's.
	TrafficSplitName string `json:"trafficSplitName,omitempty"`
}

// AmbassadorTrafficRouting names the Mappings to give a canary twin.
type AmbassadorTrafficRouting struct {
	// Mappings that route to the stable Service. They must not have a weight.
	Mappings []string `json:"mappings"`
}

// AppMeshTrafficRouting names the App Mesh objects to edit.
type AppMeshTrafficRouting struct {
	// The VirtualService whose router's weights are set.
	VirtualService *AppMeshVirtualService `json:"virtualService,omitempty"`
	// The VirtualNodes that stand for the two versions.
	VirtualNodeGroup *AppMeshVirtualNodeGroup `json:"virtualNodeGroup,omitempty"`
}

// AppMeshVirtualService selects routes behind an App Mesh VirtualService.
type AppMeshVirtualService struct {
	// Name of the VirtualService.
	Name string `json:"name"`
	// Names of the routes to edit, each with exactly two targets. All by default.
	Routes []string `json:"routes,omitempty"`
}

// AppMeshVirtualNodeGroup pairs the VirtualNodes of the two versions.
type AppMeshVirtualNodeGroup struct {
	// VirtualNode whose pod selector is kept on the canary's pods.
	CanaryVirtualNodeRef *AppMeshVirtualNodeReference `json:"canaryVirtualNodeRef"`
	// VirtualNode whose pod selector is kept on the stable pods.
	StableVirtualNodeRef *AppMeshVirtualNodeReference `json:"stableVirtualNodeRef"`
}

// AppMeshVirtualNodeReference names a VirtualNode.
type AppMeshVirtualNodeReference struct {
	// Name of a VirtualNode in the Rollout's namespace.
	Name string `json:"name"`
}

// TraefikTrafficRouting names the TraefikService to edit.
type TraefikTrafficRouting struct {
	// A TraefikService whose weighted list has the stable and the canary Service.
	WeightedTraefikServiceName string `json:"weightedTraefikServiceName"`
}

// ApisixTrafficRouting names the APISIX objects to edit.
type ApisixTrafficRouting struct {
	// The ApisixRoute whose backend weights are set.
	Route *ApisixRoute `json:"route,omitempty"`
}

// ApisixRoute selects rules of an ApisixRoute.
type ApisixRoute struct {
	// Name of the ApisixRoute.
	Name string `json:"name"`
	// Names of the HTTP rules to edit. By default, the rule named like the route.
	Rules []string `json:"rules,omitempty"`
}
