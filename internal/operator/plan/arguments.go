package plan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/outrigger-cd/outrigger/api/v1alpha1"
	"github.com/outrigger-cd/outrigger/internal/install"
)

// commandLine is the controller's arguments, and what follows from them for its Deployment.
type commandLine struct {
	args                    []string
	healthPort, metricsPort int32
	// extras are the names of the flags in spec.extraCommandArgs.
	extras []string
}

// flag is one flag with its value, which is "true" if it has none.
type flag struct {
	name, value string
	words       []string
}

func parseFlags(words []string) (flags []flag) {
	for len(words) > 0 {
		f := flag{words: words[:1]}
		if text, ok := strings.CutPrefix(words[0], "--"); ok {
			var joined bool
			switch f.name, f.value, joined = strings.Cut(text, "="); {
			case joined:
			case len(words) > 1 && (!strings.HasPrefix(words[1], "-") || words[1] == "-1"):
				f.value, f.words = words[1], words[:2]
			default:
				f.value = "true"
			}
		}
		flags, words = append(flags, f), words[len(f.words):]
	}
	return flags
}

// commandLineOf leaves out an extra flag that repeats a generated one, and refuses one that contradicts it.
func commandLineOf(spec v1alpha1.RolloutManagerSpec) (commandLine, *finding) {
	line := commandLine{healthPort: install.HealthPort, metricsPort: install.MetricsPort}
	if spec.NamespaceScoped {
		line.args = append(line.args, "--namespaced")
	}
	if ha := spec.HA; ha != nil && ha.Enabled {
		line.args = append(line.args, "--leader-elect=true")
		if ha.Shards != nil {
			line.args = append(line.args, "--shards", strconv.Itoa(int(*ha.Shards)), "--sharding", "dynamic")
		}
	}
	generated := parseFlags(slices.Clone(line.args))
	ports := map[string]*int32{"healthzPort": &line.healthPort, "metricsPort": &line.metricsPort, "metricsport": &line.metricsPort}
	for _, extra := range parseFlags(spec.ExtraCommandArgs) {
		written := strings.Join(extra.words, " ")
		if i := slices.IndexFunc(generated, func(f flag) bool { return f.name == extra.name }); i >= 0 {
			if !strings.EqualFold(generated[i].value, extra.value) {
				return line, found(reasonInvalidSpec, "spec.extraCommandArgs has %s, but the rest of the spec means %s: remove one", written, strings.Join(generated[i].words, " "))
			}
			continue
		}
		if port := ports[extra.name]; port != nil {
			number, err := strconv.ParseUint(extra.value, 10, 16)
			if err != nil || number == 0 {
				return line, found(reasonInvalidSpec, "spec.extraCommandArgs has %s, but the probes and the Service need a port from 1 to 65535", written)
			}
			*port = int32(number)
		}
		line.args, line.extras = append(line.args, extra.words...), append(line.extras, extra.name)
	}
	return line, nil
}

// turnsElectionOff reports whether nothing keeps a pod with these arguments from working beside another.
func turnsElectionOff(args []string) (off bool) {
	for _, f := range parseFlags(args) {
		if f.name == "leader-elect" {
			elected, err := strconv.ParseBool(f.value)
			off = err == nil && !elected
		}
	}
	return off
}
