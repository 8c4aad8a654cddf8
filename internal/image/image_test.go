package image

import (
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/outrigger-cd/outrigger/internal/version"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func TestBuildOnABase(t *testing.T) {
	base := must(Build(Spec{Architecture: "arm64", User: "1", Entrypoint: []string{"/opm"}, Cmd: []string{"help"}, Labels: map[string]string{"a": "base", "b": "base"}}))(t)
	files := must(Files(fstest.MapFS{"x/catalog.yaml": {}}, "/configs"))(t)
	built := must(Build(Spec{Base: base, Files: files, Cmd: []string{"serve"}, Labels: map[string]string{"b": "own"}}))(t)
	if layers := must(built.Layers())(t); len(layers) != 2 {
		t.Errorf("there are %d layers, want the base's and one more", len(layers))
	}
	file := must(built.ConfigFile())(t)
	want := v1.Config{User: "1", Entrypoint: []string{"/opm"}, Cmd: []string{"serve"}, Labels: map[string]string{"a": "base", "b": "own"}}
	if diff := cmp.Diff(want, file.Config); diff != "" || file.Architecture != "arm64" || files[0].Path != "/configs/x/catalog.yaml" {
		t.Errorf("built for %s from %+v, with the difference %s", file.Architecture, files, diff)
	}
	if _, err := Build(Spec{Files: []File{{Path: "/a"}, {Path: "a"}}}); err == nil {
		t.Error("two files with one path were accepted")
	}
}

func TestDestination(t *testing.T) {
	for reference, want := range map[string]string{
		"registry.example.com:5000/outrigger":     "registry.example.com:5000/outrigger:" + version.Version,
		"registry.example.com/team/outrigger:dev": "registry.example.com/team/outrigger:dev",
		"outrigger":          "",
		"team/outrigger:dev": "",
	} {
		if got, err := Destination(reference); got.String() != want || (err != nil) != (want == "") {
			t.Errorf("%s gives %q and the error %v, want %q", reference, got, err, want)
		}
	}
}
