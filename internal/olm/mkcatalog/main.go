// Command mkcatalog builds the OLM bundle and catalog images for an Outrigger image, and writes the
// manifests that offer them to a cluster. "make catalog" runs it.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"path"
	"path/filepath"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/outrigger-cd/outrigger/internal/image"
	"github.com/outrigger-cd/outrigger/internal/olm"
	"github.com/outrigger-cd/outrigger/internal/version"
)

type options struct {
	image, bundle, catalog, base string
	namespace, folder            string
	push                         bool
}

func main() {
	var o options
	flag.StringVar(&o.image, "image", "", "the Outrigger image that the bundle runs")
	flag.StringVar(&o.bundle, "bundle", "", "the bundle image; by default the image's repository with -bundle")
	flag.StringVar(&o.catalog, "catalog", "", "the catalog image; by default the image's repository with -catalog")
	flag.StringVar(&o.base, "base", "", "an image with /bin/opm to build the catalog on; by default none")
	flag.StringVar(&o.namespace, "namespace", "", "the operator's namespace; by default "+olm.DefaultNamespace)
	flag.StringVar(&o.folder, "o", filepath.Join("dist", "olm"), "the folder to write to")
	flag.BoolVar(&o.push, "push", false, "push both images instead of writing archives")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, o, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options, out io.Writer) error {
	if err := o.complete(); err != nil {
		return err
	}
	bundle, err := olm.NewBundle(o.image)
	if err != nil {
		return err
	}
	bundleFiles, bundleErr := bundle.Files()
	catalogFiles, catalogErr := bundle.Catalog(o.bundle)
	manifests, manifestsErr := olm.Source{Image: o.catalog, Namespace: o.namespace, Serves: o.base != ""}.Manifests()
	if err := errors.Join(bundleErr, catalogErr, manifestsErr); err != nil {
		return err
	}

	var bases []v1.Image
	catalog := image.Spec{Files: under(olm.CatalogDir, catalogFiles), Labels: olm.CatalogLabels()}
	if o.base != "" {
		if bases, err = image.Bases(ctx, o.base); err != nil {
			return err
		}
		catalog.Entrypoint, catalog.Cmd = []string{"/bin/opm"}, []string{"serve", olm.CatalogDir}
	} else {
		// OLM v0 runs its copying program in this image, in a pod that may not be root.
		catalog.User = "1001"
	}
	// The bundle goes first, because the catalog points to it.
	if err := o.deliver(ctx, out, "bundle", o.bundle, image.Spec{Files: under("/", bundleFiles), Labels: olm.BundleLabels()}, nil); err != nil {
		return err
	}
	if err := o.deliver(ctx, out, "catalog", o.catalog, catalog, bases); err != nil {
		return err
	}
	err = errors.Join(bundleFiles.Write(filepath.Join(o.folder, "bundle")), catalogFiles.Write(filepath.Join(o.folder, "catalog")), manifests.Write(o.folder))
	if err == nil {
		fmt.Fprintf(out, "Wrote the manifests for OLM v0 to %s, and for OLM v1 to %s\n", filepath.Join(o.folder, "v0"), filepath.Join(o.folder, "v1"))
	}
	return err
}

// complete gives each image a tag or a digest, and fills in the defaults.
func (o *options) complete() error {
	if o.image == "" {
		return fmt.Errorf("name the image that the bundle is to run: make catalog IMAGE=registry.example.com/outrigger:%s", version.Version)
	}
	var repository string
	if digest, err := name.NewDigest(o.image, name.StrictValidation); err == nil {
		repository = digest.Context().Name()
	} else {
		tag, err := image.Destination(o.image)
		if err != nil {
			return err
		}
		o.image, repository = tag.Name(), tag.Context().Name()
	}
	bundle, bundleErr := image.Destination(cmp.Or(o.bundle, repository+"-bundle"))
	catalog, catalogErr := image.Destination(cmp.Or(o.catalog, repository+"-catalog"))
	if err := errors.Join(bundleErr, catalogErr); err != nil {
		return err
	}
	o.bundle, o.catalog, o.namespace = bundle.Name(), catalog.Name(), cmp.Or(o.namespace, olm.DefaultNamespace)
	if o.bundle == o.image || o.catalog == o.image || o.bundle == o.catalog {
		return fmt.Errorf("the image (%s), the bundle (%s) and the catalog (%s) need three different names", o.image, o.bundle, o.catalog)
	}
	return nil
}

// deliver builds for every architecture, because OLM v0 starts a pod from either image on any node.
func (o options) deliver(ctx context.Context, out io.Writer, what, reference string, spec image.Spec, bases []v1.Image) error {
	images := make([]v1.Image, len(image.Architectures))
	for i, architecture := range image.Architectures {
		if spec.Architecture = architecture; bases != nil {
			spec.Base = bases[i]
		}
		var err error
		if images[i], err = image.Build(spec); err != nil {
			return fmt.Errorf("build the %s: %w", what, err)
		}
	}
	index, err := image.Index(images...)
	if err != nil {
		return fmt.Errorf("build the %s: %w", what, err)
	}
	if o.push {
		if err := image.Push(ctx, reference, index); err != nil {
			return err
		}
		fmt.Fprintln(out, "Pushed", reference)
		return nil
	}
	archive := filepath.Join(o.folder, what+".tar")
	if err := os.MkdirAll(o.folder, 0o755); err != nil {
		return err
	}
	if err := image.WriteArchive(archive, reference, index); err != nil {
		return err
	}
	fmt.Fprintf(out, "Wrote %s, to be pushed as %s\n", archive, reference)
	return nil
}

func under(dir string, files olm.Files) (placed []image.File) {
	for _, file := range slices.Sorted(maps.Keys(files)) {
		placed = append(placed, image.File{Path: path.Join(dir, file), Content: files[file]})
	}
	return placed
}
