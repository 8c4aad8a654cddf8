//go:build linux

package sandbox_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/outrigger-cd/outrigger/internal/sandbox/programs"
)

func TestAPIServerEnforcesRBAC(t *testing.T) {
	cluster := shared.Cluster(t)
	namespace := cluster.Namespace(t)
	cluster.RunKubectl(t, "-n", namespace, "create", "serviceaccount", "powerless")
	token := cluster.RunKubectl(t, "-n", namespace, "create", "token", "powerless")

	for user, token := range map[string]string{"system:anonymous": "", "powerless": strings.TrimSpace(token)} {
		config := cluster.Config()
		config.BearerToken = token
		_, err := kubernetes.NewForConfigOrDie(config).CoreV1().Pods(namespace).List(t.Context(), metav1.ListOptions{})
		if !apierrors.IsForbidden(err) || !strings.Contains(err.Error(), user) {
			t.Errorf("got %v, want %s forbidden", err, user)
		}
	}
}

func TestEtcdIsClosedToOtherUsers(t *testing.T) {
	dir := shared.Cluster(t).Dir()
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the folder with the keys is not private: %v, %v", info, err)
	}

	cert, key := filepath.Join(dir, "etcd.crt"), filepath.Join(dir, "etcd.key")
	answers := func(url string, tls rest.TLSClientConfig) bool {
		tls.NextProtos = []string{"http/1.1"} // The peer port speaks nothing newer.
		client, err := rest.HTTPClientFor(&rest.Config{TLSClientConfig: tls})
		if err != nil {
			t.Fatal(err)
		}
		response, err := client.Get(url + "/version")
		if err != nil {
			return false
		}
		defer response.Body.Close()
		return response.StatusCode == http.StatusOK
	}
	ports := 0
	for _, arg := range processesUnder(dir)[programs.Etcd].args {
		if flag, url, _ := strings.Cut(arg, "="); strings.HasPrefix(flag, "--listen-") {
			ports++
			with := answers(url, rest.TLSClientConfig{CAFile: cert, CertFile: cert, KeyFile: key})
			without := answers(url, rest.TLSClientConfig{CAFile: cert})
			if !with || without {
				t.Errorf("%s: answers with the key: %t, without it: %t", arg, with, without)
			}
		}
	}
	if ports != 2 {
		t.Errorf("checked %d ports, want the client and peer ports", ports)
	}
}
