package main

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"

	"github.com/outrigger-cd/outrigger/internal/image"
	"github.com/outrigger-cd/outrigger/internal/version"
)

// newJob builds with a few bytes in place of each binary.
func newJob(t *testing.T, reference string) (job, *strings.Builder) {
	out := new(strings.Builder)
	return job{
		reference: reference, archive: filepath.Join(t.TempDir(), "dist", "image.tar"), licenseFile: "../../../LICENSE", out: out,
		compile: func(_ context.Context, architecture string) ([]byte, error) { return []byte(architecture), nil },
	}, out
}

// startRegistry returns a registry's host, and a function that logs in to it as `docker login` does.
func startRegistry(t *testing.T) (host string, login func()) {
	handler := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "password" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	host, settings := server.Listener.Addr().String(), t.TempDir()
	for _, variable := range []string{"DOCKER_CONFIG", "HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"} {
		t.Setenv(variable, settings)
	}
	t.Setenv("REGISTRY_AUTH_FILE", "")
	return host, func() {
		config := fmt.Appendf(nil, `{"auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte("user:password")))
		if err := os.WriteFile(filepath.Join(settings, "config.json"), config, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestArchivesAndPushesAreOneImage(t *testing.T) {
	host, login := startRegistry(t)
	login()
	digests, archives := map[string]bool{}, map[string]bool{}
	for _, reference := range []string{"", "", host + "/team/outrigger"} {
		j, out := newJob(t, reference)
		if err := j.run(t.Context()); err != nil {
			t.Fatal(err)
		}
		_, rest, _ := strings.Cut(out.String(), "Digest: ")
		digests[strings.Fields(rest)[0]] = true
		if content, err := os.ReadFile(j.archive); (err == nil) != (reference == "") {
			t.Errorf("with IMAGE=%s, reading the archive gives %v", reference, err)
		} else if err == nil {
			archives[string(content)] = true
		}
	}
	if len(digests) != 1 || len(archives) != 1 {
		t.Errorf("the builds gave %d different archives, and the digests %v", len(archives), digests)
	}

	references := []string{":" + version.Version}
	for digest := range digests {
		references = append(references, "@"+digest)
	}
	for _, reference := range references {
		if pulled, err := image.Bases(t.Context(), host+"/team/outrigger"+reference); err != nil || len(pulled) != 2 {
			t.Errorf("want two architectures at %s, got %d and %v", reference, len(pulled), err)
		}
	}
}

func TestBadDestinationsFailBeforeCompiling(t *testing.T) {
	host, _ := startRegistry(t)
	for reference, want := range map[string]string{
		host + "/outrigger":            "docker login " + host,
		host + "/Outrigger":            "is not of the form",
		host + "/outrigger@sha256:abc": "is not of the form",
	} {
		j, out := newJob(t, reference)
		if err := j.run(t.Context()); err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("%s: got %v after printing %q, want an error with %q", reference, err, out, want)
		}
	}
}
