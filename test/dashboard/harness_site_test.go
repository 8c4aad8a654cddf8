//go:build linux

package dashboard

import (
	"crypto/rand"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/outrigger-cd/outrigger/internal/install"
	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
)

const sessionSecret = "session"

// A person's rights.
var (
	viewer = []rbacv1.PolicyRule{{
		APIGroups: []string{"", "apps", "batch", "policy", "argoproj.io", "coordination.k8s.io", "events.k8s.io", "gateway.networking.k8s.io", "networking.k8s.io"},
		Resources: []string{"*"}, Verbs: []string{"get", "list", "watch"},
	}}
	releaser = []rbacv1.PolicyRule{viewer[0], {APIGroups: []string{"argoproj.io"}, Resources: []string{"rollouts", "rollouts/status"}, Verbs: []string{"patch"}}}
)

// secretText matches a JWT, and the issuer's secrets.
var secretText = regexp.MustCompile(`eyJ[\w-]{8}|(code|refresh)-[A-Z2-7]{26}|` + clientSecret)

// site is one install of the dashboard: a namespace, a ServiceAccount with the shipped rules, and an empty Secret.
type site struct {
	t         *testing.T
	cluster   *sandboxtest.Cluster
	namespace string
	// account is the server's user, and config its way to the API server.
	account string
	config  *rest.Config
	// env is added to the environment of the replicas.
	env []string
}

func newSite(t *testing.T) *site {
	t.Helper()
	s := &site{t: t, cluster: shared.Cluster(t)}
	s.namespace, s.config = s.cluster.Namespace(t), s.cluster.Config()
	s.account, s.config.BearerToken = s.cluster.ServiceAccount(t, s.namespace, install.ServerName)
	s.grant(s.account, metav1.NamespaceAll, install.ServerRules())
	s.grant(s.account, s.namespace, []rbacv1.PolicyRule{install.ServerSessionRule(sessionSecret)})
	_, err := s.cluster.Client.CoreV1().Secrets(s.namespace).Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: sessionSecret}}, metav1.CreateOptions{})
	s.must(err)
	return s
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// person returns a new user, who has no rights, and their token.
func (s *site) person(name string) (user, token string) {
	s.t.Helper()
	return s.cluster.ServiceAccount(s.t, s.namespace, name)
}

// grant gives a user, or "group:NAME", the rules in a namespace, or everywhere if that is empty.
func (s *site) grant(user, namespace string, rules []rbacv1.PolicyRule) (revoke func()) {
	s.t.Helper()
	ctx, rbac, meta := s.t.Context(), s.cluster.Client.RbacV1(), metav1.ObjectMeta{Name: "test-" + strings.ToLower(rand.Text())}
	_, err := rbac.ClusterRoles().Create(ctx, &rbacv1.ClusterRole{ObjectMeta: meta, Rules: rules}, metav1.CreateOptions{})
	s.must(err)
	role, subjects := rbacv1.RoleRef{Kind: "ClusterRole", Name: meta.Name}, []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: user}}
	if group, ok := strings.CutPrefix(user, "group:"); ok {
		subjects[0] = rbacv1.Subject{Kind: rbacv1.GroupKind, Name: group}
	}
	if namespace == metav1.NamespaceAll {
		_, err = rbac.ClusterRoleBindings().Create(ctx, &rbacv1.ClusterRoleBinding{ObjectMeta: meta, RoleRef: role, Subjects: subjects}, metav1.CreateOptions{})
	} else {
		_, err = rbac.RoleBindings(namespace).Create(ctx, &rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: role, Subjects: subjects}, metav1.CreateOptions{})
	}
	s.must(err)
	return func() { s.must(rbac.ClusterRoles().Delete(ctx, meta.Name, metav1.DeleteOptions{})) }
}

// process is a running outrigger. The test fails if a secret turns up in its output.
type process struct {
	*sandboxtest.Process
	// url is a dashboard's, without a final slash.
	url string
}

func (s *site) run(config *rest.Config, env []string, args ...string) *process {
	s.t.Helper()
	kubeconfig := filepath.Join(s.t.TempDir(), "kubeconfig")
	s.must(sandbox.WriteKubeconfig(kubeconfig, config))
	cmd := exec.Command(sandboxtest.Binary(s.t), args...)
	cmd.Env = append([]string{"KUBECONFIG=" + kubeconfig}, env...)
	p := &process{Process: sandboxtest.StartProcess(s.t, "outrigger "+args[0], cmd)}
	s.t.Cleanup(func() {
		if found := secretText.FindString(p.Log()); found != "" {
			s.t.Errorf("outrigger %s logged the secret %s", args[0], found)
		}
	})
	return p
}

// startServers starts replicas all at once, on free loopback ports, and returns when they listen.
func (s *site) startServers(count int, args ...string) []*process {
	s.t.Helper()
	env := append([]string{"POD_NAMESPACE=" + s.namespace, fmt.Sprint("OUTRIGGER_API_SERVER_REPLICAS=", count)}, s.env...)
	args = append([]string{"server", "--bind-address=127.0.0.1", "--port=0", "--session-secret=" + sessionSecret, "--recheck-interval=500ms", "--loglevel=debug"}, args...)
	replicas := make([]*process, count)
	for i := range replicas {
		replicas[i] = s.run(s.config, env, args...)
	}
	for _, replica := range replicas {
		replica.url = "http://" + replica.AwaitLog(`msg=Listening address=(\S+)`)[1]
	}
	return replicas
}

// startController manages the Rollouts of one namespace, with its Lease in the site's.
func (s *site) startController(namespace string, args ...string) *process {
	s.t.Helper()
	return s.run(s.cluster.Config(), []string{"POD_NAMESPACE=" + s.namespace},
		append([]string{"controller", "--namespaced", "--namespace=" + namespace, "--metricsPort=-1", "--healthzPort=-1"}, args...)...)
}
