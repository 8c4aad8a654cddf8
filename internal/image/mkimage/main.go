// Mkimage builds Outrigger's image. `make image` runs it, in the repository's root.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/outrigger-cd/outrigger/internal/image"
	"github.com/outrigger-cd/outrigger/internal/version"
)

type job struct {
	// reference is where to push. If it is empty, archive is written.
	reference, archive string
	licenseFile        string
	compile            func(ctx context.Context, architecture string) ([]byte, error)
	out                io.Writer
}

func main() {
	j := job{licenseFile: "LICENSE", compile: compile, out: os.Stdout}
	flag.StringVar(&j.reference, "push", "", "push to this registry/name[:tag] instead of writing an archive")
	flag.StringVar(&j.archive, "archive", "dist/outrigger-"+version.Version+".oci.tar", "path of the OCI archive")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := j.run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func (j job) run(ctx context.Context) error {
	if j.reference != "" {
		if err := image.CheckPush(j.reference); err != nil {
			return err
		}
	}
	index, err := j.build(ctx)
	if err != nil {
		return err
	}
	digest, err := index.Digest()
	if err != nil {
		return err
	}
	if j.reference == "" {
		return j.save(index, digest)
	}
	return j.push(ctx, index, digest)
}

func (j job) build(ctx context.Context) (v1.ImageIndex, error) {
	license, err := os.ReadFile(j.licenseFile)
	if err != nil {
		return nil, err
	}
	var images []v1.Image
	for _, architecture := range image.Architectures {
		fmt.Fprintf(j.out, "Compiling outrigger %s for linux/%s\n", version.Version, architecture)
		binary, err := j.compile(ctx, architecture)
		if err != nil {
			return nil, fmt.Errorf("compile for linux/%s: %w", architecture, err)
		}
		built, err := image.Outrigger(architecture, binary, license)
		if err != nil {
			return nil, err
		}
		images = append(images, built)
	}
	return image.Index(images...)
}

func (j job) save(index v1.ImageIndex, digest v1.Hash) error {
	if err := image.WriteArchive(j.archive, version.Version, index); err != nil {
		return fmt.Errorf("write %s: %w", j.archive, err)
	}
	fmt.Fprintf(j.out, `
Wrote %[1]s
Digest: %[2]s

A cluster needs the image in a registry. Push it with either of:

  make image IMAGE=registry.example.com/outrigger
  skopeo copy --all oci-archive:%[1]s docker://registry.example.com/outrigger:%[3]s
`, j.archive, digest, version.Version)
	return nil
}

func (j job) push(ctx context.Context, index v1.ImageIndex, digest v1.Hash) error {
	tag, err := image.Destination(j.reference)
	if err != nil {
		return err
	}
	if err := image.Push(ctx, j.reference, index); err != nil {
		return err
	}
	fmt.Fprintf(j.out, `
Pushed %[1]s
Digest: %[2]s

Install it, or see docs/install for Helm and OLM:

  outrigger install --image %[1]s
`, tag, digest)
	return nil
}

// compile leaves out whatever differs between machines: paths, the state of git and the processor's level.
func compile(ctx context.Context, architecture string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "outrigger-image-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "outrigger")
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "./cmd/outrigger")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+architecture, "GOAMD64=v1", "GOARM64=v8.0")
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}
