package chart

import (
	"bytes"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const root = "../.."

var rewrite = flag.Bool("rewrite", false, "write the generated files instead of checking them")

func TestGeneratedFilesAreCurrent(t *testing.T) {
	repository := os.DirFS(root)
	files, err := Generate(repository)
	must(t, err)
	if *rewrite {
		must(t, os.RemoveAll(filepath.Join(root, GeneratedDir)))
		for path, content := range files {
			must(t, os.MkdirAll(filepath.Join(root, filepath.Dir(path)), 0o755))
			must(t, os.WriteFile(filepath.Join(root, path), content, 0o644))
		}
	}
	for path, want := range files {
		if got, _ := fs.ReadFile(repository, path); !bytes.Equal(got, want) {
			t.Errorf("%s is out of date: run %q", path, Regenerate)
		}
	}
	must(t, fs.WalkDir(repository, GeneratedDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && files[path] == nil {
			t.Errorf("%s is no longer generated: run %q", path, Regenerate)
		}
		return err
	}))
}

func TestFaultsInTheValuesFileAreNamed(t *testing.T) {
	for source, want := range map[string]string{
		"a:\n  b: true":                  "line 2: a.b: it needs a comment",
		"# Text.\na:":                    "line 2: a: it needs @type",
		"# Text.\n# @type nothing\na: 1": `"@type nothing" is not understood`,
		"# Text.\n# @other one\na: yes":  `"@other one" is not understood`,
	} {
		if _, err := parseValues([]byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
