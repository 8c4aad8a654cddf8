package shard

import (
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A round judges by the time at which it began, which can be before the watch brought the news.
func TestEmptiedLeaseElsewhereIsNoRival(t *testing.T) {
	var r rivals
	roundBegan := time.Now().Add(-time.Second)
	r.note([]coordinationv1.Lease{{
		ObjectMeta: metav1.ObjectMeta{Namespace: "elsewhere", Name: LeaseName(""), ResourceVersion: "7"},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: new(""), LeaseDurationSeconds: new(int32(4)), RenewTime: new(metav1.NowMicro())},
	}}, Config{Namespace: "own"})
	if argo, outrigger := r.active(roundBegan); argo.description+outrigger.description != "" {
		t.Errorf("the rivals are %+v and %+v, want none", argo, outrigger)
	}
}
