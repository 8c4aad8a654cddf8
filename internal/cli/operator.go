package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/outrigger-cd/outrigger/internal/entrypoint"
	"github.com/outrigger-cd/outrigger/internal/install"
	"github.com/outrigger-cd/outrigger/internal/operator"
	"github.com/outrigger-cd/outrigger/internal/operator/plan"
)

type operatorFlags struct {
	logging                 logFlags
	kubeconfig, bindAddress string
	metricsPort, healthPort int
}

func newOperatorCommand() *cobra.Command {
	var f operatorFlags
	cmd := &cobra.Command{
		Use:   "operator",
		Short: "Run the operator, which installs the controller for a RolloutManager",
		Long: `Keep the controller of each RolloutManager installed, until interrupted.

It replaces the operator of Argo Rollouts, reads the same environment variables,
and waits while that one runs. Its Lease is in POD_NAMESPACE, else the current
context's namespace. "outrigger install" runs it in a cluster.`,
		Example: "  POD_NAMESPACE=argo-rollouts " + install.ImageVariable + "=registry.example.com/outrigger:dev outrigger operator",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "path of the kubeconfig file")
	flags.StringVar(&f.bindAddress, "bind-address", os.Getenv(entrypoint.BindAddressVariable),
		"IP address for the metrics and health ports; empty is all; also "+entrypoint.BindAddressVariable)
	flags.IntVar(&f.metricsPort, "metricsPort", install.MetricsPort, "port of /metrics; 0 picks a free one, -1 is off")
	flags.IntVar(&f.healthPort, "healthzPort", install.HealthPort, "port of /healthz and /readyz; 0 picks a free one, -1 is off")
	f.logging.bind(flags)
	return cmd
}

func (f *operatorFlags) run(cmd *cobra.Command) error {
	logger, _, err := f.logging.open(cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.kubeconfig
	source := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{})
	config, err := source.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return errors.New("no cluster is configured: set KUBECONFIG or --kubeconfig")
	}
	if err != nil {
		return fmt.Errorf("find the cluster: %w", err)
	}
	namespace := os.Getenv("POD_NAMESPACE")
	if namespace == "" {
		if namespace, _, err = source.Namespace(); err != nil {
			return fmt.Errorf("find the operator's namespace: %w", err)
		}
	}
	environment, err := plan.ReadEnvironment(namespace, os.Getenv)
	if err != nil {
		return err
	}
	environment.IdleFlags = idleFlagReasons()

	host, _ := os.Hostname() // The name is only for people: a UUID follows it.
	ports := controllerFlags{bindAddress: f.bindAddress}
	return operator.Run(cmd.Context(), config, operator.Options{
		Namespace: namespace, Name: cmp.Or(os.Getenv("POD_NAME"), host), Environment: environment, Logger: logger,
		HealthAddress: ports.address(f.healthPort), MetricsAddress: ports.address(f.metricsPort),
	})
}

func idleFlagReasons() map[string]string {
	flags, reasons := pflag.NewFlagSet("idle", pflag.ContinueOnError), map[string]string{}
	bindIdleFlags(flags)
	flags.VisitAll(func(flag *pflag.Flag) { reasons[flag.Name] = flag.Usage })
	return reasons
}
