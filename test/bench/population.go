package main

import (
	"context"
	"fmt"
	"log"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/internal/sandbox/programs"
)

// smallestPopulation has the original, one to be changed before the start, and some to give commands to.
const smallestPopulation = 10

// population is a cluster full of settled Rollouts. Their ReplicaSets report pods that do not exist:
// no controller looks at the pods of a settled Rollout, and nothing runs that would create them.
type population struct {
	*site
	prototype *prototype
	size      int
	// touches makes each change differ from the last.
	touches int
}

func (s *site) populate(ctx context.Context, size int) (*population, error) {
	prototype, err := s.makePrototype(ctx)
	if err != nil {
		return nil, err
	}
	s.cluster.StopControllers()
	p := &population{site: s, prototype: prototype, size: 1}
	return p, p.grow(ctx, size)
}

func (p *population) grow(ctx context.Context, size int) error {
	if size <= p.size {
		return nil
	}
	start := time.Now()
	if err := p.makeRoom(ctx, size); err != nil {
		return err
	}
	from := p.size
	if err := p.store(ctx, size-from, func(i int) ([]stored, error) { return p.prototype.copyAs(app(from + i)) }); err != nil {
		return err
	}
	p.size = size
	log.Printf("  stored %d Rollouts in %.0f s", size-from, time.Since(start).Seconds())
	err := p.awaitCount(ctx, size, "/apis/argoproj.io/v1alpha1/rollouts")
	if err == nil {
		err = p.awaitCount(ctx, size*settledRevisions, "/apis/apps/v1/replicasets")
	}
	log.Printf("  the API server has all %d after %.0f s", size, time.Since(start).Seconds())
	return err
}

// awaitCount waits until the API server has digested what was put into etcd, and serves at least count objects.
func (s *site) awaitCount(ctx context.Context, count int, path string) error {
	if err := s.program(programs.APIServer).awaitIdle(ctx, idleAPIServer); err != nil {
		return err
	}
	return eventually(ctx, time.Minute, func() error {
		var list metav1.PartialObjectMetadataList
		if err := decode(ctx, s.client.CoreV1().RESTClient().Get().AbsPath(path).Param("limit", "1"), &list); err != nil {
			return err
		}
		if rest := list.RemainingItemCount; count > 1 && (rest == nil || int(*rest)+1 < count) {
			return fmt.Errorf("%s has fewer than %d objects", path, count)
		}
		return nil
	})
}

// touch changes a Rollout's spec in a way that needs one status write and no Event. It returns the generation.
func (p *population) touch(ctx context.Context, a app) (int64, error) {
	return p.patch(ctx, a, fmt.Sprintf(`{"spec":{"progressDeadlineSeconds":%d}}`, 601+p.touches))
}
