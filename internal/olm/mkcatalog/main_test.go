package main

import (
	"archive/tar"
	"errors"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/outrigger-cd/outrigger/internal/image"
	"github.com/outrigger-cd/outrigger/internal/olm"
	"github.com/outrigger-cd/outrigger/internal/version"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.2000s", part, text)
		}
	}
}

// pull returns the configuration and the files of an image, which must exist for every architecture.
func pull(t *testing.T, reference string) (v1.Config, map[string]string) {
	t.Helper()
	images, err := image.Bases(t.Context(), reference)
	check(t, err)
	config, err := images[1].ConfigFile()
	check(t, err)
	files := map[string]string{}
	for archive := tar.NewReader(mutate.Extract(images[1])); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return config.Config, files
		}
		check(t, err)
		content, err := io.ReadAll(archive)
		check(t, err)
		files[path.Join("/", header.Name)] = string(content)
	}
}

func TestPushedCatalogLeadsToTheUsersImage(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	repository, tag := server.Listener.Addr().String()+"/outrigger", ":"+version.Version
	o := options{image: repository, folder: t.TempDir(), namespace: "shop", push: true}
	written := func(name string) string {
		content, err := os.ReadFile(filepath.Join(o.folder, name))
		check(t, err)
		return string(content)
	}
	check(t, run(t.Context(), o, io.Discard))

	expect(t, written("v0/catalogsource.yaml"), "image: "+repository+"-catalog"+tag, "catalogDir: /configs", "namespace: shop")
	expect(t, written("v1/clustercatalog.yaml"), "ref: "+repository+"-catalog"+tag)
	config, files := pull(t, repository+"-catalog"+tag)
	expect(t, files[config.Labels["operators.operatorframework.io.index.configs.v1"]+"/outrigger/catalog.yaml"], "\nimage: "+repository+"-bundle"+tag)

	config, files = pull(t, repository+"-bundle"+tag)
	csv := files["/manifests/outrigger.clusterserviceversion.yaml"]
	expect(t, csv, " image: "+repository+tag, "value: "+repository+tag)
	if strings.Contains(csv, olm.PlaceholderImage) {
		t.Error("the placeholder is still in the CSV")
	}
	expect(t, config.Labels["operators.operatorframework.io.bundle.mediatype.v1"], "registry+v1")
	for key, value := range config.Labels {
		expect(t, files["/metadata/annotations.yaml"], key+": "+value)
	}

	t.Log("on a base, the catalog serves itself")
	o.base = repository + "-opm:1"
	check(t, o.deliver(t.Context(), io.Discard, "base", o.base, image.Spec{Files: []image.File{{Path: "/bin/opm", Content: []byte("stand-in")}}}, nil))
	check(t, run(t.Context(), o, io.Discard))
	config, files = pull(t, repository+"-catalog"+tag)
	if command := slices.Concat(config.Entrypoint, config.Cmd); strings.Join(command, " ") != "/bin/opm serve /configs" || files["/bin/opm"] != "stand-in" {
		t.Errorf("the catalog runs %v, and /bin/opm is %q", command, files["/bin/opm"])
	}
	if source := written("v0/catalogsource.yaml"); strings.Contains(source, "extractContent") {
		t.Errorf("the CatalogSource still extracts:\n%s", source)
	}
}

func TestArchivesNeedNoRegistry(t *testing.T) {
	var out strings.Builder
	o := options{image: "registry.example.com/outrigger@sha256:" + strings.Repeat("0", 64), folder: t.TempDir()}
	check(t, run(t.Context(), o, &out))
	for _, what := range []string{"bundle", "catalog"} {
		_, err := os.Stat(filepath.Join(o.folder, what+".tar"))
		check(t, err)
		expect(t, out.String(), "registry.example.com/outrigger-"+what+":"+version.Version)
	}
}

func TestNamesAreChecked(t *testing.T) {
	for want, o := range map[string]options{
		"make catalog IMAGE=":   {},
		"registry":              {image: "outrigger"},
		"three different names": {image: "registry.example.com/same", bundle: "registry.example.com/same"},
	} {
		if err := o.complete(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", o, err, want)
		}
	}
}
