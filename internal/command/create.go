package command

import (
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/analysis"
	"github.com/outrigger-cd/outrigger/internal/quantity"
)

var creatable = map[string]schema.GroupVersionResource{
	"Rollout": Rollouts, "Experiment": Experiments, "AnalysisRun": AnalysisRuns,
	"AnalysisTemplate": AnalysisTemplates, "ClusterAnalysisTemplate": ClusterAnalysisTemplates,
}

// ResourceOf returns the resource of an object that Create takes.
func ResourceOf(object *unstructured.Unstructured) (schema.GroupVersionResource, error) {
	resource, ok := creatable[object.GetKind()]
	if !ok || object.GetAPIVersion() != v1alpha1.GroupVersion.String() {
		return resource, refuse("only a Rollout, Experiment, AnalysisRun, AnalysisTemplate or ClusterAnalysisTemplate of %s can be created; use kubectl for the rest", v1alpha1.GroupVersion)
	}
	return resource, nil
}

// Create creates an object, in namespace unless it names its own. An unknown field is an error.
func (c *Client) Create(ctx context.Context, namespace string, object *unstructured.Unstructured) (Result, error) {
	resource, err := ResourceOf(object)
	if err != nil {
		return Result{}, err
	}
	if resource == ClusterAnalysisTemplates {
		namespace = ""
	} else if own := object.GetNamespace(); own != "" {
		namespace = own
	}
	created, err := c.api.Resource(resource).Namespace(namespace).
		Create(ctx, object, metav1.CreateOptions{FieldManager: fieldManager, FieldValidation: metav1.FieldValidationStrict})
	return Result{Object: created}, err
}

// RunOrder asks for an AnalysisRun that belongs to no Rollout.
type RunOrder struct {
	Namespace string
	Template  analysis.Ref
	// Local stands in for the template, which is then not read from the cluster. The ones that it nests still are.
	Local *v1alpha1.AnalysisTemplate
	Args  []v1alpha1.Argument
	// Without Name and GenerateName, the run's name starts with the template's.
	Name, GenerateName string
	InstanceID         string
}

// CreateAnalysisRun creates a run of a template, and of the templates that it nests.
func (c *Client) CreateAnalysisRun(ctx context.Context, order RunOrder) (_ Result, err error) {
	root := order.Local
	if root == nil {
		if root, err = c.analysisTemplate(ctx, order.Namespace, order.Template); err != nil {
			return Result{}, err
		}
	}
	templates, _, err := analysis.Gather([]analysis.Ref{order.Template}, func(ref analysis.Ref) (*v1alpha1.AnalysisTemplateSpec, error) {
		if ref == order.Template {
			return &root.Spec, nil
		}
		nested, err := c.analysisTemplate(ctx, order.Namespace, ref)
		if err != nil {
			return nil, err
		}
		return &nested.Spec, nil
	})
	if err != nil {
		return Result{}, err
	}
	run, unused, err := planRun(order, root.ObjectMeta, templates)
	if err != nil {
		return Result{}, err
	}
	object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(run)
	if err != nil {
		return Result{}, err
	}
	result, err := c.Create(ctx, order.Namespace, &unstructured.Unstructured{Object: object})
	if len(unused) > 0 {
		result.Note = fmt.Sprintf("%s does not declare the arguments %q, so they are left out", order.Template, unused)
	}
	return result, err
}

func (c *Client) analysisTemplate(ctx context.Context, namespace string, ref analysis.Ref) (*v1alpha1.AnalysisTemplate, error) {
	resource := AnalysisTemplates
	if ref.Cluster {
		resource, namespace = ClusterAnalysisTemplates, ""
	}
	raw, err := c.api.Resource(resource).Namespace(namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	var template v1alpha1.AnalysisTemplate // Both kinds have this shape.
	if err := quantity.FromUnstructured(raw.Object, &template); err != nil {
		return nil, refuse("read %s: %w", ref, err)
	}
	return &template, nil
}

func planRun(order RunOrder, inherited metav1.ObjectMeta, templates analysis.Templates) (_ *v1alpha1.AnalysisRun, unused []string, _ error) {
	spec, err := analysis.Build(templates, []analysis.Ref{order.Template}, order.Args, nil, nil)
	if err != nil {
		return nil, nil, refusal{err}
	}
	run := &v1alpha1.AnalysisRun{Spec: spec}
	run.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("AnalysisRun"))
	if run.Name = order.Name; run.Name == "" {
		if run.GenerateName = order.GenerateName; run.GenerateName == "" {
			run.GenerateName = order.Template.Name + "-"
		}
	}
	run.Labels, run.Annotations = maps.Clone(inherited.Labels), maps.Clone(inherited.Annotations)
	delete(run.Annotations, corev1.LastAppliedConfigAnnotation)
	if order.InstanceID != "" {
		metav1.SetMetaDataLabel(&run.ObjectMeta, v1alpha1.InstanceIDLabel, order.InstanceID)
	}
	declared := map[string]bool{}
	for _, arg := range spec.Args {
		declared[arg.Name] = true
	}
	for _, arg := range order.Args {
		if !declared[arg.Name] {
			unused = append(unused, arg.Name)
		}
	}
	return run, unused, nil
}
