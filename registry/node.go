package registry

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// NodeAttr is one attr of a node.
type NodeAttr struct {
	Name  string
	Value Value
}

// NodeAttrs is the attrs of a node, each name once.
type NodeAttrs []NodeAttr

// Get returns the value of an attr, which is not set if the node lacks it.
func (attrs NodeAttrs) Get(name string) Value {
	for _, a := range attrs {
		if a.Name == name {
			return a.Value
		}
	}
	return Value{}
}

// Fault is a way in which a node does not fit its op.
type Fault int

// The faults that Op.CheckNode finds.
const (
	UnknownAttr     Fault = iota + 1 // the op has no such attr
	MissingAttr                      // an attr without a default is absent
	WrongAttrType                    // the value is of another type, or is no valid dtype
	ValueNotAllowed                  // the value is not among the allowed ones
	BelowMinimum                     // an int or a list's length is too small
	WrongInputCount                  // the node has too few or too many data inputs
)

// Problem is one reason why an op rejects a node.
type Problem struct {
	Fault   Fault
	Attr    string // "" for WrongInputCount
	Message string
}

// CheckNode returns every reason why op rejects a node with these attrs and
// this many data inputs, as TensorFlow's ValidateNodeDef does once defaults
// are filled in. Attrs starting with _ are free, and a placeholder ($T) fits
// any attr.
func (op *Op) CheckNode(attrs NodeAttrs, dataInputs int) []Problem {
	var problems []Problem
	for _, a := range attrs {
		def := op.Attr(a.Name)
		switch {
		case def == nil && !strings.HasPrefix(a.Name, "_"):
			problems = append(problems, Problem{UnknownAttr, a.Name, fmt.Sprintf("%s has no attr %s", op.Name, a.Name)})
		case def != nil && a.Value.Placeholder() == "":
			if fault, why := def.check(a.Value); fault != 0 {
				problems = append(problems, Problem{fault, a.Name, fmt.Sprintf("attr %s %s", a.Name, why)})
			}
		}
	}
	for i := range op.Attrs {
		if def := &op.Attrs[i]; !def.Default.IsSet() && !attrs.Get(def.Name).IsSet() {
			problems = append(problems, Problem{MissingAttr, def.Name, fmt.Sprintf("attr %s is required and missing", def.Name)})
		}
	}
	if ports, ok := op.InputPorts(attrs); ok && ports.Len() != dataInputs {
		message := fmt.Sprintf("%s takes %s, not %d", op.Name, words.Count(ports.Len(), "input"), dataInputs)
		problems = append(problems, Problem{WrongInputCount, "", message})
	}
	return problems
}

// AttrValue returns the value that a node has for an attr, or else the default.
func (op *Op) AttrValue(attrs NodeAttrs, name string) Value {
	if v := attrs.Get(name); v.IsSet() {
		return v
	}
	if def := op.Attr(name); def != nil {
		return def.Default
	}
	return Value{}
}

// Accepts reports whether v is a valid value for the attr.
func (a *Attr) Accepts(v Value) bool {
	fault, _ := a.check(v)
	return fault == 0
}

// check returns what is wrong with v, as a phrase that starts with a verb.
func (a *Attr) check(v Value) (Fault, string) {
	if why := v.mismatch(a.Type); why != "" {
		return WrongAttrType, why
	}
	switch {
	case a.HasMinimum && a.Type == IntAttr && v.Int() < a.Minimum:
		return BelowMinimum, fmt.Sprintf("is %d, below the minimum of %d", v.Int(), a.Minimum)
	case a.HasMinimum && a.Type.IsList() && int64(v.Len()) < a.Minimum:
		return BelowMinimum, fmt.Sprintf("has length %d, below the minimum of %d", v.Len(), a.Minimum)
	case !a.Allowed.IsSet():
		return 0, ""
	case a.Type.Element() != TypeAttr && a.Type.Element() != StringAttr:
		return ValueNotAllowed, fmt.Sprintf("has allowed values, which TensorFlow cannot check for a %s", a.Type)
	}
	given := []Value{v}
	if a.Type.IsList() {
		given = v.Elements()
	}
	allows := a.allows
	if len(given) > 100 { // a search for each would take quadratic time
		listed := map[string]bool{}
		for _, e := range a.Allowed.Elements() {
			listed[string(e.Encode())] = true
		}
		allows = func(e Value) bool { return listed[string(e.Encode())] }
	}
	for _, e := range given {
		if !allows(e) {
			return ValueNotAllowed, fmt.Sprintf("holds %s, which is not among %s", e, join(a.Allowed.Elements()))
		}
	}
	return 0, ""
}

func (a *Attr) allows(e Value) bool {
	allowed := a.Allowed.pb().GetList()
	if a.Type.Element() == TypeAttr {
		return slices.Contains(allowed.GetType(), e.pb().GetType())
	}
	return slices.ContainsFunc(allowed.GetS(), func(s []byte) bool { return bytes.Equal(s, e.pb().GetS()) })
}

// mismatch says why v is not of type want, or returns "".
func (v Value) mismatch(want AttrType) string {
	if _, ok := v.outline().GetValue().(*tfpb.AttrValue_Placeholder); ok {
		return "is the placeholder $" + v.Placeholder()
	}
	for i, n := range v.listLengths() {
		if n > 0 && (!want.IsList() || want.Element() != elementTypes[i]) {
			return fmt.Sprintf("has type %s, not %s", elementTypes[i].List(), want)
		}
	}
	if v.Len() == 0 {
		switch got := v.Type(); {
		case got == "" && !want.IsList():
			return fmt.Sprintf("is empty, not of type %s", want)
		case got != "" && got != want:
			return fmt.Sprintf("has type %s, not %s", got, want)
		}
	}
	for _, t := range v.DataTypes() {
		if t.IsRef() || t == DataType(tfpb.DataType_DT_INVALID) {
			return fmt.Sprintf("holds %s, which is no valid dtype for an attr", t)
		}
	}
	return ""
}
