package controller

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/record"
)

func TestEventsAreNeitherDroppedNorMergedAndRepeatsAreCounted(t *testing.T) {
	correlator := record.NewEventCorrelatorWithOptions(eventCorrelation)
	for count := int32(1); count <= 2; count++ {
		for pods := range 100 {
			message := fmt.Sprintf("Scaled up ReplicaSet web-1 to %d", pods)
			result, err := correlator.EventCorrelate(&corev1.Event{
				InvolvedObject: corev1.ObjectReference{Kind: rolloutKind, Namespace: "shop", Name: "web"},
				Reason:         "ScalingReplicaSet", Message: message, Count: 1,
			})
			if err != nil || result.Skip {
				t.Fatalf("%q was dropped: %v", message, err)
			}
			if got := result.Event; got.Message != message || got.Count != count {
				t.Fatalf("got %q × %d, want %q × %d", got.Message, got.Count, message, count)
			}
		}
	}
}
