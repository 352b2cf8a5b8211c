package migrate

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// Expressions borrow Go's syntax, and so its parser. This file checks that one
// stays within the part that eval.go gives a meaning.

const maxExpressionSize = 4096

func (p *ruleParser) expression(n *yaml.Node) *expression {
	e := p.parse(n)
	if e != nil {
		p.check(n, e.tree)
	}
	return e
}

func (p *ruleParser) parse(n *yaml.Node) *expression {
	source := strings.ReplaceAll(p.text(n), "\n", " ")
	if n == nil || p.err != nil {
		return nil
	}
	if len(source) > maxExpressionSize {
		p.fail(n, "the expression is longer than the limit of %d bytes", maxExpressionSize).try("Name its parts under let.")
		return nil
	}
	tree, err := parser.ParseExpr(source)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		p.fail(n, "cannot read %.80q: %s", source, list[0].Msg).try(`Write a list as list(1, 2), and a name that Go reserves as attr("type") or input("var").`)
	}
	if err != nil {
		return nil
	}
	return &expression{tree, n.Line}
}

func (p *ruleParser) expressions(n *yaml.Node) map[string]*expression {
	if n == nil {
		return nil
	}
	all := map[string]*expression{}
	for key, value := range p.pairs(n) {
		all[key.Value] = p.expression(value)
	}
	return all
}

// defineMacros reads entries of the form `name(a, b): expression`.
func (p *ruleParser) defineMacros(n *yaml.Node) {
	bodies := map[*yaml.Node]*macro{}
	for key, value := range p.pairs(n) {
		var names []string
		if head := p.parse(key); head != nil {
			if call, ok := head.tree.(*ast.CallExpr); ok {
				for _, part := range append([]ast.Expr{call.Fun}, call.Args...) {
					names = append(names, identifier(part))
				}
			}
		}
		if len(names) == 0 || slices.Contains(names, "") || isOpName(names[0]) || p.arity(names[0]) != unknownFunction {
			p.fail(key, "cannot define %q", key.Value).try("Write name(a, b), with a new name that starts in lower case.")
			return
		}
		p.macros[names[0]] = &macro{params: names[1:]}
		bodies[value] = p.macros[names[0]]
	}
	for _, value := range p.pairs(n) {
		bodies[value].body = p.expression(value)
	}
}

const (
	anyArity        = -1
	unknownFunction = -2
)

func (p *ruleParser) arity(name string) int {
	if m := p.macros[name]; m != nil {
		return len(m.params)
	}
	if n, ok := lazyFunctions[name]; ok {
		return n
	}
	if f, ok := functions()[name]; ok {
		return f.arity
	}
	return unknownFunction
}

func (p *ruleParser) check(at *yaml.Node, tree ast.Expr) {
	ok := true
	var parts []ast.Expr
	switch e := tree.(type) {
	case *ast.Ident:
	case *ast.BasicLit:
		_, err := literal(e)
		ok = err == nil
	case *ast.ParenExpr:
		parts = []ast.Expr{e.X}
	case *ast.SelectorExpr:
		parts = []ast.Expr{e.X}
	case *ast.IndexExpr:
		parts = []ast.Expr{e.X, e.Index}
	case *ast.SliceExpr:
		parts, ok = []ast.Expr{e.X, e.Low, e.High}, !e.Slice3
	case *ast.UnaryExpr:
		parts, ok = []ast.Expr{e.X}, e.Op == token.SUB || e.Op == token.NOT
	case *ast.BinaryExpr:
		parts, ok = []ast.Expr{e.X, e.Y}, tensorOperators[e.Op] != ""
	case *ast.CallExpr:
		parts, ok = p.checkCall(at, e)
	default:
		ok = false
	}
	if !ok {
		p.fail(at, "the expression has a part that rules cannot use, at character %d", tree.Pos()).try("See docs/rule-files.md for the forms.")
	}
	for _, part := range parts {
		if part != nil {
			p.check(at, part)
		}
	}
}

func (p *ruleParser) checkCall(at *yaml.Node, call *ast.CallExpr) (parts []ast.Expr, ok bool) {
	name, attrs := callee(call)
	parts, ok = slices.Clone(call.Args), name != "" && !call.Ellipsis.IsValid() && (attrs == nil || isOpName(name))
	for _, attr := range attrs {
		pair, isPair := attr.(*ast.KeyValueExpr)
		if !isPair || attrKey(pair) == "" {
			return nil, false
		}
		parts = append(parts, pair.Value)
	}
	if !ok || isOpName(name) {
		return parts, ok
	}
	switch arity := p.arity(name); {
	case arity == unknownFunction:
		known := slices.Concat(slices.Sorted(maps.Keys(functions())), slices.Sorted(maps.Keys(lazyFunctions)), slices.Sorted(maps.Keys(p.macros)))
		p.fail(at, "unknown function %s", name).try("%s", suggest(name, known))
	case arity != anyArity && arity != len(call.Args):
		p.fail(at, "%s takes %d arguments, not %d", name, arity, len(call.Args)).try("See docs/rule-files.md for the functions.")
	case name == "each":
		ok = identifier(call.Args[0]) != ""
	}
	return parts, ok
}

// callee takes apart the head of `name(...)` or `Op{attrs}(...)`.
func callee(call *ast.CallExpr) (name string, attrs []ast.Expr) {
	if head, ok := call.Fun.(*ast.CompositeLit); ok {
		return identifier(head.Type), head.Elts
	}
	return identifier(call.Fun), nil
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

func isOpCall(e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	if !ok {
		return false
	}
	name, _ := callee(call)
	return isOpName(name)
}

func literal(e *ast.BasicLit) (value, error) {
	switch e.Kind {
	case token.INT:
		i, err := strconv.ParseInt(e.Value, 0, 64)
		return integer(i), err
	case token.FLOAT:
		f, err := strconv.ParseFloat(e.Value, 64)
		return decimal(f), err
	case token.STRING:
		return text(quoted(e)), nil
	}
	return nil, errors.New("unsupported literal")
}

// mentions adds the names that e reads, itself or through lets.
func (e *expression) mentions(lets map[string]*expression, names map[string]bool) {
	if e == nil {
		return
	}
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		name := identifier(n)
		switch n := n.(type) {
		case *ast.KeyValueExpr: // The key is an attr of the new op.
			ast.Inspect(n.Value, visit)
			return false
		case *ast.CallExpr:
			if identifier(n.Fun) == "attr" && len(n.Args) == 1 {
				name = quoted(n.Args[0])
			}
		}
		if name != "" && !names[name] {
			names[name] = true
			lets[name].mentions(lets, names)
		}
		return true
	}
	ast.Inspect(e.tree, visit)
}
