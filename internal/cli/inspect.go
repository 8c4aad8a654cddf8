package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// inspectFlags are those of the commands that read a cluster and print a report.
type inspectFlags struct {
	connectionFlags
	output string
}

func (f *inspectFlags) bind(flags *pflag.FlagSet, namespaceUsage string) {
	flags.StringVarP(&f.output, "output", "o", "text", "text or json")
	f.connectionFlags.bind(flags, namespaceUsage)
}

func (f *inspectFlags) connect() (*rest.Config, error) {
	if f.output != "text" && f.output != "json" {
		return nil, fmt.Errorf("--output is %q, but must be text or json", f.output)
	}
	return f.connectionFlags.connect()
}

// connectionFlags are kubectl's.
type connectionFlags struct {
	kubeconfig string
	connection clientcmd.ConfigOverrides
}

func (f *connectionFlags) bind(flags *pflag.FlagSet, namespaceUsage string) {
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "path of the kubeconfig file")
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	names.ContextOverrideFlags.Namespace.Description = namespaceUsage
	names.Timeout.Description = "time limit of each API request; 0 means 30s"
	clientcmd.BindOverrideFlags(&f.connection, flags, names)
}

// namespace is the flag's alone. The current context's is seldom the one that is meant.
func (f *connectionFlags) namespace() string { return f.connection.Context.Namespace }

func (f *connectionFlags) connect() (*rest.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &f.connection).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster is configured: set KUBECONFIG or --kubeconfig")
	}
	if err != nil {
		return nil, fmt.Errorf("find the cluster: %w", err)
	}
	config.QPS, config.Timeout = -1, cmp.Or(config.Timeout, 30*time.Second)
	config.WarningHandler = rest.NoWarnings{}
	return config, nil
}

// printable escapes whatever a terminal would obey instead of showing. The escapes are JSON's, so
// it can be applied to a line of JSON.
func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}

// printableError is for errors that may quote the cluster.
func printableError(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(printable(err.Error()))
}

// page collects a report. Nothing gets into it but through printable.
type page struct{ bytes.Buffer }

func (p *page) line(format string, args ...any) {
	p.WriteString(printable(fmt.Sprintf(format, args...)) + "\n")
}

func (p *page) table(rows [][]string) {
	columns := tabwriter.NewWriter(p, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i := range row {
			cells[i] = printable(cmp.Or(row[i], "-"))
		}
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	_ = columns.Flush() // A buffer takes everything.
}

// printReport writes the report as JSON, or as text lays it out.
func printReport[T any](out io.Writer, format string, report T, text func(*page, T)) error {
	var p page
	if format == "json" {
		data, err := json.MarshalIndent(report, "", "  ")
		if err != nil {
			return err
		}
		for line := range strings.SplitSeq(string(data), "\n") {
			p.line("%s", line)
		}
	} else {
		text(&p, report)
	}
	_, err := p.WriteTo(out)
	return err
}
