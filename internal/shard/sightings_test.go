package shard

import (
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestALaterListCountsEvenIfItsVersionIsLower(t *testing.T) {
	at := func(second int64) time.Time { return time.Unix(second, 0) }
	lease := func(version string) *coordinationv1.Lease {
		return &coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{ResourceVersion: version},
			Spec:       coordinationv1.LeaseSpec{HolderIdentity: new("a"), LeaseDurationSeconds: new(int32(4))},
		}
	}
	var s sightings
	s.note(lease("9000"), at(10))
	if got := s.listed(lease("8999"), at(9), at(11)).expires; !got.Equal(at(14)) {
		t.Errorf("a list that the watch overtook moved the expiry to %d", got.Unix())
	}
	if got := s.listed(lease("100"), at(20), at(20)).expires; !got.Equal(at(24)) {
		t.Errorf("a renewal after a restore expires at %d, want 24", got.Unix())
	}
}

func TestOneStallIsNotLatency(t *testing.T) {
	for want, recent := range map[time.Duration][6]time.Duration{2: {1, 4000, 2, 1}, 3000: {3000, 3100, 1, 1}} {
		if got := (&client{recent: recent}).latency(); got != want {
			t.Errorf("%d: got %d, want %d", recent, got, want)
		}
	}
}
