// Package installer puts the objects of package install into a cluster, and takes them out again.
package installer

import (
	"fmt"
	"io"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/outrigger-cd/outrigger/deploy"
	"github.com/outrigger-cd/outrigger/internal/install"
	"github.com/outrigger-cd/outrigger/internal/subscription"
)

const (
	// owner is the field manager, and the value of managedByLabel. A label also marks what kubectl applied from a dry run.
	owner          = "outrigger-install"
	managedByLabel = "app.kubernetes.io/managed-by"
	// subscriptionAnnotation names the Subscription that shaped the operator's Deployment.
	subscriptionAnnotation = "outrigger.dev/subscription"
)

// Options says what to install.
type Options struct {
	Namespace string
	Image     string
	// OperatorOnly leaves the RolloutManager out.
	OperatorOnly bool
	// Subscription, if not nil, changes the operator's Deployment.
	Subscription *subscription.Subscription
}

// Plan is the objects of an install.
type Plan struct {
	Options
	Warnings []error

	namespace *unstructured.Unstructured
	crds      []*apiextensionsv1.CustomResourceDefinition
	operator  []*unstructured.Unstructured
	manager   *unstructured.Unstructured // Nil with OperatorOnly.
}

// NewPlan needs no cluster.
func NewPlan(options Options) (*Plan, error) {
	crds, err := deploy.CRDObjects()
	if err != nil {
		return nil, err
	}
	if options.Image, err = completeImage(options.Image); err != nil {
		return nil, err
	}
	p := &Plan{Options: options, crds: crds}
	p.namespace = manifestOf(&corev1.Namespace{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}, ObjectMeta: metav1.ObjectMeta{Name: options.Namespace},
	})
	for _, object := range install.Operator(install.OperatorOptions{Namespace: options.Namespace, Image: options.Image}) {
		object.SetLabels(with(object.GetLabels(), managedByLabel, owner))
		manifest := manifestOf(object)
		if manifest.GetKind() == "Deployment" {
			if err := p.subscribe(manifest); err != nil {
				return nil, err
			}
		}
		p.operator = append(p.operator, manifest)
	}
	if !options.OperatorOnly {
		manager := install.HighlyAvailableManager()
		manager.Namespace, manager.Labels = options.Namespace, map[string]string{managedByLabel: owner}
		// The operator refuses a RolloutManager whose scope is not its own.
		manager.Spec.NamespaceScoped = p.namespaceScoped()
		p.manager = manifestOf(manager)
	}
	return p, nil
}

// Print writes the objects as YAML for kubectl.
func (p *Plan) Print(out io.Writer) error {
	objects := []*unstructured.Unstructured{p.namespace}
	for _, crd := range p.crds {
		objects = append(objects, manifestOf(crd))
	}
	objects = append(objects, p.operator...)
	header := "# Apply with: kubectl apply --server-side --force-conflicts -f FILE\n"
	if p.manager != nil {
		objects = append(objects, p.manager)
		header += "# A cluster without the RolloutManager CRD needs that twice: the last object is of a kind that the first pass adds.\n"
	}
	header += "# Never pass this to kubectl delete: deleting the CRDs deletes every Rollout and its pods.\n"
	if _, err := io.WriteString(out, header); err != nil {
		return err
	}
	return Print(out, objects)
}

// Print writes objects as a stream of YAML documents.
func Print(out io.Writer, objects []*unstructured.Unstructured) error {
	for _, object := range objects {
		document, err := yaml.Marshal(object.Object)
		if err != nil {
			return fmt.Errorf("encode %s: %w", describe(object), err)
		}
		if _, err := fmt.Fprintf(out, "---\n%s", document); err != nil {
			return err
		}
	}
	return nil
}

// manifestOf is for objects of our own making, which always convert.
func manifestOf(object install.Object) *unstructured.Unstructured {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		panic(err)
	}
	delete(fields, "status")
	return &unstructured.Unstructured{Object: fields}
}

func with(entries map[string]string, key, value string) map[string]string {
	result := map[string]string{}
	maps.Copy(result, entries)
	result[key] = value
	return result
}

// describe names an object for a message, as in "Deployment argo-rollouts/outrigger-operator".
func describe(object *unstructured.Unstructured) string {
	return object.GetKind() + " " + nameOf(object)
}

func nameOf(object metav1.Object) string {
	return strings.TrimPrefix(object.GetNamespace()+"/"+object.GetName(), "/")
}
