//go:build linux

package shard

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/internal/delay"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

var shared sandboxtest.Shared

func TestMain(m *testing.M) {
	// The elections mostly wait for Leases, so they all run at once however few cores there are.
	if err := flag.Set("test.parallel", "12"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(shared.Run(m))
}

var quick = Timing{LeaseDuration: 2 * time.Second, RenewDeadline: 1500 * time.Millisecond, RetryPeriod: 300 * time.Millisecond}

// election runs replicas in this process against the real API server. Each works on every key that it
// has, without a break, and the test fails if two are ever at one key.
type election struct {
	t               *testing.T
	cluster         *sandboxtest.Cluster
	namespace, name string
	scope           []string
	atWork          [40]atomic.Pointer[replica]
}

type replica struct {
	*Coordinator
	host string
	stop func()
	// cut fails its requests, and delay holds each up.
	cut   atomic.Bool
	delay atomic.Int64
}

func newElection(t *testing.T) *election {
	t.Parallel()
	cluster := shared.Cluster(t)
	namespace := cluster.Namespace(t)
	return &election{t: t, cluster: cluster, namespace: namespace, name: LeaseName(namespace)}
}

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func (e *election) start(host string, count, ordinal int) *replica {
	e.t.Helper()
	r, config := &replica{host: host}, e.cluster.Config()
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return transport(func(request *http.Request) (*http.Response, error) {
			if !delay.Passed(request.Context(), time.Duration(r.delay.Load())) || r.cut.Load() {
				return nil, errors.New("cut off")
			}
			return next.RoundTrip(request)
		})
	})
	var err error
	r.Coordinator, err = New(e.t.Context(), config, Config{
		Namespace: e.namespace, Name: e.name, Scope: e.scope, Host: host, Count: count, Ordinal: ordinal, Timing: quick,
		Logger: slog.New(slog.NewTextHandler(e.t.Output(), nil)).With("replica", host),
	})
	if err != nil {
		e.t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { r.Run(ctx) })
	running.Go(func() {
		for delay.Passed(ctx, time.Millisecond) {
			e.work(r)
		}
	})
	r.stop = func() { cancel(); running.Wait() }
	e.t.Cleanup(r.stop)
	return r
}

func (e *election) work(r *replica) {
	for key := range e.atWork {
		term := r.Term(fmt.Sprint(key))
		if term == nil {
			continue
		}
		if _, done, ok := term.Begin(context.Background()); ok {
			defer done()
			if other := e.atWork[key].Swap(r); other != nil {
				e.t.Errorf("%s and %s both have key %d", r.host, other.host, key)
			}
			defer e.atWork[key].Store(nil)
		}
	}
	time.Sleep(20 * time.Millisecond)
}

// await waits until the replicas are acting on these shards, out of count, and on no others.
func (e *election) await(count int, want map[*replica][]int) {
	e.t.Helper()
	sandboxtest.Eventually(e.t, "the shards to settle", func(context.Context) error {
		for r, shards := range want {
			var have []int
			for _, term := range r.Status().Terms {
				if term.Open() && term.Count == count {
					have = append(have, term.Shard)
				}
			}
			if !slices.Equal(have, shards) {
				return fmt.Errorf("%s has %v of %d, and not %v", r.host, have, count, shards)
			}
		}
		return nil
	})
}

func TestSurvivorsTakeOverAndGiveBack(t *testing.T) {
	e := newElection(t)
	a := e.start("a", 3, 0)
	e.await(3, map[*replica][]int{a: {0, 1, 2}})
	b, c := e.start("b", 3, 1), e.start("c", 3, 2)
	home := map[*replica][]int{a: {0}, b: {1}, c: {2}}
	e.await(3, home)

	a.cut.Store(true)
	e.await(3, map[*replica][]int{a: nil, b: {0, 1}, c: {2}})
	a.cut.Store(false)
	e.await(3, home)

	a.stop()
	b.stop()
	e.await(3, map[*replica][]int{c: {0, 1, 2}})
}

func TestCountChangesWhenAllAgree(t *testing.T) {
	e := newElection(t)
	a := e.start("a", 2, NoOrdinal)
	e.await(2, map[*replica][]int{a: {0, 1}})
	b := e.start("b", 3, NoOrdinal)
	e.await(2, map[*replica][]int{a: {0}, b: {1}})
	if !a.Status().Disagreement || !b.Status().Disagreement {
		t.Error("the disagreement is not reported")
	}

	// A replica that cannot acknowledge is waited out.
	a.cut.Store(true)
	e.await(3, map[*replica][]int{a: nil, b: {0, 1, 2}})
	a.stop()
	c := e.start("c", 1, NoOrdinal)
	e.await(3, map[*replica][]int{b: {0, 1}, c: {2}})
	b.stop()
	e.await(1, map[*replica][]int{c: {0}})
	if c.Status().Disagreement {
		t.Error("a disagreement is still reported")
	}
}

// awaitSteady waits until each replica has kept one term for three times the configured duration.
func (e *election) awaitSteady(a, b *replica) {
	e.t.Helper()
	steady, gained := time.Now(), 0
	sandboxtest.Eventually(e.t, "both to keep a term", func(context.Context) error {
		if now := a.Status().Gained + b.Status().Gained; now != gained || len(a.Status().Terms) != 1 || len(b.Status().Terms) != 1 {
			gained, steady = now, time.Now()
		}
		if time.Since(steady) < 3*quick.LeaseDuration {
			return fmt.Errorf("%d terms have begun", gained)
		}
		return nil
	})
}

// The quick replica's Leases would run out before the slow one had heard of them: the anchor, without
// which it cannot serve, and the shard that is given back to it.
func TestOneSlowReplicaServesItsShard(t *testing.T) {
	t.Parallel()
	for slow := range 2 {
		t.Run(fmt.Sprint("shard ", slow), func(t *testing.T) {
			e := newElection(t)
			replicas := []*replica{e.start("a", 2, 0), e.start("b", 2, 1)}
			e.await(2, map[*replica][]int{replicas[0]: {0}, replicas[1]: {1}})
			replicas[slow].delay.Store(int64(1200 * time.Millisecond))
			e.awaitSteady(replicas[0], replicas[1])
		})
	}
}

func TestSlowAPIServerStretchesTheLeases(t *testing.T) {
	e := newElection(t)
	a, b := e.start("a", 2, 0), e.start("b", 2, 1)
	home := map[*replica][]int{a: {0}, b: {1}}
	e.await(2, home)
	// One round now takes longer than the configured duration.
	a.delay.Store(int64(1200 * time.Millisecond))
	b.delay.Store(int64(1200 * time.Millisecond))

	e.awaitSteady(a, b)
	a.delay.Store(0)
	b.delay.Store(0)
	sandboxtest.Eventually(t, "the duration to return", func(ctx context.Context) error {
		anchor, err := e.cluster.Client.CoordinationV1().Leases(e.namespace).Get(ctx, e.name, metav1.GetOptions{})
		if err == nil && durationOf(anchor) != quick.LeaseDuration {
			err = fmt.Errorf("it is %s", durationOf(anchor))
		}
		return err
	})
}

func TestWaitsForArgoRolloutsInAnyNamespace(t *testing.T) {
	e := newElection(t)
	hold := func(namespace string, renewed time.Time) {
		_, err := e.cluster.Client.CoordinationV1().Leases(namespace).Create(t.Context(), &coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Name: e.name},
			Spec:       coordinationv1.LeaseSpec{HolderIdentity: new("argo_1"), LeaseDurationSeconds: new(int32(3600)), RenewTime: new(metav1.NewMicroTime(renewed))},
		}, metav1.CreateOptions{})
		if err != nil {
			t.Fatal(err)
		}
	}
	hold(e.cluster.Namespace(t), time.Now().AddDate(0, -1, 0))
	a := e.start("a", 2, 0)
	e.await(2, map[*replica][]int{a: {0, 1}})

	elsewhere := e.cluster.Namespace(t)
	hold(elsewhere, time.Now())
	e.await(2, map[*replica][]int{a: nil})
	if want := "argo_1 holds " + elsewhere + "/" + e.name; a.Status().Rival != want {
		t.Errorf("the rival is %q, want %q", a.Status().Rival, want)
	}
	e.cluster.RunKubectl(t, "patch", "lease", e.name, "--namespace", elsewhere, "--patch", `{"spec":{"leaseDurationSeconds":1}}`)
	e.await(2, map[*replica][]int{a: {0, 1}})
}

func TestInstallsWithACommonNamespaceTakeTurns(t *testing.T) {
	e := newElection(t)
	install := func(host string, scope ...string) *replica {
		other := &election{t: t, cluster: e.cluster, namespace: e.cluster.Namespace(t), name: e.name, scope: scope}
		return other.start(host, 1, 0)
	}
	shop, blog := install("shop", "shop"), install("blog", "blog")
	e.await(1, map[*replica][]int{shop: {0}, blog: {0}})

	all := install("all")
	sandboxtest.Eventually(t, "the third install to find the others", func(context.Context) error {
		if all.Status().peer == "" {
			return errors.New("it has not")
		}
		return nil
	})
	shop.stop()
	e.await(1, map[*replica][]int{blog: {0}})
	if gained := all.Status().Gained; gained != 0 {
		t.Errorf("it began %d terms beside another install", gained)
	}
	blog.stop()
	e.await(1, map[*replica][]int{all: {0}})
}

func TestAnchorIsEmptiedOnlyWithOneShard(t *testing.T) {
	t.Parallel()
	for count, emptied := range map[int]bool{1: true, 2: false} {
		t.Run(fmt.Sprint(count), func(t *testing.T) {
			e := newElection(t)
			a := e.start("a", count, 0)
			e.await(count, map[*replica][]int{a: []int{0, 1}[:count]})
			a.stop()
			anchor, err := e.cluster.Client.CoordinationV1().Leases(e.namespace).Get(t.Context(), e.name, metav1.GetOptions{})
			if err != nil || (holderOf(anchor) == "") != emptied {
				t.Errorf("the holder is %q (%v)", holderOf(anchor), err)
			}
		})
	}
}
