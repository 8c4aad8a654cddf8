// Package programs finds the control plane's programs on this machine, or installs them.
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
)

const (
	kubernetesSeries  = "1.34"
	kubernetesVersion = "v" + kubernetesSeries + ".3"
	etcdVersion       = "v3.6.8"
)

var names = []string{Etcd, APIServer, ControllerManager, Scheduler, Kubectl}

// ErrUnavailable means that the programs are neither present nor installable on this machine.
var ErrUnavailable = errors.New("no Kubernetes control plane is available on this machine")

// Paths maps each program's name to its absolute path.
type Paths map[string]string

// Ensure returns the programs from the folder in BinEnv, from PATH or from the user's cache.
// If any is missing it installs a full set in the cache, reporting to progress.
func Ensure(ctx context.Context, progress io.Writer) (Paths, error) {
	if runtime.GOOS != "linux" {
		return nil, fmt.Errorf("%w: Kubernetes publishes its server programs for Linux only, and this is %s", ErrUnavailable, runtime.GOOS)
	}
	f := finder{
		binDir:     os.Getenv(BinEnv),
		pathDirs:   filepath.SplitList(os.Getenv("PATH")),
		cache:      userCache(),
		installers: append(condaInstallers(), officialReleases().installer()),
	}
	return f.ensure(ctx, progress)
}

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
		return nil, fmt.Errorf("%w: missing %s\n%w\n\n%s", ErrUnavailable, strings.Join(missing, ", "), err, advice())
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
	for _, name := range names {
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

func advice() string {
	return fmt.Sprintf(`Install %s,
then put them on PATH or name their folder in %s. With micromamba, mamba or conda:

  micromamba create -p ./cluster -c conda-forge %s
  export %s=$PWD/cluster/bin`,
		strings.Join(names, ", "), BinEnv, strings.Join(condaPackages, " "), BinEnv)
}
