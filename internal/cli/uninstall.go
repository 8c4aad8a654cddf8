package cli

import (
	"github.com/spf13/cobra"
)

func newUninstallCommand() *cobra.Command {
	var f installerFlags
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove what install applied, but for the CRDs",
		Long: `Remove the namespace's RolloutManager with its controller, then the operator,
and list what is left. Applications keep running, and releases stay at their step.

It never deletes a CRD, a Rollout, the controller's settings or a namespace. It
can be repeated, and works while the operator is down.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.check(); err != nil {
				return err
			}
			ctx, cluster, cancel, err := f.open(cmd)
			if err != nil {
				return err
			}
			defer cancel()
			return printableError(cluster.Uninstall(ctx, f.home(), f.operatorOnly))
		},
	}
	cmd.Flags().BoolVar(&f.operatorOnly, "operator-only", false, "leave the RolloutManager, and its controller running")
	f.bind(cmd.Flags())
	return cmd
}
