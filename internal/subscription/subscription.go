// Package subscription applies the spec.config of an OLM Subscription to Deployments by OLM's rules, with
// no OLM and no cluster. Affinity follows OLM v1, and a warning says where OLM v0 would differ.
package subscription

import (
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/outrigger-cd/outrigger/internal/manifest"
)

// Group is the API group of OLM v0. Knative and others have a kind Subscription too.
const Group = "operators.coreos.com"

// Config is a Subscription's spec.config. It is declared here because OLM's own API module would bring
// its dependencies into the binary.
type Config struct {
	Selector     *metav1.LabelSelector        `json:"selector,omitempty"`
	NodeSelector map[string]string            `json:"nodeSelector,omitempty"`
	Tolerations  []corev1.Toleration          `json:"tolerations,omitempty"`
	Resources    *corev1.ResourceRequirements `json:"resources,omitempty"`
	EnvFrom      []corev1.EnvFromSource       `json:"envFrom,omitempty"`
	Env          []corev1.EnvVar              `json:"env,omitempty"`
	Volumes      []corev1.Volume              `json:"volumes,omitempty"`
	VolumeMounts []corev1.VolumeMount         `json:"volumeMounts,omitempty"`
	Affinity     *corev1.Affinity             `json:"affinity,omitempty"`
	Annotations  map[string]string            `json:"annotations,omitempty"`
}

// Subscription is one that was read from a user's file.
type Subscription struct {
	manifest.Document
	// Config is nil if the Subscription has none.
	Config *Config
}

// Find returns the one Subscription among the documents of file, and warnings about what in it has no
// effect. An unknown field is an error wherever it is: a config at the wrong depth would be lost whole.
func Find(file string, documents []manifest.Document) (s *Subscription, warnings []error, err error) {
	document, err := only("Subscription", file, documents)
	if err != nil {
		return nil, nil, err
	}
	var object struct {
		metav1.TypeMeta `json:",inline"`
		Metadata        metav1.ObjectMeta `json:"metadata"`
		Spec            struct {
			Name                string  `json:"name"`
			Source              string  `json:"source"`
			SourceNamespace     string  `json:"sourceNamespace"`
			Channel             string  `json:"channel"`
			StartingCSV         string  `json:"startingCSV"`
			InstallPlanApproval string  `json:"installPlanApproval"`
			Config              *Config `json:"config"`
		} `json:"spec"`
		Status runtime.RawExtension `json:"status"`
	}
	if err := document.Into(&object); err != nil {
		return nil, nil, err
	}
	if err := errors.Join(document.UnknownFields(&object)...); err != nil {
		return nil, nil, err
	}
	s = &Subscription{Document: document, Config: object.Spec.Config}
	switch {
	case s.Config == nil:
		return s, []error{s.ErrorAt("spec.config", "not set, so this Subscription changes nothing")}, nil
	case s.Config.Selector != nil:
		warnings = append(warnings, s.ErrorAt("spec.config.selector", "has no effect: OLM v0 never reads it, and OLM v1 has no such field"))
	}
	return s, warnings, s.checkNames()
}

// checkNames checks the keys that lists are merged by.
func (s *Subscription) checkNames() error {
	var problems []error
	check := func(list string, index int, name string) {
		if name == "" {
			problems = append(problems, s.ErrorAt(fmt.Sprintf("spec.config.%s[%d]", list, index), "name is not set"))
		}
	}
	for i, variable := range s.Config.Env {
		check("env", i, variable.Name)
	}
	for i, volume := range s.Config.Volumes {
		check("volumes", i, volume.Name)
	}
	for i, mount := range s.Config.VolumeMounts {
		check("volumeMounts", i, mount.Name)
	}
	return errors.Join(problems...)
}

// only returns the single object of one of OLM's kinds.
func only(kind, file string, documents []manifest.Document) (manifest.Document, error) {
	var matches []manifest.Document
	var places, others []string
	for _, document := range documents {
		gvk := document.Object.GroupVersionKind()
		// OLM takes a bundle's CSV by its kind alone, and some published ones have no group.
		if gvk.Kind == kind && (gvk.Group == Group || kind == csvKind) {
			matches = append(matches, document)
			places = append(places, fmt.Sprintf("%s at %s:%d", document, document.File, document.Line))
		} else {
			others = append(others, fmt.Sprintf("%s (%s)", document, document.Object.GetAPIVersion()))
		}
	}
	var problem error
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		problem = fmt.Errorf("expected one %s, found %d: %s", kind, len(matches), someOf(places))
	case len(others) == 0:
		problem = fmt.Errorf("expected a %s of %s, found no objects", kind, Group)
	default:
		problem = fmt.Errorf("expected a %s of %s, found only %s", kind, Group, someOf(others))
	}
	return manifest.Document{}, &manifest.Error{File: file, Err: problem}
}

func someOf(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
