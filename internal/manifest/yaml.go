package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	kjson "sigs.k8s.io/json"
	kyaml "sigs.k8s.io/yaml"
)

// parseYAML returns the documents that can be read, and a problem for each other.
func parseYAML(file string, text []byte) (values []value, problems []error) {
	limits := gauge{anchored: map[*yaml.Node]extent{}}
	offset := 0
	for _, document := range splitYAML(text) {
		v, err := parseDocument(source{file: file, offset: offset, line: offset + 1}, document, &limits)
		offset += countLines(document)
		if err == nil {
			values = append(values, v)
			continue
		}
		if problems = append(problems, err); errors.Is(err, errTooAliased) || len(problems) == maxProblems {
			break
		}
	}
	return values, problems
}

// parseDocument reads a document twice: as a syntax tree, for lines and limits,
// and then with kubectl's own converter, whose scalars differ from the tree's.
func parseDocument(at source, document []byte, limits *gauge) (value, error) {
	root, err := parseTree(document)
	if err != nil {
		return value{}, syntaxError(at, document, err)
	}
	if root == nil {
		return value{}, nil
	}
	at = at.moveTo(root)
	if _, err := limits.measure(at, 0); err != nil {
		return value{}, err
	}
	if err := cmp.Or(checkSeparated(at), checkKeys(at)); err != nil {
		return value{}, err
	}

	converted, err := kyaml.YAMLToJSON(document)
	if err != nil {
		return value{}, syntaxError(at, document, err)
	}
	v := value{source: at}
	if err := kjson.UnmarshalCaseSensitivePreserveInts(converted, &v.data); err != nil {
		return value{}, at.error(err)
	}
	return v, nil
}

// splitYAML cuts text before each "---" and after each "...". YAML allows
// neither at the start of a line inside a value, so no parsing is needed.
func splitYAML(text []byte) [][]byte {
	var documents [][]byte
	start, end := 0, 0
	begun := false // Comments and directives before a "---" belong to the document after it.
	for line := range bytes.Lines(text) {
		if begun && isMarker(line, "---") {
			documents, start = append(documents, text[start:end]), end
		}
		end += len(line)
		if isMarker(line, "...") {
			if begun {
				documents, start = append(documents, text[start:end]), end
			}
			begun = false
		} else if content := bytes.TrimSpace(line); len(content) > 0 && content[0] != '#' && line[0] != '%' {
			begun = true
		}
	}
	if begun {
		documents = append(documents, text[start:])
	}
	return documents
}

func isMarker(line []byte, marker string) bool {
	rest, ok := bytes.CutPrefix(line, []byte(marker))
	return ok && (len(rest) == 0 || rest[0] == '\n' || rest[0] == ' ' || rest[0] == '\t')
}

// parseTree returns the root node of the one document in text, or nil if there is none.
func parseTree(text []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var document, rest yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	// The parser stops where the root ends, and would drop what follows.
	if err := decoder.Decode(&rest); err == nil {
		return nil, errors.New(`a second document starts without a "---" line`)
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return document.Content[0], nil
}

// checkSeparated refuses two objects with no "---" between them, of which the
// converter would silently keep the second.
func checkSeparated(root source) error {
	if root.node.Kind != yaml.MappingNode {
		return nil
	}
	seen := false
	for i := 0; i < len(root.node.Content); i += 2 {
		if key := root.node.Content[i]; key.Value == "kind" {
			if seen {
				return root.moveTo(key).error(errors.New(`kind is set twice; put a "---" line between objects`))
			}
			seen = true
		}
	}
	return nil
}

// checkKeys refuses a map or a list as a key, which is how YAML reads {{ .Values.x }}.
func checkKeys(at source) error {
	for i, child := range at.node.Content {
		isKey := at.node.Kind == yaml.MappingNode && i%2 == 0
		if isKey && resolve(child).Kind != yaml.ScalarNode {
			return at.moveTo(child).error(errors.New("a key must be a plain value; if this is {{ ... }}, quote it or render the template first"))
		}
		if err := checkKeys(at.moveTo(child)); err != nil {
			return err
		}
	}
	return nil
}

var (
	linePrefix = regexp.MustCompile(`^line (\d+): `)
	secretKind = regexp.MustCompile(`kind"?:\s*["']?Secret\b`)
	// quotation is where a parser repeats its input, as for a password that starts with "*".
	quotation = regexp.MustCompile("(?s) ('.{2,}'|`.+`|\".+\")")
)

// syntaxError restates a parser's error, whose line counts from the start of the
// document, with the line of the file.
func syntaxError(at source, document []byte, err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if match := linePrefix.FindStringSubmatch(message); match != nil {
		if line, err := strconv.Atoi(match[1]); err == nil {
			at.line, message = at.offset+line, message[len(match[0]):]
		}
	}
	if strings.HasPrefix(message, "did not find expected key") || strings.HasPrefix(message, "did not find expected '-'") {
		// That line is where the block began. kubectl's parser names the one that breaks it, counting from 0.
		if _, err := kyaml.YAMLToJSON(document); err != nil && strings.HasSuffix(err.Error(), message) {
			var line int
			if _, err := fmt.Sscanf(err.Error(), "yaml: line %d:", &line); err == nil {
				at.line = at.offset + line + 1
			}
		}
	}
	if strings.HasPrefix(message, "unsupported map key") {
		// The converter's words are about Go's types, and repeat the key's whole value.
		message = "a key is null or a number that is too large; put it in quotes"
	}
	if secretKind.Match(document) && !strings.HasPrefix(message, "did not find") && !strings.HasPrefix(message, "a second") {
		message = quotation.ReplaceAllString(message, "")
	}
	beforeSpace, _, hasHardSpace := bytes.Cut(document, []byte("\u00A0"))
	switch {
	case strings.HasPrefix(message, "exceeded max depth"):
		return at.error(errTooDeep)
	case bytes.HasPrefix(bytes.TrimSpace(document), []byte("```")):
		message += " (remove the ``` lines around the manifest)"
	case bytes.Contains(document, []byte("{{-")), bytes.Contains(document, []byte(".Values.")):
		message += " (if this is a Helm template, pass the output of helm template instead)"
	case hasHardSpace:
		// Text copied from a web page has these, and they look like spaces.
		message += fmt.Sprintf(" (line %d has a no-break space, U+00A0; retype it)", at.offset+countLines(beforeSpace)+1)
	case strings.Contains(message, "cannot start any token"):
		message += " (indent with spaces, not tabs, and quote a value that starts with @, % or `)"
	}
	return at.error(errors.New("invalid YAML: " + message))
}
