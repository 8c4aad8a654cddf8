//go:build linux

// Package chart installs the Helm chart with the real helm on three real control planes. The controller's pods
// run as processes, with the rights that the chart gives them. The harness_*_test.go files are the harness.
package chart

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
	"github.com/outrigger-cd/outrigger/internal/shard"
)

// story is what one stage leaves for the next. A control plane takes too long to start for each to have its own.
type story struct {
	// ctx lasts for the whole story.
	ctx              context.Context
	home, east, west site
	fleets           []*fleet
}

func TestChart(t *testing.T) {
	s := &story{ctx: t.Context(), home: site{name: "home"}, east: site{name: "east"}, west: site{name: "west"}}
	var starts sync.WaitGroup
	for _, site := range []*site{&s.home, &s.east, &s.west} {
		starts.Go(func() {
			site.Cluster = sandboxtest.Start(t, sandbox.Options{Nodes: 2, Image: sandboxtest.Repository})
			site.PrintPodLogsOnFailure(t, namespace)
			// West keeps the sandbox's, as a cluster would whose CRDs are not Helm's.
			if site != &s.west {
				site.RunKubectl(t, "delete", "crd", "--all")
			}
		})
	}
	if starts.Wait(); t.Failed() {
		return
	}
	for _, stage := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"a Deployment", s.deployment},
		{"a StatefulSet over three clusters", s.statefulSet},
		{"fewer replicas", s.fewerReplicas},
		{"a change of kind", s.changeOfKind},
		{"a rollback", s.rollback},
		{"an uninstall", s.uninstall},
	} {
		if !t.Run(stage.name, stage.run) {
			return
		}
	}

	var stages sync.WaitGroup
	stages.Go(func() {
		t.Run("a reinstall with bad pods", s.reinstall)
		t.Run("two namespaced releases", s.namespaced)
	})
	stages.Go(func() { t.Run("from argo-helm with its CRDs", func(t *testing.T) { migrate(t, s.fleets[1], true) }) })
	stages.Go(func() {
		t.Run("from argo-helm without its CRDs", func(t *testing.T) { migrate(t, s.fleets[2], false) })
	})
	stages.Wait()
}

func (s *story) deployment(t *testing.T) {
	older := t.TempDir()
	must(t, os.CopyFS(older, os.DirFS(chartDir)))
	crd := filepath.Join(older, "generated/crds/rollouts.argoproj.io.yaml")
	spec, err := os.ReadFile(crd)
	must(t, err)
	must(t, os.WriteFile(crd, bytes.ReplaceAll(spec, []byte(" drainSeconds:"), []byte(" formerSeconds:")), 0o600))

	s.home.RunKubectl(t, "create", "namespace", namespace)
	s.home.RunKubectl(t, "label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted")
	const hard = "controller.podAntiAffinityPreset=hard"
	s.home.deploy(t, "install", older, "--set", hard, "--wait")
	s.home.awaitController(t, "ReplicaSet", 2, 1)
	wantEqual(t, "the older CRD has the field", false, s.home.hasOurCRD(t))
	web := app{s.home, "default", "on-deployment"}
	pause(t, web)

	// With two nodes, this ends only if an old pod goes before a new one comes.
	s.home.deploy(t, "upgrade", chartDir, "--set", hard, "--set", "controller.image.tag=next", "--wait")
	s.home.awaitPods(t, "two new pods on two nodes", func(pods []corev1.Pod) bool {
		return len(pods) == 2 && pods[0].Spec.NodeName != pods[1].Spec.NodeName &&
			!slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return !strings.HasSuffix(pod.Spec.Containers[0].Image, ":next") })
	})
	wantEqual(t, "the upgraded CRD has the field", true, s.home.hasOurCRD(t))
	promote(t, web)

	stored, err := s.home.Client.CoreV1().Secrets(namespace).Get(t.Context(), "sh.helm.release.v1."+release+".v2", metav1.GetOptions{})
	must(t, err)
	if size := len(stored.Data["release"]); size > corev1.MaxSecretSize*9/10 {
		t.Errorf("the stored release is %d bytes, which leaves too little of a Secret for users' values", size)
	} else {
		t.Logf("the stored release is %d bytes", size)
	}
	s.home.helm(t, "uninstall", release)
}

// hasOurCRD looks for one of Outrigger's additions.
func (s site) hasOurCRD(t *testing.T) bool {
	t.Helper()
	crd, err := s.Client.Discovery().RESTClient().Get().AbsPath("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/rollouts.argoproj.io").DoRaw(t.Context())
	must(t, err)
	return bytes.Contains(crd, []byte(`"drainSeconds":`))
}

func (s *story) statefulSet(t *testing.T) {
	term, script := openTerminal(t, s.home, s.east, s.west), commands(t, "helm.md")["Many clusters"]
	term.run(t, script, "SERVER="+s.east.Config().Host)
	term.run(t, strings.NewReplacer("east", "west", "--set ", "--set installCRDs=false,").Replace(script), "SERVER="+s.west.Config().Host)
	s.home.deploy(t, "install", chartDir, "--set", "controller.kind=StatefulSet,controller.replicaCount=3,controller.clusterSecrets=true", "--wait")
	s.home.awaitController(t, "StatefulSet", 3, 3)

	apps := []app{{s.east, "default", "web"}, {s.west, "default", "web"}}
	for i := range 3 {
		apps = append(apps, s.home.appOnShard(i, 3))
	}
	pause(t, apps...)
	promote(t, apps...)
	for _, site := range []site{s.home, s.east, s.west} {
		s.fleets = append(s.fleets, site.launchFleet(s.ctx, t))
	}
}

func (s site) appOnShard(index, count int) app {
	for i := 0; ; i++ {
		if name := fmt.Sprint("web-", i); shard.Of("default/"+name, count) == index {
			return app{s, "default", name}
		}
	}
}

func (s *story) fewerReplicas(t *testing.T) {
	s.home.deploy(t, "upgrade", chartDir, "--reuse-values", "--set", "controller.replicaCount=2", "--wait")
	s.home.awaitController(t, "StatefulSet", 2, 2)
	requireServed(t, s.fleets...)
}

func (s *story) changeOfKind(t *testing.T) {
	s.home.deploy(t, "upgrade", chartDir, "--reuse-values", "--set", "controller.kind=Deployment,controller.sharding=dynamic", "--wait")
	s.home.awaitController(t, "ReplicaSet", 2, 2)
	wantEqual(t, "what is left of the StatefulSet", "", s.home.kubectl(t, "get", "statefulsets,services", "--output", "name"))
	requireServed(t, s.fleets...)
}

func (s *story) rollback(t *testing.T) {
	s.home.helm(t, "rollback", release, "1", "--wait")
	s.home.awaitController(t, "StatefulSet", 3, 3)
	requireServed(t, s.fleets...)
}

func (s *story) uninstall(t *testing.T) {
	s.home.helm(t, "uninstall", release)
	s.home.awaitPods(t, "the controller to go", func(pods []corev1.Pod) bool { return len(pods) == 0 })
	for i, site := range []site{s.home, s.east, s.west} {
		if site != s.home {
			site.helm(t, "uninstall", release)
		}
		site.requireCRDs(t)
		s.fleets[i].requireUntouched(t)
	}
}

func (s site) requireCRDs(t *testing.T) {
	t.Helper()
	wantEqual(t, "the deletion times of the CRDs in "+s.name, strings.Repeat("[]", 5), s.RunKubectl(t, "get", "crd",
		"rollouts.argoproj.io", "experiments.argoproj.io", "analysisruns.argoproj.io", "analysistemplates.argoproj.io", "clusteranalysistemplates.argoproj.io",
		"--output", "jsonpath={range .items[*]}[{.metadata.deletionTimestamp}]{end}"))
}

func (s *story) reinstall(t *testing.T) {
	s.home.deploy(t, "install", chartDir, "--set", "installCRDs=false,controller.kind=StatefulSet,controller.extraArgs={--no-such-flag}")
	s.home.awaitPods(t, "both pods to crash", func(pods []corev1.Pod) bool {
		return len(pods) == 2 && !slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
			return len(pod.Status.ContainerStatuses) == 0 || pod.Status.ContainerStatuses[0].RestartCount == 0
		})
	})
	s.home.deploy(t, "upgrade", chartDir, "--set", "installCRDs=false,controller.kind=StatefulSet")
	s.home.awaitController(t, "StatefulSet", 2, 2)
	requireServed(t, s.fleets[0])
	promote(t, s.fleets[0].paused)
	s.home.helm(t, "uninstall", release)
	s.home.awaitPods(t, "the controller to go", func(pods []corev1.Pod) bool { return len(pods) == 0 })
}

func (s *story) namespaced(t *testing.T) {
	var apps []app
	for _, team := range []string{"shop", "billing"} {
		s.home.PrintPodLogsOnFailure(t, team)
		s.home.deploy(t, "install", chartDir, "--namespace", team, "--create-namespace", "--set", "clusterInstall=false,installCRDs=false,controller.replicas=1")
		apps = append(apps, app{s.home, team, "web"})
	}
	pause(t, apps...)
	promote(t, apps...)
}
