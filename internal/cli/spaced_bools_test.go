package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestSpacedBools(t *testing.T) {
	for _, test := range []struct {
		args        string
		on, off, ok bool // The flags are named for their defaults.
	}{
		{"--on false", false, false, true},
		{"--on true --off true", true, true, true},
		{"--off --on false", false, true, true},
		{"--on=false --off", false, true, true},
		{"false --on", true, false, false},
		{"--off true true", true, true, false},
	} {
		cmd := &cobra.Command{Use: "test"}
		on, off := cmd.Flags().Bool("on", true, ""), cmd.Flags().Bool("off", false, "")
		check := allowSpacedBools(cmd.Flags())
		if err := cmd.Flags().Parse(strings.Fields(test.args)); err != nil {
			t.Fatal(err)
		}
		if err := check(cmd, cmd.Flags().Args()); *on != test.on || *off != test.off || (err == nil) != test.ok {
			t.Errorf("%s: on is %t, off is %t, the error is %v", test.args, *on, *off, err)
		}
	}
}
