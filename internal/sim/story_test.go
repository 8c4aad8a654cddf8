package sim

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/router"
)

// story is one random run: a Rollout, and what is done to it.
type story struct {
	Spec              v1alpha1.RolloutSpec
	PodStart, PodStop time.Duration
	ConfirmLag        time.Duration
	Beats             []beat
	// Source is nil without a workloadRef.
	Source *source
}

// beat is a command or a fault, and then some turns of the actors in an order that Seed decides.
type beat struct {
	Kind  string
	N     int
	Turns int
	Seed  uint64
}

// calmBeats leave the pod count and the pods' health alone, so the true extremes must stay within the budget.
var (
	calmBeats = []string{"wait", "image", "image", "undo", "promote", "promote", "full", "abort", "abort", "retry", "pause", "resume", "restart", "steps"}
	allBeats  = append([]string{"scale", "scale", "sicken", "sicken", "kill", "break", "mend", "revert", "quota"}, calmBeats...)
)

// commandBeats are what a person may do at any time. All other beats but "wait" and "mend" are faults.
var commandBeats = []string{"image", "undo", "promote", "full", "abort", "retry", "pause", "resume", "restart", "steps", "scale", "scale-source", "terminate", "argocd-resume", "argocd-skip"}

func (b beat) count(counts *totals) {
	switch {
	case slices.Contains(commandBeats, b.Kind):
		counts.commands++
	case b.Kind == "wait", b.Kind == "mend", b.Kind == "answer" && answers[b.N].Reply == Good:
	default:
		counts.faults++
	}
}

func stories(spec *rapid.Generator[v1alpha1.RolloutSpec], kinds []string) *rapid.Generator[story] {
	beats := rapid.Custom(func(t *rapid.T) beat {
		return beat{
			Kind:  rapid.SampledFrom(kinds).Draw(t, "kind"),
			N:     rapid.IntRange(0, 12).Draw(t, "n"),
			Turns: rapid.SampledFrom([]int{0, 3, 10, 30, 60, 120, 300}).Draw(t, "turns"),
			Seed:  rapid.Uint64().Draw(t, "seed"),
		}
	})
	timing := rapid.SampledFrom([]time.Duration{0, 300 * time.Millisecond, 4 * time.Second})
	return rapid.Custom(func(t *rapid.T) story {
		first := beat{Kind: "image", N: 1, Turns: rapid.IntRange(0, 200).Draw(t, "turns"), Seed: rapid.Uint64().Draw(t, "seed")}
		return story{
			Spec:       spec.Draw(t, "spec"),
			PodStart:   timing.Draw(t, "start"),
			PodStop:    timing.Draw(t, "stop"),
			ConfirmLag: rapid.SampledFrom([]time.Duration{0, time.Second, 12 * time.Second}).Draw(t, "confirm"),
			Beats:      append([]beat{first}, rapid.SliceOfN(beats, 3, 14).Draw(t, "beats")...),
		}
	})
}

func maybe[T any](t *rapid.T, label string, values ...T) *T {
	if i := rapid.IntRange(-1, len(values)-1).Draw(t, label); i >= 0 {
		return &values[i]
	}
	return nil
}

func flip(t *rapid.T, label string) bool { return rapid.Bool().Draw(t, label) }

// commonSpec draws what all strategies share.
func commonSpec(t *rapid.T) v1alpha1.RolloutSpec {
	spec := newRollout().Spec
	spec.Replicas = ptr.To(rapid.SampledFrom([]int32{3, 4, 1, 2, 5, 7, 10}).Draw(t, "replicas"))
	// A new tag tells that a template is new, where a new name takes a dry run.
	spec.Template.Spec.Containers[0].Image = rapid.SampledFrom([]string{"v1", "app:v1"}).Draw(t, "image")
	spec.MinReadySeconds = rapid.SampledFrom([]int32{0, 0, 3}).Draw(t, "minReady")
	spec.RevisionHistoryLimit = maybe[int32](t, "history", 0, 1)
	spec.ProgressDeadlineSeconds = maybe[int32](t, "deadline", 20)
	spec.ProgressDeadlineAbort = flip(t, "deadlineAbort")
	spec.RollbackWindow = maybe(t, "window", v1alpha1.RollbackWindowSpec{Revisions: 2})
	spec.DisruptionBudget = maybe(t, "budget", v1alpha1.DisruptionBudget{MaxUnavailable: new(intstr.FromInt32(1))})
	if flip(t, "waitForExit") {
		spec.PodReplacementPolicy = v1alpha1.TerminationComplete
	}
	return spec
}

func drawCanary(t *rapid.T) *v1alpha1.CanaryStrategy {
	n, percent := intstr.FromInt32, intstr.FromString
	canary := &v1alpha1.CanaryStrategy{
		MaxSurge:       maybe(t, "maxSurge", n(0), n(0), n(1), n(2), percent("50%"), percent("100")),
		MaxUnavailable: maybe(t, "maxUnavailable", n(0), n(1), n(2), percent("10%"), percent("100%")),
		ReplicaProgressThreshold: maybe(t, "threshold",
			v1alpha1.ReplicaProgressThreshold{Type: v1alpha1.ProgressTypePercentage, Value: 70},
			v1alpha1.ReplicaProgressThreshold{Type: v1alpha1.ProgressTypePods, Value: 2}),
	}
	if zero := ptr.To(n(0)); ptr.Equal(canary.MaxSurge, zero) && ptr.Equal(canary.MaxUnavailable, zero) {
		canary.MaxUnavailable = nil
	}
	for range rapid.IntRange(0, 3).Draw(t, "weights") {
		canary.Steps = append(canary.Steps, v1alpha1.CanaryStep{SetWeight: ptr.To(rapid.SampledFrom([]int32{50, 10, 90, 33, 100, 5, 75, 0}).Draw(t, "weight"))})
		if pause := maybe(t, "pause", v1alpha1.RolloutPause{}, v1alpha1.RolloutPause{Duration: ptr.To(n(5))}); pause != nil {
			canary.Steps = append(canary.Steps, v1alpha1.CanaryStep{Pause: pause})
		}
	}
	if flip(t, "metadata") {
		canary.CanaryMetadata = &v1alpha1.PodTemplateMetadata{Labels: map[string]string{"role": "canary", "trial": "yes"}}
		canary.StableMetadata = &v1alpha1.PodTemplateMetadata{Labels: map[string]string{"role": "stable"}}
		canary.AntiAffinity = &v1alpha1.AntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &v1alpha1.RequiredDuringSchedulingIgnoredDuringExecution{}}
	}
	return canary
}

var basicCanaries = rapid.Custom(func(t *rapid.T) v1alpha1.RolloutSpec {
	spec := commonSpec(t)
	spec.Strategy.Canary = drawCanary(t)
	if flip(t, "services") {
		spec.Strategy.Canary.StableService, spec.Strategy.Canary.CanaryService = "stable", "canary"
	}
	return spec
})

var routedCanaries = rapid.Custom(func(t *rapid.T) v1alpha1.RolloutSpec {
	spec, canary := commonSpec(t), drawCanary(t)
	spec.Strategy.Canary = canary
	gateway := map[string]json.RawMessage{router.GatewayAPI: json.RawMessage("{}")}
	canary.StableService, canary.CanaryService = "stable", "canary"
	switch rapid.IntRange(0, 4).Draw(t, "router") {
	case 0:
		canary.TrafficRouting = &v1alpha1.RolloutTrafficRouting{Plugins: gateway}
	case 1:
		canary.TrafficRouting = &v1alpha1.RolloutTrafficRouting{Plugins: gateway, Nginx: &v1alpha1.NginxTrafficRouting{}, MaxTrafficWeight: maybe[int32](t, "max", 120)}
	case 2:
		canary.TrafficRouting = &v1alpha1.RolloutTrafficRouting{Istio: &v1alpha1.IstioTrafficRouting{}}
	case 3:
		canary.TrafficRouting = &v1alpha1.RolloutTrafficRouting{Istio: &v1alpha1.IstioTrafficRouting{DestinationRule: &v1alpha1.IstioDestinationRule{}}}
		if flip(t, "subsetsOnly") {
			canary.StableService, canary.CanaryService = "", ""
		}
	case 4:
		canary.TrafficRouting = &v1alpha1.RolloutTrafficRouting{Plugins: gateway}
		canary.StableService, canary.CanaryService, canary.PingPong = "", "", &v1alpha1.PingPongSpec{PingService: "ping", PongService: "pong"}
	}
	canary.TrafficRouting.ManagedRoutes = []v1alpha1.ManagedRoute{{Name: "testers"}}
	canary.DynamicStableScale = flip(t, "dynamic")
	canary.MinPodsPerReplicaSet = maybe[int32](t, "minPods", 2, 3)
	canary.DrainSeconds = maybe[int32](t, "drain", 0, 2)
	canary.AbortScaleDownDelaySeconds = maybe[int32](t, "abortDelay", 8)
	canary.ScaleDownDelayRevisionLimit = maybe[int32](t, "retain", 1)
	if !canary.DynamicStableScale {
		canary.ScaleDownDelaySeconds = maybe[int32](t, "delay", 0, 40)
	}

	header := v1alpha1.SetHeaderRoute{Name: "testers", Match: []v1alpha1.HeaderRoutingMatch{{HeaderName: "tester", HeaderValue: &v1alpha1.StringMatch{Exact: "yes"}}}}
	for range rapid.IntRange(0, 2).Draw(t, "extraSteps") {
		step := rapid.SampledFrom([]v1alpha1.CanaryStep{
			{SetCanaryScale: &v1alpha1.SetCanaryScale{Replicas: new(int32(1))}},
			{SetCanaryScale: &v1alpha1.SetCanaryScale{Weight: new(int32(30)), MinReplicas: new(int32(2))}},
			{SetCanaryScale: &v1alpha1.SetCanaryScale{MatchTrafficWeight: true}},
			{SetCanaryScale: &v1alpha1.SetCanaryScale{Replicas: new(int32(0))}},
			{SetHeaderRoute: &header},
		}).Draw(t, "step")
		canary.Steps = slices.Insert(canary.Steps, rapid.IntRange(0, len(canary.Steps)).Draw(t, "at"), step)
	}

	// A ceiling gets the least surge that is valid, where it is most likely to get in the way.
	canary.EnforceMaxSurge = rapid.IntRange(0, 2).Draw(t, "enforce") == 2
	for surge := 1; len(rollout.Validate(&spec)) > 0 && surge < 30; surge++ {
		canary.MaxSurge = new(intstr.FromInt(surge))
	}
	return spec
})

var blueGreens = rapid.Custom(func(t *rapid.T) v1alpha1.RolloutSpec {
	spec := commonSpec(t)
	spec.Strategy.BlueGreen = &v1alpha1.BlueGreenStrategy{
		ActiveService:               "active",
		PreviewService:              rapid.SampledFrom([]string{"", "preview"}).Draw(t, "preview"),
		PreviewReplicaCount:         maybe[int32](t, "previewCount", 1, 0, 12),
		AutoPromotionEnabled:        maybe(t, "auto", false),
		AutoPromotionSeconds:        rapid.SampledFrom([]int32{0, 6}).Draw(t, "autoSeconds"),
		MaxUnavailable:              maybe(t, "maxUnavailable", intstr.FromInt32(0), intstr.FromString("100%")),
		ScaleDownDelaySeconds:       maybe[int32](t, "delay", 0, 40),
		AbortScaleDownDelaySeconds:  maybe[int32](t, "abortDelay", 8),
		ScaleDownDelayRevisionLimit: maybe[int32](t, "retain", 0),
	}
	return spec
})

func (b beat) perform(c *Cluster) {
	image := strings.TrimRight(imageOf(c.template()), "1234") + strconv.Itoa(1+b.N%4)
	switch b.Kind {
	case "image":
		c.editTemplate(func(t *corev1.PodTemplateSpec) { t.Spec.Containers[0].Image = image })
	case "undo":
		_ = c.Undo() // With one revision there is nothing to undo.
	case "steps":
		c.Edit(func(spec *v1alpha1.RolloutSpec) {
			if canary := spec.Strategy.Canary; canary != nil {
				canary.Steps = append([]v1alpha1.CanaryStep{{SetWeight: ptr.To(int32(b.N * 8))}}, canary.Steps...)
			}
		})
	case "promote":
		c.Promote()
	case "full":
		c.PromoteFull()
	case "abort":
		c.Abort()
	case "retry":
		c.Retry()
	case "pause", "resume":
		c.Edit(func(spec *v1alpha1.RolloutSpec) { spec.Paused = b.Kind == "pause" })
	case "restart":
		c.Restart()
	case "scale":
		c.Edit(func(spec *v1alpha1.RolloutSpec) { spec.Replicas = ptr.To(int32(b.N)) })
	case "sicken", "kill":
		if len(c.pods) > 0 {
			map[string]func(*pod){"sicken": c.sicken, "kill": c.kill}[b.Kind](c.pods[b.N%len(c.pods)])
		}
	case "break":
		c.Break(image)
	case "quota":
		c.admission = &rollout.Admission{Refused: "exceeded quota"}
	case "mood":
		b.setMood(c)
	case "mend":
		mend(c)
	case "scale-source", "break-source", "delete-source":
		b.performOnSource(c)
	case "delete-service":
		b.deleteService(c)
	case "revert":
		if services := c.stored.services; len(services) > 0 && b.N%3 > 0 {
			c.ApplyService(newService(services[b.N%len(services)].Name))
		} else {
			c.revertRoutes()
		}
	default:
		b.performAtGate(c)
	}
}
