package cluster

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func fleet(size int) (secrets []*corev1.Secret) {
	for i := range size {
		secrets = append(secrets, secret(fmt.Sprint("c", i)))
	}
	return secrets
}

func TestNoShardHasMoreThanItsShare(t *testing.T) {
	for size := 1; size <= 30; size++ {
		for count := 1; count <= 8; count++ {
			clusters := List(fleet(size), "")
			placed, load := Place(clusters, count), make([]int, count)
			for _, on := range placed {
				load[on]++
			}
			slices.Reverse(clusters)
			if len(placed) != size || slices.Max(load) > (size+count-1)/count || !maps.Equal(placed, Place(clusters, count)) {
				t.Errorf("%d clusters on %d shards: %v, or the order matters", size, count, load)
			}
		}
	}
}

// Replicas of two releases that placed a cluster differently could leave it with no owner.
func TestPlacementIsPinned(t *testing.T) {
	if got := fmt.Sprint(Place(List(fleet(6), ""), 3)); got != "map[c0:1 c1:0 c2:2 c3:2 c4:0 c5:1]" {
		t.Errorf("got %s", got)
	}
}

func TestPins(t *testing.T) {
	unpinned := Place(List(fleet(1), ""), 3)["c0"]
	for pin, want := range map[string]int{"0": 0, "1": 1, "2\n": 2, "3": -1, "-1": -1, "one": -1} {
		clusters := List([]*corev1.Secret{secret("c0", "shard", pin)}, "")
		ignored := want < 0
		if ignored {
			want = unpinned
		}
		if got, why := Place(clusters, 3)["c0"], clusters[0].IgnoredPin(3); got != want || (why != "") != ignored {
			t.Errorf("pin %q: got shard %d and %q, want shard %d", pin, got, why, want)
		}
	}
}

func TestUnusableSecretsMoveNoCluster(t *testing.T) {
	want := Place(List(fleet(6), ""), 3)
	got := Place(List(append(fleet(6), secret("broken", "config", "{", "shard", "0"), secret("twin", "server", "https://c1.test"), secret("home")), "https://home.test"), 3)
	for name, on := range want {
		if got[name] != on {
			t.Errorf("%s moved from %d to %d", name, on, got[name])
		}
	}
	if len(got) != 9 {
		t.Errorf("not every Secret has a shard to report on it: %v", got)
	}
}

func TestAnAddedClusterMovesFewOthers(t *testing.T) {
	moved := 0
	for size := 20; size < 60; size++ {
		after := Place(List(fleet(size+1), ""), 4)
		for name, on := range Place(List(fleet(size), ""), 4) {
			if after[name] != on {
				moved++
			}
		}
	}
	if moved > 2*40 {
		t.Errorf("40 additions moved %d clusters", moved)
	}
}
