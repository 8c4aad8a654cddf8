package rollout

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/alb"
)

var routingPath = canaryPath.Child("trafficRouting")

// validateRouting checks what a canary with a router adds. The routing objects are left to the routers.
func validateRouting(canary *v1alpha1.CanaryStrategy) field.ErrorList {
	var errs field.ErrorList
	routing := canary.TrafficRouting
	plugin := len(routing.Plugins) > 0

	pairable := (routing.Istio != nil && routing.Istio.DestinationRule == nil) || routing.ALB != nil
	if router.NeedsServices(routing) || (pairable && canary.PingPong == nil) {
		if canary.StableService == "" {
			errs = append(errs, field.Required(canaryPath.Child("stableService"), "the router needs a Service for each side"))
		}
		if canary.CanaryService == "" {
			errs = append(errs, field.Required(canaryPath.Child("canaryService"), "the router needs a Service for each side"))
		}
	}
	if canary.ScaleDownDelaySeconds != nil && canary.DynamicStableScale {
		errs = append(errs, field.Forbidden(canaryPath.Child("dynamicStableScale"), "cannot be combined with scaleDownDelaySeconds"))
	}
	if limit := routing.MaxTrafficWeight; limit != nil && routing.Nginx == nil && !plugin {
		errs = append(errs, field.Forbidden(routingPath.Child("maxTrafficWeight"), "needs nginx or a plugin"))
	} else if limit != nil && *limit < 1 {
		errs = append(errs, field.Invalid(routingPath.Child("maxTrafficWeight"), *limit, "must be at least 1"))
	}
	if drain := canary.DrainSeconds; drain != nil && *drain < 0 {
		errs = append(errs, field.Invalid(canaryPath.Child("drainSeconds"), *drain, "must not be negative"))
	}

	switch pair, path := canary.PingPong, canaryPath.Child("pingPong"); {
	case pair == nil:
	case routing.ALB == nil && routing.Istio == nil && !plugin:
		errs = append(errs, field.Forbidden(path, "needs alb, istio or a plugin"))
	case pair.PingService == "" || pair.PongService == "" || pair.PingService == pair.PongService:
		errs = append(errs, field.Invalid(path, field.OmitValueType{}, "pingService and pongService must name two Services"))
	case routing.ALB != nil && routing.ALB.RootService == "":
		errs = append(errs, field.Required(routingPath.Child("alb", "rootService"), "pingPong needs it"))
	}

	errs = append(errs, alb.Validate(canary)...)
	for i := range canary.Steps {
		if step := &canary.Steps[i]; step.SetHeaderRoute != nil || step.SetMirrorRoute != nil {
			errs = append(errs, validateRouteStep(routing, step, stepPath(i).path())...)
		}
	}
	return errs
}

func validateRouteStep(routing *v1alpha1.RolloutTrafficRouting, step *v1alpha1.CanaryStep, stepPath *field.Path) field.ErrorList {
	var errs field.ErrorList
	general := routing.Istio != nil || len(routing.Plugins) > 0
	managed := func(path *field.Path, name string) {
		if !slices.Contains(routing.ManagedRoutes, v1alpha1.ManagedRoute{Name: name}) {
			errs = append(errs, field.Invalid(path.Child("name"), name, "must be listed in trafficRouting.managedRoutes"))
		}
	}
	match := func(path *field.Path, m *v1alpha1.StringMatch) {
		if m != nil && count(m.Exact != "", m.Prefix != "", m.Regex != "") != 1 {
			errs = append(errs, field.Invalid(path, field.OmitValueType{}, "set exactly one of exact, prefix and regex"))
		}
	}

	if header, path := step.SetHeaderRoute, stepPath.Child("setHeaderRoute"); header != nil {
		if !general && routing.ALB == nil && routing.Apisix == nil {
			errs = append(errs, field.Forbidden(path, "needs istio, alb, apisix or a plugin"))
		}
		managed(path, header.Name)
		for i, m := range header.Match {
			match(path.Child("match").Index(i).Child("headerValue"), m.HeaderValue)
		}
	}
	if mirror, path := step.SetMirrorRoute, stepPath.Child("setMirrorRoute"); mirror != nil {
		if !general {
			errs = append(errs, field.Forbidden(path, "needs istio or a plugin"))
		}
		managed(path, mirror.Name)
		for i, m := range mirror.Match {
			path := path.Child("match").Index(i)
			match(path.Child("method"), m.Method)
			match(path.Child("path"), m.Path)
			for _, name := range slices.Sorted(maps.Keys(m.Headers)) {
				match(path.Child("headers").Key(name), new(m.Headers[name]))
			}
		}
	}
	return errs
}

// validateSurge rejects a ceiling under which traffic could never move. The rest of the spec must be valid.
func validateSurge(in *v1alpha1.RolloutSpec) field.ErrorList {
	s := resolve(in)
	if !s.routed || !s.capped {
		return nil
	}
	least := s.leastSurge()
	if s.MaxSurge >= least {
		return nil
	}
	fix := fmt.Sprintf("raise maxSurge to %d", least)
	if !s.dynamic {
		fix = "set dynamicStableScale, or " + fix
	}
	return field.ErrorList{field.Invalid(canaryPath.Child("enforceMaxSurge"), true, fmt.Sprintf(
		"a side must have its pods before the other gives up traffic, which takes %d more than the %d replicas, and maxSurge allows %d; %s",
		least, s.Replicas, s.MaxSurge, fix))}
}

func validateDisruptionBudget(budget *v1alpha1.DisruptionBudget) field.ErrorList {
	if budget == nil {
		return nil
	}
	path := specPath.Child("disruptionBudget")
	if count(budget.MinAvailable != nil, budget.MaxUnavailable != nil) != 1 {
		return field.ErrorList{field.Invalid(path, field.OmitValueType{}, "set exactly one of maxUnavailable and minAvailable")}
	}
	name, value := "maxUnavailable", budget.MaxUnavailable
	if value == nil {
		name, value = "minAvailable", budget.MinAvailable
	}
	if _, err := parseAmount(value); err != nil {
		return field.ErrorList{field.Invalid(path.Child(name), field.OmitValueType{}, err.Error())}
	}
	return nil
}
