package olm

import (
	"errors"

	"github.com/outrigger-cd/outrigger/internal/version"
)

// CatalogDir is where a catalog image keeps its files.
const CatalogDir = "/configs"

// object is a document that is only ever written.
type object = map[string]any

// CatalogLabels returns the label by which opm and OLM v1 find the files in a catalog image.
func CatalogLabels() map[string]string {
	return map[string]string{"operators.operatorframework.io.index.configs.v1": CatalogDir}
}

// Catalog returns a file-based catalog, to go under CatalogDir, that offers the bundle at bundleImage.
func (b *Bundle) Catalog(bundleImage string) (Files, error) {
	spec := b.csv.Spec
	properties := []object{{"type": "olm.package", "value": object{"packageName": Package, "version": version.Version}}}
	for _, crd := range b.crds {
		properties = append(properties, object{"type": "olm.gvk",
			"value": object{"group": crd.Spec.Group, "version": crd.Spec.Versions[0].Name, "kind": crd.Spec.Names.Kind}})
	}
	// OLM v0 lists a package from this, without pulling the bundle.
	properties = append(properties, object{"type": "olm.csv.metadata", "value": struct {
		listing
		Annotations map[string]string `json:"annotations"`
		Labels      map[string]string `json:"labels"`
		CRDs        crdDescriptions   `json:"crdDescriptions"`
	}{spec.listing, b.csv.Metadata.Annotations, b.csv.Metadata.Labels, spec.CRDs}})

	files := Files{}
	return files, files.addYAML(Package+"/catalog.yaml",
		object{"schema": "olm.package", "name": Package, "defaultChannel": Channel, "description": summary, "icon": spec.Icon[0]},
		object{"schema": "olm.channel", "package": Package, "name": Channel, "entries": []object{{"name": csvName, "skipRange": skipRange}}},
		object{"schema": "olm.bundle", "package": Package, "name": csvName, "image": bundleImage, "properties": properties,
			"relatedImages": append([]relatedImage{{"bundle", bundleImage}}, spec.RelatedImages...)},
	)
}

// Source says where a catalog is, and where its operator is to go.
type Source struct {
	Image, Namespace string
	// Serves is true of an image that runs opm. Any other has only files, which OLM v0 must be told to extract.
	Serves bool
}

// Manifests returns what to apply to a cluster, in a folder for each generation of OLM.
func (s Source) Manifests() (Files, error) {
	manifest := func(apiVersion, kind, namespace string, spec object) object {
		metadata := object{"name": Package}
		if namespace != "" {
			metadata["namespace"] = namespace
		}
		return object{"apiVersion": apiVersion, "kind": kind, "metadata": metadata, "spec": spec}
	}
	pod := object{"securityContextConfig": "restricted"}
	if !s.Serves {
		pod["extractContent"] = object{"catalogDir": CatalogDir}
	}
	const v0, v1 = "operators.coreos.com/v1alpha1", "olm.operatorframework.io/v1"
	catalogSource := object{"sourceType": "grpc", "image": s.Image, "displayName": "Outrigger", "grpcPodConfig": pod}
	clusterCatalog := object{"ref": s.Image}

	files := Files{}
	return files, errors.Join(
		files.addYAML("v0/catalogsource.yaml", manifest(v0, "CatalogSource", s.Namespace, catalogSource)),
		// With no targets, it means all namespaces.
		files.addYAML("v0/operatorgroup.yaml", manifest("operators.coreos.com/v1", "OperatorGroup", s.Namespace, object{})),
		files.addYAML("v0/subscription.yaml", manifest(v0, "Subscription", s.Namespace,
			object{"name": Package, "channel": Channel, "source": Package, "sourceNamespace": s.Namespace})),
		files.addYAML("v1/clustercatalog.yaml", manifest(v1, "ClusterCatalog", "", object{"source": object{"type": "Image", "image": clusterCatalog}})),
		files.addYAML("v1/clusterextension.yaml", manifest(v1, "ClusterExtension", "",
			object{"namespace": s.Namespace, "source": object{"sourceType": "Catalog", "catalog": object{"packageName": Package}}})),
	)
}
