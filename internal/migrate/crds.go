package migrate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensionsclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/deploy"
)

const (
	installCRDs = "outrigger crds | kubectl apply --server-side --force-conflicts -f -"
	// mostFields keeps a very old CRD from filling the screen.
	mostFields = 10
)

// checkCRDs compares the installed CRDs with ours. What they lack is no danger to a takeover: no stored
// object can be using it.
func checkCRDs(ctx context.Context, config *rest.Config) (findings Findings) {
	ours, err := deploy.CRDObjects()
	if err != nil {
		findings.unseen("the CRDs", err)
		return findings
	}
	client, err := apiextensionsclient.NewForConfig(config)
	if err != nil {
		findings.unseen("the CRDs", err)
		return findings
	}
	for _, want := range ours {
		have, err := client.CustomResourceDefinitions().Get(ctx, want.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			if want.Name != deploy.RolloutManagerCRD {
				findings.add(Warning, "CRDMissing", "the CRD %s is not installed", want.Name).Fix = installCRDs
			}
			continue
		} else if err != nil {
			findings.unseen("the CRDs", err)
			return findings
		}
		fields := lacking(schemaOf(have), schemaOf(want), "")
		if len(fields) > mostFields {
			fields = append(fields[:mostFields], fmt.Sprintf("and %d more", len(fields)-mostFields))
		}
		if len(fields) > 0 {
			findings.add(Warning, "CRDLacksFields", "the CRD %s would drop %s", want.Name, strings.Join(fields, ", ")).Fix = installCRDs
		}
	}
	return findings
}

func schemaOf(crd *apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.JSONSchemaProps {
	for _, version := range crd.Spec.Versions {
		if version.Name == v1alpha1.GroupVersion.Version && version.Schema != nil {
			return version.Schema.OpenAPIV3Schema
		}
	}
	return nil
}

// lacking names the outermost fields of want that have would prune.
func lacking(have, want *apiextensionsv1.JSONSchemaProps, path string) (fields []string) {
	if have == nil || want == nil {
		return nil
	}
	// Pod and Job specs are Kubernetes' own, and differ with each release of it.
	if _, isPod := want.Properties["containers"]; isPod || strings.HasSuffix(path, ".provider.job") {
		return nil
	}
	if have.Items != nil && want.Items != nil {
		return lacking(have.Items.Schema, want.Items.Schema, path+"[]")
	}
	for _, name := range slices.Sorted(maps.Keys(want.Properties)) {
		field := strings.TrimPrefix(path+"."+name, ".")
		if inner, ok := have.Properties[name]; ok {
			fields = append(fields, lacking(&inner, new(want.Properties[name]), field)...)
		} else if !ptr.Deref(have.XPreserveUnknownFields, false) && have.AdditionalProperties == nil {
			fields = append(fields, field)
		}
	}
	return fields
}
