// Package identity says which revision a pod template is, and which list of steps a status refers to.
//
// Both hashes are stored in clusters and shared with Argo Rollouts, so they are API: a different
// result for the same input would restart every application.
package identity

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

// Hashes are the two spellings of one identity.
type Hashes struct {
	// Current is what Outrigger writes, and Argo Rollouts from v1.9.
	Current string
	// Legacy is what Argo Rollouts wrote up to v1.8.
	Legacy string
}

// Has reports whether hash is either spelling.
func (h Hashes) Has(hash string) bool { return hash == h.Current || hash == h.Legacy }

// OfTemplate hashes a pod template as its author wrote it.
func OfTemplate(template *corev1.PodTemplateSpec, collisions *int32) Hashes {
	var salt []byte
	if collisions != nil {
		salt = binary.LittleEndian.AppendUint64(nil, uint64(uint32(*collisions)))
	}
	current := marshal(template)
	return Hashes{Current: encode(current, salt), Legacy: encode(legacyTemplate(template, current), salt)}
}

// legacyTemplate is the JSON from before Kubernetes 1.34, which wrote an unset creationTimestamp as null.
func legacyTemplate(template *corev1.PodTemplateSpec, current []byte) []byte {
	// Nearly every template's metadata begins with its labels, and then the null comes first.
	const start = `{"metadata":{`
	if bytes.HasPrefix(current, []byte(start+`"labels":`)) && !slices.ContainsFunc(template.Spec.Volumes, func(v corev1.Volume) bool { return v.Ephemeral != nil }) {
		return slices.Concat([]byte(start+`"creationTimestamp":null,`), current[len(start):])
	}
	// Otherwise nothing puts the null at the right place among the other fields, so set a time and swap it out.
	marked := template.DeepCopy()
	mark := func(created *metav1.Time) {
		if created.IsZero() {
			*created = placeholder
		}
	}
	mark(&marked.CreationTimestamp)
	for _, volume := range marked.Spec.Volumes {
		if volume.Ephemeral != nil && volume.Ephemeral.VolumeClaimTemplate != nil {
			mark(&volume.Ephemeral.VolumeClaimTemplate.CreationTimestamp)
		}
	}
	const key = `"creationTimestamp":`
	return bytes.ReplaceAll(marshal(marked), append([]byte(key), marshal(placeholder)...), []byte(key+"null"))
}

var placeholder = metav1.Unix(1, 0)

// OfSteps hashes a canary's steps, less the fields that only Outrigger has.
func OfSteps(steps []v1alpha1.CanaryStep) Hashes {
	steps = slices.Clone(steps)
	for i := range steps {
		steps[i] = *steps[i].DeepCopy()
		if scale := steps[i].SetCanaryScale; scale != nil {
			scale.MinReplicas = nil
		}
	}
	current := encode(marshal(steps), nil)

	for _, step := range steps {
		if analysis := step.Analysis; analysis != nil {
			if analysis.AnalysisRunMetadata == nil {
				analysis.AnalysisRunMetadata = &v1alpha1.AnalysisRunMetadata{}
			}
			for i := range analysis.Templates {
				dropFalse(&analysis.Templates[i].ClusterScope)
			}
		}
		if experiment := step.Experiment; experiment != nil {
			for i := range experiment.Analyses {
				dropFalse(&experiment.Analyses[i].ClusterScope)
			}
		}
	}
	return Hashes{Current: current, Legacy: encode(marshal(steps), nil)}
}

func dropFalse(flag **bool) {
	if !ptr.Deref(*flag, false) {
		*flag = nil
	}
}

func encode(data, salt []byte) string {
	sum := fnv.New32a()
	sum.Write(data)
	sum.Write(salt)
	return rand.SafeEncodeString(strconv.FormatUint(uint64(sum.Sum32()), 10))
}

func marshal(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("a value that was decoded from JSON does not encode: %v", err))
	}
	return data
}
