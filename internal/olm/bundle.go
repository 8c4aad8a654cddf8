// Package olm generates the Operator Lifecycle Manager's bundle and catalog from package install, the CRDs
// and the version.
package olm

import (
	"fmt"

	policyv1 "k8s.io/api/policy/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/outrigger-cd/outrigger/deploy"
	"github.com/outrigger-cd/outrigger/internal/install"
	"github.com/outrigger-cd/outrigger/internal/version"
)

const (
	// Package and Channel are what a Subscription or a ClusterExtension asks for.
	Package = "outrigger"
	Channel = "candidate"
	// DefaultNamespace is where the operator is suggested to go.
	DefaultNamespace = "argo-rollouts"
	// PlaceholderImage stands in the committed bundle, because no image is published.
	PlaceholderImage = "registry.example.com/replace-with-your-image:" + version.Version

	// skipRange lets any earlier release upgrade to this one, so that a catalog needs only the newest.
	skipRange = "<" + version.Version
)

// Bundle is a registry+v1 bundle that runs one image.
type Bundle struct {
	csv  clusterServiceVersion
	crds []*apiextensionsv1.CustomResourceDefinition
}

// NewBundle takes the image of the operator, which is also the controller's.
func NewBundle(image string) (*Bundle, error) {
	crds, err := deploy.CRDObjects()
	if err != nil {
		return nil, err
	}
	csv, err := newCSV(image, crds)
	return &Bundle{csv: csv, crds: crds}, err
}

// BundleLabels returns the bundle's annotations, which its image repeats as labels.
func BundleLabels() map[string]string {
	const prefix = "operators.operatorframework.io.bundle."
	return map[string]string{
		prefix + "mediatype.v1": "registry+v1", prefix + "manifests.v1": "manifests/", prefix + "metadata.v1": "metadata/",
		prefix + "package.v1": Package, prefix + "channels.v1": Channel, prefix + "channel.default.v1": Channel,
	}
}

// Files returns the folders manifests and metadata.
func (b *Bundle) Files() (Files, error) {
	extras := map[string]install.Object{}
	for _, crd := range b.crds {
		extras[crd.Name] = crd
	}
	// OLM makes the operator's other objects from the CSV.
	for _, object := range install.Operator(install.OperatorOptions{}) {
		if budget, ok := object.(*policyv1.PodDisruptionBudget); ok {
			extras[budget.Name+".poddisruptionbudget"] = budget
		}
	}

	files := Files{}
	for name, object := range extras {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		if err != nil {
			return nil, fmt.Errorf("encode %s: %w", name, err)
		}
		delete(fields, "status")
		if err := files.addYAML("manifests/"+name+".yaml", fields); err != nil {
			return nil, err
		}
	}
	if err := files.addYAML("manifests/"+Package+".clusterserviceversion.yaml", b.csv); err != nil {
		return nil, err
	}
	return files, files.addYAML("metadata/annotations.yaml", map[string]map[string]string{"annotations": BundleLabels()})
}
