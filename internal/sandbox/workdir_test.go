//go:build linux

package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestSweepRemovesOnlyAbandonedFolders(t *testing.T) {
	parent := t.TempDir()
	t.Setenv("TMPDIR", parent)
	inUse, err := newWorkDir()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = inUse.remove() })

	abandoned, unrelated := filepath.Join(parent, workDirPrefix+"1"), filepath.Join(parent, "other")
	notYetLocked := filepath.Join(parent, workDirPrefix+"2")
	err = errors.Join(
		os.Mkdir(abandoned, 0o700), os.WriteFile(filepath.Join(abandoned, lockFile), nil, 0o600),
		os.Mkdir(unrelated, 0o700), os.WriteFile(filepath.Join(unrelated, lockFile), nil, 0o600),
		os.Mkdir(notYetLocked, 0o700),
	)
	if err != nil {
		t.Fatal(err)
	}

	next, err := newWorkDir()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = next.remove() })
	for path, want := range map[string]bool{abandoned: false, inUse.path: true, unrelated: true, notYetLocked: true} {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: exists is %t, want %t", path, err == nil, want)
		}
	}
}
