package image

import (
	"archive/tar"
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/outrigger-cd/outrigger/internal/sandbox"
	"github.com/outrigger-cd/outrigger/internal/sandbox/sandboxtest"
	"github.com/outrigger-cd/outrigger/internal/sandbox/tether"
	"github.com/outrigger-cd/outrigger/internal/version"
)

// arbitraryUID is not the image's, as on OpenShift.
const arbitraryUID = 54321

const rollout = `
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: web}]}
  strategy: {canary: {}}
`

func TestRootsParse(t *testing.T) {
	count := 0
	for block, rest := pem.Decode(roots()); block != nil; block, rest = pem.Decode(rest) {
		if certificate := must(x509.ParseCertificate(block.Bytes))(t); certificate.IsCA {
			count++
		}
	}
	if count < 50 {
		t.Errorf("there are only %d roots", count)
	}
}

func TestUnpackedImageRunsTheController(t *testing.T) {
	root, config := unpackArchive(t)
	if config.User != "999:999" || config.Labels["org.opencontainers.image.version"] != version.Version {
		t.Errorf("the configuration is %+v", config)
	}
	if !x509.NewCertPool().AppendCertsFromPEM(must(os.ReadFile(root + "/etc/ssl/certs/ca-certificates.crt"))(t)) {
		t.Error("the image has no CA roots")
	}

	output, err := inRoot(root, config, "--version").CombinedOutput()
	if errors.Is(err, fs.ErrPermission) && os.Geteuid() != 0 && os.Getenv("CI") == "" {
		t.Skipf("this test needs root or a user namespace: %v", err)
	}
	if err != nil || !strings.Contains(string(output), version.Version) {
		t.Fatalf("--version: %v\n%s", err, output)
	}
	if output := must(inRoot(root, config, "crds").Output())(t); !strings.Contains(string(output), "rollouts.argoproj.io") {
		t.Errorf("the subcommand crds printed %.200q", output)
	}

	// The credentials are where a kubelet puts them.
	cluster := sandboxtest.Start(t, sandbox.Options{Nodes: 1})
	namespace := cluster.Namespace(t)
	user, token := cluster.ServiceAccount(t, namespace, "controller")
	cluster.RunKubectl(t, "create", "rolebinding", "controller", "--namespace", namespace, "--clusterrole=cluster-admin", "--user", user)
	secrets := root + "/var/run/secrets/kubernetes.io/serviceaccount/"
	err = errors.Join(os.MkdirAll(secrets, 0o755), os.WriteFile(secrets+"token", []byte(token), 0o644),
		os.WriteFile(secrets+"namespace", []byte(namespace), 0o644), os.WriteFile(secrets+"ca.crt", cluster.Config().CAData, 0o644),
		setModes(root, 0o555))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = setModes(root, 0o755) }) // Removing the folder reports a failure.

	server := must(url.Parse(cluster.Config().Host))(t)
	cmd := inRoot(root, config, "--namespaced", "--leader-elect", "true", "--loglevel=info", "--metricsPort=0", "--healthzPort=0")
	cmd.Env = append(cmd.Env, "KUBERNETES_SERVICE_HOST="+server.Hostname(), "KUBERNETES_SERVICE_PORT="+server.Port(), "OUTRIGGER_BIND_ADDRESS=127.0.0.1")
	cmd.Stderr = t.Output()
	process := must(tether.Start(cmd))(t)
	defer process.Kill()

	cluster.Apply(t, namespace, rollout)
	sandboxtest.Eventually(t, "a healthy Rollout", func(context.Context) error {
		if phase := cluster.RunKubectl(t, "get", "rollout/web", "--namespace", namespace, "-o", "jsonpath={.status.phase}"); phase != "Healthy" {
			return fmt.Errorf("its phase is %q", phase)
		}
		return nil
	})
	cluster.RunKubectl(t, "get", "lease/argo-rollouts-controller-lock", "--namespace", namespace)
	if err := errors.Join(cmd.Process.Signal(syscall.SIGTERM), process.Wait()); err != nil {
		t.Errorf("after SIGTERM: %v", err)
	}
}

// unpackArchive builds an archive around the real binary, and returns the root and configuration of its image.
func unpackArchive(t *testing.T) (string, v1.Config) {
	built := must(Outrigger(runtime.GOARCH, must(os.ReadFile(sandboxtest.Binary(t)))(t), nil))(t)
	archive := filepath.Join(t.TempDir(), "image.tar")
	if err := WriteArchive(archive, "test", must(Index(built))(t)); err != nil {
		t.Fatal(err)
	}
	outer := must(layout.ImageIndexFromPath(untar(t, must(os.Open(archive))(t))))(t)
	index := must(outer.ImageIndex(must(outer.IndexManifest())(t).Manifests[0].Digest))(t)
	image := must(index.Image(must(index.IndexManifest())(t).Manifests[0].Digest))(t)
	return untar(t, mutate.Extract(image)), must(image.ConfigFile())(t).Config
}

func untar(t *testing.T, archive io.ReadCloser) string {
	defer archive.Close()
	// The modes in the archive are what is being tested.
	defer syscall.Umask(syscall.Umask(0))
	dir := filepath.Join(t.TempDir(), "root")
	err := os.Mkdir(dir, 0o755)
	for entries := tar.NewReader(archive); err == nil; {
		var header *tar.Header
		if header, err = entries.Next(); err != nil {
			break
		}
		switch name := filepath.Join(dir, header.Name); header.Typeflag {
		case tar.TypeDir:
			err = os.Mkdir(name, fs.FileMode(header.Mode))
		case tar.TypeSymlink:
			err = os.Symlink(header.Linkname, name)
		default:
			err = os.WriteFile(name, must(io.ReadAll(entries))(t), fs.FileMode(header.Mode))
		}
	}
	if !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	return dir
}

// setModes changes the mode of every folder under root.
func setModes(root string, mode fs.FileMode) error {
	return filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Chmod(name, mode)
	})
}

// inRoot runs the image's entry point with nothing but the image's files in sight.
func inRoot(root string, config v1.Config, args ...string) *exec.Cmd {
	cmd := &exec.Cmd{Path: config.Entrypoint[0], Args: slices.Concat(config.Entrypoint, args), Env: config.Env, Dir: "/"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: root, Credential: &syscall.Credential{Uid: arbitraryUID, Gid: arbitraryUID}}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: arbitraryUID, HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: arbitraryUID, HostID: os.Getegid(), Size: 1}}
	}
	return cmd
}
