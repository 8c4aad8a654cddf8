//go:build linux

package clusters

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/internal/install"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
	"github.com/outrigger-cd/outrigger/internal/shard"
)

// world is one test's install. Its id is its namespace in every cluster, and the instance id that keeps
// it apart from the other tests'.
type world struct {
	t                *testing.T
	id               string
	home, east, west *site
}

func newWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	w := &world{t: t, id: planes[0].Namespace(t)}
	w.home, w.east, w.west = &site{w, planes[0], w.id}, &site{w, planes[1], w.id}, &site{w, planes[2], w.id}
	w.east.createNamespace()
	w.west.createNamespace()
	w.home.grant("outrigger-cluster-secrets")
	w.home.grant("outrigger")
	return w
}

// account is the service account that the controller is, in each cluster.
func (w *world) account() string { return "system:serviceaccount:" + w.id + ":outrigger" }

// roles are the shipped rules, by the names that the tests grant them under.
var roles = map[string][]rbacv1.PolicyRule{
	"outrigger":                 install.Rules(install.Core, install.Router, install.Leases, install.PluginList),
	"outrigger-cluster-secrets": install.Rules(install.ClusterSecrets),
	"outrigger-lease":           install.Rules(install.Leases),
	"outrigger-lease-reader":    install.Rules(install.LeaseReader),
}

// data is a cluster Secret's content.
type data map[string]string

func (d data) with(key, value string) data {
	d[key] = value
	return d
}

// config takes the JSON members that give the credentials.
func config(ca []byte, credentials string) string {
	encoded, _ := json.Marshal(ca)
	return fmt.Sprintf(`{%s, "tlsClientConfig": {"caData": %s}}`, credentials, encoded)
}

func (w *world) putSecret(name string, content data) {
	w.t.Helper()
	secrets := w.home.Client.CoreV1().Secrets(w.id)
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"argocd.argoproj.io/secret-type": "cluster"}}, StringData: content}
	_, err := secrets.Create(w.t.Context(), secret, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		_, err = secrets.Update(w.t.Context(), secret, metav1.UpdateOptions{})
	}
	w.must(err)
}

func (w *world) deleteSecret(name string) {
	w.t.Helper()
	w.must(w.home.Client.CoreV1().Secrets(w.id).Delete(w.t.Context(), name, metav1.DeleteOptions{}))
}

// awaitCluster waits for exactly one shard to list the cluster with this problem, or with none if that
// is empty, and returns the shard.
func (w *world) awaitCluster(name, problem string) (owner shard.ShardReport) {
	w.t.Helper()
	w.eventually(fmt.Sprintf("the cluster %s to be listed with the problem %q", name, problem), func(ctx context.Context) error {
		report, err := w.home.election(ctx)
		if err != nil {
			return err
		}
		var problems []string
		for _, s := range report.Shards {
			for _, c := range s.Clusters {
				if c.Name == name {
					owner, problems = s, append(problems, c.Problem)
				}
			}
		}
		return sandboxtest.Expect(len(problems) == 1 && strings.Contains(problems[0], problem) && (problem != "" || problems[0] == ""), "the shards are %+v", report.Shards)
	})
	return owner
}

func (w *world) awaitEvent(secret, reason string) {
	w.t.Helper()
	w.eventually("the Event "+reason+" on the Secret "+secret, func(ctx context.Context) error {
		events, err := w.home.Client.CoreV1().Events(w.id).List(ctx, metav1.ListOptions{FieldSelector: "involvedObject.kind=Secret,involvedObject.name=" + secret})
		if err != nil {
			return err
		}
		return sandboxtest.Expect(slices.ContainsFunc(events.Items, func(e corev1.Event) bool { return e.Reason == reason }), "none of %d has that reason", len(events.Items))
	})
}

// requireUnspoken looks everywhere that the controller reports to.
func (w *world) requireUnspoken(p *replica, credentials ...string) {
	w.t.Helper()
	said := p.Log() + p.Get("/metrics") + w.home.RunKubectl(w.t, "get", "events,leases", "--namespace", w.id, "--output", "json")
	for i, credential := range credentials {
		if strings.Contains(said, credential) {
			w.t.Errorf("credential %d is in the log, the metrics, an Event or a Lease", i)
		}
	}
}

func (w *world) eventually(what string, check func(context.Context) error) {
	w.t.Helper()
	sandboxtest.Eventually(w.t, what, func(ctx context.Context) error {
		err := check(ctx)
		if err != nil {
			time.Sleep(100 * time.Millisecond) // Three control planes leave little for polling.
		}
		return err
	})
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}
