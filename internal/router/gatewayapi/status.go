package gatewayapi

import (
	"cmp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/tree"
)

// confirmation goes by the parents that the route has now, since nobody updates what a former one left
// in the status. One that does not accept the route sends it no traffic, so it has no say either.
func confirmation(object *unstructured.Unstructured) router.Confirmation {
	current := map[parent]bool{}
	for _, ref := range specOf(object).List("parentRefs") {
		current[parentOf(ref, object.GetNamespace())] = true
	}
	result := router.Unreported
	for _, report := range tree.Node(object.Object).Child("status").List("parents") {
		observed, refused := verdict(report)
		switch {
		case observed == 0 || !current[parentOf(report.Child("parentRef"), object.GetNamespace())]:
		case observed < object.GetGeneration():
			return router.Pending
		case !refused:
			result = router.Confirmed
		}
	}
	return result
}

// verdict returns the generation that a parent has judged, or 0 if it does not say.
func verdict(report tree.Node) (observed int64, refused bool) {
	for _, condition := range report.List("conditions") {
		generation := condition.Int("observedGeneration", 0)
		if condition.Text("type") == "Accepted" && generation > 0 {
			return generation, condition.Text("status") == "False"
		}
		observed = max(observed, generation)
	}
	return observed, false
}

type parent struct {
	group, kind, namespace, name, section string
	port                                  int64
}

func parentOf(ref tree.Node, namespace string) parent {
	p := parent{
		group: group, kind: cmp.Or(ref.Text("kind"), "Gateway"),
		namespace: cmp.Or(ref.Text("namespace"), namespace), name: ref.Text("name"),
		section: ref.Text("sectionName"), port: ref.Int("port", 0),
	}
	// An empty group is the core one, as for a Service in a mesh.
	if _, set := ref["group"]; set {
		p.group = ref.Text("group")
	}
	return p
}
