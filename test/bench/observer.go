package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/watch"
)

// sighting is the little that is decoded of a Rollout or a Deployment, so that watching costs next to nothing.
type sighting struct {
	Metadata struct {
		Name, ResourceVersion string
		Generation            int64
	}
	Status struct {
		// A string in a Rollout, a number in a Deployment.
		ObservedGeneration                           intstr.IntOrString
		Replicas, UpdatedReplicas, AvailableReplicas int
		// Only a Rollout has these.
		Phase, CurrentPodHash, StableRS string
	}
	at time.Time
}

func (s sighting) answers(generation int64) bool {
	return int64(s.Status.ObservedGeneration.IntValue()) >= generation
}

func (s sighting) released(k kind) bool {
	status := s.Status
	return status.Replicas == podsPerApp && status.UpdatedReplicas == podsPerApp && status.AvailableReplicas == podsPerApp &&
		(k == deployments || status.Phase == "Healthy" && status.StableRS == status.CurrentPodHash)
}

// observer watches the subject's kind from the moment that it is made. It lists nothing.
type observer struct {
	stop    context.CancelFunc
	mu      sync.Mutex
	latest  map[string]sighting
	changed chan struct{}
	// version is how far the watch has come.
	version string
}

func (s *site) observe(ctx context.Context) (*observer, error) {
	var list metav1.PartialObjectMetadataList
	if err := decode(ctx, s.request("GET").Param("limit", "1"), &list); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	o := &observer{stop: stop, latest: map[string]sighting{}, changed: make(chan struct{}, 1), version: list.ResourceVersion}
	go func() {
		err := o.watch(ctx, s)
		// A busy API server closes a watch that falls behind.
		for errors.Is(err, io.EOF) {
			err = o.watch(ctx, s)
		}
		if ctx.Err() == nil {
			s.fail(fmt.Errorf("the watch of %s ended: %w", s.kind().resource, err))
		}
	}()
	return o, nil
}

func (o *observer) watch(ctx context.Context, s *site) error {
	stream, err := s.request("GET").Param("watch", "true").Param("resourceVersion", o.version).Stream(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	for lines := bufio.NewReaderSize(stream, 1<<16); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return err
		}
		event := struct {
			Type   watch.EventType
			Object sighting
		}{Object: sighting{at: time.Now()}}
		if err := json.Unmarshal(line, &event); err != nil || event.Type == watch.Error {
			return fmt.Errorf("unexpected event %.300s", line)
		}
		o.version = event.Object.Metadata.ResourceVersion
		o.mu.Lock()
		o.latest[event.Object.Metadata.Name] = event.Object
		o.mu.Unlock()
		select {
		case o.changed <- struct{}{}:
		default:
		}
	}
}

func (o *observer) of(a app) sighting {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.latest[a.name()]
}

// await returns when the application was seen to be done. Only one call may wait at a time.
func (o *observer) await(ctx context.Context, a app, done func(sighting) bool) (time.Time, error) {
	timeout := time.After(patience)
	for {
		seen := o.of(a)
		if done(seen) {
			return seen.at, nil
		}
		select {
		case <-o.changed:
		case <-ctx.Done():
			return time.Time{}, context.Cause(ctx)
		case <-timeout:
			return time.Time{}, fmt.Errorf("after %s, %s has generation %d and the status %+v", patience, a.name(), seen.Metadata.Generation, seen.Status)
		}
	}
}

func (o *observer) awaitAnswer(ctx context.Context, a app, generation int64) (time.Time, error) {
	return o.await(ctx, a, func(seen sighting) bool { return seen.answers(generation) })
}
