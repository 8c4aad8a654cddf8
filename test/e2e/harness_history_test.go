//go:build linux

package e2e

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

var recordedResources = []schema.GroupVersionResource{
	corev1.SchemeGroupVersion.WithResource("pods"),
	corev1.SchemeGroupVersion.WithResource("services"),
	{Group: gatewayv1.GroupName, Version: "v1", Resource: "httproutes"},
}

// history is every write to a namespace's pods, Services and HTTPRoutes. Watches of different kinds race,
// but the sandbox keeps all kinds in one etcd, so resource versions give the true order.
type history struct {
	t       testing.TB
	clients []dynamic.ResourceInterface

	mu     sync.Mutex
	writes []recordedWrite
	// start is the version from which every kind is known.
	start uint64
}

type recordedWrite struct {
	uid     types.UID
	apply   func(*replay)
	version uint64
	deleted bool
	seen    time.Time
}

func recordHistory(t testing.TB, cluster *sandboxtest.Cluster, namespace string) *history {
	t.Helper()
	cluster.InstallGatewayAPI(t)
	client, err := dynamic.NewForConfig(cluster.Config())
	if err != nil {
		t.Fatal(err)
	}
	h := &history{t: t}
	for _, resource := range recordedResources {
		objects := client.Resource(resource).Namespace(namespace)
		h.clients = append(h.clients, objects)
		list, err := objects.List(t.Context(), metav1.ListOptions{})
		if err != nil {
			t.Fatal(err)
		}
		for i := range list.Items {
			h.add(&list.Items[i], false)
		}
		h.start = versionOf(list)
		watcher, err := objects.Watch(t.Context(), metav1.ListOptions{ResourceVersion: list.GetResourceVersion()})
		if err != nil {
			t.Fatal(err)
		}
		// A watch that breaks is not resumed: the history then never catches up, and says so.
		go func() {
			for event := range watcher.ResultChan() {
				if object, ok := event.Object.(*unstructured.Unstructured); ok && event.Type != watch.Error {
					h.add(object, event.Type == watch.Deleted)
				}
			}
		}()
	}
	return h
}

func (a *app) record() *history {
	a.t.Helper()
	return recordHistory(a.t, a.cluster, a.namespace)
}

func versionOf(object interface{ GetResourceVersion() string }) uint64 {
	version, _ := strconv.ParseUint(object.GetResourceVersion(), 10, 64) // An etcd revision.
	return version
}

func (h *history) add(object *unstructured.Unstructured, deleted bool) {
	seen := time.Now()
	apply := effectOf(object, deleted)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.writes = append(h.writes, recordedWrite{uid: object.GetUID(), apply: apply, version: versionOf(object), deleted: deleted, seen: seen})
}

// received returns the writes so far, which are in order only within each kind.
func (h *history) received() []recordedWrite {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.writes)
}

// complete returns the writes in order, up to a recent point before which none is missing.
func (h *history) complete() (writes []recordedWrite) {
	h.t.Helper()
	sandboxtest.Eventually(h.t, "the history to catch up", func(ctx context.Context) error {
		var end uint64
		listed := map[types.UID]uint64{}
		for _, client := range h.clients {
			list, err := client.List(ctx, metav1.ListOptions{})
			if err != nil {
				return err
			}
			end = cmp.Or(end, versionOf(list))
			for i := range list.Items {
				listed[list.Items[i].GetUID()] = versionOf(&list.Items[i])
			}
		}
		writes = h.received()
		recorded := map[types.UID]uint64{}
		for _, write := range writes {
			if recorded[write.uid] = write.version; write.deleted {
				delete(recorded, write.uid)
			}
		}
		if !maps.Equal(recorded, listed) {
			return fmt.Errorf("its %d objects differ from the %d that are listed", len(recorded), len(listed))
		}
		writes = slices.DeleteFunc(writes, func(write recordedWrite) bool { return write.version > max(end, h.start) })
		return nil
	})
	slices.SortFunc(writes, func(a, b recordedWrite) int { return cmp.Compare(a.version, b.version) })
	return writes
}
