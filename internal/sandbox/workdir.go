package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

const (
	workDirPrefix = "outrigger-sandbox-"
	lockFile      = "lock"
)

// workDir is a private folder for everything that a sandbox writes. It goes away however the sandbox ends:
// remove deletes it; if this process is killed, a janitor process does; and if the janitor is killed too,
// the next sandbox finds it unlocked and sweeps it.
type workDir struct {
	path    string
	lock    *flock.Flock
	janitor *exec.Cmd
	// lifeline is the write end of the janitor's input. Each program inherits it,
	// so the janitor starts deleting only when nothing is left to write new files.
	lifeline *os.File
}

func newWorkDir() (*workDir, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	sweep(parent)
	path, err := os.MkdirTemp(parent, workDirPrefix)
	if err != nil {
		return nil, err
	}
	d := &workDir{path: path}
	if err := errors.Join(d.startJanitor(), d.claim()); err != nil {
		return nil, errors.Join(err, d.remove())
	}
	return d, nil
}

func (d *workDir) file(name string) string { return filepath.Join(d.path, name) }

// claim locks the file before giving it its name, so that a sweep never sees it unlocked.
func (d *workDir) claim() error {
	d.lock = flock.New(d.file(lockFile + ".new"))
	if err := d.lock.Lock(); err != nil {
		return err
	}
	return os.Rename(d.lock.Path(), d.file(lockFile))
}

func (d *workDir) startJanitor() error {
	input, lifeline, err := os.Pipe()
	if err != nil {
		return err
	}
	defer input.Close()
	d.lifeline = lifeline

	janitor := exec.Command("/bin/sh", "-c", `trap '' HUP INT TERM; read -r _; command -p rm -rf -- "$1"`, "outrigger-janitor", d.path)
	janitor.Stdin = input
	janitor.Dir = "/"
	detach(janitor)
	if err := janitor.Start(); err != nil {
		return fmt.Errorf("start the clean-up process: %w", err)
	}
	d.janitor = janitor
	return nil
}

// remove deletes the folder. The programs must have exited.
func (d *workDir) remove() error {
	err := os.RemoveAll(d.path)
	if d.janitor != nil {
		_ = d.janitor.Process.Kill() // Its work is done, so how it ends does not matter.
		_ = d.janitor.Wait()
	}
	return errors.Join(err, d.lifeline.Close(), d.lock.Close())
}

// sweep removes this user's folders whose sandbox has died. What it cannot remove must not stop a new one.
func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), workDirPrefix) {
			continue
		}
		if info, err := entry.Info(); err != nil || !ownedByUser(info) {
			continue
		}
		path := filepath.Join(parent, entry.Name())
		lock := flock.New(filepath.Join(path, lockFile), flock.SetFlag(os.O_RDONLY))
		if abandoned, _ := lock.TryLock(); abandoned {
			_ = os.RemoveAll(path)
			_ = lock.Close()
		}
	}
}
