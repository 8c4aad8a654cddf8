package programs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// An installer creates prefix and puts every program in its bin folder.
type installer struct {
	name    string
	install func(ctx context.Context, prefix string, progress io.Writer) error
}

// cache is where a bundle is kept once installed.
type cache struct {
	bundle
	dir string // Empty if the user has no cache folder.
}

func userCache(kept bundle) cache {
	dir, err := os.UserCacheDir()
	if err != nil {
		return cache{bundle: kept}
	}
	return cache{bundle: kept, dir: filepath.Join(dir, "outrigger", kept.folder)}
}

func (c cache) binDir() string { return filepath.Join(c.dir, "bin") }

// marker is written last, so that an interrupted install is never used.
// Renaming a finished folder would do the same, but a conda environment cannot be moved.
func (c cache) marker() string { return filepath.Join(c.dir, ".complete") }

func (c cache) filled() bool {
	if c.dir == "" {
		return false
	}
	_, err := os.Stat(c.marker())
	return err == nil && c.checkPrograms() == nil
}

func (c cache) checkPrograms() error {
	for _, name := range c.names {
		if _, ok := lookIn([]string{c.binDir()}, name); !ok {
			return fmt.Errorf("%s was not installed", name)
		}
	}
	return nil
}

// fill tries each installer until one succeeds. Concurrent callers, in any process, share one install.
func (c cache) fill(ctx context.Context, installers []installer, progress io.Writer) error {
	if c.dir == "" {
		return errors.New("there is no cache folder to install into: set HOME or XDG_CACHE_HOME")
	}
	lock, err := c.lock(ctx, progress)
	if err != nil {
		return fmt.Errorf("lock the cache: %w", err)
	}
	defer lock.Close()
	if c.filled() {
		return nil
	}

	var failures []error
	for _, installer := range installers {
		fmt.Fprintf(progress, "Installing %s in %s with %s\n", c.title, c.dir, installer.name)
		err := c.fillWith(ctx, installer, progress)
		if err == nil {
			return nil
		}
		failures = append(failures, fmt.Errorf("%s: %w", installer.name, err), os.RemoveAll(c.dir))
		if ctx.Err() != nil {
			break
		}
		fmt.Fprintf(progress, "Installing with %s failed.\n", installer.name)
	}
	return errors.Join(failures...)
}

func (c cache) fillWith(ctx context.Context, installer installer, progress io.Writer) error {
	if err := os.RemoveAll(c.dir); err != nil {
		return err
	}
	if err := installer.install(ctx, c.dir, progress); err != nil {
		return err
	}
	if err := c.checkPrograms(); err != nil {
		return err
	}
	return os.WriteFile(c.marker(), nil, 0o644)
}

func (c cache) lock(ctx context.Context, progress io.Writer) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(c.dir), 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(c.dir + ".lock")
	if locked, err := lock.TryLock(); locked || err != nil {
		return lock, err
	}
	fmt.Fprintln(progress, "Waiting for another process to finish installing them")
	_, err := lock.TryLockContext(ctx, 100*time.Millisecond)
	return lock, err
}
