package observer

import (
	"fmt"
	"net/http"
	"time"
)

var start = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// play writes the History of one Rollout, "web". Its methods are the controller's requests and the world's changes.
type play struct {
	History
	now      time.Time
	revision int64
	// process sends the requests.
	process  string
	objects  map[string]Object
	versions map[string]int64
}

const mostPods = 8

func newPlay(rules Rules) *play {
	p := &play{History: History{Shards: 1}, now: start, process: "a", objects: map[string]Object{}, versions: map[string]int64{}}
	p.lease("a").
		change(ReplicaSets, "web-old", &ReplicaSet{Hash: "old", Image: "old", Asked: 4}).settle("old").
		change(ReplicaSets, "web-new", &ReplicaSet{Hash: "new", Image: "new"}).
		change(Services, "web-stable", &Service{Hash: "old"}).
		change(Services, "web-canary", &Service{Hash: "new"})
	return p.change(Rollouts, "web", &Rollout{Rules: rules, Image: "new", Observed: true, Restarted: true, Stable: "old", Current: "new"})
}

func (p *play) wait(length time.Duration) *play {
	p.now = p.now.Add(length)
	return p
}

func (p *play) change(resource, name string, object Object) *play {
	p.wait(time.Millisecond).revision++
	p.objects[name], p.versions[name] = object, p.revision
	p.Changes = append(p.Changes, Change{Revision: p.revision, At: p.now, Resource: resource, Name: name, Object: object})
	return p
}

func (p *play) send(method, resource, name string) *Request {
	p.wait(time.Millisecond)
	p.Requests = append(p.Requests, Request{
		Process: p.process, Method: method, Resource: resource, Name: name, App: "web", Received: p.now, Answered: p.now, Seen: p.revision, Code: http.StatusOK,
	})
	return p.last()
}

func (p *play) last() *Request { return &p.Requests[len(p.Requests)-1] }

func (p *play) read() *play {
	p.send(http.MethodGet, Rollouts, "web")
	p.send(http.MethodGet, ReplicaSets, "")
	return p
}

func (p *play) write(resource, name string, object Object) *play {
	request := p.send(http.MethodPatch, resource, name)
	if request.Guard, request.Result = p.versions[name], p.revision+1; request.Guard == 0 {
		request.Method = http.MethodPost
	}
	return p.change(resource, name, object)
}

func (p *play) edited(edit func(*Rollout)) *Rollout {
	r := *p.objects["web"].(*Rollout)
	edit(&r)
	return &r
}

func (p *play) user(edit func(*Rollout)) *play   { return p.change(Rollouts, "web", p.edited(edit)) }
func (p *play) status(edit func(*Rollout)) *play { return p.write(Rollouts, "web", p.edited(edit)) }

func (p *play) lease(holder string) *play { return p.change(Leases, "lock", &Lease{Holder: holder}) }

func (p *play) set(hash string) *ReplicaSet { return new(*p.objects["web-"+hash].(*ReplicaSet)) }

func (p *play) scale(hash string, size int) *play {
	rs := p.set(hash)
	rs.Asked = size
	return p.write(ReplicaSets, "web-"+hash, rs)
}

func podName(hash string, i int) string { return fmt.Sprintf("web-%s-%d", hash, i) }

func (p *play) pod(hash string, i int, pod Pod) *play {
	pod.Owner, pod.Created = "web-"+hash, start
	return p.change(Pods, podName(hash, i), &pod)
}

func (p *play) evict(hash string, i int) *play {
	p.send(http.MethodPost, Pods, podName(hash, i)).Subresource = "eviction"
	return p.pod(hash, i, Pod{Terminating: true})
}

// report brings a ReplicaSet's status up to date.
func (p *play) report(hash string) *play {
	rs := p.set(hash)
	rs.Reported = 0
	for i := range mostPods {
		if pod, exists := p.objects[podName(hash, i)].(*Pod); exists && pod.Ready {
			rs.Reported++
		}
	}
	return p.change(ReplicaSets, "web-"+hash, rs)
}

// settle gives a ReplicaSet the pods that it asks for, all ready.
func (p *play) settle(hash string) *play {
	for i := range mostPods {
		if i < p.set(hash).Asked {
			p.pod(hash, i, Pod{Ready: true})
		} else if p.objects[podName(hash, i)] != nil {
			p.change(Pods, podName(hash, i), nil)
		}
	}
	return p.report(hash)
}

// canary gives "new" its pods, and has the controller see them.
func (p *play) canary(size int) *play { return p.read().scale("new", size).settle("new").read() }

func (p *play) weigh(canary int) *play {
	route := p.route()
	route.Weights = map[string]int{"web-stable": 100 - canary, "web-canary": canary}
	route.Generation++
	return p.write("httproutes", "web-route", route)
}

func (p *play) confirm() *play {
	route := p.route()
	route.Confirmed, route.ConfirmedAt = route.Generation, p.now
	return p.change("httproutes", "web-route", route)
}

func (p *play) route() *Route {
	if route, exists := p.objects["web-route"].(*Route); exists {
		return new(*route)
	}
	return &Route{}
}

func (p *play) point(service, hash string) *play {
	return p.write(Services, "web-"+service, &Service{Hash: hash})
}

func (p *play) answer(gate string, good bool) *play {
	p.Answers = append(p.Answers, Answer{At: p.wait(time.Millisecond).now, App: "web", Hash: "new", Gate: gate, Good: good})
	return p
}
