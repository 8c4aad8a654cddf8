package controller

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"

	"github.com/outrigger-cd/outrigger/internal/cluster"
	"github.com/outrigger-cd/outrigger/internal/shard"
)

// partingGrace is how long a stopping replica waits to release its Leases in the managed clusters. One
// that it cannot reach by then is left to expire.
const partingGrace = 3 * time.Second

// fleet follows the cluster Secrets, and keeps a remote for each that falls in one of this replica's shards.
type fleet struct {
	home       *manager
	connection *rest.Config
	namespace  string
	events     record.EventRecorder
	// changed is signalled when a Secret has changed, or a term at home has begun or ended.
	changed chan struct{}

	mu sync.Mutex
	// remotes is by the name of the Secret. Each change replaces the map.
	remotes map[string]*remote
}

func newFleet(home *manager, connection *rest.Config) *fleet {
	return &fleet{home: home, connection: connection, namespace: home.options.Election.namespace(), changed: make(chan struct{}, 1)}
}

// start returns once the Secrets are known to be readable. Nothing at home waits for more than that.
func (f *fleet) start(ctx context.Context, background *sync.WaitGroup) error {
	core := f.home.api.builtin.CoreV1()
	if _, err := core.Secrets(f.namespace).List(ctx, metav1.ListOptions{LabelSelector: cluster.Selector, Limit: 1}); err != nil {
		return fmt.Errorf("--cluster-secrets needs to list and watch Secrets in the namespace %s: %w", f.namespace, err)
	}
	secrets := cache.NewSharedInformer(cache.NewFilteredListWatchFromClient(f.home.api.watches.builtin.CoreV1().RESTClient(), "secrets", f.namespace,
		func(o *metav1.ListOptions) { o.LabelSelector = cluster.Selector }), &corev1.Secret{}, 0)
	if err := secrets.SetTransform(trim); err != nil {
		return err
	}
	notice := func(any) { signal(f.changed) }
	if _, err := secrets.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: notice, DeleteFunc: notice, UpdateFunc: func(_, _ any) { signal(f.changed) }}); err != nil {
		return err
	}
	broadcaster := record.NewBroadcaster(record.WithContext(context.WithoutCancel(ctx)))
	broadcaster.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: core.Events("")})
	f.events = broadcaster.NewRecorder(runtime.NewScheme(), corev1.EventSource{Component: eventSource})

	background.Go(func() { secrets.RunWithContext(ctx) })
	background.Go(func() {
		defer broadcaster.Shutdown()
		// A placement made from some of the Secrets would differ from the other replicas'.
		select {
		case <-secrets.HasSyncedChecker().Done():
			f.follow(ctx, secrets.GetStore())
		case <-ctx.Done():
		}
	})
	return nil
}

func (f *fleet) follow(ctx context.Context, store cache.Store) {
	var running sync.WaitGroup
	for ctx.Err() == nil {
		var secrets []*corev1.Secret
		for _, item := range store.List() {
			secrets = append(secrets, item.(*corev1.Secret))
		}
		f.adjust(ctx, &running, cluster.List(secrets, f.connection.Host))
		select {
		case <-f.changed:
		case <-ctx.Done():
		}
	}

	parting, parted := context.WithTimeout(context.WithoutCancel(ctx), partingGrace)
	go func() {
		running.Wait()
		parted()
	}()
	<-parting.Done()
}

// adjust never waits for a remote to stop: the Lease in its cluster keeps it apart from the next one.
func (f *fleet) adjust(ctx context.Context, running *sync.WaitGroup, clusters []cluster.Cluster) {
	placements := map[int]map[string]int{}
	before, after := f.remotes, map[string]*remote{}
	for _, c := range clusters {
		term := f.home.election.TermAt(func(count int) int {
			if placements[count] == nil {
				placements[count] = cluster.Place(clusters, count)
			}
			return placements[count][c.Secret]
		})
		if r := before[c.Secret]; r != nil && r.term == term && r.cluster.Equal(c) {
			after[c.Secret] = r
		} else if term != nil {
			r := newRemote(f, c, term)
			ctx, stop := context.WithCancel(ctx)
			r.stop, after[c.Secret] = stop, r
			running.Go(func() { r.run(ctx) })
		}
	}
	f.mu.Lock()
	f.remotes = after
	f.mu.Unlock()
	for secret, r := range before {
		if after[secret] != r {
			r.stop()
		}
	}
}

// owned lists the clusters that this replica answers for, by name.
func (f *fleet) owned() []*remote {
	f.mu.Lock()
	remotes := slices.Collect(maps.Values(f.remotes))
	f.mu.Unlock()
	remotes = slices.DeleteFunc(remotes, func(r *remote) bool { return r.cluster.Local || !r.term.Open() })
	slices.SortFunc(remotes, func(a, b *remote) int { return cmp.Compare(a.cluster.Name, b.cluster.Name) })
	return remotes
}

// maxLoadText bounds what goes on a shard's Lease. JSON can make it six times as long, and with 256 KiB of
// annotations the Lease could no longer be renewed.
const maxLoadText = 36 << 10

func (f *fleet) load(of, count int) (clusters []shard.ClusterLoad) {
	const framing = 8
	size := 0
	for _, r := range f.owned() {
		if r.term.Shard != of || r.term.Count != count {
			continue
		}
		load := r.load()
		if size += len(load.Name) + len(load.Problem) + framing; size > maxLoadText {
			break
		}
		clusters = append(clusters, load)
	}
	return clusters
}
