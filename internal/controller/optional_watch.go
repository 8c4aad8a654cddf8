package controller

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/cache"

	"github.com/outrigger-cd/outrigger/internal/delay"
)

// optionalRetry is how often a refused optional watch is asked for again. Its users poll meanwhile.
const optionalRetry = time.Minute

// optionalWatch caches a kind for as long as the controller may watch it. Readiness does not depend on it.
type optionalWatch struct {
	build   func() cache.SharedIndexInformer
	handler cache.ResourceEventHandler
	// flipped is called when the cache has come or gone.
	flipped func()
	filled  atomic.Pointer[cache.SharedIndexInformer]
}

func (w *optionalWatch) cache() (cache.SharedIndexInformer, bool) {
	if filled := w.filled.Load(); filled != nil {
		return *filled, true
	}
	return nil, false
}

func (w *optionalWatch) position() string {
	if informer, ok := w.cache(); ok {
		return informer.GetStore().LastStoreSyncResourceVersion()
	}
	return ""
}

func (w *optionalWatch) run(ctx context.Context) {
	for again := true; again; again = delay.Passed(ctx, optionalRetry) {
		informer := w.build()
		// The cause is that the kind is missing or forbidden, which those who need it report.
		_ = whileServed(ctx, informer, w.handler, func(usable bool) {
			if usable {
				w.filled.Store(&informer)
			} else {
				w.filled.Store(nil)
			}
			w.flipped()
		})
	}
}

// whileServed runs an informer until ctx ends or its resource is found to be missing or forbidden, and
// returns which. It tells announce when the cache has filled, and when that is over.
func whileServed(ctx context.Context, informer cache.SharedIndexInformer, handler cache.ResourceEventHandler, announce func(usable bool)) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if err := informer.SetTransform(trim); err != nil {
		return err
	}
	if err := informer.SetWatchErrorHandlerWithContext(func(ctx context.Context, reflector *cache.Reflector, err error) {
		if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
			stop(err)
		} else if ctx.Err() == nil {
			cache.DefaultWatchErrorHandler(ctx, reflector, err)
		}
	}); err != nil {
		return err
	}
	if _, err := informer.AddEventHandler(handler); err != nil {
		return err
	}
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { informer.RunWithContext(ctx) })
	select {
	case <-ctx.Done():
	case <-informer.HasSyncedChecker().Done():
		announce(true)
		<-ctx.Done()
		announce(false)
	}
	return context.Cause(ctx)
}
