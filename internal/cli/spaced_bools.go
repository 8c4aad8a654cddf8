package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// allowSpacedBools lets "--leader-elect false" mean "--leader-elect=false". pflag takes that value for
// an argument, so the returned check hands each argument to the boolean flag before it, and refuses any other.
func allowSpacedBools(flags *pflag.FlagSet) cobra.PositionalArgs {
	before := map[int]pflag.Value{}
	flags.VisitAll(func(flag *pflag.Flag) {
		if value := flag.Value; value.Type() == "bool" {
			flag.Value = observedValue{Value: value, onSet: func() { before[flags.NArg()] = value }}
		}
	})
	return func(cmd *cobra.Command, args []string) error {
		for i, arg := range args {
			if value, ok := before[i]; !ok || value.Set(arg) != nil {
				return fmt.Errorf("unexpected argument %q: %q takes only flags", arg, cmd.CommandPath())
			}
		}
		return nil
	}
}

type observedValue struct {
	pflag.Value
	onSet func()
}

func (v observedValue) Set(text string) error {
	v.onSet()
	return v.Value.Set(text)
}

// IsBoolFlag keeps pflag's help from printing "(default false)".
func (observedValue) IsBoolFlag() bool { return true }
