package cli

import (
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/outrigger-cd/outrigger/internal/controller"
	"github.com/outrigger-cd/outrigger/internal/entrypoint"
	"github.com/outrigger-cd/outrigger/internal/plugin"
	"github.com/outrigger-cd/outrigger/internal/version"
)

// controllerFlags have Argo Rollouts' names, so that an existing Deployment's arguments keep working.
type controllerFlags struct {
	options  controller.Options
	logging  logFlags
	election electionFlags

	kubeconfig string
	connection clientcmd.ConfigOverrides
	qps        float32
	burst      int

	namespaced              bool
	controllers             []string
	resyncSeconds           int
	bindAddress             string
	metricsPort, healthPort int
}

func newControllerCommand() *cobra.Command {
	var f controllerFlags
	cmd := &cobra.Command{
		Use:   "controller",
		Short: "Run the controller",
		Long: `Manage the Rollouts of a cluster until interrupted.

The cluster is found as kubectl finds it: --kubeconfig, KUBECONFIG, ~/.kube/config,
or the pod's service account. The Lease for leader election is in POD_NAMESPACE,
else the service account's namespace, else argo-rollouts.

Every flag of the Argo Rollouts controller is accepted. Those that are not listed
here have no effect, and log a warning.`,
		Example: "  outrigger controller --namespaced --namespace shop",
		Version: version.Version,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.bind(cmd.Flags())
	bindIdleFlags(cmd.Flags())
	cmd.Args = allowSpacedBools(cmd.Flags())
	return cmd
}

func (f *controllerFlags) bind(flags *pflag.FlagSet) {
	flags.BoolVar(&f.namespaced, "namespaced", false, "manage only one namespace: --namespace, else POD_NAMESPACE, else the current context's")
	flags.StringVar(&f.options.InstanceID, "instance-id", "", "manage only the Rollouts, runs and experiments labelled with this controller instance id")
	flags.IntVar(&f.options.Workers, "rollout-threads", controller.DefaultWorkers, "number of Rollouts handled at once")
	flags.IntVar(&f.options.AnalysisWorkers, "analysis-threads", controller.DefaultAnalysisWorkers, "number of AnalysisRuns handled at once, and of slots for measurements")
	flags.IntVar(&f.options.ExperimentWorkers, "experiment-threads", controller.DefaultExperimentWorkers, "number of Experiments handled at once")
	flags.StringSliceVar(&f.controllers, "controllers", nil, `"analysis" manages only AnalysisRuns; by default Rollouts and Experiments are managed too`)
	flags.BoolVar(&f.options.SelfServiceNotifications, "self-service-notification-enabled", false, "also use the notification ConfigMap and Secret in each Rollout's namespace")
	flags.IntVar(&f.resyncSeconds, "rollout-resync", int(controller.DefaultResync/time.Second), "seconds between looks at a Rollout that has not changed")
	flags.Float32Var(&f.qps, "qps", 0, "most API requests per second; 0 is no limit")
	flags.IntVar(&f.burst, "burst", 80, "most API requests in a burst, when --qps is set")

	apis := &f.options.RouterAPIs
	flags.StringVar(&apis.IstioVersion, "istio-api-version", "", "version of networking.istio.io to try first; by default the newest that is served")
	flags.StringVar(&apis.TrafficSplitVersion, "traffic-split-api-version", "", "version of split.smi-spec.io to try first; by default the newest that is served")
	flags.StringVar(&apis.AmbassadorVersion, "ambassador-api-version", "", "version or group/version of Mappings to try first; by default the newest of getambassador.io that is served")
	flags.StringVar(&apis.AppMeshVersion, "appmesh-crd-version", "", "version of appmesh.k8s.aws to try before v1beta2")
	flags.StringVar(&apis.TraefikGroup, "traefik-api-group", "", "API group of TraefikServices; by default that of --traefik-api-version, else traefik.io")
	flags.StringVar(&apis.TraefikVersion, "traefik-api-version", "", "version or group/version of TraefikServices to try before v1alpha1")
	bindALBFlags(flags, &apis.ALB)

	flags.DurationVar(&f.options.PluginCallTimeout, "plugin-call-timeout", plugin.DefaultCallTimeout,
		"how long a plugin may take to answer before it is restarted; a measurement may take ten times as long")

	f.election.bind(flags)

	clusters := &f.options.Clusters
	flags.BoolVar(&clusters.Enabled, "cluster-secrets", false, "also manage the clusters of the Argo CD cluster Secrets in the Lease's namespace")
	flags.StringArrayVar(&clusters.Exec.Commands, "cluster-exec-command", nil,
		"a command line that a cluster Secret may run for credentials; * is one plain value, a final ... any arguments; repeatable")
	flags.StringArrayVar(&clusters.Exec.Env, "cluster-exec-env", nil, "a variable that a cluster Secret may set for its credential command; repeatable")

	flags.StringVar(&f.bindAddress, "bind-address", os.Getenv(entrypoint.BindAddressVariable),
		"IP address for the metrics and health ports; empty is all; also "+entrypoint.BindAddressVariable)
	flags.IntVar(&f.metricsPort, "metricsPort", 8090, "port of /metrics; 0 picks a free one, -1 is off")
	flags.IntVar(&f.metricsPort, "metricsport", 8090, "former name of --metricsPort")
	flags.Lookup("metricsport").Hidden = true
	flags.IntVar(&f.healthPort, "healthzPort", 8080, "port of /healthz and /readyz; 0 picks a free one, -1 is off")
	flags.StringVar(&f.options.ProfileAddress, "enable-pprof-address", "", "host:port on which to serve /debug/pprof")
	f.logging.bind(flags)

	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "path of the kubeconfig file")
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	names.Timeout.Description = "time limit of each API request other than a watch; 0 means 30s"
	clientcmd.BindOverrideFlags(&f.connection, flags, names)
}

func (f *controllerFlags) run(cmd *cobra.Command) error {
	switch {
	case f.options.Workers < 1:
		return fmt.Errorf("--rollout-threads is %d, but must be at least 1", f.options.Workers)
	case f.options.AnalysisWorkers < 1:
		return fmt.Errorf("--analysis-threads is %d, but must be at least 1", f.options.AnalysisWorkers)
	case f.options.ExperimentWorkers < 1:
		return fmt.Errorf("--experiment-threads is %d, but must be at least 1", f.options.ExperimentWorkers)
	case slices.ContainsFunc(f.controllers, func(name string) bool { return name != "analysis" }):
		return fmt.Errorf(`--controllers is %q, but can only be "analysis"; leave it out to run all`, strings.Join(f.controllers, ","))
	case f.options.PluginCallTimeout <= 0:
		return fmt.Errorf("--plugin-call-timeout is %s, but must be positive", f.options.PluginCallTimeout)
	case f.resyncSeconds > math.MaxInt32:
		return fmt.Errorf("--rollout-resync is %d, but can be at most %d", f.resyncSeconds, math.MaxInt32)
	case f.resyncSeconds < 0:
		return fmt.Errorf("--rollout-resync is %d, but cannot be negative", f.resyncSeconds)
	case !f.options.Clusters.Enabled && (cmd.Flags().Changed("cluster-exec-command") || cmd.Flags().Changed("cluster-exec-env")):
		return errors.New("--cluster-exec-command and --cluster-exec-env need --cluster-secrets")
	}
	options := f.options
	options.AnalysisOnly = len(f.controllers) > 0
	var err error
	if options.Logger, options.LibraryLogger, err = f.logging.open(cmd.ErrOrStderr()); err != nil {
		return err
	}
	if options.Election, err = f.election.resolve(cmd.Flags(), os.Getenv); err != nil {
		return err
	}
	warnOfIdleFlags(cmd.Flags(), options.Logger)

	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.kubeconfig
	source := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &f.connection)
	config, err := source.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return errors.New(`no cluster is configured: set KUBECONFIG or --kubeconfig; "outrigger sandbox" starts one to try`)
	}
	if err != nil {
		return fmt.Errorf("find the cluster: %w", err)
	}
	config.QPS, config.Burst = f.qps, f.burst

	options.Resync = time.Duration(f.resyncSeconds) * time.Second
	options.MetricsAddress, options.HealthAddress = f.address(f.metricsPort), f.address(f.healthPort)
	if f.namespaced {
		namespace, fromFlag, err := source.Namespace()
		if err != nil {
			return fmt.Errorf("find the namespace to manage: %w", err)
		}
		if !fromFlag && options.Election.Namespace != "" {
			namespace = options.Election.Namespace
		}
		options.WatchNamespace = namespace
	} else if cmd.Flags().Changed("namespace") {
		options.Logger.Warn("--namespace has no effect without --namespaced: all namespaces are managed")
	}
	spaceCollections()
	return controller.Run(cmd.Context(), config, options)
}

func (f *controllerFlags) address(port int) string {
	if port < 0 {
		return ""
	}
	return net.JoinHostPort(f.bindAddress, strconv.Itoa(port))
}
