package analysis

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
)

var (
	// enclosure matches expr's strings and comments, closed or not, and tags outside them.
	enclosure = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|` + "`[^`]*`?" + `|//[^\n]*|/\*.*?(?:\*/|$)|` + tagPattern.String())
	// escapeOrTag finds a backslash before it finds the tag that the backslash would swallow.
	escapeOrTag = regexp.MustCompile(`\\\\|\\?` + tagPattern.String())

	number    = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)
	fieldName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// expression fills in a field that is written in expr. Between quotes a value is escaped, and elsewhere
// it must be one term. A field that is nothing but a tag asks the caller for the whole expression.
func (f *filler) expression(text string) (string, error) {
	if tag := strings.TrimSpace(text); tag != "" && tagPattern.FindString(tag) == tag {
		value, err := f.value(tag)
		if err == nil && strings.TrimSpace(value) == "" {
			err = fmt.Errorf("%s is empty", tag)
		}
		return value, err
	}

	var out strings.Builder
	end := 0
	for _, span := range enclosure.FindAllStringIndex(text, -1) {
		out.WriteString(text[end:span[0]])
		end = span[1]
		part := text[span[0]:end]
		var err error
		switch part[0] {
		case '{':
			part, err = f.term(part, strings.HasSuffix(text[:span[0]], "."))
		case '"', '\'', '`':
			part, err = f.quoted(part)
		}
		if err != nil {
			return "", err
		}
		out.WriteString(part)
	}
	return out.String() + text[end:], nil
}

func (f *filler) quoted(literal string) (filled string, err error) {
	quote := literal[:1]
	pattern, escaper := escapeOrTag, strings.NewReplacer(`\`, `\\`, quote, `\`+quote, "\n", `\n`, "\r", `\r`)
	if quote == "`" {
		pattern, escaper = tagPattern, strings.NewReplacer(quote, quote+quote)
	}
	filled = pattern.ReplaceAllStringFunc(literal, func(match string) (value string) {
		switch {
		case match == `\\` || err != nil:
			return match
		case match[0] == '\\':
			err = fmt.Errorf("a backslash stands before %s", match[1:])
		default:
			value, err = f.value(match)
		}
		return escaper.Replace(value)
	})
	return filled, err
}

func (f *filler) term(tag string, afterDot bool) (string, error) {
	value, err := f.value(tag)
	if err != nil {
		return "", err
	}
	value = strings.TrimSpace(value)
	if number.MatchString(value) || afterDot && fieldName.MatchString(value) || slices.Contains([]string{"<", "<=", ">", ">=", "==", "!="}, value) {
		return value, nil
	}
	if tree, err := parser.Parse(value); err == nil && isLiteral(tree.Node) {
		return tree.Node.String(), nil // Printed anew, which drops any comment.
	}
	return "", fmt.Errorf("the value of %s is not a number, a boolean, a quoted string or a list of those: to use it as text, put the tag in quotes", tag)
}

func isLiteral(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.StringNode:
		return true
	case *ast.UnaryNode:
		return node.Operator == "-" && isLiteral(node.Node)
	case *ast.ArrayNode:
		return !slices.ContainsFunc(node.Nodes, func(item ast.Node) bool { return !isLiteral(item) })
	}
	return false
}
