package sim

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// missingBeats take away Services that the Rollout names, mostly in the middle of a release.
var missingBeats = []string{"delete-service", "delete-service", "delete-service", "image", "image", "promote", "abort", "retry", "full", "undo",
	"pause", "restart", "scale", "sicken", "kill", "break", "revert", "wait", "mend"}

// DeleteService deletes a Service. The proxies learn late that it leads to no revision.
func (c *Cluster) DeleteService(name string) {
	service, ok := named(c.stored.services, name)
	if !ok {
		return
	}
	next := c.stored
	next.services = without(next.services, name)
	c.publish(next)
	c.notifyProxy(&corev1.Service{ObjectMeta: service.ObjectMeta})
	c.checker.noteRevert()
}

func (b beat) deleteService(c *Cluster) {
	// The last is the canary's or the preview, which an abort can do without.
	if names := rollout.ServiceNames(c.Rollout()); len(names) > 0 {
		c.DeleteService(names[len(names)-1-int(one(b.N%4 == 3))%len(names)])
	}
}

func missingServices(c *Cluster) []string {
	return slices.DeleteFunc(rollout.ServiceNames(c.Rollout()), func(name string) bool {
		_, exists := named(c.stored.services, name)
		return exists
	})
}

// checkRetreat is G5 while an object is missing: an abort ends all the same, unless the object is the Service
// that has to take the traffic, or the release has no ReplicaSet. Then the status says that it waits.
func checkRetreat(c *Cluster) error {
	ro, missing := c.Rollout(), missingServices(c)
	if len(missing) == 0 && (ro.Spec.WorkloadRef == nil || c.stored.workload != nil) {
		return nil
	}
	c.Mend()
	makeValid(c)
	if err := c.Settle(time.Minute, time.Hour); err != nil {
		return err
	}
	if s := &c.Rollout().Status; s.CurrentPodHash == s.StableRS || s.PromoteFull {
		return nil
	}
	c.Abort()
	if err := c.Settle(time.Minute, time.Hour); err != nil {
		return err
	}
	ro = c.Rollout()
	strays := slices.ContainsFunc(c.pods, func(p *pod) bool {
		return !p.experimental && p.meta.Labels[v1alpha1.HashLabel] != ro.Status.StableRS
	})
	if slices.Contains(missing, laneServices(&ro.Spec)[1-canaryLane(ro)]) || c.stored.replicaSet(ro.Status.CurrentPodHash).Name == "" {
		if strays && !strings.Contains(ro.Status.Message, "The abort cannot go on") {
			return &Violation{"G5", "the abort waits, and the status does not say so"}
		}
		return nil
	}
	if strays || len(c.pods) != int(*ro.Spec.Replicas) {
		return &Violation{"G5", fmt.Sprintf("without %v or the workload, the abort ended with other pods than stable's %d", missing, *ro.Spec.Replicas)}
	}
	return checkRoutesHome(c)
}
