//go:build linux

package e2e

import "testing"

// requireUntouched holds only once a controller has had reason to act: first let it finish something newer.
func (a *app) requireUntouched() {
	a.t.Helper()
	current, err := a.state(a.t.Context())
	if err != nil {
		a.t.Fatal(err)
	}
	if sets := a.replicaSets(); current.Status.ObservedGeneration != "" || len(sets) > 0 {
		a.t.Fatalf("%s has %d ReplicaSets and the status %+v", a.name, len(sets), current.Status)
	}
}

func TestInstanceIDPartitionsRollouts(t *testing.T) {
	t.Parallel()
	const blue = "argo-rollouts.argoproj.io/controller-instance-id: blue"
	s := newSpace(t)
	s.createServices("stable", "canary")
	first := s.startController("--instance-id=blue")
	first.AwaitLog(`msg=Leading lease=` + s.namespace + `/argo-rollouts-controller-lock-blue `)
	plain := s.newApp(manifest{name: "plain", strategy: noSteps})
	plain.release("v1")
	labelled := s.deploy(manifest{labels: blue, strategy: canaryWithServices})
	s.awaitService("stable", labelled.hashOf("v1"))
	plain.requireUntouched()
	first.Stop()

	// This one sees a Service that is managed by a Rollout that it does not see.
	waiting := s.newApp(manifest{name: "waiting", labels: blue, strategy: noSteps})
	waiting.release("v1")
	s.startController()
	plain.awaitHealthy("v1")
	waiting.requireUntouched()
	if err := s.checkService(t.Context(), "stable", labelled.hashOf("v1")); err != nil {
		t.Errorf("the other instance's Service: %v", err)
	}

	s.kubectl("label", "rollout", waiting.name, "argo-rollouts.argoproj.io/controller-instance-id-")
	waiting.awaitHealthy("v1")
}

func TestNamespacedLeavesOtherNamespacesAlone(t *testing.T) {
	t.Parallel()
	home, elsewhere := newSpace(t), newSpace(t)
	outside := elsewhere.newApp(manifest{strategy: noSteps})
	outside.release("v1")
	// With full rights, so that only the flag keeps it in.
	startProcess(t, []string{"KUBECONFIG=" + home.cluster.Kubeconfig()}, "--namespaced", "--namespace", home.namespace, "--leader-elect", "false")
	home.deploy(manifest{strategy: noSteps})
	outside.requireUntouched()
}
