package sandboxtest

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// binaryEnv passes the binary's path to copies of the test binary, such as one in a network namespace.
const binaryEnv = "OUTRIGGER_TEST_BINARY"

// Binary returns the path of the outrigger binary for the present sources. It lives in Go's build cache, so all
// test packages share one link, and it must not be changed. The test's cached result is tied to the sources.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := binary()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

var binary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv(binaryEnv); path != "" {
		return path, nil
	}
	module, err := goCommand("env", "GOMOD")
	if err != nil {
		return "", err
	}
	root := filepath.Dir(module)
	if err := lookAtSources(root); err != nil {
		return "", err
	}
	// Go writes an executable into its cache in place, where another test package could find half of it.
	lock := flock.New(filepath.Join(root, "cmd", "outrigger", "main.go"), flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	// go.mod lists the binary as a tool for the sake of this command, which builds it and prints its path.
	path, err := goCommand("tool", "-n", "outrigger")
	if err != nil {
		return "", err
	}
	return path, os.Setenv(binaryEnv, path)
})

// lookAtSources reads the source folders, which go test notes as inputs of the running test.
func lookAtSources(root string) error {
	_, err := os.Stat(filepath.Join(root, "go.mod"))
	for _, dir := range []string{"api", "cmd", "deploy", "examples", "internal"} {
		err = errors.Join(err, filepath.WalkDir(filepath.Join(root, dir), func(_ string, _ fs.DirEntry, err error) error { return err }))
	}
	return err
}

func goCommand(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0") // Static, as in the image.
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("build outrigger: %s: %w\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(output)), nil
}
