package controller

import (
	"sync/atomic"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/flowcontrol"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// priority orders a queue. It is a label of workqueue_depth.
type priority int

const (
	// urgent is for a change, a timer, a retry, and a command that nobody has answered.
	urgent priority = 0
	// unsettled is for a look at something that was under way when it was last seen.
	unsettled priority = -50
	// routine is for a look that should find nothing to do. controller-runtime uses it after a new list.
	routine priority = handler.LowPriority
)

// lookRate is the most passes a second that are not urgent. Workers that never pause would keep every core
// busy, and Go then polls the network only every 10 ms, which each request of an urgent pass would wait for.
const (
	lookRate  = 2500
	lookBurst = 20
)

type queue struct {
	priorityqueue.PriorityQueue[reconcile.Request]
	looks flowcontrol.RateLimiter
}

func newQueue(name string, log logr.Logger) *queue {
	return &queue{priorityqueue.New(name, func(o *priorityqueue.Opts[reconcile.Request]) {
		o.Log, o.RateLimiter = log, workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](minBackoff, maxBackoff)
	}), flowcontrol.NewTokenBucketRateLimiter(lookRate, lookBurst)}
}

// add can raise the priority of a key that is already waiting, and never lowers it.
func (q *queue) add(key types.NamespacedName, p priority) {
	q.AddWithOpts(priorityqueue.AddOpts{Priority: new(int(p))}, reconcile.Request{NamespacedName: key})
}

// GetWithPriority calls every request urgent, because the timer or the retry that its pass asks for inherits that.
func (q *queue) GetWithPriority() (reconcile.Request, int, bool) {
	request, p, shutdown := q.PriorityQueue.GetWithPriority()
	if priority(p) < urgent {
		q.looks.Accept()
	}
	return request, int(urgent), shutdown
}

// bell adds keys to a queue. It drops them until the queue exists, whose first sweep makes up for that.
type bell struct{ queue atomic.Pointer[queue] }

func (b *bell) ring(key types.NamespacedName) { b.ringAt(key, urgent) }

func (b *bell) ringAt(key types.NamespacedName, p priority) {
	if q := b.queue.Load(); q != nil {
		q.add(key, p)
	}
}
