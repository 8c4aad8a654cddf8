package cli

import (
	"github.com/spf13/cobra"

	"github.com/outrigger-cd/outrigger/deploy"
)

func newCRDsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "crds",
		Short: "Print the CustomResourceDefinitions",
		Long: `Print the CustomResourceDefinitions of Rollout, AnalysisTemplate,
ClusterAnalysisTemplate, AnalysisRun, Experiment and RolloutManager as YAML.

They can be applied over those of Argo Rollouts: existing objects stay as they
are. Never delete them from a cluster in use, because that deletes every Rollout
and its pods.`,
		Example: "  outrigger crds | kubectl apply -f -",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := cmd.OutOrStdout().Write(deploy.CRDs())
			return err
		},
	}
}
