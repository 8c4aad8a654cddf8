// Package cli is the command line of the outrigger binary: one file for each command.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/outrigger-cd/outrigger/internal/entrypoint"
	"github.com/outrigger-cd/outrigger/internal/version"
)

// Main runs the command named by the process's arguments and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks for a clean stop; a second one ends the process at once.
	context.AfterFunc(ctx, stop)

	root := newRootCommand()
	root.SetArgs(entrypoint.Arguments(os.Args))
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		return 1
	}
	return 0
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "outrigger",
		Short:         "Progressive delivery for Kubernetes that stays up",
		Version:       version.Version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		newControllerCommand(),
		newCRDsCommand(),
		newDemoCommand(),
		newInstallCommand(),
		newMigrateCommand(),
		newOperatorCommand(),
		newSandboxCommand(),
		newShardsCommand(),
		newUninstallCommand(),
	)
	return root
}
