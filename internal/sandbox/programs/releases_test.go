//go:build linux

package programs

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

const (
	kubernetesFolder = "release/" + kubernetesVersion + "/bin/linux/arm64/"
	etcdFolder       = "download/" + etcdVersion + "/"
	etcdRelease      = "etcd-" + etcdVersion + "-linux-arm64"
)

// publishedFiles is laid out as the two projects lay out a release. Each program's content is its name.
func publishedFiles(t *testing.T) fstest.MapFS {
	t.Helper()
	files := fstest.MapFS{}
	for _, name := range []string{APIServer, ControllerManager, Scheduler, Kubectl} {
		files[kubernetesFolder+name] = &fstest.MapFile{Data: []byte(name)}
		files[kubernetesFolder+name+".sha256"] = &fstest.MapFile{Data: fmt.Appendf(nil, "%x", sha256.Sum256([]byte(name)))}
	}

	archive := tarball(t, fstest.MapFS{
		etcdRelease + "/README.md": {Data: []byte("read me")},
		etcdRelease + "/etcd":      {Data: []byte(Etcd)},
	})
	files[etcdFolder+etcdRelease+".tar.gz"] = &fstest.MapFile{Data: archive}
	files[etcdFolder+"SHA256SUMS"] = &fstest.MapFile{Data: fmt.Appendf(nil, "%x  etcd-%s-linux-amd64.tar.gz\n%x  %s.tar.gz\n",
		sha256.Sum256(nil), etcdVersion, sha256.Sum256(archive), etcdRelease)}
	return files
}

func tarball(t *testing.T, files fstest.MapFS) []byte {
	t.Helper()
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	entries := tar.NewWriter(zipped)
	if err := errors.Join(entries.AddFS(files), entries.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return archive.Bytes()
}

func finderFor(t *testing.T, files fstest.MapFS) finder {
	t.Helper()
	server := httptest.NewServer(http.FileServerFS(files))
	t.Cleanup(server.Close)
	source := releases{kubernetesURL: server.URL + "/release", etcdURL: server.URL + "/download", arch: "arm64"}
	return finder{cache: emptyCache(t), installers: []installer{source.installer()}}
}

func TestReleaseDownloads(t *testing.T) {
	var progress strings.Builder
	paths, err := finderFor(t, publishedFiles(t)).ensure(t.Context(), &progress)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range controlPlane.names {
		if content, err := os.ReadFile(paths[name]); string(content) != name {
			t.Errorf("%s holds %q (%v)", name, content, err)
		}
	}
	if !strings.Contains(progress.String(), "kube-apiserver 100%") {
		t.Errorf("no progress was shown:\n%s", &progress)
	}
}

func TestReleaseDownloadsOfSinglePrograms(t *testing.T) {
	const stem, helmFile = "traefik_" + traefikVersion + "_", "helm-" + helmVersion + "-linux-arm64.tar.gz"
	archive := tarball(t, fstest.MapFS{"LICENSE.md": {}, Traefik: {Data: []byte(Traefik)}})
	helmArchive := tarball(t, fstest.MapFS{"linux-arm64/helm": {Data: []byte(Helm)}})
	const prometheusFolder = "prometheus-" + prometheusVersion + ".linux-arm64"
	prometheusArchive := tarball(t, fstest.MapFS{prometheusFolder + "/prometheus": {Data: []byte(Prometheus)}})
	server := httptest.NewServer(http.FileServerFS(fstest.MapFS{
		"v" + prometheusVersion + "/" + prometheusFolder + ".tar.gz": {Data: prometheusArchive},
		"v" + prometheusVersion + "/sha256sums.txt":                  {Data: fmt.Appendf(nil, "%x  %s.tar.gz\n", sha256.Sum256(prometheusArchive), prometheusFolder)},

		traefikVersion + "/" + stem + "linux_arm64.tar.gz": {Data: archive},
		traefikVersion + "/" + stem + "checksums.txt":      {Data: fmt.Appendf(nil, "%x  %slinux_arm64.tar.gz\n", sha256.Sum256(archive), stem)},
		helmFile:             {Data: helmArchive},
		helmFile + ".sha256": {Data: fmt.Appendf(nil, "%x\n", sha256.Sum256(helmArchive))},
	}))
	defer server.Close()
	source := releases{traefikURL: server.URL, helmURL: server.URL, prometheusURL: server.URL, arch: "arm64"}

	for name, f := range map[string]finder{
		Traefik:    {cache: cache{bundle: traefik, dir: t.TempDir() + "/cache"}, installers: []installer{source.traefikInstaller()}},
		Helm:       {cache: cache{bundle: helm, dir: t.TempDir() + "/cache"}, installers: []installer{source.helmInstaller()}},
		Prometheus: {cache: cache{bundle: prometheus, dir: t.TempDir() + "/cache"}, installers: []installer{source.prometheusInstaller()}},
	} {
		paths, err := f.ensure(t.Context(), io.Discard)
		if err != nil {
			t.Fatal(err)
		}
		if content, err := os.ReadFile(paths[name]); string(content) != name {
			t.Errorf("%s holds %q (%v)", name, content, err)
		}
	}
}

func TestBadReleaseDownloadsAreRefused(t *testing.T) {
	for _, test := range []struct{ name, file, content, want string }{
		{"altered program", kubernetesFolder + Scheduler, "altered", "kube-scheduler has the SHA-256 checksum"},
		{"altered archive", etcdFolder + etcdRelease + ".tar.gz", "altered", ".tar.gz has the SHA-256 checksum"},
		{"unlisted archive", etcdFolder + "SHA256SUMS", "abc  other.tar.gz\n", "holds no checksum"},
		{"web page for a checksum", kubernetesFolder + Kubectl + ".sha256", "<html></html>", "holds no checksum"},
		{"missing checksum", kubernetesFolder + Kubectl + ".sha256", "", "404"},
	} {
		t.Run(test.name, func(t *testing.T) {
			files := publishedFiles(t)
			files[test.file].Data = []byte(test.content)
			if test.content == "" {
				delete(files, test.file)
			}
			f := finderFor(t, files)
			_, err := f.ensure(t.Context(), io.Discard)
			if !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want ErrUnavailable with %q", err, test.want)
			}
			if _, err := os.Stat(f.cache.dir); !errors.Is(err, os.ErrNotExist) {
				t.Errorf("unverified files were left in the cache: %v", err)
			}
		})
	}
}
