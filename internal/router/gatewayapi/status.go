package gatewayapi

import (
	"cmp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/outrigger-cd/outrigger/internal/router"
	"github.com/outrigger-cd/outrigger/internal/router/tree"
)

// confirmation goes by the parents that the route has now, and by the latest report for each, since nobody
// updates what a former parent or controller left in the status. A parent that refuses the route has no
// say while another accepts it. If all refuse, one may still be serving an earlier version.
func confirmation(object *unstructured.Unstructured) router.Confirmation {
	type report struct {
		observed int64
		refused  bool
	}
	latest := map[parent]report{}
	for _, ref := range specOf(object).List("parentRefs") {
		latest[parentOf(ref, object.GetNamespace())] = report{}
	}
	for _, entry := range tree.Node(object.Object).Child("status").List("parents") {
		p := parentOf(entry.Child("parentRef"), object.GetNamespace())
		if observed, refused := verdict(entry); observed > latest[p].observed {
			if _, current := latest[p]; current {
				latest[p] = report{observed, refused}
			}
		}
	}

	var accepted, refused bool
	for _, r := range latest {
		switch caughtUp := r.observed >= object.GetGeneration(); {
		case r.observed == 0:
		case r.refused:
			refused = refused || caughtUp
		case !caughtUp:
			return router.Pending
		default:
			accepted = true
		}
	}
	switch {
	case accepted:
		return router.Confirmed
	case refused:
		return router.Pending
	}
	return router.Unreported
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
