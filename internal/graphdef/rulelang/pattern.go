package rulelang

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/yamlfile"
)

// Pattern describes a tensor by the nodes that compute it:
//
//	x, _                  any tensor, with a name or without
//	Op(a, b)              a node of Op, or of a later version such as OpV2, and its first inputs
//	(Relu | Tanh)(a)      the same for one of several ops
//	Const()               a tensor that follows from constants alone
//	p | q                 either
//	name == p             p, under a name
//	part(a)               one of the file's parts
type Pattern struct {
	Name string
	// Ops and Inputs describe a node, or else Either lists the choices. Without both, any tensor fits.
	Ops    []string
	Inputs []*Pattern
	Either []*Pattern
}

// String spells the pattern with its parts filled in.
func (p *Pattern) String() string {
	join := func(parts []*Pattern, between string) string {
		texts := make([]string, len(parts))
		for i, part := range parts {
			texts[i] = part.String()
		}
		return strings.Join(texts, between)
	}
	text := join(p.Either, " | ")
	if ops := strings.Join(p.Ops, " | "); len(p.Ops) > 1 {
		text = "(" + ops + ")(" + join(p.Inputs, ", ") + ")"
	} else if ops != "" {
		text = ops + "(" + join(p.Inputs, ", ") + ")"
	}
	if p.Name != "" && text != "" {
		return "(" + p.Name + " == " + text + ")"
	}
	return cmp.Or(p.Name, text, "_")
}

// Takes reports whether an op is one of the pattern's, in any version.
func (p *Pattern) Takes(op string) bool {
	return slices.ContainsFunc(p.Ops, func(own string) bool {
		version, ok := strings.CutPrefix(op, own)
		return ok && (version == "" || len(version) == 2 && version[0] == 'V')
	})
}

// IsConstant reports whether the pattern is Const().
func (p *Pattern) IsConstant() bool { return len(p.Ops) == 1 && p.Ops[0] == "Const" }

// Walk visits a pattern and all its parts.
func (p *Pattern) Walk(visit func(*Pattern)) {
	visit(p)
	for _, part := range slices.Concat(p.Inputs, p.Either) {
		part.Walk(visit)
	}
}

// Parts reads entries of the form `name(a, b): pattern`. Each may use those before it.
func (l *Library) Parts(v yamlfile.Value) error {
	l.parts = map[string]*macro{}
	return v.Entries(func(key, body yamlfile.Value) error {
		head, err := l.parse(key)
		if err != nil {
			return err
		}
		call, ok := head.tree.(*ast.CallExpr)
		if !ok {
			return key.Errorf("cannot define %q", head.Source)
		}
		part := new(macro)
		for _, param := range call.Args {
			part.params = append(part.params, identifier(param))
		}
		if part.body, err = l.parse(body); err == nil && l.pattern(part.body.tree, nil) == nil {
			err = body.Errorf("this is no pattern")
		}
		l.parts[identifier(call.Fun)] = part
		return err
	})
}

// Pattern reads a pattern.
func (l *Library) Pattern(v yamlfile.Value) (*Pattern, error) {
	e, err := l.parse(v)
	if err != nil {
		return nil, err
	}
	p := l.pattern(e.tree, nil)
	if p == nil {
		return nil, v.Errorf("this is no pattern")
	}
	return p, nil
}

// pattern returns nil for a tree of another form.
func (l *Library) pattern(tree ast.Expr, params map[string]*Pattern) *Pattern {
	switch e := tree.(type) {
	case *ast.ParenExpr:
		return l.pattern(e.X, params)
	case *ast.Ident:
		if given := params[e.Name]; given != nil {
			return given
		}
		return &Pattern{Name: strings.TrimPrefix(e.Name, "_")}
	case *ast.BinaryExpr:
		left, right := l.pattern(e.X, params), l.pattern(e.Y, params)
		switch {
		case left == nil || right == nil:
		case e.Op == token.OR:
			return &Pattern{Either: []*Pattern{left, right}}
		case e.Op == token.EQL && left.Name != "" && right.Name == "":
			return &Pattern{Name: left.Name, Ops: right.Ops, Inputs: right.Inputs, Either: right.Either}
		}
	case *ast.CallExpr:
		return l.callPattern(e, params)
	}
	return nil
}

func (l *Library) callPattern(call *ast.CallExpr, params map[string]*Pattern) *Pattern {
	p := new(Pattern)
	for _, arg := range call.Args {
		p.Inputs = append(p.Inputs, l.pattern(arg, params))
	}
	if slices.Contains(p.Inputs, nil) {
		return nil
	}
	if part := l.parts[identifier(call.Fun)]; part != nil && len(part.params) == len(p.Inputs) {
		given := map[string]*Pattern{}
		for i, param := range part.params {
			given[param] = p.Inputs[i]
		}
		return l.pattern(part.body.tree, given)
	}
	ast.Inspect(call.Fun, func(n ast.Node) bool {
		if name := identifier(n); name != "" {
			p.Ops = append(p.Ops, name)
		}
		return true
	})
	if p.Ops == nil || slices.ContainsFunc(p.Ops, func(op string) bool { return !isOpName(op) }) {
		return nil
	}
	return p
}
