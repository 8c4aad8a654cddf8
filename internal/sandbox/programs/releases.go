package programs

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"
)

// releases locates the files that the Kubernetes, etcd, Traefik, Helm and Prometheus projects publish.
type releases struct {
	kubernetesURL string
	etcdURL       string
	traefikURL    string
	helmURL       string
	prometheusURL string
	arch          string
}

func officialReleases() releases {
	return releases{
		kubernetesURL: "https://dl.k8s.io/release",
		etcdURL:       "https://github.com/etcd-io/etcd/releases/download",
		traefikURL:    "https://github.com/traefik/traefik/releases/download",
		helmURL:       "https://get.helm.sh",
		prometheusURL: "https://github.com/prometheus/prometheus/releases/download",
		arch:          runtime.GOARCH,
	}
}

func (r releases) installer() installer {
	return installer{name: "the release downloads", install: r.install}
}

func (r releases) install(ctx context.Context, prefix string, progress io.Writer) error {
	bin := filepath.Join(prefix, "bin")
	if err := os.MkdirAll(bin, 0o755); err != nil {
		return err
	}
	for _, name := range []string{APIServer, ControllerManager, Scheduler, Kubectl} {
		url := fmt.Sprintf("%s/%s/bin/linux/%s/%s", r.kubernetesURL, kubernetesVersion, r.arch, name)
		file := filepath.Join(bin, name)
		if err := download(ctx, url, url+".sha256", file, progress); err != nil {
			return err
		}
		if err := os.Chmod(file, 0o755); err != nil {
			return err
		}
	}

	release := r.etcdURL + "/" + etcdVersion
	folder := fmt.Sprintf("etcd-%s-linux-%s", etcdVersion, r.arch)
	return archived{url: release + "/" + folder + ".tar.gz", checksumURL: release + "/SHA256SUMS", member: folder + "/" + Etcd}.install(ctx, prefix, progress)
}

func (r releases) traefikInstaller() installer {
	stem := fmt.Sprintf("%s/%s/traefik_%[2]s_", r.traefikURL, traefikVersion)
	return archived{url: stem + "linux_" + r.arch + ".tar.gz", checksumURL: stem + "checksums.txt", member: Traefik}.installer()
}

func (r releases) helmInstaller() installer {
	platform := "linux-" + r.arch
	url := fmt.Sprintf("%s/helm-%s-%s.tar.gz", r.helmURL, helmVersion, platform)
	return archived{url: url, checksumURL: url + ".sha256", member: platform + "/" + Helm}.installer()
}

func (r releases) prometheusInstaller() installer {
	release := r.prometheusURL + "/v" + prometheusVersion
	folder := fmt.Sprintf("prometheus-%s.linux-%s", prometheusVersion, r.arch)
	return archived{url: release + "/" + folder + ".tar.gz", checksumURL: release + "/sha256sums.txt", member: folder + "/" + Prometheus}.installer()
}

// archived is a program that is published inside a .tar.gz file.
type archived struct{ url, checksumURL, member string }

func (a archived) installer() installer {
	return installer{name: "the release download", install: a.install}
}

func (a archived) install(ctx context.Context, prefix string, progress io.Writer) error {
	bin, name := filepath.Join(prefix, "bin"), path.Base(a.member)
	if err := os.MkdirAll(bin, 0o755); err != nil {
		return err
	}
	archive := filepath.Join(prefix, name+".tar.gz")
	if err := download(ctx, a.url, a.checksumURL, archive, progress); err != nil {
		return err
	}
	if err := extractProgram(archive, a.member, filepath.Join(bin, name)); err != nil {
		return fmt.Errorf("unpack %s: %w", name, err)
	}
	return os.Remove(archive)
}

func extractProgram(archive, member, dest string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	entries := tar.NewReader(unzipped)
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("the archive has no %s", member)
		}
		if err != nil {
			return err
		}
		if header.Name == member {
			return writeFile(dest, entries, 0o755)
		}
	}
}
