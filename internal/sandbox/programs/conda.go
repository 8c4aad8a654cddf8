package programs

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/outrigger-cd/outrigger/internal/sandbox/tether"
)

const condaTailLines = 6

// condaInstallers returns an installer for each conda-compatible tool on PATH, fastest first.
func condaInstallers(wanted bundle) []installer {
	var installers []installer
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if tool, err := exec.LookPath(name); err == nil {
			installers = append(installers, installer{
				name: name,
				install: func(ctx context.Context, prefix string, progress io.Writer) error {
					return condaCreate(ctx, wanted, tool, prefix, progress)
				},
			})
		}
	}
	return installers
}

func condaCreate(ctx context.Context, wanted bundle, tool, prefix string, progress io.Writer) error {
	args := []string{"create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
	cmd := exec.Command(tool, append(args, wanted.condaPackages...)...)
	cmd.Env = append(cmd.Environ(), "CONDA_NOTIFY_OUTDATED_CONDA=false")
	// The tool's own output ends in advice about activating the environment, which does not apply.
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	process, err := tether.Start(cmd)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, process.Kill)()

	fmt.Fprintf(progress, "  %s (about %d MB) ", strings.Join(wanted.condaPackages, ", "), wanted.megabytes)
	printDotsUntil(process.Done(), progress)
	if err := process.Wait(); err != nil {
		lines := strings.Split(strings.TrimSpace(output.String()), "\n")
		return fmt.Errorf("%w\n  %s", err, strings.Join(lines[max(0, len(lines)-condaTailLines):], "\n  "))
	}
	return nil
}

func printDotsUntil(done <-chan struct{}, progress io.Writer) {
	for began := time.Now(); ; {
		select {
		case <-time.After(time.Second):
			fmt.Fprint(progress, ".")
		case <-done:
			fmt.Fprintf(progress, " %s\n", time.Since(began).Round(time.Second))
			return
		}
	}
}
