package lint

import (
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
)

// variable is what the input tells of one environment variable.
type variable struct {
	set   bool
	value string
	// secret means that some of value came from a Secret, so it must not be shown.
	secret bool
	// field is the entry of env or envFrom that decides it.
	field string
	// unknown is why the input does not tell the value, or even whether there is one.
	unknown string
	// overrides is an earlier entry of the same name, if there is one.
	overrides string
}

// String words the value to follow "is".
func (v variable) String() string {
	if v.secret {
		return "a value from a Secret"
	}
	return fmt.Sprintf("%q", v.value)
}

// environment is a container's variables, put together as the kubelet does it: envFrom in order, then env
// in order, and the last to set a name wins.
type environment struct {
	variables map[string]variable
	// hidden are the envFrom sources that the input lacks, each of which may set any name with its prefix.
	hidden []hiddenSource
	// broken are the entries that keep the container from starting, by the variable's name.
	broken map[string]variable
}

type hiddenSource struct {
	prefix string
	variable
}

func (e *environment) get(name string) variable {
	if v, ok := e.variables[name]; ok {
		return v
	}
	for _, source := range e.hidden {
		if strings.HasPrefix(name, source.prefix) {
			return source.variable
		}
	}
	return variable{}
}

func (e *environment) set(name string, v variable) {
	v.overrides = e.variables[name].field
	e.variables[name] = v
}

func (o *object) environmentOf(c *corev1.Container, field string) *environment {
	e := &environment{variables: map[string]variable{}, broken: map[string]variable{}}
	for i, from := range c.EnvFrom {
		at := item(field+".envFrom", i)
		var source store
		switch {
		case from.ConfigMapRef != nil:
			source = o.store("ConfigMap", from.ConfigMapRef.Name)
		case from.SecretRef != nil:
			source = o.store("Secret", from.SecretRef.Name)
		}
		for key, value := range source.data {
			e.set(from.Prefix+key, variable{set: true, value: value, secret: source.secret, field: at})
		}
		// Even an optional source may be in the cluster.
		if source.absence != "" {
			v := variable{field: at, unknown: source.absence}
			e.hidden = append(e.hidden, hiddenSource{from.Prefix, v})
			for name := range e.variables {
				if strings.HasPrefix(name, from.Prefix) {
					e.set(name, v)
				}
			}
		}
	}
	for i, entry := range c.Env {
		v := e.expand(entry.Value)
		if from := entry.ValueFrom; entry.Value == "" && from != nil {
			var optional bool
			if v, optional = o.valueFrom(from); !v.set && v.unknown == "" {
				if !optional {
					e.broken[entry.Name] = variable{field: item(field+".env", i)}
				}
				continue
			}
		}
		v.field = item(field+".env", i)
		e.set(entry.Name, v)
	}
	return e
}

func (o *object) valueFrom(from *corev1.EnvVarSource) (v variable, optional bool) {
	var source store
	var key string
	switch {
	case from.ConfigMapKeyRef != nil:
		ref := from.ConfigMapKeyRef
		source, key, optional = o.store("ConfigMap", ref.Name), ref.Key, ptr.Deref(ref.Optional, false)
	case from.SecretKeyRef != nil:
		ref := from.SecretKeyRef
		source, key, optional = o.store("Secret", ref.Name), ref.Key, ptr.Deref(ref.Optional, false)
	default:
		return variable{set: true, unknown: "it comes from the running pod"}, false
	}
	value, set := source.data[key]
	return variable{set: set, value: value, secret: source.secret, unknown: source.absence}, optional
}

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// maxValue stops a chain of variables that each repeat the one before.
const maxValue = 128 << 10

// expand replaces each $(NAME) that is set so far. Any other stays as it is, and $$ is one $.
func (e *environment) expand(text string) variable {
	v, added := variable{set: true}, 0
	v.value = reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		other := e.get(match[2 : len(match)-1])
		if added += len(other.value); added > maxValue {
			other.unknown = "it is too long to follow"
		}
		if other.unknown != "" {
			v.unknown = other.unknown
		}
		if !other.set || other.unknown != "" {
			return match
		}
		v.secret = v.secret || other.secret
		return other.value
	})
	return v
}

// store is a ConfigMap or a Secret, or the reason why it is not at hand.
type store struct {
	data    map[string]string
	secret  bool
	absence string
}

// store reads without a decoder, whose errors would quote a Secret.
func (o *object) store(kind, name string) store {
	found, absence := o.find(schema.GroupKind{Kind: kind}, o.namespace(), name)
	s := store{data: map[string]string{}, secret: kind == "Secret", absence: absence}
	if found == nil {
		return s
	}
	read := func(section string, decode func(string) ([]byte, error)) {
		entries, _ := found.Object.Object[section].(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			value := entries[key]
			text, isText := value.(string)
			decoded, err := decode(text)
			if !isText && value != nil {
				found.report(Error, join(section, key), "must be a string; put it in quotes")
				decoded = fmt.Append(nil, value)
			} else if err != nil {
				found.report(Error, join(section, key), "is not base64; plain text goes under stringData")
				decoded = []byte(text)
			}
			s.data[key] = string(decoded)
		}
	}
	plain := func(text string) ([]byte, error) { return []byte(text), nil }
	if s.secret {
		read("data", base64.StdEncoding.DecodeString)
		read("stringData", plain)
	} else {
		read("data", plain)
	}
	return s
}
