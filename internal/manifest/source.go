package manifest

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// source is where a value was written.
type source struct {
	file   string
	line   int
	offset int        // Lines of the file before the text that node was parsed from.
	node   *yaml.Node // Nil when nothing inside the value can be located.
}

func (s source) error(err error) *Error {
	return &Error{File: s.file, Line: s.line, Err: err}
}

func (s source) moveTo(node *yaml.Node) source {
	s.node, s.line = node, s.offset+node.Line
	return s
}

// find returns the source of the value at path. Where the path cannot be
// followed, the line is that of the last part that could.
func (s source) find(path ...step) source {
	for _, next := range path {
		node := resolve(s.node)
		s.node = nil
		if node == nil {
			break
		}
		if next.isIndex {
			if node.Kind == yaml.SequenceNode && next.index < len(node.Content) {
				s = s.moveTo(node.Content[next.index])
			}
		} else if key, value := lookUp(node, next.key); key != nil {
			s.node, s.line = value, s.offset+key.Line
		}
	}
	return s
}

// lookUp finds a key in a map or, failing that, in the maps merged into it.
func lookUp(node *yaml.Node, name string) (key, value *yaml.Node) {
	if node.Kind != yaml.MappingNode {
		return nil, nil
	}
	var merged []*yaml.Node
	// Backwards, because the last of a repeated key is the one that counts.
	for i := len(node.Content) - 2; i >= 0; i -= 2 {
		key, value = node.Content[i], node.Content[i+1]
		switch {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case key.Value == name:
			return key, value
		}
	}
	for _, other := range merged {
		if key, value = lookUp(resolve(other), name); key != nil {
			return key, value
		}
	}
	return nil, nil
}

func resolve(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// step leads into a map by key or into a list by index.
type step struct {
	key     string
	index   int
	isIndex bool
}

func byKey(key string) step  { return step{key: key} }
func byIndex(index int) step { return step{index: index, isIndex: true} }

// fieldName writes a path as Kubernetes does: spec.containers[0].image.
func fieldName(path []step) string {
	var name strings.Builder
	for _, next := range path {
		if next.isIndex {
			fmt.Fprintf(&name, "[%d]", next.index)
		} else {
			name.WriteString("." + next.key)
		}
	}
	return strings.TrimPrefix(name.String(), ".")
}
