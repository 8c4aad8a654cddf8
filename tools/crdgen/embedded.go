package main

import (
	"fmt"
	"maps"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/loader"
)

const (
	corev1 = "k8s.io/api/core/v1."
	metav1 = "k8s.io/apimachinery/pkg/apis/meta/v1."
)

type schema = apiextensionsv1.JSONSchemaProps

// adjustEmbedded edits the schemas of the Kubernetes types that api embeds, so
// that the CRDs are small and store a manifest exactly as Argo Rollouts' do.
// What is stored is hashed: a field pruned by one product and kept by the other
// would restart pods at a takeover.
func adjustEmbedded(schemata map[crd.TypeIdent]schema, api *loader.Package) error {
	// The copies share their Properties maps with schemata.
	types := map[string]schema{}
	for ident, s := range schemata {
		name := loader.NonVendorPath(ident.Package.PkgPath) + "." + ident.Name
		if ident.Package != api && name != metav1+"TypeMeta" {
			crd.EditSchema(&s, stripper{})
			schemata[ident] = s
		}
		types[name] = s
	}
	for _, name := range []string{
		metav1 + "ObjectMeta", corev1 + "PodSpec", corev1 + "ResourceRequirements",
		corev1 + "Container", corev1 + "EphemeralContainerCommon",
	} {
		if types[name].Properties == nil {
			return fmt.Errorf("no schema was generated for %s", name)
		}
	}

	maps.DeleteFunc(types[metav1+"ObjectMeta"].Properties, func(field string, _ schema) bool {
		return field != "labels" && field != "annotations"
	})

	unchecked := schema{XPreserveUnknownFields: new(true)}

	// A real schema would fill in defaults, such as a disk's fsType, and change the hash.
	types[corev1+"PodSpec"].Properties["volumes"] = unchecked

	// A quantity's schema is "integer or string", which refuses cpu: 0.5.
	resources := types[corev1+"ResourceRequirements"]
	resources = *resources.DeepCopy()
	resources.Properties["limits"] = unchecked
	resources.Properties["requests"] = unchecked
	types[corev1+"Container"].Properties["resources"] = resources
	types[corev1+"EphemeralContainerCommon"].Properties["resources"] = resources
	return nil
}

// stripper removes what Kubernetes' own types carry but a template of one must not.
type stripper struct{}

func (v stripper) Visit(s *schema) crd.SchemaVisitor {
	if s != nil {
		// With these a CRD outgrows the annotation in which kubectl apply keeps it.
		s.Description = ""
		// These make fields of a running Job immutable. Inside a list, an API server refuses the CRD for them.
		s.XValidations = nil
	}
	return v
}
