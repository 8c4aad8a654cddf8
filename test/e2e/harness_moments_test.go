//go:build linux

package e2e

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/outrigger-cd/outrigger/internal/census"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// moment is a namespace just after one write. Revisions go by their image.
type moment struct {
	// seen is when the write reached the test, which is after it was made.
	seen time.Time
	// live and ready leave out terminating pods.
	live, ready map[string]int
	// selects is each Service's revision, and weights its weight in the HTTPRoute.
	selects map[string]string
	weights map[string]int
}

func (m moment) String() string {
	return fmt.Sprintf("pods %v, ready %v, Services %v, weights %v", m.live, m.ready, m.selects, m.weights)
}

// shares is the percentage of the route's traffic that goes to each revision that has any.
func (m moment) shares() map[string]int {
	shares := map[string]int{}
	for service, weight := range m.weights {
		if weight > 0 {
			shares[m.selects[service]] += weight
		}
	}
	return shares
}

// replay is the state that a history's writes build up.
type replay struct {
	pods    map[types.UID]livePod
	images  map[string]string // By hash.
	hashes  map[string]string // By Service.
	weights map[string]int
	err     error
}

type livePod struct {
	image string
	ready bool
}

func newReplay() *replay {
	return &replay{pods: map[types.UID]livePod{}, images: map[string]string{}, hashes: map[string]string{}, weights: map[string]int{}}
}

// effectOf decodes a write once, since it is replayed many times.
func effectOf(object *unstructured.Unstructured, deleted bool) func(*replay) {
	switch object.GetKind() {
	case "Pod":
		return decoded(object, func(r *replay, pod *corev1.Pod) {
			image := pod.Spec.Containers[0].Image
			r.images[pod.Labels[census.HashLabel]] = image
			r.pods[pod.UID] = livePod{image: image, ready: slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
				return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
			})}
			if deleted || pod.DeletionTimestamp != nil {
				delete(r.pods, pod.UID)
			}
		})
	case "Service":
		return decoded(object, func(r *replay, service *corev1.Service) {
			r.hashes[service.Name] = service.Spec.Selector[census.HashLabel]
		})
	default:
		return decoded(object, func(r *replay, route *gatewayv1.HTTPRoute) {
			for _, backend := range route.Spec.Rules[0].BackendRefs {
				r.weights[string(backend.Name)] = int(ptr.Deref(backend.Weight, 1))
			}
		})
	}
}

func decoded[T corev1.Pod | corev1.Service | gatewayv1.HTTPRoute](object *unstructured.Unstructured, apply func(*replay, *T)) func(*replay) {
	typed := new(T)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed); err != nil {
		return func(r *replay) { r.err = err }
	}
	return func(r *replay) { apply(r, typed) }
}

func (r *replay) moment(seen time.Time) moment {
	m := moment{seen: seen, live: map[string]int{}, ready: map[string]int{}, selects: map[string]string{}, weights: maps.Clone(r.weights)}
	for _, pod := range r.pods {
		if m.live[pod.image]++; pod.ready {
			m.ready[pod.image]++
		}
	}
	for service, hash := range r.hashes {
		m.selects[service] = r.images[hash]
	}
	return m
}

// moments returns the state when the recording began, and after each write since.
func (h *history) moments() (moments []moment) {
	h.t.Helper()
	r := newReplay()
	writes := h.complete()
	for i, write := range writes {
		if write.apply(r); r.err != nil {
			h.t.Fatal(r.err)
		}
		if i+1 == len(writes) || writes[i+1].version > h.start {
			moments = append(moments, r.moment(write.seen))
		}
	}
	return moments
}

// await waits until what has been received satisfies done.
func (h *history) await(what string, done func(moment) bool) {
	h.t.Helper()
	sandboxtest.Eventually(h.t, what, func(context.Context) error {
		r := newReplay()
		for _, write := range h.received() {
			write.apply(r)
		}
		now := r.moment(time.Now())
		return cmp.Or(r.err, sandboxtest.Expect(done(now), "there are %s", now))
	})
}

func (h *history) awaitShares(want map[string]int) {
	h.t.Helper()
	h.await(fmt.Sprint("the shares ", want), func(m moment) bool { return maps.Equal(m.shares(), want) })
}

func (h *history) awaitSelected(service, image string) {
	h.t.Helper()
	h.await(fmt.Sprintf("Service %s to select %s", service, image), func(m moment) bool { return m.selects[service] == image })
}

// first returns the earliest moment that is found.
func (h *history) first(what string, found func(moment) bool) moment {
	h.t.Helper()
	moments := h.moments()
	i := slices.IndexFunc(moments, found)
	if i < 0 {
		h.t.Fatalf("there was no moment with %s", what)
	}
	return moments[i]
}

func (h *history) requireAlways(what string, holds func(moment) bool) {
	h.t.Helper()
	for _, m := range h.moments() {
		if !holds(m) {
			h.t.Fatalf("expected %s at every moment, but at %s there were %s", what, m.seen.Format("15:04:05.000"), m)
		}
	}
}

// requireCovered is G3 for a release in which no pod fails: n ready pods cover n/replicas of the traffic.
func (h *history) requireCovered(replicas int) {
	h.t.Helper()
	h.requireAlways("all traffic on ready pods that cover it", func(m moment) bool {
		total := 0
		for image, share := range m.shares() {
			if total += share; share*replicas > m.ready[image]*100 {
				return false
			}
		}
		return total == 100
	})
}

// requireNotBefore checks only that a wait was kept, so a slow machine cannot fail it.
func (h *history) requireNotBefore(earliest time.Time, what string, found func(moment) bool) {
	h.t.Helper()
	if m := h.first(what, found); m.seen.Before(earliest) {
		h.t.Fatalf("%s came %s too early: %s", what, earliest.Sub(m.seen), m)
	}
}
