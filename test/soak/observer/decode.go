package observer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// whole is the weight that means all of the traffic.
const whole = 100

// kinds has the resources that are followed, by their folder in etcd.
var kinds = map[string]struct {
	resource string
	read     func([]byte) (Object, error)
}{
	"argoproj.io/rollouts":                 {Rollouts, reader(rolloutOf)},
	"replicasets":                          {ReplicaSets, reader(replicaSetOf)},
	"pods":                                 {Pods, reader(podOf)},
	"services/specs":                       {Services, reader(serviceOf)},
	"ingress":                              {"ingresses", reader(ingressRoute)},
	"gateway.networking.k8s.io/httproutes": {"httproutes", reader(gatewayRoute)},
	"deployments":                          {"deployments", reader(workloadOf)},
	"leases":                               {Leases, reader(leaseOf)},
}

// Decode reads an entry of etcd, whose value is empty if it was deleted. It returns nil for one that is of no interest.
func Decode(namespace, key string, value []byte) (*Change, error) {
	folder, name, _ := strings.Cut(strings.TrimPrefix(key, "/registry/"), "/"+namespace+"/")
	kind, followed := kinds[folder]
	if !followed {
		return nil, nil
	}
	change := &Change{Resource: kind.resource, Name: name}
	if len(value) > 0 {
		var err error
		if change.Object, err = kind.read(value); err != nil {
			return nil, fmt.Errorf("decode %s: %w", key, err)
		}
		if change.Object == nil {
			return nil, nil
		}
	}
	return change, nil
}

func reader[T any, P interface {
	*T
	runtime.Object
}](summarize func(P) Object) func([]byte) (Object, error) {
	return func(value []byte) (_ Object, err error) {
		object := P(new(T))
		if bytes.HasPrefix(value, []byte("{")) {
			err = json.Unmarshal(value, object)
		} else {
			err = runtime.DecodeInto(scheme.Codecs.UniversalDeserializer(), value, object)
		}
		if err != nil {
			return nil, err
		}
		return summarize(object), nil
	}
}

func rolloutOf(ro *v1alpha1.Rollout) Object {
	s := &ro.Status
	return &Rollout{
		Rules: rulesOf(&ro.Spec), Generation: ro.Generation, Image: imageOf(&ro.Spec.Template), Paused: ro.Spec.Paused,
		RestartAt: ptr.Deref(ro.Spec.RestartAt, metav1.Time{}).Time, Restarted: ro.Spec.RestartAt == nil || ro.Spec.RestartAt.Equal(s.RestartedAt),
		Observed: s.ObservedGeneration == strconv.FormatInt(ro.Generation, 10),
		Current:  s.CurrentPodHash, Stable: s.StableRS, Step: int(ptr.Deref(s.CurrentStepIndex, 0)),
		Abort: s.Abort, AbortSeen: s.AbortedAt != nil, PromoteFull: s.PromoteFull, AtPause: len(s.PauseConditions) > 0, ControllerPause: s.ControllerPause,
		Phase: string(s.Phase), Message: s.Message,
	}
}

func rulesOf(spec *v1alpha1.RolloutSpec) Rules {
	const defaultDrainSeconds = 5
	r := Rules{Replicas: int(ptr.Deref(spec.Replicas, 1)), WaitForExit: spec.PodReplacementPolicy == v1alpha1.TerminationComplete}
	hundredths := func(value *intstr.IntOrString) int {
		text := ptr.Deref(value, intstr.FromString("25%"))
		number, relative := strings.CutSuffix(text.String(), "%")
		n, _ := strconv.Atoi(number) // The controller refuses anything else.
		if relative {
			return n * r.Replicas
		}
		return n * 100
	}
	if blueGreen := spec.Strategy.BlueGreen; blueGreen != nil {
		r.Floor, r.Main, r.Drain = r.Replicas-hundredths(blueGreen.MaxUnavailable)/100, blueGreen.ActiveService, defaultDrainSeconds*time.Second
		r.Pre, r.Post, r.Approval = blueGreen.PrePromotionAnalysis != nil, blueGreen.PostPromotionAnalysis != nil, !ptr.Deref(blueGreen.AutoPromotionEnabled, true)
		return r
	}
	canary := ptr.Deref(spec.Strategy.Canary, v1alpha1.CanaryStrategy{})
	surge, unavailable := (hundredths(canary.MaxSurge)+99)/100, hundredths(canary.MaxUnavailable)/100
	if surge == 0 {
		unavailable = max(unavailable, 1)
	}
	r.Floor, r.Background = r.Replicas-unavailable, canary.Analysis != nil
	if canary.TrafficRouting == nil || canary.EnforceMaxSurge {
		r.Ceiling = r.Replicas + surge
	}
	if canary.TrafficRouting != nil {
		r.Main, r.Trial, r.MinPods = canary.StableService, canary.CanaryService, min(int(ptr.Deref(canary.MinPodsPerReplicaSet, 0)), r.Replicas)
		r.Drain = time.Duration(ptr.Deref(canary.DrainSeconds, defaultDrainSeconds)) * time.Second
	}
	weight := int32(0)
	for _, written := range canary.Steps {
		weight = ptr.Deref(written.SetWeight, weight)
		step := Step{Weight: int(weight), Approval: written.Pause != nil && written.Pause.Duration == nil}
		if written.Analysis != nil {
			step.Gate = StepGate
		} else if written.Experiment != nil {
			step.Gate = ExperimentGate
		}
		r.Steps = append(r.Steps, step)
	}
	return r
}

func replicaSetOf(rs *appsv1.ReplicaSet) Object {
	if rs.Labels[v1alpha1.HashLabel] == "" {
		return nil // A Deployment's.
	}
	set := &ReplicaSet{
		Hash: rs.Labels[v1alpha1.HashLabel], Image: imageOf(&rs.Spec.Template), Experiment: ownerOf(rs, "Experiment"), Created: rs.CreationTimestamp.Time,
		Asked: int(ptr.Deref(rs.Spec.Replicas, 1)), Reported: int(rs.Status.AvailableReplicas), Kept: rs.Annotations[v1alpha1.ScaleDownDeadlineAnnotation] != "",
	}
	for _, key := range []string{v1alpha1.RecountAnnotation, v1alpha1.ExposureAnnotation} {
		if value, ok := rs.Annotations[key]; ok {
			set.Notes += " " + strings.TrimPrefix(key, v1alpha1.KeyPrefix) + "=" + value
		}
	}
	return set
}

func podOf(pod *corev1.Pod) Object {
	ready := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
	terminating := pod.DeletionTimestamp != nil
	return &Pod{Owner: ownerOf(pod, "ReplicaSet"), Created: pod.CreationTimestamp.Time, Ready: ready && !terminating, Terminating: terminating}
}

func serviceOf(service *corev1.Service) Object {
	return &Service{Hash: service.Spec.Selector[v1alpha1.HashLabel], Experiment: ownerOf(service, "Experiment")}
}

// ingressRoute reads ingress-nginx's canary Ingress. The rest of the traffic goes to the app's stable Service.
func ingressRoute(ingress *networkingv1.Ingress) Object {
	weight, err := strconv.Atoi(ingress.Annotations["nginx.ingress.kubernetes.io/canary-weight"])
	if err != nil {
		return nil
	}
	canary := ingress.Spec.Rules[0].HTTP.Paths[0].Backend.Service.Name
	return &Route{Weights: map[string]int{canary: weight, AppOf(ingress.Name) + "-stable": whole - weight}}
}

// gatewayRoute takes the time of a confirmation from its message, since a condition's own is in whole seconds.
func gatewayRoute(stored *gatewayv1.HTTPRoute) Object {
	route := &Route{Weights: map[string]int{}, Generation: stored.Generation}
	for _, backend := range stored.Spec.Rules[0].BackendRefs {
		route.Weights[string(backend.Name)] = int(ptr.Deref(backend.Weight, 1))
	}
	for _, parent := range stored.Status.Parents {
		accepted := parent.Conditions[0]
		route.Confirmed = accepted.ObservedGeneration
		route.ConfirmedAt, _ = time.Parse(time.RFC3339Nano, accepted.Message) // Without it, no drain is asked for.
	}
	return route
}

func workloadOf(deployment *appsv1.Deployment) Object {
	return &Workload{Image: imageOf(&deployment.Spec.Template)}
}

func leaseOf(lease *coordinationv1.Lease) Object {
	const anchor = "argo-rollouts-controller-lock"
	number, err := strconv.Atoi(strings.TrimPrefix(lease.Name, anchor+".shard-"))
	if err != nil && lease.Name != anchor {
		return nil
	}
	pod, _, _ := strings.Cut(strings.TrimPrefix(ptr.Deref(lease.Spec.HolderIdentity, ""), "outrigger/"), "_")
	return &Lease{Shard: number, Holder: pod}
}

func imageOf(template *corev1.PodTemplateSpec) string {
	if len(template.Spec.Containers) == 0 {
		return ""
	}
	return template.Spec.Containers[0].Image
}

func ownerOf(object metav1.Object, kind string) string {
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil && owner.Kind == kind {
		return owner.Name
	}
	return ""
}
