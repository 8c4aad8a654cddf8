package cluster

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// ExecPolicy says what a Secret may make the controller run. The zero value allows nothing.
type ExecPolicy struct {
	// Commands are whole command lines, split at spaces: arguments decide what a program does as much as
	// its name. In the arguments "*" stands for one plain value, and a final "..." for anything.
	Commands []string
	// Env names the variables that a Secret may set. With LD_PRELOAD, PATH or AWS_CONFIG_FILE, to name
	// three, it could make an allowed command run something else, and no list of those is complete.
	Env []string
}

// plainValue fits names, regions and ARNs, and not options or absolute paths.
var plainValue = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.:/@+=,-]*$`)

// check names the program alone, since an argument may be a credential.
func (p ExecPolicy) check(command *execConfig) error {
	if !slices.ContainsFunc(p.Commands, func(line string) bool { return matches(strings.Fields(line), command) }) {
		return fmt.Errorf("no --cluster-exec-command allows the credential command %.100q with these %d arguments", strings.Fields(command.Command)[0], len(command.Args))
	}
	for _, name := range slices.Sorted(maps.Keys(command.Env)) {
		if !slices.Contains(p.Env, name) {
			name, _, _ = strings.Cut(name, "=")
			return fmt.Errorf("no --cluster-exec-env allows the credential command's variable %.100q", name)
		}
	}
	return nil
}

func matches(line []string, command *execConfig) bool {
	if len(line) == 0 || line[0] != command.Command {
		return false
	}
	words, args := line[1:], command.Args
	if last := len(words) - 1; last >= 0 && words[last] == "..." && len(args) >= last {
		words, args = words[:last], args[:last]
	}
	return slices.EqualFunc(words, args, func(word, arg string) bool {
		if word != "*" {
			return word == arg
		}
		// The AWS CLI reads any value that starts with file:// from that file.
		return plainValue.MatchString(arg) && !strings.Contains(arg, ":/") && !strings.Contains(arg, "..")
	})
}
