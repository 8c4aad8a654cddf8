package install

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// app is the Rollout of testdata/app.yaml.
type app struct {
	site
	namespace string
}

func (s site) newApp() app {
	s.Helper()
	a := app{s, s.cluster.Namespace(s)}
	a.apply("shop:1")
	a.completes("shop:1")
	return a
}

func (a app) apply(image string) {
	a.Helper()
	a.cluster.Apply(a, a.namespace, strings.Replace(read(a.T, "testdata/app.yaml"), "shop:1", image, 1))
}

// state reads like "Paused at 1: shop:1 shop:1 shop:1 shop:2", with the pods' identities beside it.
func (a app) state(ctx context.Context) (state string, identities []string, err error) {
	body, err := a.cluster.Client.Discovery().RESTClient().Get().AbsPath("/apis/argoproj.io/v1alpha1/namespaces", a.namespace, "rollouts/shop").DoRaw(ctx)
	if err != nil {
		return "", nil, err
	}
	var rollout v1alpha1.Rollout
	if err := json.Unmarshal(body, &rollout); err != nil {
		return "", nil, err
	}
	pods, err := a.cluster.Client.CoreV1().Pods(a.namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return "", nil, err
	}
	var images []string
	for _, pod := range pods.Items {
		images = append(images, pod.Spec.Containers[0].Image)
		identities = append(identities, fmt.Sprint(pod.Name, " ", pod.UID, " ", pod.DeletionTimestamp))
	}
	slices.Sort(images)
	step := int32(-1)
	if index := rollout.Status.CurrentStepIndex; index != nil {
		step = *index
	}
	return fmt.Sprintf("%s at %d: %s", rollout.Status.Phase, step, strings.Join(images, " ")), identities, nil
}

func (a app) reaches(want string) (identities []string) {
	a.Helper()
	sandboxtest.Eventually(a, want, func(ctx context.Context) (err error) {
		var got string
		if got, identities, err = a.state(ctx); err == nil && got != want {
			err = fmt.Errorf("it is %s", got)
		}
		return err
	})
	return identities
}

func (a app) completes(image string) {
	a.Helper()
	a.reaches("Healthy at 5:" + strings.Repeat(" "+image, 4))
}

// pauseRelease takes a release to its pause, and returns a check that it is still there with the same pods.
func (a app) pauseRelease(from, to string) (untouched func(after string)) {
	a.Helper()
	a.apply(to)
	paused := "Paused at 1:" + strings.Repeat(" "+from, 3) + " " + to
	before := a.reaches(paused)
	return func(after string) {
		a.Helper()
		if state, now, err := a.state(a.Context()); err != nil || state != paused || !slices.Equal(now, before) {
			a.Fatalf("after %s the release is %s with the pods %v (error: %v)\nwant %s with %v", after, state, now, err, paused, before)
		}
	}
}

func (a app) promote() {
	a.Helper()
	a.cluster.RunKubectl(a, "--namespace", a.namespace, "patch", "rollout", "shop", "--subresource=status", "--type=merge", `--patch={"status":{"pauseConditions":null}}`)
}
