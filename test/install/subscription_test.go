package install

import (
	"fmt"
	"path/filepath"
	"testing"
)

const subscriptions = "../../deploy/olm/subscriptions/"

// Left to itself the operator spreads out, so only the Subscription can put both replicas on one node.
func TestExampleSubscriptionsPlaceTheOperator(t *testing.T) {
	s := newSite(t, allNodes...)
	databases := s.cluster.Namespace(t)
	examples := []struct {
		file, node string
		prepare    func()
	}{
		{"named-node.yaml", "node-2", func() {}},
		{"one-architecture.yaml", "node-4", func() { s.open("node-1", "node-3", "node-4") }},
		{"off-labelled-nodes.yaml", "node-1", func() {
			s.open(allNodes...)
			s.kubectl("label", "nodes", "node-2", "node-3", "node-4", "example.com/spot=true")
		}},
		{"away-from-pods.yaml", "node-3", func() {
			var pods string
			for _, node := range []string{"node-1", "node-2", "node-4"} {
				pods += fmt.Sprintf("---\napiVersion: v1\nkind: Pod\nmetadata: {name: %s, labels: {app: database}}\nspec: {nodeName: %[1]s, containers: [{name: a, image: a}]}\n", node)
			}
			s.cluster.Apply(t, databases, pods)
		}},
	}
	if files, _ := filepath.Glob(subscriptions + "*"); len(files) != len(examples) {
		t.Errorf("%d of the examples %v are tested", len(examples), files)
	}
	for _, example := range examples {
		example.prepare()
		if r := s.outrigger("install", "--image", image, "--operator-only", "--subscription", subscriptions+example.file, limit); r.stderr != "" {
			t.Errorf("%s: %s", example.file, r.stderr)
		}
		s.expectPods(operator, image, example.node, example.node)
	}
	if managers := s.kubectl("get", "rolloutmanagers", "--output=name"); managers != "" {
		t.Errorf("--operator-only made %s", managers)
	}

	s.refused("pass --subscription again", "install", "--image", image, limit)

	s.open("node-1")
	args := []string{"install", "--image", image, "--operator-only", "--subscription", subscriptions + "named-node.yaml"}
	s.outrigger(append(args, "--wait=false")...)
	s.kubectl("wait", "deployment", operator, "--for=jsonpath={.status.updatedReplicas}=1")
	s.refused("didn't match Pod's node affinity", append(args, "--timeout=3s")...)
}
