package controller

import (
	"context"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/router"
)

// eventSource is Argo Rollouts' name, which users' alerts and event exporters filter on.
const eventSource = "rollouts-controller"

// eventLanes is how many Events are written at once. A broadcaster writes one at a time and drops what
// its queue cannot hold, so a single one falls behind the workers when many Rollouts move.
const eventLanes = 8

// recorder writes Events in the background. Those of one object share a lane, and so keep their order.
type recorder struct {
	lanes   [eventLanes]eventLane
	seed    maphash.Seed
	metrics *metrics
}

type eventLane struct {
	broadcaster record.EventBroadcaster
	queue       record.EventRecorder
}

func startRecorder(ctx context.Context, m *manager) *recorder {
	r := &recorder{seed: maphash.MakeSeed(), metrics: m.metrics}
	for i := range r.lanes {
		r.lanes[i] = startEventLane(ctx, m)
	}
	return r
}

// eventCorrelation drops Events only in a flood, and counts those that repeat. The defaults drop all after an
// object's 25th and merge those of one reason from the tenth on. One release has more than that.
var eventCorrelation = record.CorrelatorOptions{
	BurstSize: 1000,
	QPS:       10,
	// Together, the lanes remember as many Events as one broadcaster does by default.
	LRUCacheSize: 4096 / eventLanes,
	// Merging has no switch. One group with one message never reaches its limit, and takes no memory.
	KeyFunc: func(*corev1.Event) (group, message string) { return "", "" },
}

func startEventLane(ctx context.Context, m *manager) eventLane {
	// The broadcaster outlives ctx, because passes that are winding down still record.
	broadcaster := record.NewBroadcaster(record.WithContext(context.WithoutCancel(ctx)), record.WithCorrelatorOptions(eventCorrelation))
	broadcaster.StartRecordingToSink(fencedSink{&typedcorev1.EventSinkImpl{Interface: m.api.builtin.CoreV1().Events("")}, m})
	// The scheme is only for finding an object's kind, and record passes a finished reference.
	queue := broadcaster.NewRecorder(runtime.NewScheme(), corev1.EventSource{Component: eventSource})
	return eventLane{broadcaster, queue.WithLogger(logr.FromContextOrDiscard(ctx))}
}

// eventGrace lets the Events of a last pass follow it after a hand-over.
const eventGrace = 2 * time.Second

// fencedSink drops the Events that a replica still has queued when it wakes from a freeze or an outage.
type fencedSink struct {
	record.EventSink
	manager *manager
}

func (s fencedSink) stale(event *corev1.Event) bool {
	key := types.NamespacedName{Namespace: event.InvolvedObject.Namespace, Name: event.InvolvedObject.Name}
	return time.Since(event.LastTimestamp.Time) > eventGrace && !s.manager.owns(event.InvolvedObject.Kind, key)
}

func (s fencedSink) Create(event *corev1.Event) (*corev1.Event, error) {
	if s.stale(event) {
		return event, nil
	}
	return s.EventSink.Create(event)
}

func (s fencedSink) Patch(event *corev1.Event, data []byte) (*corev1.Event, error) {
	if s.stale(event) {
		return event, nil
	}
	return s.EventSink.Patch(event, data)
}

func (r *recorder) record(kind string, key types.NamespacedName, uid types.UID, event rollout.Event) {
	eventType := corev1.EventTypeNormal
	if event.Warning {
		eventType = corev1.EventTypeWarning
	}
	subject := &corev1.ObjectReference{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: kind, Namespace: key.Namespace, Name: key.Name, UID: uid,
	}
	r.send(subject, eventType, event.Reason, event.Message)
	r.metrics.loops[kind].countEvent(key, eventType, event.Reason)
}

func (r *recorder) send(subject *corev1.ObjectReference, eventType, reason, message string) {
	r.lanes[maphash.String(r.seed, string(subject.UID))%eventLanes].queue.Event(subject, eventType, reason, message)
}

func (r *recorder) stop() {
	for _, lane := range r.lanes {
		lane.broadcaster.Shutdown()
	}
}

// reasonWeightVerifyError is that of a failure to ask AWS or a plugin whether the weights are in force.
const reasonWeightVerifyError = "WeightVerifyError"

// routingEvents are TrafficRoutingError, after the router's own warning if it has one.
func routingEvents(cause error) (events []rollout.Event) {
	for _, reason := range []string{router.ReasonOf(cause), "TrafficRoutingError"} {
		if reason != "" {
			events = append(events, rollout.Event{Warning: true, Reason: reason, Message: cause.Error()})
		}
	}
	return events
}

// reportsFirst is true of the actions that first put the cause in the Rollout's status.
func reportsFirst(actions []rollout.Action, cause error) bool {
	reports := func(object rollout.Object) bool {
		ro, ok := object.(*v1alpha1.Rollout)
		return ok && strings.Contains(ro.Status.Message, cause.Error())
	}
	return slices.ContainsFunc(actions, func(action rollout.Action) bool { return reports(action.Object) && !reports(action.Before) })
}
