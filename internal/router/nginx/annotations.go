package nginx

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/tree"
	"github.com/outrigger-cd/outrigger/internal/router/weighted"
)

const (
	canaryKey = "canary"
	weightKey = "canary-weight"
	totalKey  = "canary-weight-total"
	classKey  = "kubernetes.io/ingress.class"
	// copiedKey lists the annotations that came from the Rollout, to tell one that it has dropped
	// from one that someone else added.
	copiedKey = v1alpha1.KeyPrefix + "copied-annotations"

	// leastTotal is what ingress-nginx uses in place of a missing or a lower total.
	leastTotal = 100
)

func (t twin) isCanary() bool {
	if t.stored == nil {
		return false
	}
	on, _ := strconv.ParseBool(t.stored.GetAnnotations()[t.prefix+canaryKey])
	return on
}

func (t twin) split() *router.Split {
	weight, total := int64(0), int64(leastTotal)
	if t.isCanary() {
		total = max(t.number(totalKey), leastTotal)
		weight = min(max(t.number(weightKey), 0), total)
	}
	return &router.Split{Stable: weighted.Share(total-weight, total, t.maxWeight()), Canary: weighted.Share(weight, total, t.maxWeight())}
}

// number reads an annotation that is missing or malformed as 0.
func (t twin) number(key string) int64 {
	n, err := strconv.ParseInt(t.stored.GetAnnotations()[t.prefix+key], 10, 32)
	if err != nil {
		return 0
	}
	return n
}

// annotations returns what the stored ones should become.
func (t twin) annotations(stored map[string]string, weight int) map[string]string {
	all := map[string]string{}
	maps.Copy(all, stored)
	for _, key := range append(strings.Split(stored[copiedKey], ","), copiedKey, classKey, t.prefix+totalKey) {
		delete(all, key)
	}

	// The API server refuses a new Ingress whose two ways of naming a class disagree.
	className := tree.Node(t.stable.Object).Child("spec").Text("ingressClassName")
	if class := t.stable.GetAnnotations()[classKey]; class != "" && (className == "" || className == class) {
		all[classKey] = class
	}
	if copied := t.fromRollout(); len(copied) > 0 {
		maps.Copy(all, copied)
		all[copiedKey] = strings.Join(slices.Sorted(maps.Keys(copied)), ",")
	}

	// 3 out of 10 has to be written as 30 out of 100.
	total := max(t.maxWeight(), 1)
	scale := (leastTotal + total - 1) / total
	all[t.prefix+canaryKey] = "true"
	all[t.prefix+weightKey] = strconv.Itoa(weight * scale)
	if _, copied := all[t.prefix+totalKey]; copied || t.ro.Spec.Strategy.Canary.TrafficRouting.MaxTrafficWeight != nil {
		all[t.prefix+totalKey] = strconv.Itoa(total * scale)
	}
	return all
}

func (t twin) fromRollout() map[string]string {
	copied := map[string]string{}
	additional := t.config.AdditionalIngressAnnotations
	// In order, so that a key given both with and without its prefix always ends up the same.
	for _, key := range slices.Sorted(maps.Keys(additional)) {
		if strings.Contains(key, "/") {
			copied[key] = additional[key]
		} else {
			copied[t.prefix+key] = additional[key]
		}
	}
	maps.Copy(copied, t.config.CanaryIngressAnnotations)
	return copied
}
