package subscription

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/outrigger-cd/outrigger/internal/manifest"
)

const csvKind = "ClusterServiceVersion"

// Deployments returns those of the one ClusterServiceVersion among the documents of file, with every field
// as it was written, known to Kubernetes or not. They have no namespace.
func Deployments(file string, documents []manifest.Document) ([]*unstructured.Unstructured, error) {
	csv, err := only(csvKind, file, documents)
	if err != nil {
		return nil, err
	}
	type entry struct {
		Name  string                 `json:"name"`
		Label map[string]string      `json:"label"`
		Spec  *appsv1.DeploymentSpec `json:"spec"`
	}
	var typed struct {
		Spec struct {
			Install struct {
				Spec struct {
					Deployments []entry `json:"deployments"`
				} `json:"spec"`
			} `json:"install"`
		} `json:"spec"`
	}
	if err := csv.Into(&typed); err != nil {
		return nil, err
	}
	const field = "spec.install.spec.deployments"
	entries := typed.Spec.Install.Spec.Deployments
	if len(entries) == 0 {
		return nil, csv.ErrorAt(field, "there are no Deployments")
	}
	written, _, err := unstructured.NestedSlice(csv.Object.Object, "spec", "install", "spec", "deployments")
	if err != nil {
		return nil, csv.ErrorAt(field, err.Error())
	}

	deployments := make([]*unstructured.Unstructured, len(entries))
	for i, entry := range entries {
		switch at := fmt.Sprintf("%s[%d]", field, i); {
		case entry.Name == "":
			return nil, csv.ErrorAt(at, "name is not set")
		case entry.Spec == nil || len(entry.Spec.Template.Spec.Containers) == 0:
			return nil, csv.ErrorAt(at, "spec.template.spec.containers is not set")
		}
		deployment := &unstructured.Unstructured{Object: fields{"spec": written[i].(fields)["spec"]}}
		containers, _, _ := unstructured.NestedSlice(deployment.Object, "spec", "template", "spec", "containers")
		if empty := slices.Index(containers, nil); empty >= 0 {
			return nil, csv.ErrorAt(fmt.Sprintf("%s[%d].spec.template.spec.containers[%d]", field, i, empty), "is empty")
		}
		deployment.SetGroupVersionKind(appsv1.SchemeGroupVersion.WithKind("Deployment"))
		deployment.SetName(entry.Name)
		deployment.SetLabels(entry.Label)
		deployments[i] = deployment
	}
	return deployments, nil
}
