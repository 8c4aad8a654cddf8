package installer

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/install"
)

// The operator's variables that bear on an install.
const (
	modeVariable          = "NAMESPACE_SCOPED_ARGO_ROLLOUTS"
	allowListVariable     = "CLUSTER_SCOPED_ARGO_ROLLOUTS_NAMESPACES"
	upstreamImageVariable = "ARGO_ROLLOUTS_IMAGE"
)

func (p *Plan) subscribe(deployment *unstructured.Unstructured) (err error) {
	s := p.Subscription
	if s == nil || s.Config == nil {
		return nil
	}
	if p.Warnings, err = s.Apply(deployment); err != nil {
		return err
	}
	if namespace := s.Object.GetNamespace(); namespace != "" && namespace != p.Namespace {
		p.warnf("metadata.namespace", "OLM would install into %s, but this install goes into %s; --namespace chooses", namespace, p.Namespace)
	}
	p.checkVariables()
	deployment.SetAnnotations(with(deployment.GetAnnotations(), subscriptionAnnotation, s.String()))
	return p.checkMounts()
}

func (p *Plan) warnf(field, format string, args ...any) {
	p.Warnings = append(p.Warnings, p.Subscription.ErrorAt(field, fmt.Sprintf(format, args...)))
}

// checkVariables warns about those that work against the command line.
func (p *Plan) checkVariables() {
	if image, field := p.imageVariable(); field != "" && image.Value != p.Image {
		p.warnf(field, "%s wins over --image for the controller; remove it to run %s", image.Name, p.Image)
	}
	if p.OperatorOnly || p.namespaceScoped() {
		return
	}
	if mode, field := p.variable(modeVariable); mode.ValueFrom != nil {
		p.warnf(field, "the value of %s is not known here, so a new RolloutManager is cluster-scoped; if it is true, write that as a value", modeVariable)
	}
	list, field := p.variable(allowListVariable)
	var allowed []string
	for namespace := range strings.SplitSeq(list.Value, ",") {
		if namespace = strings.TrimSpace(namespace); namespace != "" {
			allowed = append(allowed, namespace)
		}
	}
	if allowed != nil && !slices.Contains(allowed, p.Namespace) {
		p.warnf(field, "%s lacks %s, so the operator refuses a RolloutManager there; add it, or pass --namespace or --operator-only", allowListVariable, p.Namespace)
	}
}

// checkMounts fails early on what the API server would reject only after the CRDs were replaced.
func (p *Plan) checkMounts() error {
	config := p.Subscription.Config
	volumes := slices.Concat(config.Volumes, install.OperatorDeployment(install.OperatorOptions{}).Spec.Template.Spec.Volumes)
	for i, mount := range config.VolumeMounts {
		if !slices.ContainsFunc(volumes, func(volume corev1.Volume) bool { return volume.Name == mount.Name }) {
			return p.Subscription.ErrorAt(fmt.Sprintf("spec.config.volumeMounts[%d].name", i),
				fmt.Sprintf("the operator has no volume %q; add it to spec.config.volumes", mount.Name))
		}
	}
	return nil
}

// variable returns the Subscription's last entry for one of the operator's variables, and its field, which
// is empty if there is none.
func (p *Plan) variable(name string) (last corev1.EnvVar, field string) {
	if p.Subscription != nil && p.Subscription.Config != nil {
		for i, variable := range p.Subscription.Config.Env {
			if variable.Name == name {
				last, field = variable, fmt.Sprintf("spec.config.env[%d]", i)
			}
		}
	}
	return last, field
}

func (p *Plan) namespaceScoped() bool {
	mode, _ := p.variable(modeVariable)
	return strings.EqualFold(mode.Value, "true")
}

// imageVariable is variable for the one that the operator takes the controller's image from.
func (p *Plan) imageVariable() (corev1.EnvVar, string) {
	if image, field := p.variable(upstreamImageVariable); image.Value != "" || image.ValueFrom != nil {
		return image, field
	}
	return p.variable(install.ImageVariable)
}

// controllerImage returns the image that the operator will give the controller, if that is known.
func (p *Plan) controllerImage(spec v1alpha1.RolloutManagerSpec) string {
	if spec.Image != "" || spec.Version != "" {
		return ""
	}
	if image, field := p.imageVariable(); field != "" {
		return image.Value
	}
	return p.Image
}
