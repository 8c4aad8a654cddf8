package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/census"
	"github.com/outrigger-cd/outrigger/internal/controller"
	"github.com/outrigger-cd/outrigger/internal/delay"
	"github.com/outrigger-cd/outrigger/internal/rollout"
	"github.com/outrigger-cd/outrigger/internal/sandbox"
)

// requestTimeout keeps a control plane that hangs from holding the demo up.
const requestTimeout = 15 * time.Second

// sandboxStage is a real control plane, with the controller running as child processes.
type sandboxStage struct {
	cluster  *sandbox.Cluster
	replicas *replicaProcesses
	client   client.Client
	// watches and dynamic have no request timeout, which would cut a watch short.
	watches kubernetes.Interface
	dynamic dynamic.Interface
	pods    map[*subject]*census.Census
	// journals has an entry for each Rollout that has sides.
	journals map[*subject]*journal
	faults   map[*subject]error

	// life ends when the stage is closed, or when a replica or one of the cluster's programs stops by itself.
	life context.Context
	end  context.CancelCauseFunc
}

func startSandbox(ctx context.Context, pace pace, progress io.Writer) (*sandboxStage, error) {
	cluster, err := sandbox.Start(ctx, sandbox.Options{Pods: sandbox.Behavior{Start: pace.pod, Stop: pace.pod}, Progress: progress})
	if err != nil {
		return nil, err
	}
	st := &sandboxStage{
		cluster: cluster,
		pods:    map[*subject]*census.Census{}, journals: map[*subject]*journal{}, faults: map[*subject]error{},
	}
	if err := st.connect(); err != nil {
		return nil, errors.Join(err, cluster.Stop())
	}

	st.life, st.end = context.WithCancelCause(context.WithoutCancel(ctx))
	go func() {
		<-cluster.Done()
		st.end(cluster.Err())
	}()
	if err := st.startReplicas(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("start the controller: %w", err), st.Close())
	}
	return st, nil
}

func (st *sandboxStage) startReplicas(ctx context.Context) error {
	st.replicas = &replicaProcesses{client: st.client, running: map[string]*replicaProcess{}}
	if err := st.ensureNamespace(ctx, controller.DefaultNamespace); err != nil {
		return err
	}
	for _, name := range replicaNames {
		if err := st.replicas.start(st.cluster, name, st.end); err != nil {
			return err
		}
	}
	return nil
}

func (st *sandboxStage) connect() (err error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(clientscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return err
	}
	config := st.cluster.Config()
	config.WarningHandler = rest.NoWarnings{}
	if st.watches, err = kubernetes.NewForConfig(config); err != nil {
		return err
	}
	if st.dynamic, err = dynamic.NewForConfig(config); err != nil {
		return err
	}
	config.Timeout = requestTimeout
	st.client, err = client.New(config, client.Options{Scheme: scheme, FieldValidation: metav1.FieldValidationStrict})
	return err
}

func (st *sandboxStage) Name() string { return "a real control plane" }

func (st *sandboxStage) Replicas() replicas { return st.replicas }

func (st *sandboxStage) Prepare(ctx context.Context, in *input) ([]string, error) {
	notes, err := st.createOthers(ctx, in)
	if err != nil {
		return notes, err
	}
	if err := st.createTemplates(ctx, in.templates); err != nil {
		return notes, err
	}
	for _, s := range in.subjects {
		if err := st.ensureNamespace(ctx, s.key.Namespace); err != nil {
			return notes, errorAt(s.before.source, "metadata.namespace", err)
		}
		if st.pods[s], err = census.Watch(st.life, st.watches, s.key.Namespace, s.podSelector); err != nil {
			return notes, err
		}
		if err := st.watchTraffic(s); err != nil {
			return notes, err
		}
		if s.after.rollout.Spec.MinReadySeconds > 0 {
			notes = append(notes, noteOn(s.after.source, "pods are counted as available once Ready, so minReadySeconds is not judged; the simulator judges it."))
		}
	}
	return notes, nil
}

func (st *sandboxStage) Apply(ctx context.Context, s *subject, v *version) error {
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		var stored v1alpha1.Rollout
		if err := st.client.Get(ctx, s.key, &stored); apierrors.IsNotFound(err) {
			return st.client.Create(ctx, v.rollout.DeepCopy())
		} else if err != nil {
			return err
		}
		stored.Spec, stored.Labels = *v.rollout.Spec.DeepCopy(), maps.Clone(v.rollout.Labels)
		return st.client.Update(ctx, &stored)
	})
	if err != nil {
		return errorAt(v.source, "", err)
	}
	return nil
}

// Promote writes what "kubectl argo rollouts promote" does. The resourceVersion keeps it from ending a later pause.
func (st *sandboxStage) Promote(ctx context.Context, _ *subject, seen *v1alpha1.Rollout) (bool, error) {
	next, patch := seen.DeepCopy(), client.MergeFromWithOptions(seen, client.MergeFromWithOptimisticLock{})
	var err error
	if seen.Spec.Paused {
		next.Spec.Paused = false
		err = st.client.Patch(ctx, next, patch)
	} else {
		next.Status.PauseConditions = nil
		err = st.client.Status().Patch(ctx, next, patch)
	}
	if apierrors.IsConflict(err) {
		return false, nil
	}
	return err == nil, err
}

func (st *sandboxStage) Observe(ctx context.Context, s *subject) (observation, error) {
	var ro v1alpha1.Rollout
	if err := st.client.Get(ctx, s.key, &ro); err != nil {
		return observation{}, errors.Join(context.Cause(st.life), fmt.Errorf("read Rollout %s: %w", s.key, err))
	}
	snapshot := st.pods[s].Snapshot()
	pods := slices.DeleteFunc(snapshot.Pods, func(pod census.Pod) bool { return pod.State == census.Finished })
	if i := slices.IndexFunc(pods, func(pod census.Pod) bool { return pod.Node == "" }); i >= 0 {
		pods[i].Reason = st.whyUnscheduled(ctx, s.key.Namespace, pods[i].Name)
	}
	seen := observation{rollout: &ro, pods: pods, extremes: watchedExtremes(snapshot), fault: st.faults[s]}
	seen.traffic, _ = st.trafficOf(s, ro.UID)
	var err error
	if len(rollout.TemplateRefs(&ro)) > 0 {
		seen.runs, err = st.runsOf(ctx, &ro)
	}
	return seen, err
}

// whyUnscheduled explains the commonest way for a real manifest to stall here: it asks for nodes that the sandbox lacks.
func (st *sandboxStage) whyUnscheduled(ctx context.Context, namespace, name string) string {
	var pod corev1.Pod
	if err := st.client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &pod); err != nil {
		return "" // It may be gone already.
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return condition.Reason + ": " + condition.Message
		}
	}
	return ""
}

func (st *sandboxStage) Measure(ctx context.Context, s *subject) (extremes, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	pods := st.pods[s]
	if err := pods.Sync(ctx); err != nil {
		return extremes{}, fmt.Errorf("count the pods of Rollout %s: %w", s.key, err)
	}
	defer pods.Reset()
	measured := watchedExtremes(pods.Snapshot())
	sides, missed, err := st.measureTraffic(ctx, s)
	if err != nil {
		return extremes{}, fmt.Errorf("follow the traffic of Rollout %s: %w", s.key, err)
	}
	measured.traffic, measured.missed = sides, measured.missed || missed
	return measured, nil
}

func watchedExtremes(s census.Snapshot) extremes {
	return extremes{peak: s.PeakLive, peakWithTerminating: s.PeakWithTerminating, lowestAvailable: s.LowestReady, missed: s.Missed}
}

func (st *sandboxStage) Wait(ctx context.Context, d time.Duration) error {
	if err := delay.Sleep(ctx, d); err != nil {
		return err
	}
	return context.Cause(st.life)
}

func (st *sandboxStage) Now() time.Time { return time.Now() }

func (st *sandboxStage) Close() error {
	st.end(nil)
	st.replicas.killAll()
	return st.cluster.Stop()
}
