package registry

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// wellFormed applies the checks of TensorFlow's ValidateOpDef. With an error
// it returns the line at fault.
func (op *Op) wellFormed() (int, error) {
	if !validOpName(op.Name) {
		return op.Line, errors.New("its name must be CamelCase, or start with _")
	}
	names := indexNames(op)
	for i := range op.Attrs {
		a := &op.Attrs[i]
		if names.first(a.Name) != i {
			return a.Line, fmt.Errorf("the name %q is used twice", a.Name)
		}
		if err := a.wellFormed(); err != nil {
			return a.Line, fmt.Errorf("attr %q %w", a.Name, err)
		}
	}
	at := len(op.Attrs)
	for _, side := range [][]Arg{op.Inputs, op.Outputs} {
		for i := range side {
			a := &side[i]
			if names.first(a.Name) != at {
				return a.Line, fmt.Errorf("the name %q is used twice", a.Name)
			}
			if err := a.wellFormed(op.Attrs, &names); err != nil {
				return a.Line, fmt.Errorf("arg %q %w", a.Name, err)
			}
			at++
		}
	}
	return 0, nil
}

// memberNames finds a name among an op's attrs, inputs and outputs, in that
// order. Only an op with many is worth a map.
type memberNames struct {
	few  [24]string
	n    int
	many map[string]int
}

func indexNames(op *Op) (names memberNames) {
	if len(op.Attrs)+len(op.Inputs)+len(op.Outputs) > len(names.few) {
		names.many = map[string]int{}
	}
	for i := range op.Attrs {
		names.add(op.Attrs[i].Name)
	}
	for _, side := range [][]Arg{op.Inputs, op.Outputs} {
		for i := range side {
			names.add(side[i].Name)
		}
	}
	return names
}

func (m *memberNames) add(name string) {
	if m.many == nil {
		m.few[m.n] = name
	} else if m.many[name] == 0 {
		m.many[name] = m.n + 1
	}
	m.n++
}

// first returns the position of the first member with a name, or -1.
func (m *memberNames) first(name string) int {
	if m.many == nil {
		return slices.Index(m.few[:m.n], name)
	}
	return m.many[name] - 1
}

func validOpName(name string) bool {
	if strings.HasPrefix(name, "_") {
		return true
	}
	for part := range strings.SplitSeq(name, ">") {
		if part == "" || part[0] < 'A' || part[0] > 'Z' {
			return false
		}
		for i := range len(part) {
			if !isNameByte(part[i]) {
				return false
			}
		}
	}
	return true
}

// namesDataType reports whether TensorFlow would read name as a dtype.
func namesDataType(name string) bool { return dataTypeNames()[strings.TrimSuffix(name, "_ref")] }

var dataTypeNames = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{"float16": true, "float32": true, "float64": true}
	for t := DataType(1); t < refOffset; t++ {
		if t.Known() {
			names[t.String()] = true
		}
	}
	return names
})

func (a *Attr) wellFormed() error {
	switch {
	case namesDataType(a.Name):
		return errors.New("has the name of a dtype")
	case a.sound:
		return nil
	case !slices.Contains(elementTypes[:], a.Type.Element()):
		return fmt.Errorf("has the unknown type %q", a.Type)
	case a.HasMinimum && a.Type != IntAttr && !a.Type.IsList():
		return fmt.Errorf("has a minimum, which a %s cannot have", a.Type)
	case a.HasMinimum && a.Type.IsList() && a.Minimum < 0:
		return fmt.Errorf("has the negative minimum length %d", a.Minimum)
	case !a.HasMinimum && a.Minimum != 0:
		return fmt.Errorf("has minimum %d without has_minimum", a.Minimum)
	}
	if a.Allowed.IsSet() {
		if why := a.Allowed.mismatch(a.Type.List()); why != "" {
			return fmt.Errorf("has a list of allowed values that %s", why)
		}
	}
	if a.Default.IsSet() {
		if fault, why := a.check(a.Default); fault != 0 {
			return fmt.Errorf("has a default that %s", why)
		}
	}
	return nil
}

func (a *Arg) wellFormed(attrs []Attr, names *memberNames) error {
	sources := 0
	for _, set := range []bool{a.Type != 0, a.TypeAttr != "", a.TypeListAttr != ""} {
		if set {
			sources++
		}
	}
	switch {
	case sources != 1:
		return errors.New("must have exactly one of type, type_attr and type_list_attr")
	case a.NumberAttr != "" && a.TypeListAttr != "":
		return errors.New("cannot have both number_attr and type_list_attr")
	case a.Type.IsRef():
		return fmt.Errorf("has the ref type %s, where it should set is_ref", a.Type)
	}
	for _, use := range []struct {
		name string
		want AttrType
	}{{a.NumberAttr, IntAttr}, {a.TypeAttr, TypeAttr}, {a.TypeListAttr, "list(type)"}} {
		if use.name == "" {
			continue
		}
		at := names.first(use.name)
		if at < 0 || at >= len(attrs) {
			return fmt.Errorf("refers to attr %q, which does not exist", use.name)
		}
		switch attr := &attrs[at]; {
		case attr.Type != use.want:
			return fmt.Errorf("needs attr %q to have type %s, not %s", use.name, use.want, attr.Type)
		case use.want == IntAttr && (!attr.HasMinimum || attr.Minimum < 0):
			return fmt.Errorf("takes its length from attr %q, which needs a minimum of 0 or more", use.name)
		}
	}
	return nil
}
