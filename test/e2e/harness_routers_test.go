//go:build linux

package e2e

import (
	"context"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/jsonpath"

	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

// probe is part of a stored object: its "group/version/resource/name", and a JSONPath template.
type probe struct{ object, template string }

func (s *space) readProbe(ctx context.Context, p probe) (string, error) {
	client, err := dynamic.NewForConfig(s.cluster.Config())
	if err != nil {
		return "", err
	}
	parts := strings.Split(p.object, "/")
	object, err := client.Resource(schema.GroupVersionResource{Group: parts[0], Version: parts[1], Resource: parts[2]}).
		Namespace(s.namespace).Get(ctx, parts[3], metav1.GetOptions{})
	if err != nil {
		return "", err
	}
	path := jsonpath.New(p.object).AllowMissingKeys(true)
	if err := path.Parse(p.template); err != nil {
		s.t.Fatal(err)
	}
	var text strings.Builder
	err = path.Execute(&text, object.Object)
	return text.String(), err
}

func (s *space) checkProbe(ctx context.Context, p probe, want string) error {
	got, err := s.readProbe(ctx, p)
	if err != nil {
		return err
	}
	return sandboxtest.Expect(got == want, "it is %q", got)
}

func (s *space) awaitProbe(p probe, want string) {
	s.t.Helper()
	s.eventually(fmt.Sprintf("%s of %s to be %q", p.template, p.object, want), func(ctx context.Context) error { return s.checkProbe(ctx, p, want) })
}

// awaitSilence waits for a spell without writes, longer than the controller's wait after one.
func (s *space) awaitSilence(proxy *sandboxtest.Proxy) {
	s.t.Helper()
	const spell = 1500 * time.Millisecond
	count, since := 0, time.Now()
	s.eventually("the controller to stop writing", func(context.Context) error {
		writes := proxy.Writes("leases")
		if len(writes) != count {
			count, since = len(writes), time.Now()
		}
		return sandboxtest.Expect(time.Since(since) > spell, "its last writes were %+v", writes[max(0, count-3):])
	})
}
