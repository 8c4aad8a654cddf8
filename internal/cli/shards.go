package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/duration"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/utils/ptr"

	"github.com/outrigger-cd/outrigger/internal/controller"
	"github.com/outrigger-cd/outrigger/internal/shard"
)

type shardsFlags struct {
	inspectFlags
	instanceID string
}

type shardsReport struct {
	shard.Report
	Warnings []string `json:"warnings"`
}

func newShardsCommand() *cobra.Command {
	var f shardsFlags
	cmd := &cobra.Command{
		Use:   "shards",
		Short: "Show which replica manages what",
		Long: `Show each shard's holder, clusters and number of Rollouts, and the controller's
replicas, as their Leases have them. Whether a Lease has expired is judged by
this machine's clock.`,
		Example: "  outrigger shards --namespace argo-rollouts",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return printableError(f.run(cmd)) },
	}
	cmd.Flags().StringVar(&f.instanceID, "instance-id", "", "the controller's instance id")
	f.bind(cmd.Flags(), "the controller's namespace; by default POD_NAMESPACE, else "+controller.DefaultNamespace)
	return cmd
}

func (f *shardsFlags) run(cmd *cobra.Command) error {
	config, err := f.connect()
	if err != nil {
		return err
	}
	client, err := coordinationclient.NewForConfig(config)
	if err != nil {
		return err
	}
	namespace, name := cmp.Or(f.namespace(), os.Getenv("POD_NAMESPACE"), controller.DefaultNamespace), shard.LeaseName(f.instanceID)
	leases, err := client.Leases(namespace).List(cmd.Context(), metav1.ListOptions{})
	if err != nil {
		return fmt.Errorf("list the Leases: %w", err)
	}
	report := shardsReport{Report: shard.Describe(leases.Items, name, time.Now())}
	if len(report.Replicas) == 0 && !slices.ContainsFunc(leases.Items, func(lease coordinationv1.Lease) bool { return lease.Name == name }) {
		return fmt.Errorf("there is no Lease %s in namespace %s: pass the controller's --namespace and --instance-id", name, namespace)
	}
	report.Warnings = append(shardWarnings(report.Report), rivalWarnings(cmd.Context(), client, namespace, name)...)
	return printReport(cmd.OutOrStdout(), f.output, report, layOutShards)
}

func shardWarnings(report shard.Report) []string {
	warnings := []string{}
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	for _, s := range report.Shards {
		switch {
		case s.Holder == "":
			warn("shard %d has no holder, so its Rollouts are not being managed", s.Shard)
		case !shard.IsOutrigger(s.Holder):
			warn("Argo Rollouts (%s) holds shard %d; Outrigger waits until it stops", s.Holder, s.Shard)
		}
		for _, cluster := range s.Clusters {
			if cluster.Problem != "" {
				warn("cluster %s is not being managed: %s", cluster.Name, cluster.Problem)
			}
		}
	}
	if report.Next != 0 {
		warn("the number of shards is changing from %d to %d", report.Count, report.Next)
	}
	for _, replica := range report.Replicas {
		if replica.Count != report.Count {
			warn("%s disagrees on the number of shards: it asks for %d, and the number in force is %d", replica.Identity, replica.Count, report.Count)
		}
	}
	return warnings
}

// rivalWarnings explains shards that are left alone for a controller in another namespace. Most users
// may not look there, and the rest of the report stands without it.
func rivalWarnings(ctx context.Context, client coordinationclient.LeasesGetter, own, name string) (warnings []string) {
	leases, err := client.Leases(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", name).String()})
	if err != nil {
		return nil
	}
	for _, lease := range leases.Items {
		if holder := ptr.Deref(lease.Spec.HolderIdentity, ""); lease.Namespace != own && shard.IsHeld(&lease, time.Now()) && !shard.IsOutrigger(holder) {
			warnings = append(warnings, fmt.Sprintf("Argo Rollouts (%s) holds the Lease in namespace %s; Outrigger waits until it stops", holder, lease.Namespace))
		}
	}
	return warnings
}

func layOutShards(p *page, report shardsReport) {
	rows, held := [][]string{{"SHARD", "HOLDER", "FOR", "ROLLOUTS", "CLUSTERS"}}, map[string][]string{}
	for _, s := range report.Shards {
		var age, count string
		var clusters []string
		if !s.Since.IsZero() {
			age = duration.HumanDuration(max(0, time.Since(s.Since)))
		}
		total := s.Rollouts
		for _, cluster := range s.Clusters {
			total += cluster.Rollouts
			clusters = append(clusters, fmt.Sprintf("%s (%d)", cluster.Name, cluster.Rollouts))
		}
		if shard.IsOutrigger(s.Holder) {
			count = strconv.Itoa(total)
		}
		held[s.Holder] = append(held[s.Holder], strconv.Itoa(s.Shard))
		rows = append(rows, []string{strconv.Itoa(s.Shard), s.Holder, age, count, strings.Join(clusters, ", ")})
	}
	p.table(rows)

	if len(report.Replicas) > 0 {
		rows = [][]string{{"REPLICA", "ASKS FOR", "PREFERS", "HOLDS"}}
		for _, replica := range report.Replicas {
			var prefers string
			if replica.Ordinal != shard.NoOrdinal {
				prefers = strconv.Itoa(replica.Ordinal)
			}
			rows = append(rows, []string{replica.Identity, strconv.Itoa(replica.Count), prefers, cmp.Or(strings.Join(held[replica.Identity], ", "), "standby")})
		}
		p.line("")
		p.table(rows)
	}
	if len(report.Warnings) > 0 {
		p.line("")
	}
	for _, warning := range report.Warnings {
		p.line("Warning: %s", warning)
	}
}
