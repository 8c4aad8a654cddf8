package experiment

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/identity"
	"github.com/outrigger-cd/outrigger/internal/rollout"
)

// Annotations on an Experiment's ReplicaSets and Services, shared with Argo Rollouts.
const (
	nameAnnotation     = "experiment.argoproj.io/name"
	templateAnnotation = "experiment.argoproj.io/template-name"
)

// set is one of spec.templates as observed.
type set struct {
	spec   *v1alpha1.TemplateSpec
	status v1alpha1.TemplateStatus
	// name is that of the ReplicaSet. rs is nil unless it exists and is this set's.
	name string
	rs   *appsv1.ReplicaSet

	// actions make what the set lacks.
	actions []rollout.Action
	// lack is what it waits for besides pods, and fault why it can never run.
	lack, fault string
	// unasked means that the API server has yet to take a write of ours, which is not the pods' doing.
	unasked bool
	wakeAt  time.Time
}

func (s *set) size() int32 { return ptr.Deref(s.spec.Replicas, 1) }

// unready returns the first set that does not have all of its pods and its Service.
func unready(sets []*set) *set {
	for _, s := range sets {
		if code := s.status.Status; code != v1alpha1.TemplateStatusRunning && code != v1alpha1.TemplateStatusSuccessful {
			return s
		}
	}
	return nil
}

// outage is how long a set has been without any pod, once its status moves on and no longer says since when.
// That time shows nothing of the pods, so it does not count toward the duration (G6).
func (v view) outage(sets []*set) (longest time.Duration) {
	for _, s := range sets {
		stored := storedTemplate(v.ex, s.spec.Name)
		if since := stored.LastTransitionTime; since != nil && s.size() > 0 && stored.AvailableReplicas == 0 {
			longest = max(longest, s.status.LastTransitionTime.Sub(since.Time))
		}
	}
	return longest
}

func (v view) observeSets() []*set {
	// Pods with the hash of a Rollout's revision, or of another set, would get its traffic and pass for it in metrics.
	h := hasher{taken: map[string]bool{v.ex.Labels[v1alpha1.HashLabel]: true}, reached: map[string]*int32{}}
	for i := range v.ex.Spec.Templates {
		template := &v.ex.Spec.Templates[i]
		h.taken[template.Template.Labels[v1alpha1.HashLabel]] = true
		if template.Selector != nil {
			h.taken[template.Selector.MatchLabels[v1alpha1.HashLabel]] = true
		}
	}

	var sets []*set
	for i := range v.ex.Spec.Templates {
		template := &v.ex.Spec.Templates[i]
		if slices.ContainsFunc(sets, func(s *set) bool { return s.spec.Name == template.Name }) {
			continue
		}
		stored := storedTemplate(v.ex, template.Name)
		s := &set{spec: template, status: stored, name: replicaSetName(v.ex, template.Name, stored.CollisionCount)}
		hash, current := h.take(template, stored.CollisionCount)

		holder := named(v.ReplicaSets, s.name)
		// Argo Rollouts records the hash only with a Service.
		inherited := stored.Status != "" && stored.PodTemplateHash == "" && stored.CollisionCount == nil
		if holder != nil && v.owns(holder) {
			if has := holder.Labels[v1alpha1.HashLabel]; inherited || has == stored.PodTemplateHash || current(has) {
				s.rs, s.status.PodTemplateHash = holder, has
			}
		}
		s.count()
		s.status.ServiceName = ""
		if service := v.serviceOf(s); service != nil {
			s.status.ServiceName = service.Name
		}

		switch {
		case !v.active():
		case s.rs != nil:
			v.resize(s)
			v.serve(s)
		case holder != nil:
			s.status.CollisionCount, s.status.PodTemplateHash = new(ptr.Deref(stored.CollisionCount, 0)+1), ""
			s.lack, s.unasked = fmt.Sprintf("the name %q is taken, so its ReplicaSet gets another", s.name), true
		default:
			s.status.PodTemplateHash = hash
			v.create(s, "ReplicaSet", v.newReplicaSet(s), rollout.Event{
				Reason: "NewReplicaSetCreated", Message: fmt.Sprintf("Created ReplicaSet %s with size %d", s.name, s.size())})
		}
		v.assess(s, stored, s.rs != nil && !current(s.status.PodTemplateHash))
		sets = append(sets, s)
	}
	return sets
}

func storedTemplate(ex *v1alpha1.Experiment, name string) v1alpha1.TemplateStatus {
	for _, status := range ex.Status.TemplateStatuses {
		if status.Name == name {
			return status
		}
	}
	return v1alpha1.TemplateStatus{Name: name}
}

func replicaSetName(ex *v1alpha1.Experiment, template string, collisions *int32) string {
	if n := ptr.Deref(collisions, 0); n > 0 {
		return fmt.Sprintf("%s-%s-%d", ex.Name, template, n)
	}
	return ex.Name + "-" + template
}

// hasher gives each set a hash of its own.
type hasher struct {
	taken map[string]bool
	// reached is the last salt that was used in place of a hash, so that many equal templates do not each try all before it.
	reached map[string]*int32
}

// take returns a hash for the template that was not taken, and a test for any hash that it may have been given.
func (h hasher) take(template *v1alpha1.TemplateSpec, salt *int32) (hash string, current func(string) bool) {
	pod := template.Template
	pod.Labels = maps.Clone(pod.Labels)
	delete(pod.Labels, v1alpha1.HashLabel)
	plain := identity.OfTemplate(&pod, salt)
	salt = cmp.Or(h.reached[plain.Current], salt)
	for hash = plain.Current; h.taken[hash]; hash = identity.OfTemplate(&pod, salt).Current {
		salt = new(ptr.Deref(salt, 0) + 1)
	}
	h.taken[hash], h.reached[plain.Current] = true, salt
	return hash, func(has string) bool { return has == hash || plain.Has(has) }
}

func (s *set) count() {
	var observed appsv1.ReplicaSetStatus
	if s.rs != nil && s.rs.DeletionTimestamp == nil {
		observed = s.rs.Status
	}
	s.status.Replicas, s.status.UpdatedReplicas = observed.Replicas, observed.Replicas
	s.status.ReadyReplicas, s.status.AvailableReplicas = observed.ReadyReplicas, observed.AvailableReplicas
}

func asked(rs *appsv1.ReplicaSet) int32 { return ptr.Deref(rs.Spec.Replicas, 1) }

// settled means that the ReplicaSet's status counts no pod that an earlier scale-down has given up.
func settled(rs *appsv1.ReplicaSet) bool {
	return rs.Status.ObservedGeneration >= rs.Generation && rs.Status.Replicas <= asked(rs)
}

func (v view) newReplicaSet(s *set) *appsv1.ReplicaSet {
	hashed := func(labels map[string]string) map[string]string {
		all := map[string]string{}
		maps.Copy(all, labels)
		all[v1alpha1.HashLabel] = s.status.PodTemplateHash
		return all
	}
	rs := &appsv1.ReplicaSet{ObjectMeta: v.setChild(s, s.name), Spec: appsv1.ReplicaSetSpec{
		Replicas: new(s.size()), MinReadySeconds: s.spec.MinReadySeconds,
		Selector: s.spec.Selector.DeepCopy(), Template: *s.spec.Template.DeepCopy(),
	}}
	rs.Labels, rs.Spec.Template.Labels = hashed(s.spec.Template.Labels), hashed(s.spec.Template.Labels)
	rs.Spec.Selector.MatchLabels = hashed(s.spec.Selector.MatchLabels)
	return rs
}

func (v view) setChild(s *set, name string) metav1.ObjectMeta {
	meta := v.child(name)
	meta.Annotations = map[string]string{nameAnnotation: v.ex.Name, templateAnnotation: s.spec.Name}
	return meta
}

// create asks for an object of the set, unless the API server has already objected to it.
func (v view) create(s *set, kind string, object rollout.Object, events ...rollout.Event) {
	objection, invalid := v.objection(kind, object.GetName())
	s.lack, s.unasked = cmp.Or(objection, fmt.Sprintf("creating %s %q", kind, object.GetName())), true
	if invalid {
		s.fault = objection
	} else if objection == "" {
		s.actions = append(s.actions, rollout.Action{Verb: rollout.Create, Object: object, Why: fmt.Sprintf("template %q needs it", s.spec.Name), Events: events})
	}
}

// resize gives a ReplicaSet its size back, as after a retry.
func (v view) resize(s *set) {
	size := s.size()
	if has := asked(s.rs); (size < has && v.exposed()) || (size > has && !settled(s.rs)) {
		size = has
	}
	after := s.rs.DeepCopy()
	delete(after.Annotations, v1alpha1.ScaleDownDeadlineAnnotation)
	after.Spec.MinReadySeconds = s.spec.MinReadySeconds
	if s.rs.DeletionTimestamp == nil && (size != asked(s.rs) || len(after.Annotations) != len(s.rs.Annotations) || after.Spec.MinReadySeconds != s.rs.Spec.MinReadySeconds) {
		s.actions, s.unasked = append(s.actions, scale(s.rs, after, size, fmt.Sprintf("template %q has size %d", s.spec.Name, s.size()))), true
	}
}

func scale(before, after *appsv1.ReplicaSet, size int32, why string) rollout.Action {
	after.Spec.Replicas = &size
	action := rollout.Action{Verb: rollout.Update, Before: before, Object: after, Why: why}
	if from := asked(before); from != size {
		direction := "up"
		if size < from {
			direction = "down"
		}
		action.Events = []rollout.Event{{Reason: "ScalingReplicaSet", Message: fmt.Sprintf("Scaled %s ReplicaSet %s from %d to %d", direction, before.Name, from, size)}}
	}
	return action
}

// assess sums the set up. One that has lost pods is Progressing again, and has the deadline to get them back.
func (v view) assess(s *set, stored v1alpha1.TemplateStatus, outdated bool) {
	status := &s.status
	whole := s.rs != nil && asked(s.rs) >= s.size() && s.rs.Status.ObservedGeneration >= s.rs.Generation && status.AvailableReplicas >= s.size()
	switch {
	case stored.Status == v1alpha1.TemplateStatusFailed || stored.Status == v1alpha1.TemplateStatusError:
	case !v.active() && v.invalid == nil:
	case s.fault != "":
		status.Status, status.Message = v1alpha1.TemplateStatusError, s.fault
	case !whole || s.lack != "":
		status.Status = v1alpha1.TemplateStatusProgressing
		status.Message = cmp.Or(s.lack, fmt.Sprintf("%d of %d pods are available%s", status.AvailableReplicas, s.size(), replicaFailure(s.rs)))
	case outdated:
		status.Status, status.Message = v1alpha1.TemplateStatusRunning, "its pods run an earlier pod template until the experiment is retried"
	case s.spec.Service != nil && serviceName(s.spec, s.name) == "":
		status.Status, status.Message = v1alpha1.TemplateStatusRunning, "it has no Service, because no container declares a port"
	default:
		status.Status, status.Message = v1alpha1.TemplateStatusRunning, ""
	}

	moved := status.Status != stored.Status || status.Replicas != stored.Replicas ||
		status.ReadyReplicas != stored.ReadyReplicas || status.AvailableReplicas != stored.AvailableReplicas
	if moved || len(s.actions) > 0 || stored.LastTransitionTime == nil {
		status.LastTransitionTime = new(v.stamp())
	}
	if status.Status != v1alpha1.TemplateStatusProgressing || s.unasked || !v.active() {
		return
	}
	limit := progressDeadline(&v.ex.Spec)
	if s.wakeAt = status.LastTransitionTime.Add(limit); !v.now.Before(s.wakeAt) {
		status.Status, status.LastTransitionTime = v1alpha1.TemplateStatusFailed, new(v.stamp())
		status.Message = fmt.Sprintf("no progress for %s: %s", limit, status.Message)
	}
}

// replicaFailure is why a ReplicaSet cannot make pods, as a clause to append.
func replicaFailure(rs *appsv1.ReplicaSet) string {
	if rs != nil {
		for _, c := range rs.Status.Conditions {
			if c.Type == appsv1.ReplicaSetReplicaFailure {
				return " (" + c.Message + ")"
			}
		}
	}
	return ""
}
