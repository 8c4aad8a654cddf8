package analysis

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"regexp/syntax"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
)

// expr limits what an expression allocates, but not how long it runs. Work is counted here instead of
// timed, so that a verdict does not depend on how busy the controller is.
const (
	maxExpressionBytes = 64 << 10
	maxNodes           = 2000
	// maxWork is in units of one node evaluated, one element read or four bytes of text.
	maxWork = 4_000_000

	// No expression can spell these names.
	chargeFunction  = "(charge)"
	matchesFunction = "(matches)"
)

var errTooMuchWork = errors.New("the expression needs too much work: reduce the result in the query")

type visitor func(*ast.Node)

func (v visitor) Visit(node *ast.Node) { v(node) }

func checkSize(expression string) error {
	if len(expression) > maxExpressionBytes {
		return fmt.Errorf("the expression is longer than %d KiB", maxExpressionBytes>>10)
	}
	tree, err := parser.Parse(expression)
	if err == nil {
		countNodes(tree.Node, maxNodes)
	}
	return err
}

// countNodes panics past limit, since a walk cannot be stopped otherwise. Chained comparisons share
// nodes, so a short expression can take exponentially long to walk.
func countNodes(root ast.Node, limit int) (count int) {
	ast.Walk(&root, visitor(func(*ast.Node) {
		if count++; count > limit {
			panic(fmt.Sprintf("the expression has more than %d terms", maxNodes))
		}
	}))
	return count
}

// addMetering passes through the meter each round of a loop, and each value that an operation reads whole.
func addMetering(node *ast.Node) {
	call := func(name string, args ...ast.Node) ast.Node {
		return &ast.CallNode{Callee: &ast.IdentifierNode{Value: name}, Arguments: args}
	}
	charge := func(operand *ast.Node, extra int) {
		*operand = call(chargeFunction, *operand, &ast.IntegerNode{Value: extra})
	}
	chargeAll := func(operands []ast.Node) {
		for i := range operands {
			charge(&operands[i], 0)
		}
	}
	switch n := (*node).(type) {
	case *ast.PredicateNode:
		charge(&n.Node, countNodes(n.Node, 16*maxNodes))
	case *ast.BuiltinNode:
		loops := slices.ContainsFunc(n.Arguments, func(arg ast.Node) bool { _, ok := arg.(*ast.PredicateNode); return ok })
		if !loops && !slices.Contains([]string{"len", "first", "last"}, n.Name) {
			chargeAll(n.Arguments)
		}
	case *ast.CallNode:
		// A call converts a literal to its parameter's type, as in isNaN(0), only if it sees the literal.
		if slices.ContainsFunc(n.Arguments, func(arg ast.Node) bool { return !isLiteral(arg) }) {
			chargeAll(n.Arguments)
		}
	case *ast.MemberNode:
		if !isLiteral(n.Property) {
			charge(&n.Property, 0)
		}
	case *ast.PairNode:
		charge(&n.Key, 0)
	case *ast.BinaryNode:
		switch n.Operator {
		case "matches":
			*node = call(matchesFunction, n.Left, n.Right)
		case "==", "!=", "<", "<=", ">", ">=", "+", "in", "contains", "startsWith", "endsWith":
			charge(&n.Left, 0)
			charge(&n.Right, 0)
		}
	}
}

type meter struct{ left int }

// charge returns value, having taken its size and extra from what is left.
func (m *meter) charge(value any, extra int) (any, error) {
	m.left -= extra
	if m.weigh(reflect.ValueOf(value), 0); m.left < 0 {
		return nil, errTooMuchWork
	}
	return value, nil
}

func (m *meter) weigh(v reflect.Value, depth int) {
	if m.left--; depth > 1000 {
		m.left = -1
	}
	switch v.Kind() {
	case reflect.String:
		m.left -= v.Len() / 4
	case reflect.Interface:
		m.weigh(v.Elem(), depth)
	case reflect.Slice, reflect.Array:
		for i := 0; i < v.Len() && m.left >= 0; i++ {
			m.weigh(v.Index(i), depth+1)
		}
	case reflect.Map:
		for entry := v.MapRange(); m.left >= 0 && entry.Next(); {
			m.weigh(entry.Key(), depth+1)
			m.weigh(entry.Value(), depth+1)
		}
	case reflect.Struct:
		for i := 0; i < v.NumField() && m.left >= 0; i++ {
			m.weigh(v.Field(i), depth+1)
		}
	}
}

// matches stands in for the operator, whose cost is the text's length times the compiled pattern's.
func (m *meter) matches(subject any, pattern string) (bool, error) {
	if m.left -= 10 * len(pattern); m.left < 0 || len(pattern) > maxExpressionBytes {
		return false, errTooMuchWork
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return false, err
	}
	text, ok := subject.(string)
	if !ok && subject != nil {
		return false, fmt.Errorf("matches needs a string, not %T", subject)
	}
	if m.left -= patternSize(parsed) * (10 + len(text)/16); m.left < 0 {
		return false, errTooMuchWork
	}
	matched, err := regexp.MatchString(pattern, text)
	return ok && matched, err
}

func patternSize(re *syntax.Regexp) int {
	size := 1 + len(re.Rune)
	for _, sub := range re.Sub {
		size += patternSize(sub)
	}
	return size * max(1, re.Min, re.Max)
}
