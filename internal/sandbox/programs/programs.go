// Package programs finds the control plane's programs, Traefik, Helm and Prometheus on this machine, or installs them.
package programs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// BinEnv is the environment variable that names a folder holding the programs.
const BinEnv = "OUTRIGGER_CLUSTER_BIN"

// The programs, by file name.
const (
	Etcd              = "etcd"
	APIServer         = "kube-apiserver"
	ControllerManager = "kube-controller-manager"
	Scheduler         = "kube-scheduler"
	Kubectl           = "kubectl"
	Traefik           = "traefik"
	Helm              = "helm"
	Prometheus        = "prometheus"
)

// ErrUnavailable means that the programs are neither present nor installable on this machine.
var ErrUnavailable = errors.New("no Kubernetes control plane is available on this machine")

// Paths maps each program's name to its absolute path.
type Paths map[string]string

// Ensure returns the control plane's programs from the folder in BinEnv, from PATH or from the user's cache.
// If any is missing it installs a full set in the cache, reporting to progress.
func Ensure(ctx context.Context, progress io.Writer) (Paths, error) {
	if runtime.GOOS != "linux" {
		return nil, fmt.Errorf("%w: Kubernetes publishes its server programs for Linux only, and this is %s", ErrUnavailable, runtime.GOOS)
	}
	return newFinder(controlPlane, officialReleases().installer()).ensure(ctx, progress)
}

// EnsureTraefik is Ensure for Traefik, and returns its path.
func EnsureTraefik(ctx context.Context, progress io.Writer) (string, error) {
	paths, err := newFinder(traefik, officialReleases().traefikInstaller()).ensure(ctx, progress)
	return paths[Traefik], err
}

// EnsureHelm is Ensure for Helm, and returns its path.
func EnsureHelm(ctx context.Context, progress io.Writer) (string, error) {
	paths, err := newFinder(helm, officialReleases().helmInstaller()).ensure(ctx, progress)
	return paths[Helm], err
}

// EnsurePrometheus is Ensure for Prometheus, and returns its path.
func EnsurePrometheus(ctx context.Context, progress io.Writer) (string, error) {
	paths, err := newFinder(prometheus, officialReleases().prometheusInstaller()).ensure(ctx, progress)
	return paths[Prometheus], err
}

func newFinder(wanted bundle, download installer) finder {
	return finder{
		binDir:     os.Getenv(BinEnv),
		pathDirs:   filepath.SplitList(os.Getenv("PATH")),
		cache:      userCache(wanted),
		installers: append(condaInstallers(wanted), download),
	}
}

// finder looks for the programs of its cache's bundle.
type finder struct {
	binDir     string
	pathDirs   []string
	cache      cache
	installers []installer
}

func (f finder) ensure(ctx context.Context, progress io.Writer) (Paths, error) {
	paths, missing := f.find()
	if len(missing) == 0 {
		return paths, nil
	}
	fmt.Fprintf(progress, "Not found in %s, on PATH or in the cache: %s\n", f.describeBinDir(), strings.Join(missing, ", "))
	if err := f.cache.fill(ctx, f.installers, progress); err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, fmt.Errorf("%w: missing %s\n%w\n\n%s", f.cache.unavailable, strings.Join(missing, ", "), err, f.cache.advice())
	}
	paths, _ = f.find()
	return paths, nil
}

func (f finder) find() (paths Paths, missing []string) {
	dirs := append([]string{f.binDir}, f.pathDirs...)
	if f.cache.filled() {
		dirs = append(dirs, f.cache.binDir())
	}
	paths = Paths{}
	for _, name := range f.cache.names {
		search := dirs
		if server, ok := paths[APIServer]; ok {
			// What sits beside the API server has its version; a kubectl on PATH may be years apart.
			search = append([]string{f.binDir, filepath.Dir(server)}, dirs...)
		}
		if path, ok := lookIn(search, name); ok {
			paths[name] = path
		} else {
			missing = append(missing, name)
		}
	}
	return paths, missing
}

func (f finder) describeBinDir() string {
	if f.binDir == "" {
		return BinEnv + " (unset)"
	}
	return fmt.Sprintf("%s (%s)", BinEnv, f.binDir)
}

func lookIn(dirs []string, name string) (string, bool) {
	for _, dir := range dirs {
		if dir == "" {
			continue
		}
		path, err := filepath.Abs(filepath.Join(dir, name))
		if err != nil {
			continue
		}
		if _, err := exec.LookPath(path); err == nil {
			return path, true
		}
	}
	return "", false
}
