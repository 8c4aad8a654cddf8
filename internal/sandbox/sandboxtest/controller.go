package sandboxtest

import (
	"errors"
	"os/exec"
	"path/filepath"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/outrigger-cd/outrigger/internal/install"
	"github.com/outrigger-cd/outrigger/internal/sandbox"
)

// StartController runs "outrigger controller" on free loopback ports, and does not wait for it.
func StartController(t testing.TB, name string, env []string, args ...string) *Process {
	t.Helper()
	cmd := exec.Command(Binary(t), append([]string{"controller", "--bind-address=127.0.0.1", "--metricsPort=0", "--healthzPort=0"}, args...)...)
	cmd.Env = env
	return StartProcess(t, name, cmd)
}

// ExpectNoRefusal fails the test, at its end, if RBAC has refused the process anything.
func (p *Process) ExpectNoRefusal() {
	p.t.Cleanup(func() {
		if refused := p.Logged("is forbidden: User"); refused != "" {
			p.t.Errorf("the shipped rules are not enough for %s:\n%s", p.name, refused)
		}
	})
}

// ControllerKubeconfig returns the path of a kubeconfig with the shipped rules, and no others, of a controller
// that runs in the namespace and manages the whole cluster. A cluster can have one.
func (c *Cluster) ControllerKubeconfig(t testing.TB, namespace string) string {
	t.Helper()
	const name = "outrigger"
	config := c.Config()
	_, config.BearerToken = c.ServiceAccount(t, namespace, name)
	everywhere, own := install.ControllerRules(false)
	ctx, rbac, meta := t.Context(), c.Client.RbacV1(), metav1.ObjectMeta{Name: name}
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: name, Namespace: namespace}}
	var errs [5]error
	_, errs[0] = rbac.ClusterRoles().Create(ctx, &rbacv1.ClusterRole{ObjectMeta: meta, Rules: everywhere}, metav1.CreateOptions{})
	_, errs[1] = rbac.ClusterRoleBindings().Create(ctx,
		&rbacv1.ClusterRoleBinding{ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: name}, Subjects: subjects}, metav1.CreateOptions{})
	_, errs[2] = rbac.Roles(namespace).Create(ctx, &rbacv1.Role{ObjectMeta: meta, Rules: own}, metav1.CreateOptions{})
	_, errs[3] = rbac.RoleBindings(namespace).Create(ctx,
		&rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: name}, Subjects: subjects}, metav1.CreateOptions{})
	path := filepath.Join(c.Dir(), "controller-kubeconfig")
	errs[4] = sandbox.WriteKubeconfig(path, config)
	if err := errors.Join(errs[:]...); err != nil {
		t.Fatalf("grant the shipped rules: %v", err)
	}
	return path
}
