package programs

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
)

// releases locates the files that the Kubernetes, etcd and Traefik projects publish.
type releases struct {
	kubernetesURL string
	etcdURL       string
	traefikURL    string
	arch          string
}

func officialReleases() releases {
	return releases{
		kubernetesURL: "https://dl.k8s.io/release",
		etcdURL:       "https://github.com/etcd-io/etcd/releases/download",
		traefikURL:    "https://github.com/traefik/traefik/releases/download",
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
	archive := filepath.Join(prefix, "etcd.tar.gz")
	if err := download(ctx, release+"/"+folder+".tar.gz", release+"/SHA256SUMS", archive, progress); err != nil {
		return err
	}
	if err := extractProgram(archive, folder+"/"+Etcd, filepath.Join(bin, Etcd)); err != nil {
		return fmt.Errorf("unpack etcd: %w", err)
	}
	return os.Remove(archive)
}

func (r releases) traefikInstaller() installer {
	return installer{name: "the release download", install: r.installTraefik}
}

func (r releases) installTraefik(ctx context.Context, prefix string, progress io.Writer) error {
	bin := filepath.Join(prefix, "bin")
	if err := os.MkdirAll(bin, 0o755); err != nil {
		return err
	}
	stem := fmt.Sprintf("%s/%s/traefik_%[2]s_", r.traefikURL, traefikVersion)
	archive := filepath.Join(prefix, "traefik.tar.gz")
	if err := download(ctx, stem+"linux_"+r.arch+".tar.gz", stem+"checksums.txt", archive, progress); err != nil {
		return err
	}
	if err := extractProgram(archive, Traefik, filepath.Join(bin, Traefik)); err != nil {
		return fmt.Errorf("unpack Traefik: %w", err)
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
