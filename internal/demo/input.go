package demo

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/manifest"
)

var (
	rolloutKind   = schema.GroupKind{Group: v1alpha1.GroupVersion.Group, Kind: "Rollout"}
	serviceKind   = schema.GroupKind{Kind: "Service"}
	namespaceKind = schema.GroupKind{Kind: "Namespace"}
)

// input is what the demo was given, checked and made ready to play.
type input struct {
	subjects  []*subject
	templates []template
	// standIns means that the templates are the user's, and pass whatever the pods do.
	standIns bool
	// others are the rest of the objects. services are those of them that are Services, decoded.
	others   []manifest.Document
	services map[types.NamespacedName]*corev1.Service
	pace     pace
	acts     []act
	// notes tell of each way in which what is played differs from what was written.
	notes []string
}

// subject is one Rollout, to be taken from one version to the next.
type subject struct {
	key           types.NamespacedName
	before, after *version
	// change says in words what is new.
	change string
	// podSelector matches the pods of both versions, and no others.
	podSelector string
}

type version struct {
	rollout *v1alpha1.Rollout
	source  manifest.Document
}

func (s *subject) String() string {
	if s.key.Namespace == corev1.NamespaceDefault {
		return s.key.Name
	}
	return s.key.String()
}

func (s *subject) versions() []*version { return []*version{s.before, s.after} }

func readInput(files []string, stdin io.Reader) (*input, error) {
	if len(files) == 0 {
		return builtInInput()
	}
	documents, err := manifest.Read(files, stdin)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(documents, func(d manifest.Document) bool { return kindOf(d) == rolloutKind }) {
		return nil, noRollout(files, documents)
	}
	in, err := newInput(documents, annotate)
	if err == nil {
		in.standInForProviders()
	}
	return in, err
}

func noRollout(files []string, documents []manifest.Document) error {
	where := strings.Join(files, ", ")
	if where == "-" {
		where = "standard input"
	}
	if len(documents) == 0 {
		return fmt.Errorf("no Kubernetes objects in %s", where)
	}
	var kinds []string
	for _, d := range documents {
		kinds = append(kinds, d.Object.GetAPIVersion()+" "+d.Object.GetKind())
	}
	slices.Sort(kinds)
	return fmt.Errorf("no %s Rollout in %s, only: %s", v1alpha1.GroupVersion, where, strings.Join(slices.Compact(kinds), ", "))
}

func newInput(documents []manifest.Document, revise reviser) (*input, error) {
	in := &input{acts: plainActs, services: map[types.NamespacedName]*corev1.Service{}}
	var errs []error
	for _, d := range documents {
		switch kindOf(d) {
		case rolloutKind:
			errs = append(errs, in.addRollout(d))
		case templateKind, clusterTemplateKind:
			errs = append(errs, in.addTemplate(d))
		case runKind:
			in.note(d, "left out, because it would call its providers.")
		default:
			errs = append(errs, in.addOther(d))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if err := in.check(); err != nil {
		return nil, err
	}
	in.adapt(revise)
	return in, nil
}

func (in *input) addRollout(d manifest.Document) error {
	ro, err := decodeRollout(d)
	if err != nil {
		return err
	}
	v := &version{rollout: ro, source: d}
	i := slices.IndexFunc(in.subjects, func(s *subject) bool { return s.key == keyOf(d) })
	if i < 0 {
		in.subjects = append(in.subjects, &subject{key: keyOf(d), before: v})
		return nil
	}

	s := in.subjects[i]
	switch latest := cmp.Or(s.after, s.before); {
	case equality.Semantic.DeepEqual(latest.rollout.Spec.Template, ro.Spec.Template):
		in.note(d, "has the same pod template as at %s:%d, so it replaces that one and is not a new version.", latest.source.File, latest.source.Line)
		*latest = *v
	case s.after != nil:
		return errorAt(d, "spec.template", errors.New("this is a third version; the demo shows one release, so give it one or two"))
	case !equality.Semantic.DeepEqual(s.before.rollout.Spec.Selector, ro.Spec.Selector):
		return errorAt(d, "spec.selector", fmt.Errorf("differs from the first version's at %s:%d, but a selector cannot change", latest.source.File, latest.source.Line))
	default:
		s.after = v
	}
	return nil
}

// addOther lets a later copy of an object replace an earlier one, as kubectl apply would.
func (in *input) addOther(d manifest.Document) error {
	if kindOf(d) == serviceKind {
		service, err := decodeStrictly[corev1.Service](d)
		if err != nil {
			return err
		}
		service.Namespace = keyOf(d).Namespace
		in.services[keyOf(d)] = service
	}
	in.others = slices.DeleteFunc(in.others, func(earlier manifest.Document) bool {
		return d.Object.GetName() != "" && kindOf(earlier) == kindOf(d) && keyOf(earlier) == keyOf(d)
	})
	in.others = append(in.others, d)
	return nil
}

func (in *input) servicesIn(namespace string) []*corev1.Service {
	var services []*corev1.Service
	for key, service := range in.services {
		if key.Namespace == namespace {
			services = append(services, service)
		}
	}
	slices.SortFunc(services, func(a, b *corev1.Service) int { return cmp.Compare(a.Name, b.Name) })
	return services
}

func (in *input) note(d manifest.Document, format string, args ...any) {
	if note := noteOn(d, format, args...); !slices.Contains(in.notes, note) {
		in.notes = append(in.notes, note)
	}
}

func kindOf(d manifest.Document) schema.GroupKind { return d.Object.GroupVersionKind().GroupKind() }

func keyOf(d manifest.Document) types.NamespacedName {
	return types.NamespacedName{Namespace: cmp.Or(d.Object.GetNamespace(), corev1.NamespaceDefault), Name: d.Object.GetName()}
}

func errorAt(d manifest.Document, field string, err error) error {
	return &manifest.Error{File: d.File, Line: d.Line, Object: d.String(), Field: field, Err: err}
}

func noteOn(d manifest.Document, format string, args ...any) string {
	return errorAt(d, "", fmt.Errorf(format, args...)).Error()
}
