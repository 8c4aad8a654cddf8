//go:build linux

package soak

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/internal/delay"
	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
	"github.com/outrigger-cd/outrigger/test/soak/observer"
)

// fault is one kind. Each comes at its own random times, so they overlap.
type fault struct {
	name string
	// every is the mean time between two.
	every time.Duration
	// inject returns when the fault is over, with how many it counts as.
	inject func(*rand.Rand) int
}

func (s *site) faultKinds() []fault {
	// A short run has short faults, or its controllers would never get to work.
	longest := min(max(*duration/8, 2*time.Second), 8*time.Second)
	lasting := func(dice *rand.Rand) time.Duration { return between(dice, longest/4, longest) }
	once := func(inject func(*rand.Rand)) func(*rand.Rand) int {
		return func(dice *rand.Rand) int { inject(dice); return 1 }
	}
	spoil := func(with spoiler, every time.Duration) fault {
		return fault{with.name, every, func(dice *rand.Rand) int { return s.fleet.weather.spell(s.t.Context(), with, lasting(dice)) }}
	}
	network := func(begin func(*sandboxtest.Proxy, *rand.Rand), end func(*sandboxtest.Proxy)) func(*rand.Rand) int {
		return once(func(dice *rand.Rand) {
			proxy := s.fleet.replica(dice.IntN(replicas)).proxy
			begin(proxy, dice)
			time.Sleep(lasting(dice))
			end(proxy)
		})
	}
	var controlPlane sync.Mutex
	restart := func(start func(context.Context) error) func(*rand.Rand) int {
		return once(func(*rand.Rand) {
			controlPlane.Lock()
			defer controlPlane.Unlock()
			if err := start(s.t.Context()); err != nil {
				s.t.Error(err)
			}
		})
	}
	return []fault{
		{"API server restarts", 5 * time.Minute, restart(s.cluster.StartAPIServer)},
		{"etcd restarts", 4 * time.Minute, restart(s.cluster.StartEtcd)},
		{"controller kills", 70 * time.Second, once(func(dice *rand.Rand) { s.fleet.replace(dice.IntN(survivor), syscall.SIGKILL, lasting(dice)) })},
		{"controller stops", 2 * time.Minute, once(func(dice *rand.Rand) { s.fleet.replace(dice.IntN(survivor), syscall.SIGTERM, lasting(dice)) })},
		// Long enough, at times, for the other replicas to take over.
		{"controller freezes", 50 * time.Second, once(func(dice *rand.Rand) { s.fleet.freeze(dice.IntN(replicas), 3*time.Second+lasting(dice)) })},
		spoil(spoiler{name: "API errors", code: http.StatusInternalServerError, reason: metav1.StatusReasonInternalError}, 40*time.Second),
		spoil(spoiler{name: "429s", code: http.StatusTooManyRequests, reason: metav1.StatusReasonTooManyRequests, retry: true}, time.Minute),
		spoil(spoiler{name: "answers lost", code: http.StatusGatewayTimeout, reason: metav1.StatusReasonTimeout, afterLanding: true}, 30*time.Second),
		spoil(spoiler{name: "writes sent twice", code: http.StatusGatewayTimeout, reason: metav1.StatusReasonTimeout, afterLanding: true, retry: true}, time.Minute),
		{"delayed watches", 10 * time.Second, network(func(p *sandboxtest.Proxy, dice *rand.Rand) {
			p.SetWatchLag(lasting(dice), pick(dice, [][]string{nil, {observer.Rollouts}, {observer.ReplicaSets}, {observer.Services, "ingresses", "httproutes"}, {"analysisruns", "experiments"}})...)
		}, func(p *sandboxtest.Proxy) { p.SetWatchLag(0) })},
		{"slow requests", 40 * time.Second, network(func(p *sandboxtest.Proxy, dice *rand.Rand) {
			p.SetLatency(between(dice, 50*time.Millisecond, 500*time.Millisecond))
		}, func(p *sandboxtest.Proxy) { p.SetLatency(0) })},
		{"broken watches", 40 * time.Second, once(func(dice *rand.Rand) { s.fleet.replica(dice.IntN(replicas)).proxy.DropConnections() })},
		{"black holes", 2 * time.Minute, network(func(p *sandboxtest.Proxy, _ *rand.Rand) { p.BlackHole() }, (*sandboxtest.Proxy).Reconnect)},
		{"node drains", 90 * time.Second, once(func(dice *rand.Rand) { s.drain(dice, longest) })},
		// Users break more, in the releases that they are steering.
		{podFailures, 30 * time.Second, func(dice *rand.Rand) int { return s.breakPods(dice, pick(dice, s.apps), lasting(dice)) }},
	}
}

// unleashFaults injects each kind until ctx ends, and at least once.
func (s *site) unleashFaults(ctx context.Context) {
	for i, f := range s.faultKinds() {
		dice := s.dice(100 + i)
		s.background.Go(func() {
			// A short run has its rarest faults last, since an outage stops everything else.
			first := min(f.every, *duration*2/3)
			if !delay.Passed(ctx, between(dice, min(f.every/20, first), first)) && !errors.Is(ctx.Err(), context.DeadlineExceeded) {
				return
			}
			for total := 0; total == 0 || delay.Passed(ctx, between(dice, f.every/2, f.every*3/2)); {
				n := f.inject(dice)
				s.faults.add(f.name, n)
				if total += n; total == 0 && !delay.Passed(s.t.Context(), 100*time.Millisecond) {
					return
				}
			}
		})
	}
}

const podFailures = "pod failures"

// breakPods deletes one of an app's ready pods, or fails one or all of a revision's for a while. It returns how many.
func (s *site) breakPods(dice *rand.Rand, a *app, length time.Duration) (broken int) {
	sides, side, size, how := s.recorder.look(a.name).ReadyPods(), dice.Int(), pick(dice, []int{1, 1, 2, mostReplicas}), dice.IntN(3)
	if len(sides) == 0 {
		return 0
	}
	victims := sides[side%len(sides)]
	pods := s.cluster.Client.CoreV1().Pods(namespace)
	annotate := func(ctx context.Context, pod string, failure sandbox.Failure) error {
		_, err := pods.Patch(ctx, pod, types.MergePatchType, fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %q}}}`, sandbox.FailAnnotation, failure), metav1.PatchOptions{})
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), requestLimit)
	defer cancel()
	for _, pod := range victims[:min(size, len(victims))] {
		var err error
		if how == 0 {
			err = pods.Delete(ctx, pod, metav1.DeleteOptions{})
		} else {
			err = annotate(ctx, pod, []sandbox.Failure{sandbox.FailUnready, sandbox.FailCrash}[how-1])
			// Even after an error, since the patch may have landed.
			s.background.Go(func() {
				time.Sleep(length)
				s.insist("mend "+pod, func(ctx context.Context) error { return unlessGone(annotate(ctx, pod, sandbox.FailNone)) })
			})
		}
		if err == nil {
			broken++
		}
	}
	return broken
}

// drain cordons a node and evicts its pods, for as long as disruption budgets refuse or until its time is up.
func (s *site) drain(dice *rand.Rand, limit time.Duration) {
	core, node := s.cluster.Client.CoreV1(), fmt.Sprint("node-", 1+dice.IntN(nodes()))
	cordon := func(on bool) {
		s.insist("cordon or uncordon "+node, func(ctx context.Context) error {
			_, err := core.Nodes().Patch(ctx, node, types.MergePatchType, fmt.Appendf(nil, `{"spec": {"unschedulable": %t}}`, on), metav1.PatchOptions{})
			return err
		})
	}
	cordon(true)
	defer cordon(false)
	var left []corev1.Pod
	s.insist("list the pods of "+node, func(ctx context.Context) error {
		list, err := core.Pods(namespace).List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + node})
		if err == nil {
			left = list.Items
		}
		return err
	})
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	for again := true; again; again = len(left) > 0 && delay.Passed(ctx, time.Second) {
		left = slices.DeleteFunc(left, func(pod corev1.Pod) bool {
			return unlessGone(core.Pods(namespace).EvictV1(ctx, &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Name: pod.Name}})) == nil
		})
	}
}

func unlessGone(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
