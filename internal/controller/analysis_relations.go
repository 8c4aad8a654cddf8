package controller

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"github.com/outrigger-cd/outrigger/internal/analysis"
	jobprovider "github.com/outrigger-cd/outrigger/internal/analysis/provider/job"
	"github.com/outrigger-cd/outrigger/internal/experiment"
	"github.com/outrigger-cd/outrigger/internal/shard"
)

const (
	experimentIndex = "experiment" // Other objects, by the key of the Experiment in charge.
	claimIndex      = "claim"      // Experiments, by the key of each object that they name.
	uidIndex        = "uid"        // Unfinished runs.
)

// jobRunLabel has the UID of a Job's run, and jobNameKey, in a measurement's metadata, the name of its Job.
const (
	jobRunLabel = jobprovider.RunUIDLabel
	jobNameKey  = "job-name"
)

func runIndexers() cache.Indexers {
	return cache.Indexers{
		rolloutIndex:    indexBy(ownerKeys),
		experimentIndex: indexBy(experimentKeys),
		uidIndex: indexBy(func(run *lenientRun) []string {
			if analysis.Finished(run.Status.Phase) {
				return nil
			}
			return []string{string(run.UID)}
		}),
	}
}

func experimentIndexers() cache.Indexers {
	return cache.Indexers{
		rolloutIndex:  indexBy(ownerKeys),
		templateIndex: indexBy(func(ex *lenientExperiment) []string { return templateKeys(ex, experiment.TemplateRefs(&ex.Experiment)) }),
		claimIndex: indexBy(func(ex *lenientExperiment) (keys []string) {
			named := experiment.Named(&ex.Experiment)
			for _, names := range [][]string{named.ReplicaSets, named.Services, named.Runs} {
				for _, name := range names {
					keys = append(keys, types.NamespacedName{Namespace: ex.Namespace, Name: name}.String())
				}
			}
			return keys
		}),
	}
}

func experimentKeys(object metav1.Object) []string {
	if key, owned := controllerOf(object, experimentKind); owned {
		return []string{key.String()}
	}
	return nil
}

// termOf returns the term in which this replica may act on an object, or nil. A run or an Experiment is
// in the shard of the Rollout at the top of its owners, or else in that of the topmost one's name.
func (c *caches) termOf(election *shard.Coordinator, kind string, key types.NamespacedName) *shard.Term {
	var top metav1.Object
	switch kind {
	case runKind:
		run, found := byKey[*lenientRun](c.runs, key)
		if !found {
			break
		}
		top = run
		if parent, owned := controllerOf(run, experimentKind); owned {
			if ex, found := byKey[*lenientExperiment](c.experiments, parent); found {
				top = ex
			} else if !c.analysisOnly {
				// Its shard is unknown until the watch delivers the Experiment, or the run is orphaned.
				return nil
			}
			key = parent
		}
	case experimentKind:
		if ex, found := byKey[*lenientExperiment](c.experiments, key); found {
			top = ex
		}
	}
	if top != nil {
		if owner, owned := ownerOf(top); owned {
			key = owner
		}
	}
	return election.Term(key.String())
}

// connectAnalysis wakes each object whose Snapshot or shard depends on one that has changed.
func (c *caches) connectAnalysis() (err error) {
	on := func(informer cache.SharedIndexInformer, handler cache.ResourceEventHandler) {
		_, failure := informer.AddEventHandler(handler)
		err = errors.Join(err, failure)
	}
	on(c.templates, onChange(c.templateChanged))
	on(c.services, onChange(c.wakeExperiments))
	on(c.replicaSets, onChange(func(rs metav1.Object) {
		c.wakeExperiments(rs)
		// Its pods may cover a share of the Rollout's traffic.
		if key, owned := controllerOf(rs, experimentKind); owned {
			if ex, found := byKey[*lenientExperiment](c.experiments, key); found {
				c.wakeRollout(ex)
			}
		}
	}))
	on(c.runs, onChange(func(run metav1.Object) {
		c.wake.runs.ring(keyOf(run))
		c.wakeExperiments(run)
		c.wakeRollout(run)
	}))
	on(c.experiments, onChange(func(ex metav1.Object) {
		c.wake.experiments.ring(keyOf(ex))
		c.wakeRollout(ex)
		for _, run := range byIndex[*lenientRun](c.runs, experimentIndex, keyOf(ex).String()) {
			c.wake.runs.ring(keyOf(run))
		}
	}))
	// An Experiment keeps its pods for a route only while its Rollout exists.
	on(c.rollouts, cache.ResourceEventHandlerFuncs{DeleteFunc: onChange(func(ro metav1.Object) {
		for _, ex := range byIndex[*lenientExperiment](c.experiments, rolloutIndex, keyOf(ro).String()) {
			c.wake.experiments.ring(keyOf(ex))
		}
	}).OnDelete})
	return err
}

func (c *caches) wakeRollout(child metav1.Object) {
	if key, owned := ownerOf(child); owned {
		if _, ours := c.rollout(key); ours {
			c.wake.rollouts.ring(key)
		}
	}
}

func (c *caches) wakeExperiments(object metav1.Object) {
	if key, owned := controllerOf(object, experimentKind); owned {
		c.wake.experiments.ring(key)
	}
	for _, ex := range byIndex[*lenientExperiment](c.experiments, claimIndex, keyOf(object).String()) {
		c.wake.experiments.ring(keyOf(ex))
	}
}

// watchJobs only hastens what polling would find, so Jobs outside the scope need no watch.
func (c *caches) watchJobs(api *api, scope scope) *optionalWatch {
	client := api.watches.metadata.Resource(jobResource).Namespace(scope.namespace)
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
			o.LabelSelector = jobRunLabel
			return client.List(ctx, o)
		},
		WatchFuncWithContext: func(ctx context.Context, o metav1.ListOptions) (watch.Interface, error) {
			o.LabelSelector = jobRunLabel
			return client.Watch(ctx, o)
		},
	}
	return &optionalWatch{
		build: func() cache.SharedIndexInformer {
			return cache.NewSharedIndexInformer(source, &metav1.PartialObjectMetadata{}, 0, cache.Indexers{
				uidIndex: indexBy(func(job metav1.Object) []string { return []string{job.GetLabels()[jobRunLabel]} }),
			})
		},
		handler: onChange(func(job metav1.Object) {
			for _, run := range byIndex[*lenientRun](c.runs, uidIndex, job.GetLabels()[jobRunLabel]) {
				c.wake.runs.ring(keyOf(run))
			}
		}),
		flipped: func() {},
	}
}

// jobVersion is empty if the cache has no such Job of the run.
func (c *caches) jobVersion(run types.UID, name string) string {
	if informer, ok := c.jobs.cache(); ok {
		for _, job := range byIndex[metav1.Object](informer, uidIndex, string(run)) {
			if job.GetName() == name {
				return job.GetResourceVersion()
			}
		}
	}
	return ""
}

// onChange passes over an informer's first list, which the sweep at the start of a term covers.
func onChange(changed func(metav1.Object)) cache.ResourceEventHandler {
	notice := func(item any) {
		if tombstone, ok := item.(cache.DeletedFinalStateUnknown); ok {
			item = tombstone.Obj
		}
		if object, ok := item.(metav1.Object); ok {
			changed(object)
		}
	}
	return cache.ResourceEventHandlerDetailedFuncs{
		AddFunc: func(item any, initial bool) {
			if !initial {
				notice(item)
			}
		},
		UpdateFunc: func(before, after any) {
			notice(before) // It may have had another owner.
			notice(after)
		},
		DeleteFunc: notice,
	}
}
