// Package cli is the command line of the outrigger binary: one file for each command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/outrigger-cd/outrigger/internal/entrypoint"
	"github.com/outrigger-cd/outrigger/internal/terminal"
	"github.com/outrigger-cd/outrigger/internal/version"
)

// Main runs the command named by the process's arguments and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks for a clean stop; a second one ends the process at once.
	context.AfterFunc(ctx, stop)

	root := newRootCommand()
	if entrypoint.IsPlugin(os.Args[0]) {
		presentAsPlugin(root)
	}
	root.SetArgs(entrypoint.Arguments(os.Args))
	// The libraries log in one way in every command. One that has log flags opens the log again.
	_, _, err := (&logFlags{level: "info"}).open(os.Stderr)
	if err == nil {
		err = root.ExecuteContext(ctx)
	}
	if err == nil {
		return 0
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(os.Stderr, "Error:", terminal.PrintableError(err))
	}
	return 1
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "outrigger",
		Short:         "Progressive delivery for Kubernetes that stays up",
		Version:       version.Version,
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE:          askForSubcommand,
	}
	root.AddCommand(
		newAbortCommand(),
		newCompletionCommand(),
		newControllerCommand(),
		newCRDsCommand(),
		newCreateCommand(),
		newDashboardCommand(),
		newDemoCommand(),
		newGetCommand(),
		newInstallCommand(),
		newLintCommand(),
		newListCommand(),
		newMigrateCommand(),
		newNotificationsCommand(),
		newOperatorCommand(),
		newPauseCommand(),
		newPlanCommand(),
		newPromoteCommand(),
		newRestartCommand(),
		newRetryCommand(),
		newSandboxCommand(),
		newSetCommand(),
		newServerCommand(),
		newShardsCommand(),
		newStatusCommand(),
		newTerminateCommand(),
		newUndoCommand(),
		newUninstallCommand(),
		newVersionCommand(),
	)
	arrangeHelp(root)
	allowEarlyFlags(root)
	return root
}
