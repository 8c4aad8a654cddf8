package demo

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
)

// journal is every write to objects of several kinds, in the order in which they happened. The watches
// race each other, but the sandbox keeps all kinds in one etcd, so resource versions give the true order.
type journal struct {
	client  dynamic.Interface
	sources []source

	mu      sync.Mutex
	entries []entry
	// marked is the version of the last entry at the time of mark.
	marked uint64
	missed bool
}

type source struct {
	resource            schema.GroupVersionResource
	namespace, selector string
}

type entry struct {
	object  *unstructured.Unstructured
	version uint64
	deleted bool
}

// openJournal starts with the objects that exist now, and records until ctx ends.
func openJournal(ctx context.Context, client dynamic.Interface, sources []source) (*journal, error) {
	j := &journal{client: client, sources: sources}
	for _, from := range sources {
		list, err := j.list(ctx, from)
		if err != nil {
			return nil, err
		}
		for i := range list.Items {
			j.add(&list.Items[i], false)
		}
		// This resumes a broken watch where it stopped, and gives up where it cannot.
		watcher, err := watchtools.NewRetryWatcherWithContext(ctx, list.GetResourceVersion(), &cache.ListWatch{
			WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
				options.LabelSelector = from.selector
				return client.Resource(from.resource).Namespace(from.namespace).Watch(ctx, options)
			},
		})
		if err != nil {
			return nil, fmt.Errorf("watch %s: %w", from.resource.Resource, err)
		}
		go j.follow(watcher)
	}
	return j, nil
}

func (j *journal) list(ctx context.Context, from source) (*unstructured.UnstructuredList, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	list, err := j.client.Resource(from.resource).Namespace(from.namespace).List(ctx, metav1.ListOptions{LabelSelector: from.selector})
	if err != nil {
		return nil, fmt.Errorf("list %s: %w", from.resource.Resource, err)
	}
	return list, nil
}

func (j *journal) follow(watcher watch.Interface) {
	for event := range watcher.ResultChan() {
		if object, ok := event.Object.(*unstructured.Unstructured); ok && event.Type != watch.Error {
			j.add(object, event.Type == watch.Deleted)
		}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.missed = true
}

func revisionOf(object metav1.Object) uint64 {
	revision, _ := strconv.ParseUint(object.GetResourceVersion(), 10, 64) // etcd's are always numbers.
	return revision
}

// position is where the entry with this version is, or belongs.
func (j *journal) position(version uint64) int {
	i, _ := slices.BinarySearchFunc(j.entries, version, func(e entry, version uint64) int { return cmp.Compare(e.version, version) })
	return i
}

func (j *journal) add(object *unstructured.Unstructured, deleted bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	e := entry{object: object, version: revisionOf(object), deleted: deleted}
	j.entries = slices.Insert(j.entries, j.position(e.version), e)
}

// read returns the entries and the index of the marked one. Until sync, the latest may have gaps.
func (j *journal) read() (entries []entry, marked int, missed bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.entries), j.position(j.marked), j.missed
}

func (j *journal) mark() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.entries) > 0 {
		j.marked = j.entries[len(j.entries)-1].version
	}
}

// sync waits until the journal ends with the objects that fresh lists have, or is known to have a gap.
func (j *journal) sync(ctx context.Context) error {
	return wait.PollUntilContextCancel(ctx, tick, true, func(ctx context.Context) (bool, error) {
		listed, recorded := map[types.UID]uint64{}, map[types.UID]uint64{}
		for _, from := range j.sources {
			list, err := j.list(ctx, from)
			if err != nil {
				return false, err
			}
			for i := range list.Items {
				listed[list.Items[i].GetUID()] = revisionOf(&list.Items[i])
			}
		}
		entries, _, missed := j.read()
		for _, e := range entries {
			if recorded[e.object.GetUID()] = e.version; e.deleted {
				delete(recorded, e.object.GetUID())
			}
		}
		return missed || maps.Equal(listed, recorded), nil
	})
}
