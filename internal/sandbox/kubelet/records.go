package kubelet

import (
	"errors"
	"net/netip"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/internal/sandbox/container"
)

var podNetwork = netip.MustParsePrefix("10.244.0.0/16")

// PodNetwork holds every pod's address.
func PodNetwork() netip.Prefix { return podNetwork }

// records holds a record, and with it an address, for each pod that exists.
type records struct {
	mu     sync.Mutex
	byPod  map[types.UID]*record
	taken  map[netip.Addr]bool
	lastIP netip.Addr
}

func newRecords() *records {
	return &records{byPod: map[types.UID]*record{}, taken: map[netip.Addr]bool{}, lastIP: podNetwork.Addr()}
}

// of returns the pod's record, making one on first sight.
func (r *records) of(pod types.UID) (*record, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if known, ok := r.byPod[pod]; ok {
		return known, nil
	}
	// Going round the network keeps a freed address out of use for as long as possible.
	for range 1 << (32 - podNetwork.Bits()) {
		if r.lastIP = r.lastIP.Next(); !podNetwork.Contains(r.lastIP) {
			r.lastIP = podNetwork.Addr().Next()
		}
		if !r.taken[r.lastIP] {
			r.taken[r.lastIP] = true
			r.byPod[pod] = &record{ip: r.lastIP}
			return r.byPod[pod], nil
		}
	}
	return nil, errors.New("no pod address is free")
}

// setProcess lets processOf be called from outside the pod's worker.
func (r *records) setProcess(of *record, process *container.Container) {
	r.mu.Lock()
	defer r.mu.Unlock()
	of.process = process
}

func (r *records) processOf(pod types.UID) *container.Container {
	r.mu.Lock()
	defer r.mu.Unlock()
	if known, ok := r.byPod[pod]; ok {
		return known.process
	}
	return nil
}

// forget also closes the ports, and kills the process, of a pod that was deleted by force.
func (r *records) forget(pod types.UID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if known, ok := r.byPod[pod]; ok {
		_ = known.servers.close() // Nobody is left to tell.
		if known.process != nil {
			known.process.Close()
		}
		delete(r.taken, known.ip)
		delete(r.byPod, pod)
	}
}

// forgetAll must not run alongside anything else that uses the records.
func (r *records) forgetAll() {
	for pod := range r.byPod {
		r.forget(pod)
	}
}
