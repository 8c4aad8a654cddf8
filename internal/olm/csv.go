package olm

import (
	_ "embed"
	"encoding/json"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/outrigger-cd/outrigger/internal/install"
	"github.com/outrigger-cd/outrigger/internal/version"
)

const (
	csvName = Package + ".v" + version.Version
	summary = "Canary and blue-green releases that keep their capacity, from a highly available controller."

	description = summary + `

Outrigger serves the API of Argo Rollouts and of its operator, and cannot be installed beside that operator's bundle.

After installing, create a RolloutManager in the operator's namespace. With spec.ha.enabled it runs two replicas of the controller on different nodes.

Never delete the CRDs from a cluster in use: that deletes every Rollout and its pods.
`
	iconSVG = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 64 64"><g fill="#0b6e8a">` +
		`<path d="M24 4c9 14 9 42 0 56-9-14-9-42 0-56z"/><rect x="47" y="16" width="5" height="32" rx="2.5"/>` +
		`<path d="M28 23h20v3H28zM28 38h20v3H28z"/></g></svg>`
)

// The types below are the parts of OLM's that are in use. Its own module takes a minute to compile, so only the tests import it.
type clusterServiceVersion struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Spec            csvSpec           `json:"spec"`
}

type csvSpec struct {
	listing
	Version       string          `json:"version"`
	Icon          []icon          `json:"icon"`
	CRDs          crdDescriptions `json:"customresourcedefinitions"`
	RelatedImages []relatedImage  `json:"relatedImages"`
	Install       strategy        `json:"install"`
}

// listing is what a CSV and its entry in a catalog spell alike.
type listing struct {
	DisplayName    string        `json:"displayName"`
	Description    string        `json:"description"`
	Keywords       []string      `json:"keywords"`
	Maturity       string        `json:"maturity"`
	MinKubeVersion string        `json:"minKubeVersion"`
	Provider       provider      `json:"provider"`
	InstallModes   []installMode `json:"installModes"`
}

type provider struct {
	Name string `json:"name"`
}

type installMode struct {
	Type      string `json:"type"`
	Supported bool   `json:"supported"`
}

type icon struct {
	Data      []byte `json:"base64data"`
	MediaType string `json:"mediatype"`
}

type crdDescriptions struct {
	Owned []crdDescription `json:"owned"`
}

type crdDescription struct {
	Name        string `json:"name"`
	Version     string `json:"version"`
	Kind        string `json:"kind"`
	DisplayName string `json:"displayName"`
	Description string `json:"description"`
}

type relatedImage struct {
	Name  string `json:"name"`
	Image string `json:"image"`
}

type strategy struct {
	Name string       `json:"strategy"`
	Spec strategySpec `json:"spec"`
}

type strategySpec struct {
	ClusterPermissions []permission `json:"clusterPermissions"`
	Permissions        []permission `json:"permissions"`
	Deployments        []deployment `json:"deployments"`
}

type permission struct {
	ServiceAccountName string              `json:"serviceAccountName"`
	Rules              []rbacv1.PolicyRule `json:"rules"`
}

type deployment struct {
	Name  string                `json:"name"`
	Label map[string]string     `json:"label"`
	Spec  appsv1.DeploymentSpec `json:"spec"`
}

//go:embed examples.yaml
var examplesYAML []byte

func examplesAsJSON() ([]byte, error) {
	var others []any
	if err := yaml.Unmarshal(examplesYAML, &others); err != nil {
		return nil, err
	}
	return json.MarshalIndent(append([]any{install.HighlyAvailableManager()}, others...), "", "  ")
}

func newCSV(image string, crds []*apiextensionsv1.CustomResourceDefinition) (clusterServiceVersion, error) {
	examples, err := examplesAsJSON()
	if err != nil {
		return clusterServiceVersion{}, fmt.Errorf("encode the examples: %w", err)
	}
	labels := map[string]string{"operatorframework.io/os.linux": "supported"}
	for _, architecture := range install.Architectures() {
		labels["operatorframework.io/arch."+architecture] = "supported"
	}
	var owned []crdDescription
	for _, crd := range crds {
		kind, served := crd.Spec.Names.Kind, crd.Spec.Versions[0]
		owned = append(owned, crdDescription{crd.Name, served.Name, kind, kind, served.Schema.OpenAPIV3Schema.Description})
	}
	operator := install.OperatorDeployment(install.OperatorOptions{Image: image})
	account := operator.Spec.Template.Spec.ServiceAccountName
	clusterRules, ownRules := install.OperatorRules()

	return clusterServiceVersion{
		TypeMeta: metav1.TypeMeta{APIVersion: "operators.coreos.com/v1alpha1", Kind: "ClusterServiceVersion"},
		Metadata: metav1.ObjectMeta{Name: csvName, Labels: labels, Annotations: map[string]string{
			"alm-examples":   string(examples),
			"capabilities":   "Seamless Upgrades",
			"categories":     "Integration & Delivery",
			"containerImage": image,
			"description":    summary,
			"olm.skipRange":  skipRange,
			"operatorframework.io/suggested-namespace": DefaultNamespace,
		}},
		Spec: csvSpec{
			listing: listing{
				DisplayName: "Outrigger", Description: description, Maturity: "alpha", Provider: provider{"Outrigger"},
				Keywords: []string{"progressive delivery", "canary", "blue-green", "rollouts"},
				// The first release in which a disruption budget can let unhealthy pods go by default.
				MinKubeVersion: "1.27.0",
				// The operator watches every namespace, whatever an OperatorGroup says.
				InstallModes: []installMode{{"OwnNamespace", false}, {"SingleNamespace", false}, {"MultiNamespace", false}, {"AllNamespaces", true}},
			},
			Version:       version.Version,
			Icon:          []icon{{[]byte(iconSVG), "image/svg+xml"}},
			CRDs:          crdDescriptions{owned},
			RelatedImages: []relatedImage{{Package, image}},
			Install: strategy{"deployment", strategySpec{
				ClusterPermissions: []permission{{account, clusterRules}},
				Permissions:        []permission{{account, ownRules}},
				Deployments:        []deployment{{operator.Name, operator.Labels, operator.Spec}},
			}},
		},
	}, nil
}
