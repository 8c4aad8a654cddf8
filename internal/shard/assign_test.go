package shard

import (
	"fmt"
	"strings"
	"testing"
)

func TestAssign(t *testing.T) {
	// A member is a letter, and a digit if it has an ordinal. A dot is a vacant shard.
	for _, c := range []struct{ name, holders, members, want string }{
		{"ordinals", "...", "a0 b1 c2", "abc"},
		{"one replica serves everything", "a..", "a0", "aaa"},
		{"a shard goes back to its ordinal", "aaa", "a0 c2", "aac"},
		{"a standby steps in", "a.", "a0 s5", "as"},
		{"and steps out", "as", "a0 b1 s5", "ab"},
		{"one shard is never given back", "b", "a0 b1", "b"},
		{"a twin does not displace the holder", "bc", "a0 b0 c1", "bc"},
		{"dynamic is even, and leaves the anchor", "aaaa", "a b", "aabb"},
		{"even is left alone", "bab", "a b", "bab"},
		{"a leaver's shards are shared", "axxb", "a b", "aabb"},
		{"nobody", "ab", "", ".."},
	} {
		holders := strings.Split(c.holders, "")
		var members []Member
		for _, m := range strings.Fields(c.members) {
			members = append(members, Member{Identity: m[:1], Ordinal: NoOrdinal})
			if len(m) > 1 {
				members[len(members)-1].Ordinal = int(m[1] - '0')
			}
		}
		owners, got := assign(holders, members), ""
		for _, owner := range owners {
			got += (owner + ".")[:1]
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
		if again := assign(owners, members); fmt.Sprint(again) != fmt.Sprint(owners) {
			t.Errorf("%s: %v does not rest, but becomes %v", c.name, owners, again)
		}
	}
}

func TestOfIsEvenAndMovesFewKeys(t *testing.T) {
	const keys = 12_000
	for count := 1; count < 8; count++ {
		sizes, moved := make([]int, count+1), 0
		for i := range keys {
			key := fmt.Sprintf("team-%d/app-%d", i%40, i)
			before, after := Of(key, count), Of(key, count+1)
			if sizes[after]++; before != after {
				if moved++; after != count {
					t.Fatalf("%s moved from shard %d to %d, which is not the new one", key, before, after)
				}
			}
		}
		for shard, size := range append(sizes, moved) {
			if fair := keys / (count + 1); size < fair*9/10 || size > fair*11/10 {
				t.Errorf("with %d shards, entry %d of %v (and %d moved) is not near %d", count+1, shard, sizes, moved, fair)
			}
		}
	}
}

func TestOfIsPinned(t *testing.T) {
	var got []int
	for _, key := range []string{"default/web", "default/api", "shop/cart", "shop/checkout", "a/b"} {
		got = append(got, Of(key, 2), Of(key, 7))
	}
	if want := "[1 6 0 2 1 5 1 4 0 4]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s: replicas of two releases would disagree", got, want)
	}
}
