//go:build linux

package programs

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func writePrograms(dir string, programs ...string) error {
	err := os.MkdirAll(dir, 0o755)
	for _, name := range programs {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), nil, 0o755))
	}
	return err
}

func folderWith(t *testing.T, programs ...string) string {
	t.Helper()
	dir := t.TempDir()
	if err := writePrograms(dir, programs...); err != nil {
		t.Fatal(err)
	}
	return dir
}

func emptyCache(t *testing.T) cache {
	return cache{bundle: controlPlane, dir: filepath.Join(t.TempDir(), "outrigger", "cache")}
}

func countingInstaller(calls *atomic.Int32) installer {
	return installer{name: "counting", install: func(_ context.Context, prefix string, _ io.Writer) error {
		calls.Add(1)
		return writePrograms(filepath.Join(prefix, "bin"), controlPlane.names...)
	}}
}

func TestSearchOrder(t *testing.T) {
	bin := folderWith(t, Etcd)
	early := folderWith(t, Etcd, Kubectl, Scheduler)
	late := folderWith(t, APIServer, Kubectl)
	var installs atomic.Int32
	f := finder{binDir: bin, pathDirs: []string{early, late}, cache: emptyCache(t), installers: []installer{countingInstaller(&installs)}}

	got, err := f.ensure(t.Context(), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	want := Paths{
		Etcd:              filepath.Join(bin, Etcd),
		APIServer:         filepath.Join(late, APIServer),
		Kubectl:           filepath.Join(late, Kubectl),
		Scheduler:         filepath.Join(early, Scheduler),
		ControllerManager: filepath.Join(f.cache.binDir(), ControllerManager),
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("paths (-want +got):\n%s", diff)
	}
}

func TestConcurrentCallersShareOneInstall(t *testing.T) {
	var installs atomic.Int32
	f := finder{cache: emptyCache(t), installers: []installer{countingInstaller(&installs)}}
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			if paths, err := f.ensure(t.Context(), io.Discard); err != nil || len(paths) != len(controlPlane.names) {
				t.Errorf("got %v, %v", paths, err)
			}
		})
	}
	callers.Wait()
	if installs.Load() != 1 {
		t.Errorf("installed %d times, want once", installs.Load())
	}
}

func TestUnsoundCacheIsInstalledAgain(t *testing.T) {
	for name, lose := range map[string]func(cache) string{
		"interrupted install": cache.marker,
		"deleted program":     func(c cache) string { return filepath.Join(c.binDir(), Etcd) },
	} {
		t.Run(name, func(t *testing.T) {
			var installs atomic.Int32
			f := finder{cache: emptyCache(t), installers: []installer{countingInstaller(&installs)}}
			for range 2 {
				if _, err := f.ensure(t.Context(), io.Discard); err != nil {
					t.Fatal(err)
				}
				if err := os.Remove(lose(f.cache)); err != nil {
					t.Fatal(err)
				}
			}
			if installs.Load() != 2 {
				t.Errorf("installed %d times, want twice", installs.Load())
			}
		})
	}
}

func TestFailedToolFallsBackToTheNext(t *testing.T) {
	tools := t.TempDir()
	for name, script := range map[string]string{
		"micromamba": "exit 1",
		"conda":      `command -p mkdir -p "$4/bin"; for p in ` + strings.Join(controlPlane.names, " ") + `; do echo "$@" >"$4/bin/$p"; command -p chmod +x "$4/bin/$p"; done`,
	} {
		if err := os.WriteFile(filepath.Join(tools, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", tools)

	var progress strings.Builder
	paths, err := finder{cache: emptyCache(t), installers: condaInstallers(controlPlane)}.ensure(t.Context(), &progress)
	if err != nil {
		t.Fatal(err)
	}
	if args, _ := os.ReadFile(paths[Etcd]); !strings.Contains(string(args), "--override-channels --channel conda-forge kubernetes-server") {
		t.Errorf("conda was not held to conda-forge: %s", args)
	}
	if !strings.Contains(progress.String(), "micromamba failed") {
		t.Errorf("the progress hides the first failure:\n%s", &progress)
	}
}

func TestNothingInstallableSaysWhatToInstall(t *testing.T) {
	offline := installer{name: "first", install: func(context.Context, string, io.Writer) error { return errors.New("no network") }}
	partial := installer{name: "second", install: func(_ context.Context, prefix string, _ io.Writer) error {
		return writePrograms(filepath.Join(prefix, "bin"), Etcd)
	}}
	f := finder{cache: emptyCache(t), installers: []installer{offline, partial}}

	_, err := f.ensure(t.Context(), io.Discard)
	if !errors.Is(err, ErrUnavailable) {
		t.Fatalf("got %v, want ErrUnavailable", err)
	}
	for _, want := range []string{"first: no network", "second: kube-apiserver was not installed", BinEnv, "micromamba create"} {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("the error lacks %q:\n%v", want, err)
		}
	}
	if _, err := os.Stat(f.cache.dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the failed install was left in the cache: %v", err)
	}
}

func TestInterruptionIsNotUnavailability(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	interrupted := installer{name: "interrupted", install: func(context.Context, string, io.Writer) error {
		cancel()
		return errors.New("killed")
	}}
	_, err := finder{cache: emptyCache(t), installers: []installer{interrupted}}.ensure(ctx, io.Discard)
	if !errors.Is(err, context.Canceled) || errors.Is(err, ErrUnavailable) {
		t.Errorf("got %v, want only context.Canceled", err)
	}
}
