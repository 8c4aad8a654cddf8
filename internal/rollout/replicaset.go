package rollout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/equal"
	"github.com/outrigger-cd/outrigger/internal/identity"
)

// newReplicaSet builds the empty ReplicaSet of the Rollout's template.
func newReplicaSet(ro *v1alpha1.Rollout, hash string) *appsv1.ReplicaSet {
	template := ro.Spec.Template.DeepCopy()
	template.Labels = with(template.Labels, v1alpha1.HashLabel, hash)
	selector := ro.Spec.Selector.DeepCopy()
	selector.MatchLabels = with(selector.MatchLabels, v1alpha1.HashLabel, hash)
	return &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Name:            replicaSetName(ro, hash),
			Namespace:       ro.Namespace,
			Labels:          maps.Clone(template.Labels),
			OwnerReferences: []metav1.OwnerReference{ownerReference(ro)},
		},
		Spec: appsv1.ReplicaSetSpec{
			Replicas:        ptr.To[int32](0),
			MinReadySeconds: ro.Spec.MinReadySeconds,
			Selector:        selector,
			Template:        *template,
		},
	}
}

// with returns a copy of m that has one more entry.
func with(m map[string]string, key, value string) map[string]string {
	out := make(map[string]string, len(m)+1)
	maps.Copy(out, m)
	out[key] = value
	return out
}

// edit gathers the changes to one ReplicaSet into one write.
type edit struct {
	*revision
	// after is the revision's own ReplicaSet until something changes.
	after  *appsv1.ReplicaSet
	whys   []string
	events []Event
}

func newEdit(r *revision) *edit { return &edit{revision: r, after: r.rs} }

// change returns the copy to write to. Its annotations and its template's metadata are its own; anything
// else that it refers to is still the Snapshot's, and may only be replaced.
func (e *edit) change(why string) *appsv1.ReplicaSet {
	if e.after == e.rs {
		e.after = new(*e.rs)
		e.after.Annotations, e.after.Spec.Template.ObjectMeta = maps.Clone(e.rs.Annotations), *e.rs.Spec.Template.ObjectMeta.DeepCopy()
	}
	if why != "" && !slices.Contains(e.whys, why) {
		e.whys = append(e.whys, why)
	}
	return e.after
}

func (e *edit) annotate(key, value, why string) {
	if have, ok := e.after.Annotations[key]; !ok || have != value {
		metav1.SetMetaDataAnnotation(&e.change(why).ObjectMeta, key, value)
	}
}

func (e *edit) unannotate(key, why string) {
	if _, ok := e.after.Annotations[key]; ok {
		delete(e.change(why).Annotations, key)
	}
}

// describe keeps what a ReplicaSet says about its Rollout up to date.
func (e *edit) describe(v *view, c course, t target) {
	if (e.revision == v.current || e.revision == c.stable) && (!t.frozen || e.planned) {
		e.annotate(v1alpha1.DesiredReplicasAnnotation, strconv.Itoa(v.Replicas), "")
	}
	switch next := c.step + 1; {
	case e.revision != v.current, !c.status.ControllerPause:
		e.unannotate(v1alpha1.PausedAtAnnotation, "")
	case len(c.status.PauseConditions) == 0: // A command is waiting to be read.
	case next < len(v.steps) && v.steps[next].Pause != nil:
		e.annotate(v1alpha1.PausedAtAnnotation, strconv.Itoa(c.step), "")
	default:
		e.unannotate(v1alpha1.PausedAtAnnotation, "")
	}
	if e.revision != v.current {
		return
	}
	if number := v.currentNumber(); number != e.number {
		if !e.planned {
			e.annotate(v1alpha1.RevisionHistoryAnnotation, appendHistory(e.rs.Annotations[v1alpha1.RevisionHistoryAnnotation], e.number), "")
		}
		e.annotate(v1alpha1.RevisionAnnotation, strconv.Itoa(number), fmt.Sprintf("revision %d", number))
	}
	for key, value := range v.ro.Annotations {
		if isInherited(key) {
			e.annotate(key, value, "")
		}
	}
	if want := v.ro.Spec.MinReadySeconds; e.rs.Spec.MinReadySeconds != want {
		e.change(fmt.Sprintf("minReadySeconds is %d", want)).Spec.MinReadySeconds = want
	}
	if c.stable != nil && !c.promoted(v) {
		e.avoid(v, c.stable)
	}
}

// avoid points the anti-affinity term at the stable revision. It is left in place after promotion,
// where the hash that it names has no pods.
func (e *edit) avoid(v *view, stable *revision) {
	have := e.rs.Spec.Template.Spec.Affinity
	var want *corev1.Affinity
	switch {
	case v.antiAffinity != nil:
		want = identity.WithAntiAffinity(have, v.antiAffinity, v.ro.Namespace, stable.hash)
	case identity.HasAntiAffinity(have) && !identity.HasAntiAffinity(v.ro.Spec.Template.Spec.Affinity):
		want = identity.WithoutAntiAffinity(have)
	default:
		return
	}
	if !equal.Semantic(have, want) {
		e.change("anti-affinity to " + stable.name()).Spec.Template.Spec.Affinity = want
	}
}

// maxHistory bounds the revision history, which would otherwise grow with every rollback.
const maxHistory = 100

func appendHistory(history string, number int) string {
	numbers := strings.FieldsFunc(history, func(r rune) bool { return r == ',' })
	numbers = append(numbers, strconv.Itoa(number))
	if len(numbers) > maxHistory {
		numbers = slices.Delete(numbers, 1, 1+len(numbers)-maxHistory) // byAge reads the first.
	}
	return strings.Join(numbers, ",")
}

// isInherited reports whether a Rollout's annotation is copied to its current ReplicaSet.
func isInherited(key string) bool {
	switch key {
	case corev1.LastAppliedConfigAnnotation, "notified.notifications.argoproj.io",
		v1alpha1.RevisionAnnotation, v1alpha1.RevisionHistoryAnnotation, v1alpha1.DesiredReplicasAnnotation,
		v1alpha1.EphemeralMetadataAnnotation, v1alpha1.ScaleDownDeadlineAnnotation:
		return false
	}
	return !strings.HasPrefix(key, v1alpha1.KeyPrefix)
}

func (e *edit) scale(v *view, size int, why string) {
	if size == e.asked {
		return
	}
	e.change(why).Spec.Replicas = ptr.To(narrow(size))
	e.annotate(v1alpha1.DesiredReplicasAnnotation, strconv.Itoa(v.Replicas), "")
	direction := "up"
	if size < e.asked {
		direction = "down"
	}
	e.events = append(e.events, Event{Reason: "ScalingReplicaSet", Message: fmt.Sprintf("Scaled %s ReplicaSet %s (revision %s) from %d to %d",
		direction, e.name(), e.after.Annotations[v1alpha1.RevisionAnnotation], e.asked, size)})
}

// recount marks a ReplicaSet whose status is about to be misleading, and clears the mark once it is not.
//
// After an eviction the status still counts the pod as available. And a ReplicaSet that shrinks from
// 3 to 1 while its controller is creating those pods reports 1, as of the new generation, with 3 running.
// The mark is stored, so that it outlives both a crash and the reason for the write.
func (e *edit) recount(v *view, evicting bool) {
	status := &e.rs.Status
	cutShort := v.capped && int(*e.after.Spec.Replicas) < e.asked && (!e.acknowledged() || int(status.Replicas) < e.asked)
	switch {
	case evicting || cutShort:
		e.annotate(v1alpha1.RecountAnnotation, "true", "count its pods directly")
	case v.podDepth == PodStatus && !v.restartDue() && e.acknowledged() && int(status.Replicas) == len(e.pods) &&
		int(status.ReadyReplicas) == e.ready && int(status.AvailableReplicas) == e.available:
		e.unannotate(v1alpha1.RecountAnnotation, "its status agrees with its pods")
	}
}

// unsettled reports whether the pods have to be read again, though no watch may say so.
func (e *edit) unsettled() bool {
	_, recount := e.after.Annotations[v1alpha1.RecountAnnotation]
	_, relabel := e.after.Annotations[v1alpha1.RelabelAnnotation]
	return recount || relabel
}

func (e *edit) action(v *view) *Action {
	switch why := strings.Join(e.whys, "; "); {
	case e.planned:
		created := Event{Reason: reasonCreated, Message: fmt.Sprintf("Created ReplicaSet %s (revision %d)", e.name(), v.currentNumber())}
		return &Action{Verb: Create, Object: e.after, Why: why, Events: append([]Event{created}, e.events...)}
	case e.after == e.rs:
		return nil
	default:
		return &Action{Verb: Update, Before: e.rs, Object: e.after, Why: cmp.Or(why, "annotations follow the Rollout"), Events: e.events}
	}
}
