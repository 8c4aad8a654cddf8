//go:build linux

package soak

import (
	"context"
	"fmt"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/outrigger-cd/outrigger/internal/delay"
)

// startGateway stands in for a gateway's controller: it confirms each version of an HTTPRoute, a little late.
func (s *site) startGateway() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	routes := s.objects.Resource(schema.GroupVersion(gatewayv1.GroupVersion).WithResource("httproutes")).Namespace(namespace)
	var running sync.WaitGroup
	running.Go(func() {
		for dice := s.dice(2); delay.Passed(ctx, between(dice, 50*time.Millisecond, 500*time.Millisecond)); {
			for name, generation := range s.recorder.unconfirmed() {
				now := time.Now()
				patch := fmt.Appendf(nil, `{"status": {"parents": [{"parentRef": {"name": "public"}, "controllerName": "example.com/gateway", "conditions": [
					{"type": "Accepted", "status": "True", "reason": "Accepted", "observedGeneration": %d, "lastTransitionTime": %q, "message": %q}]}]}}`,
					generation, now.Format(time.RFC3339), now.Format(time.RFC3339Nano))
				// If it fails, the route is still unconfirmed in the next round.
				_, _ = routes.Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
			}
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}
