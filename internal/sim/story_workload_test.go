package sim

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// source is the Deployment from which a story's Rollout takes its template.
type source struct {
	Replicas  int32
	ScaleDown string
	// Early begins the beats during the first revision, while the Deployment hands its pods over.
	Early bool
}

// workloadBeats are what only a Rollout with a workloadRef can meet.
var workloadBeats = []string{"scale-source", "break-source", "delete-source", "mend"}

// workloadStories move the template of each story into a Deployment.
func workloadStories(plain *rapid.Generator[story]) *rapid.Generator[story] {
	return rapid.Custom(func(t *rapid.T) story {
		s := plain.Draw(t, "story")
		s.Source = &source{
			Replicas:  rapid.SampledFrom([]int32{4, 0, 1, 12}).Draw(t, "sourceReplicas"),
			ScaleDown: rapid.SampledFrom([]string{"progressively", "onsuccess", "never"}).Draw(t, "scaleDown"),
			Early:     flip(t, "early"),
		}
		if s.Source.Early {
			// The first beat is a new image, which ends the first revision. It goes among the others.
			first := s.Beats[0]
			s.Beats[0].Kind = "wait"
			s.Beats = slices.Insert(s.Beats, len(s.Beats)-rapid.IntRange(0, len(s.Beats)-1).Draw(t, "at"), first)
		}
		return s
	})
}

// adopt creates the Deployment with the spec's template, and has the spec refer to it.
func (s *source) adopt(c *Cluster, spec *v1alpha1.RolloutSpec) {
	d := newDeployment(s.Replicas)
	d.Spec.Template = spec.Template
	c.ApplyWorkload(d)
	spec.Selector, spec.Template = nil, corev1.PodTemplateSpec{}
	spec.WorkloadRef = &v1alpha1.ObjectRef{APIVersion: "apps/v1", Kind: "Deployment", Name: d.Name, ScaleDown: s.ScaleDown}
}

func (b beat) performOnSource(c *Cluster) {
	switch b.Kind {
	case "scale-source":
		d := c.lastWorkload.DeepCopy()
		d.Spec.Replicas = new(int32(b.N))
		c.ApplyWorkload(d)
	case "break-source":
		c.Break(c.lastWorkload.Name)
	case "delete-source":
		c.putWorkload(nil)
	}
}

// mend ends every fault, and puts back what a beat has deleted.
func mend(c *Cluster) {
	c.Mend()
	applyTemplates(c)
	if c.stored.workload == nil && c.lastWorkload != nil {
		c.ApplyWorkload(c.lastWorkload)
	}
	for _, name := range missingServices(c) {
		c.ApplyService(newService(name))
	}
}
