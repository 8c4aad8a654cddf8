package chart

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// value is a key of values.yaml. Its comment is a description followed by any of:
//
//	@type NAME      one of namedTypes
//	@enum A B ...   the strings that it may be
//	@keys A B ...   it is a mapping that may have these keys
//	@default TEXT   what the table shows in place of the literal default
//
// Without the first three, its type is that of its default. A mapping with no comment is a section.
type value struct {
	key, path   string
	description string
	shown       string // The default, as Markdown.
	schema      *schema
	// required means that the templates count on it, so it may not be removed by setting it to null.
	required bool
	children []value
}

func parseValues(source []byte) ([]value, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(source, &document); err != nil {
		return nil, err
	}
	if len(document.Content) == 0 {
		return nil, errors.New("it is empty")
	}
	return parseSection("", document.Content[0])
}

func parseSection(prefix string, section *yaml.Node) (values []value, err error) {
	for i := 0; i+1 < len(section.Content); i += 2 {
		key, node := section.Content[i], section.Content[i+1]
		v := value{key: key.Value, path: prefix + key.Value}
		if key.HeadComment == "" && node.Kind == yaml.MappingNode && len(node.Content) > 0 {
			v.required = true
			if v.children, err = parseSection(v.path+".", node); err != nil {
				return nil, err
			}
		} else if err := v.parse(key.HeadComment, node); err != nil {
			return nil, fmt.Errorf("line %d: %s: %w", key.Line, v.path, err)
		}
		values = append(values, v)
	}
	return values, nil
}

func (v *value) parse(comment string, node *yaml.Node) error {
	var literal any
	if err := node.Decode(&literal); err != nil {
		return err
	}
	encoded, err := json.Marshal(literal)
	if err != nil {
		return err
	}
	if literal != nil && literal != "" {
		v.shown, v.required = "`"+strings.Trim(string(encoded), `"`)+"`", node.Kind == yaml.ScalarNode
	}

	var keys []string
	for line := range strings.Lines(comment) {
		line = strings.TrimSpace(strings.TrimPrefix(line, "#"))
		switch tag, rest, _ := strings.Cut(line, " "); {
		case tag == "@type" && namedTypes[rest] != nil:
			v.schema = namedTypes[rest]
		case tag == "@enum":
			v.schema = &schema{Type: []string{"string"}}
			for _, choice := range strings.Fields(rest) {
				v.schema.Enum = append(v.schema.Enum, &choice)
			}
		case tag == "@keys":
			keys = append(keys, strings.Fields(rest)...)
			v.schema = mappingOf(keys)
		case tag == "@default":
			v.shown = rest
		case strings.HasPrefix(tag, "@"):
			return fmt.Errorf("%q is not understood", line)
		default:
			v.description = strings.TrimSpace(v.description + " " + line)
		}
	}
	if v.description == "" {
		return errors.New("it needs a comment that describes it")
	}
	if v.schema == nil {
		name, ok := jsonTypes[node.Tag]
		if !ok {
			return errors.New("it needs @type, @enum or @keys")
		}
		v.schema = &schema{Type: []string{name}}
	}
	return nil
}

var jsonTypes = map[string]string{"!!str": "string", "!!bool": "boolean", "!!map": "object", "!!seq": "array"}

func table(values []value) string {
	return "| Value | Default | Meaning |\n|---|---|---|\n" + rows(values)
}

func rows(values []value) string {
	var text strings.Builder
	for _, v := range values {
		if v.children != nil {
			text.WriteString(rows(v.children))
		} else {
			fmt.Fprintf(&text, "| `%s` | %s | %s |\n", v.path, v.shown, strings.ReplaceAll(strings.TrimSuffix(v.description, "."), "|", `\|`))
		}
	}
	return text.String()
}
