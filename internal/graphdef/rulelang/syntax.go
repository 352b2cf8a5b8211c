package rulelang

import (
	"errors"
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/base/yamlfile"
)

// checkForm requires that a tree stays within the part of Go that eval gives a meaning.
func (l *Library) checkForm(at yamlfile.Value, tree ast.Expr) error {
	parts, ok := partsOf(tree)
	if call, isCall := tree.(*ast.CallExpr); ok && isCall {
		name, _ := callee(call)
		switch arity, known := l.arity(name); {
		case isOpName(name):
		case !known:
			return at.Errorf("unknown function %s", name).Try("%s", Suggest(name, l.functionNames(), "See docs/models/rule-files.md for the functions."))
		case arity != anyArity && arity != len(call.Args):
			return at.Errorf("%s takes %d arguments, not %d", name, arity, len(call.Args)).Try("See docs/models/rule-files.md for the functions.")
		default:
			ok = !slices.Contains(l.variables(call), "")
		}
	}
	if !ok {
		return at.Errorf("the expression has a part that rules cannot use, at character %d", tree.Pos()).Try("See docs/models/rule-files.md for the forms.")
	}
	for _, part := range parts {
		if err := l.checkForm(at, part); err != nil {
			return err
		}
	}
	return nil
}

// variables returns the names that a call binds.
func (l *Library) variables(call *ast.CallExpr) (names []string) {
	if function := identifier(call.Fun); l.macros[function] == nil {
		for _, arg := range call.Args[:lazyFunctions[function].variables] {
			names = append(names, identifier(arg))
		}
	}
	return names
}

// partsOf returns the expressions in a tree, and whether rules have its form.
func partsOf(tree ast.Expr) ([]ast.Expr, bool) {
	switch e := tree.(type) {
	case *ast.Ident:
		return nil, true
	case *ast.BasicLit:
		_, err := literal(e)
		return nil, err == nil
	case *ast.ParenExpr:
		return []ast.Expr{e.X}, true
	case *ast.SelectorExpr:
		return []ast.Expr{e.X}, true
	case *ast.IndexExpr:
		return []ast.Expr{e.X, e.Index}, true
	case *ast.SliceExpr:
		return slices.DeleteFunc([]ast.Expr{e.X, e.Low, e.High}, func(part ast.Expr) bool { return part == nil }), !e.Slice3
	case *ast.UnaryExpr:
		return []ast.Expr{e.X}, e.Op == token.SUB || e.Op == token.NOT
	case *ast.BinaryExpr:
		return []ast.Expr{e.X, e.Y}, tensorOperators[e.Op] != ""
	case *ast.CallExpr:
		name, attrs := callee(e)
		parts := slices.Clone(e.Args)
		for _, attr := range attrs {
			pair, ok := attr.(*ast.KeyValueExpr)
			if !ok || attrKey(pair) == "" {
				return nil, false
			}
			parts = append(parts, pair.Value)
		}
		return parts, name != "" && !e.Ellipsis.IsValid() && (attrs == nil || isOpName(name))
	}
	return nil, false
}

// walk visits a tree and all that is in it.
func walk(tree ast.Expr, visit func(ast.Expr)) {
	visit(tree)
	parts, _ := partsOf(tree)
	for _, part := range parts {
		walk(part, visit)
	}
}

// callee takes apart the head of `name(...)` or `Op{attrs}(...)`.
func callee(call *ast.CallExpr) (name string, attrs []ast.Expr) {
	name = identifier(call.Fun)
	if head, ok := call.Fun.(*ast.CompositeLit); ok {
		name, attrs = identifier(head.Type), head.Elts
	}
	return strings.ReplaceAll(name, namespaceMark, ">"), attrs
}

// textArgument returns the literal in a call such as attr("type").
func textArgument(tree ast.Expr, function string) string {
	if call, ok := tree.(*ast.CallExpr); ok && identifier(call.Fun) == function && len(call.Args) == 1 {
		return quoted(call.Args[0])
	}
	return ""
}

func attrKey(pair *ast.KeyValueExpr) string { return identifier(pair.Key) + quoted(pair.Key) }

func identifier(e ast.Node) string {
	if name, ok := e.(*ast.Ident); ok {
		return name.Name
	}
	return ""
}

func quoted(e ast.Node) string {
	if lit, ok := e.(*ast.BasicLit); ok && lit.Kind == token.STRING {
		s, _ := strconv.Unquote(lit.Value)
		return s
	}
	return ""
}

func isOpName(name string) bool {
	return name != "" && (name[0] == '_' || name[0] >= 'A' && name[0] <= 'Z')
}

func literal(e *ast.BasicLit) (Value, error) {
	switch e.Kind {
	case token.INT:
		i, err := strconv.ParseInt(e.Value, 0, 64)
		return Int(i), err
	case token.FLOAT:
		f, err := strconv.ParseFloat(e.Value, 64)
		return Float(f), err
	case token.STRING:
		return Text(quoted(e)), nil
	}
	return nil, errors.New("unsupported literal")
}

// Reads returns the names that expressions read, themselves or through lets.
func Reads(lets map[string]*Expr, expressions ...*Expr) map[string]bool {
	names := map[string]bool{}
	for todo := slices.Clone(expressions); len(todo) > 0; todo = todo[1:] {
		for _, name := range todo[0].namespaces {
			names[name] = true
		}
		walk(todo[0].tree, func(part ast.Expr) {
			name := identifier(part)
			if todo[0].library.macros["attr"] == nil {
				name += textArgument(part, "attr")
			}
			if name != "" && !names[name] {
				if names[name] = true; lets[name] != nil {
					todo = append(todo, lets[name])
				}
			}
		})
	}
	return names
}

// Asked returns the literals that e passes to a function of the host, itself or
// through lets and the file's functions.
func Asked(function string, lets map[string]*Expr, e *Expr) []string {
	var literals []string
	if e == nil || e.library.macros[function] != nil {
		return nil
	}
	for todo, i := []*Expr{e}, 0; i < len(todo); i++ {
		walk(todo[i].tree, func(part ast.Expr) {
			next := lets[identifier(part)]
			if call, ok := part.(*ast.CallExpr); ok && e.library.macros[identifier(call.Fun)] != nil {
				next = e.library.macros[identifier(call.Fun)].body
			}
			if next != nil && !slices.Contains(todo, next) {
				todo = append(todo, next)
			}
			if text := textArgument(part, function); text != "" {
				literals = append(literals, text)
			}
		})
	}
	return literals
}
