package image

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
)

// Artifact is a v1.Image or a v1.ImageIndex.
type Artifact interface {
	Digest() (v1.Hash, error)
	RawManifest() ([]byte, error)
}

// WriteArchive saves an OCI archive in which the artifact has the given name. It replaces path only once it is complete.
func WriteArchive(path, name string, artifact Artifact) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(path), ".image-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)

	dir := filepath.Join(work, "layout")
	if err := writeLayout(dir, name, artifact); err != nil {
		return err
	}
	files, err := Files(os.DirFS(dir), "")
	if err != nil {
		return err
	}
	archive, err := os.Create(filepath.Join(work, "archive"))
	if err != nil {
		return err
	}
	if err := errors.Join(writeTar(archive, files), archive.Close()); err != nil {
		return err
	}
	return os.Rename(archive.Name(), path)
}

func writeLayout(dir, name string, artifact Artifact) error {
	written, err := layout.Write(dir, empty.Index)
	if err != nil {
		return err
	}
	named := layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": name})
	switch artifact := artifact.(type) {
	case v1.ImageIndex:
		return written.AppendIndex(artifact, named)
	case v1.Image:
		return written.AppendImage(artifact, named)
	}
	return fmt.Errorf("a %T is neither an image nor an index", artifact)
}
