package sandboxtest

import (
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ServiceAccount creates one, with no rights, and returns its name in the audit log and a token for it.
func (c *Cluster) ServiceAccount(t testing.TB, namespace, name string) (user, token string) {
	t.Helper()
	accounts := c.Client.CoreV1().ServiceAccounts(namespace)
	if _, err := accounts.Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{}); err != nil {
		t.Fatalf("create a service account: %v", err)
	}
	issued, err := accounts.CreateToken(t.Context(), name, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		t.Fatalf("get a token for the service account %s: %v", name, err)
	}
	return "system:serviceaccount:" + namespace + ":" + name, issued.Status.Token
}
