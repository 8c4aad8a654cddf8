package olm

import (
	"bytes"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/api/pkg/manifests"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	operators "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/api/pkg/validation"
	validationerrors "github.com/operator-framework/api/pkg/validation/errors"
	interfaces "github.com/operator-framework/api/pkg/validation/interfaces"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"sigs.k8s.io/yaml"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/install"
	"github.com/outrigger-cd/outrigger/internal/version"
)

const committed = "../../deploy/olm/bundle"

var rewrite = flag.Bool("rewrite", false, "regenerate deploy/olm/bundle")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestGeneratedBundleIsCurrent(t *testing.T) {
	want := must(must(NewBundle(PlaceholderImage)).Files())
	if *rewrite {
		if err := os.RemoveAll(committed); err != nil {
			t.Fatal(err)
		}
		if err := want.Write(committed); err != nil {
			t.Fatal(err)
		}
	}
	const fix = `: run "go test ./internal/olm -run Generated -rewrite"`
	for _, name := range must(fs.Glob(os.DirFS(committed), "*/*")) {
		if !bytes.Equal(must(os.ReadFile(filepath.Join(committed, name))), want[name]) {
			t.Error(name, "is out of date"+fix)
		}
		delete(want, name)
	}
	for name := range want {
		t.Error(name, "is missing"+fix)
	}
}

// offline is every validator that applies to a bundle, but for the one that pulls images.
var offline = append(interfaces.Validators{
	validation.OperatorHubV2Validator, validation.StandardCategoriesValidator, validation.StandardCapabilitiesValidator,
	validation.GoodPracticesValidator, validation.AlphaDeprecatedAPIsValidator, validation.ObjectValidator,
}, validation.DefaultBundleValidators...)

func TestValidatorsPass(t *testing.T) {
	bundle := must(manifests.GetBundleFromDir(committed))
	validate := func() (errors, warnings []string) {
		for _, result := range offline.Validate(append(bundle.ObjectsToValidate(), map[string]string{"k8s-version": "1.34"})...) {
			errors, warnings = append(errors, details(result.Errors)...), append(warnings, details(result.Warnings)...)
		}
		return errors, warnings
	}
	errors, warnings := validate()
	if len(errors)+len(warnings) > 0 {
		t.Errorf("errors: %q\nwarnings: %q", errors, warnings)
	}

	bundle.V1CRDs = bundle.V1CRDs[1:]
	if errors, _ := validate(); len(errors) == 0 {
		t.Error("the validators also pass a bundle that lacks a CRD")
	}
}

func details(problems []validationerrors.Error) (texts []string) {
	for _, problem := range problems {
		texts = append(texts, problem.Detail)
	}
	return texts
}

func TestCSVIsTheOperatorInOLMsOwnTypes(t *testing.T) {
	const image = "registry.example.com/mine:1"
	var csv operators.ClusterServiceVersion
	decode(t, must(must(NewBundle(image)).Files())["manifests/outrigger.clusterserviceversion.yaml"], &csv)

	strategy := csv.Spec.InstallStrategy.StrategySpec
	cluster, own := install.OperatorRules()
	for what, pair := range map[string][2]any{
		"Deployment":    {install.OperatorDeployment(install.OperatorOptions{Image: image}).Spec, strategy.DeploymentSpecs[0].Spec},
		"cluster rules": {cluster, strategy.ClusterPermissions[0].Rules},
		"own rules":     {own, strategy.Permissions[0].Rules},
		"version":       {version.Version, csv.Spec.Version.String()},
		"images":        {[]operators.RelatedImage{{Name: "outrigger", Image: image}}, csv.Spec.RelatedImages},
		"labels": {map[string]string{
			"operatorframework.io/arch.amd64": "supported", "operatorframework.io/arch.arm64": "supported", "operatorframework.io/os.linux": "supported",
		}, csv.Labels},
	} {
		if diff := cmp.Diff(pair[0], pair[1]); diff != "" {
			t.Errorf("%s (-want +got):\n%s", what, diff)
		}
	}

	// What OLM v1 asks of a bundle.
	modes := must(operators.NewInstallModeSet(csv.Spec.InstallModes))
	if !modes[operators.InstallModeTypeAllNamespaces] || len(csv.Spec.CustomResourceDefinitions.Required) > 0 {
		t.Errorf("install modes %v, required CRDs %v", modes, csv.Spec.CustomResourceDefinitions.Required)
	}
}

func TestManifestsAndExamplesFitOLMsTypes(t *testing.T) {
	files := must(Source{Image: "registry.example.com/catalog:1", Namespace: DefaultNamespace}.Manifests())
	var (
		source    operators.CatalogSource
		group     operatorsv1.OperatorGroup
		generated operators.Subscription
	)
	decode(t, files["v0/catalogsource.yaml"], &source)
	decode(t, files["v0/operatorgroup.yaml"], &group)
	decode(t, files["v0/subscription.yaml"], &generated)
	for _, result := range validation.OperatorGroupValidator.Validate(&group) {
		if result.HasError() || result.HasWarn() {
			t.Errorf("OperatorGroup: %+v", result)
		}
	}
	if spec := generated.Spec; spec.CatalogSource != source.Name || spec.CatalogSourceNamespace != source.Namespace {
		t.Errorf("the Subscription %+v does not name the CatalogSource", spec)
	}

	examples := must(filepath.Glob("../../deploy/olm/subscriptions/*"))
	if len(examples) == 0 {
		t.Error("there are no examples")
	}
	for _, path := range examples {
		var example operators.Subscription
		decode(t, must(os.ReadFile(path)), &example)
		example.Spec.Config = nil
		if diff := cmp.Diff(generated, example); diff != "" {
			t.Errorf("%s differs in more than its config (-generated +example):\n%s", path, diff)
		}
	}
}

func TestConsoleExamplesFitTheirKinds(t *testing.T) {
	kinds := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(kinds); err != nil {
		t.Fatal(err)
	}
	var examples []runtime.RawExtension
	decode(t, must(examplesAsJSON()), &examples)
	for _, example := range examples {
		if _, _, err := serializer.NewCodecFactory(kinds, serializer.EnableStrict).UniversalDeserializer().Decode(example.Raw, nil, nil); err != nil {
			t.Errorf("%s: %v", example.Raw, err)
		}
	}
}

func decode(t *testing.T, document []byte, into any) {
	t.Helper()
	if err := yaml.UnmarshalStrict(document, into); err != nil {
		t.Fatalf("%T: %v", into, err)
	}
}
