package kubelet

import (
	"strconv"
	"testing"

	"k8s.io/apimachinery/pkg/types"
)

func TestAddressesAreReusedOnlyOnceFree(t *testing.T) {
	r := newRecords()
	const addresses = 1<<16 - 1
	for i := range addresses {
		if _, err := r.of(types.UID(strconv.Itoa(i))); err != nil {
			t.Fatal(err)
		}
	}
	if extra, err := r.of("extra"); err == nil {
		t.Fatalf("a full network gave out %s", extra.ip)
	}
	freed := r.byPod["7"].ip
	r.forget("7")
	if extra, err := r.of("extra"); err != nil || extra.ip != freed {
		t.Errorf("got %+v, %v, want the freed address %s", extra, err, freed)
	}
}
