package rulelang

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"math"
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/registry"
)

// Host is the world around the node that an expression is about.
type Host interface {
	Emitter
	// Fact returns what is known about a tensor before the graph runs.
	Fact(Tensor) infer.Fact
	// InputName returns how the model spells a tensor, or "".
	InputName(Tensor) string
	// Absent returns the value of an attr that the node's definition lacks, if it
	// has one, and whether any version of the op has such an attr or input.
	Absent(name string) (v registry.Value, ever bool)
	// Carry has a new node take over the attrs of the old. Read holds the names
	// that the call's expressions read.
	Carry(call *Call, read map[string]bool)
	// Ask returns the value of a word in the host's Vocabulary.
	Ask(word string, args []Value) (Value, error)
}

// The limits that stop a rule which calls itself or grows without end.
const (
	maxDepth = 500
	maxSteps = 1_000_000
)

var errTooLarge = errors.New("the expression refers to itself, or is too large")

// Budget counts the work on one node of a model, over all its rules.
type Budget struct{ steps, depth int }

// spend counts each element of a value, as often as it occurs. A list that
// holds another twice takes one step to make, and twice the steps to use.
func (b *Budget) spend(v Value) bool {
	switch v := v.(type) {
	case List:
		b.steps += len(v)
		return b.steps <= maxSteps && !slices.ContainsFunc(v, func(e Value) bool { return !b.spend(e) })
	case Outputs:
		b.steps += len(v.Tensors)
	}
	return b.steps <= maxSteps
}

// Fault is an error in an expression, as opposed to a Cannot.
type Fault struct {
	Line int
	Err  error
}

func (f *Fault) Error() string { return f.Err.Error() }
func (f *Fault) Unwrap() error { return f.Err }

// At places an error at a line, unless it is nil, a Cannot or already placed.
func At(line int, err error) error {
	if _, placed := errors.AsType[*Fault](err); err == nil || placed || IsCannot(err) {
		return err
	}
	return &Fault{line, err}
}

// Scope evaluates expressions for one node.
type Scope struct {
	Host   Host
	Node   *Node
	Budget *Budget
	// Lets are named expressions, each evaluated when first used.
	Lets map[string]*Expr
	// Named holds the tensors that a pattern has named.
	Named map[string]Value

	values map[string]Value
}

// frame is an expression being evaluated. Its vars are the parameters of a
// macro, and the variables of each.
type frame struct {
	*Scope
	library *Library
	vars    map[string]Value
}

// Eval returns e's value.
func (s *Scope) Eval(e *Expr) (Value, error) { return s.evalWith(e, nil) }

func (s *Scope) evalWith(e *Expr, vars map[string]Value) (Value, error) {
	f := frame{s, e.library, vars}
	v, err := f.eval(f.treeOf(e))
	return v, At(e.Line, err)
}

// treeOf reads A>B(x) as a comparison where A is the name of something.
func (f frame) treeOf(e *Expr) ast.Expr {
	for _, name := range e.namespaces {
		if f.vars[name] != nil || f.Lets[name] != nil || Has(f.Node.Def, name) {
			return e.comparing
		}
	}
	return e.tree
}

// Holds returns the value of a condition.
func (s *Scope) Holds(e *Expr) (bool, error) {
	v, err := s.Eval(e)
	if err != nil {
		return false, err
	}
	b, err := As[Bool](v, "true or false")
	return bool(b), At(e.Line, err)
}

// Become adds the node of an expression that IsOpCall, with the old one's attrs.
func (s *Scope) Become(e *Expr) (Outputs, error) {
	tree, _ := e.tree.(*ast.CallExpr)
	made, err := frame{s, e.library, nil}.opCall(tree, true)
	return made, At(e.Line, err)
}

func (s *Scope) builder() Builder { return Builder{s.Host} }

func (f frame) eval(tree ast.Expr) (Value, error) {
	f.Budget.depth++
	defer func() { f.Budget.depth-- }()
	if f.Budget.steps++; f.Budget.depth > maxDepth || f.Budget.steps > maxSteps {
		return nil, errTooLarge
	}
	switch e := tree.(type) {
	case *ast.BasicLit:
		return literal(e)
	case *ast.Ident:
		return f.lookup(e.Name)
	case *ast.ParenExpr:
		return f.eval(e.X)
	case *ast.CallExpr:
		v, err := f.call(e)
		if err == nil && !f.Budget.spend(v) {
			return nil, errTooLarge
		}
		return v, err
	case *ast.BinaryExpr:
		left, err := f.operand(e.X)
		if decided, ok := left.(Bool); err != nil || ok && (e.Op == token.LAND && !bool(decided) || e.Op == token.LOR && bool(decided)) {
			return left, err
		}
		right, err := f.operand(e.Y)
		if err != nil {
			return nil, err
		}
		if !f.Budget.spend(left) {
			return nil, errTooLarge
		}
		return f.builder().operate(e.Op, [2]Value{left, right})
	case *ast.UnaryExpr:
		return f.with(func(v List) (Value, error) { return f.builder().unary(e.Op, v[0]) }, e.X)
	case *ast.SelectorExpr:
		return f.with(func(v List) (Value, error) { return selectOutput(v[0], e.Sel.Name) }, e.X)
	case *ast.IndexExpr:
		return f.with(func(v List) (Value, error) { return f.builder().index(v[0], v[1]) }, e.X, e.Index)
	case *ast.SliceExpr:
		return f.with(func(v List) (Value, error) { return f.builder().Slice(v[0], v[1], v[2]) }, e.X, e.Low, e.High)
	}
	return nil, errors.New("unsupported expression")
}

// with evaluates trees and passes them to use. One that is absent yields nil.
func (f frame) with(use func(List) (Value, error), trees ...ast.Expr) (Value, error) {
	values := make(List, len(trees))
	for i, tree := range trees {
		if tree == nil {
			continue
		}
		var err error
		if values[i], err = f.eval(tree); err != nil {
			return nil, err
		}
	}
	return use(values)
}

var constants = map[string]Value{"true": Bool(true), "false": Bool(false), "infinity": Float(math.Inf(1)), "nan": Float(math.NaN())}

func (f frame) lookup(name string) (Value, error) {
	if v, ok := f.vars[name]; ok {
		return v, nil
	}
	if v, ok := f.Named[name]; ok {
		return v, nil
	}
	if e := f.Lets[name]; e != nil {
		return f.let(name, e)
	}
	if hasInput(f.Node.Def, name) {
		return f.Node.Input(name)
	}
	v, ever := f.attr(name)
	switch t, isDType := dtypeNamed(name); {
	case v != nil:
		return v, nil
	case constants[name] != nil:
		return constants[name], nil
	case name == "op":
		return Text(f.Node.Op), nil
	case f.library.vocabulary[name] == Name:
		return f.Host.Ask(name, nil)
	case isDType:
		return t, nil
	case ever:
		return nil, Cannotf("this version of %s has no %s", f.Node.Op, name)
	}
	return nil, fmt.Errorf("%s has no input or attr %s", f.Node.Op, name)
}

func (s *Scope) let(name string, e *Expr) (Value, error) {
	if v := s.values[name]; v != nil {
		return v, nil
	}
	v, err := s.Eval(e)
	if s.values == nil {
		s.values = map[string]Value{}
	}
	if err == nil {
		s.values[name] = v
	}
	return v, err
}

// attr returns the node's value for an attr, or nil. An attr that only other
// versions of the op have is read as the value that means its absence.
func (s *Scope) attr(name string) (_ Value, ever bool) {
	v, ever := s.Node.Attr(name), true
	if !v.IsSet() {
		v, ever = s.Host.Absent(name)
	}
	switch def := s.Node.Def.Attr(name); {
	case !v.IsSet():
		return nil, ever
	case def != nil:
		return fromAttr(v, def.Type), ever
	}
	return fromAttr(v, ""), ever
}
