package identity

import (
	"encoding/json"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
)

const plainTemplate = `{"metadata":{"labels":{"app":"a"}},"spec":{"containers":[{"name":"a","image":"a:1"}]}}`

func decode[T any](t *testing.T, text string) T {
	t.Helper()
	var value T
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestTemplateHashesArePinned(t *testing.T) {
	template := decode[*corev1.PodTemplateSpec](t, plainTemplate)
	if got, want := OfTemplate(template, nil), (Hashes{Current: "768bfff75d", Legacy: "785d45ccc8"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got, want := OfTemplate(template, ptr.To[int32](1)).Current, "cd947b467"; got != want {
		t.Errorf("after one collision: got %s, want %s", got, want)
	}
}

func TestStepHashes(t *testing.T) {
	of := func(text string) Hashes { return OfSteps(decode[[]v1alpha1.CanaryStep](t, text)) }
	literal := func(text string) string { return encode([]byte(text), nil) }
	const analysis = `[{"analysis":{"templates":[{"templateName":"a","clusterScope":false}]}}]`
	for name, c := range map[string]struct{ got, want string }{
		"no steps":     {of(`null`).Current, "5ffbfbbd64"},
		"a pause":      {of(`[{"pause":{}}]`).Current, "6b9b86fbd5"},
		"our addition": {of(`[{"setCanaryScale":{"weight":5,"minReplicas":2}}]`).Current, literal(`[{"setCanaryScale":{"weight":5}}]`)},
		"analysis":     {of(analysis).Current, literal(analysis)},
		"legacy analysis": {
			of(analysis).Legacy, literal(`[{"analysis":{"templates":[{"templateName":"a"}],"analysisRunMetadata":{}}}]`),
		},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %s, want %s", name, c.got, c.want)
		}
	}
}

func TestRunsIgnoresWhatWasInjected(t *testing.T) {
	authored := decode[*corev1.PodTemplateSpec](t, plainTemplate)
	rs := &appsv1.ReplicaSet{Spec: appsv1.ReplicaSetSpec{Template: *authored.DeepCopy()}}
	rs.Annotations = map[string]string{v1alpha1.EphemeralMetadataAnnotation: `{"labels":{"role":"canary"}}`}
	rs.Spec.Template.Labels["role"] = "canary"
	rs.Spec.Template.Labels[v1alpha1.HashLabel] = "from-another-version"
	rs.Spec.Template.Spec.Affinity = WithAntiAffinity(nil, &v1alpha1.AntiAffinity{}, "default", "stable")

	if !Runs(rs, authored) {
		t.Error("the authored template does not match")
	}
	if !Runs(rs, &rs.Spec.Template) {
		t.Error("the template that an undo copies does not match")
	}
	authored.Spec.Containers[0].Image = "a:2"
	if Runs(rs, authored) {
		t.Error("another image matches")
	}
}

func TestOtherVersion(t *testing.T) {
	template := func(image string) corev1.PodTemplateSpec {
		return corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "a", Image: image}}}}
	}
	for _, test := range []struct {
		stored, written string
		other           bool
	}{
		{"a:1", "a:2", true},
		{"a:1@sha256:aa", "a:1@sha256:bb", true},
		{"mirror:5000/a:1@sha256:aa", "a:2", true},
		{"a:1", "a:1", false},
		// What a webhook may have made of the written one.
		{"mirror:5000/a:1", "a:1", false},
		{"mirror:5000/a", "origin:443/a", false},
		{"a:1@sha256:aa", "a:1", false},
		{"a@sha256:aa", "a:1", false},
		{"a:latest", "a", false},
	} {
		rs := &appsv1.ReplicaSet{Spec: appsv1.ReplicaSetSpec{Template: template(test.stored)}}
		if got := OtherVersion(rs, new(template(test.written))); got != test.other {
			t.Errorf("%s stored and %s written: got %t", test.stored, test.written, got)
		}
	}
}
