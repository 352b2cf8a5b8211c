package compat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/attrvalue"
	"github.com/opcompat/opcompat/internal/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// Two lists of kernels can differ and serve the same nodes: one kernel is split
// in two, moves to DEFAULT, or gains a constraint on a new attr. So lists are not
// compared. The nodes that one side's kernels serve are put to the other side.

// mostCombinations bounds the nodes that are tried for one op. TensorFlow's own
// ops need about a thousand at most.
const mostCombinations = 100_000

// kernelSide is an op and its kernels in one registry.
type kernelSide struct {
	op      *registry.Op
	kernels *registry.Kernels
	list    []*registry.Kernel
	types   []registry.DataType // nil if not known
}

func newKernelSide(reg *registry.Registry, op string) kernelSide {
	return kernelSide{reg.Op(op), reg.Kernels(), reg.Kernels().Of(op), reg.DataTypes}
}

func serves(k *registry.Kernel, d registry.Device) bool {
	return k.Device == d || k.Device == "DEFAULT"
}

// kernelSearch looks for the nodes that run on one side and not on the other.
type kernelSearch struct {
	has, lacks kernelSide
	device     registry.Device
	// asked names the attrs that the other side's kernels look at.
	asked []string

	node    registry.NodeAttrs
	tried   int
	missing []registry.NodeAttrs
}

// missingKernels returns terms for the nodes that both signatures accept, and
// that only has runs on a device.
func missingKernels(has, lacks kernelSide, d registry.Device) []string {
	s := kernelSearch{has: has, lacks: lacks, device: d}
	servesNone := true
	for _, k := range lacks.list {
		if !serves(k, d) {
			continue
		}
		servesNone = false
		for _, c := range k.Constraints {
			if !slices.Contains(s.asked, c.Attr) {
				s.asked = append(s.asked, c.Attr)
			}
		}
	}
	// A kernel that asks for an attr that its op lacks serves nothing.
	sound := !slices.ContainsFunc(s.asked, func(name string) bool { return lacks.op.Attr(name) == nil })
	for _, k := range has.list {
		if serves(k, d) && (!sound || !holdsOnce(lacks.list, k)) {
			if s.tryKernel(k); servesNone && s.missing != nil {
				return []string{everyNode}
			}
		}
	}
	switch {
	case s.tried > mostCombinations:
		return []string{untold}
	case s.missing == nil:
		return nil
	}
	return s.terms()
}

// holdsOnce spares most of the work between two built-in releases, which share
// their kernels. A kernel that is registered twice does not run.
func holdsOnce(list []*registry.Kernel, k *registry.Kernel) bool {
	at := slices.Index(list, k)
	return at >= 0 && !slices.Contains(list[at+1:], k)
}

// choice is an attr, and the values to try for it.
type choice struct {
	attr   string
	values []registry.Value
}

func (s *kernelSearch) tryKernel(k *registry.Kernel) {
	choices := make([]choice, 0, 4)
	if k.Label != "" {
		choices = append(choices, choice{"_kernel", []registry.Value{attrvalue.Text(k.Label)}})
	}
	for _, c := range k.Constraints {
		choices = append(choices, choice{c.Attr, s.shared(c.Attr, elementsOf(c.Allowed))})
	}
	for _, name := range s.asked {
		if a := s.has.op.Attr(name); a != nil && !slices.ContainsFunc(choices, func(c choice) bool { return c.attr == name }) {
			choices = append(choices, choice{name, s.shared(name, valuesOf(a))})
		}
	}
	s.try(choices)
}

func (s *kernelSearch) try(choices []choice) {
	if len(choices) == 0 {
		if s.tried++; !s.lacks.kernels.Runs(s.lacks.op, s.node, s.device) && s.has.kernels.Runs(s.has.op, s.node, s.device) {
			s.missing = append(s.missing, slices.Clone(s.node))
		}
		return
	}
	for _, v := range choices[0].values {
		if s.tried > mostCombinations {
			return
		}
		s.tried++
		s.node = append(s.node, registry.NodeAttr{Name: choices[0].attr, Value: v})
		s.try(choices[1:])
		s.node = s.node[:len(s.node)-1]
	}
}

// shared keeps the values of an attr that a node can have on both sides. The
// others are for the rules on signatures to report.
func (s *kernelSearch) shared(name string, elements []registry.Value) []registry.Value {
	own, other := s.has.op.Attr(name), s.lacks.op.Attr(name)
	if own == nil {
		return nil
	}
	kept := make([]registry.Value, 0, len(elements))
	for _, v := range elements {
		if t := v.DataType(); t != 0 && (!s.has.knows(t) || !s.lacks.knows(t)) {
			continue
		}
		if own.Type.IsList() {
			v = attrvalue.Wrap(holding(own, attrvalue.Unwrap(v)))
		}
		if own.Accepts(v) && (other != nil && other.Accepts(v) || other == nil && v.Equal(own.Default)) {
			kept = append(kept, v)
		}
	}
	return kept
}

func (s kernelSide) knows(t registry.DataType) bool {
	return s.types == nil || slices.Contains(s.types, t)
}

// typeValues holds a Value for each dtype, at its number.
var typeValues = func() []registry.Value {
	values := []registry.Value{{}}
	for t := registry.DataType(1); t.Known(); t++ {
		values = append(values, attrvalue.Type(t))
	}
	return values
}()

// elementsOf is Elements, but makes nothing new for the usual list of one dtype.
func elementsOf(list registry.Value) []registry.Value {
	if types := attrvalue.Unwrap(list).GetList().GetType(); len(types) == 1 && types[0] > 0 && int(types[0]) < len(typeValues) {
		return typeValues[types[0] : types[0]+1]
	}
	return list.Elements()
}

// valuesOf returns what to try for an attr that a kernel leaves free: every value,
// or where there is no end to them, a few.
func valuesOf(a *registry.Attr) []registry.Value {
	switch kind := a.Type.Element(); {
	case a.Allowed.IsSet():
		return a.Allowed.Elements()
	case kind == registry.TypeAttr:
		return typeValues[tfpb.DataType_DT_FLOAT:]
	case kind == registry.BoolAttr:
		return []registry.Value{attrvalue.Bool(false), attrvalue.Bool(true)}
	case kind == registry.IntAttr:
		return []registry.Value{attrvalue.Int(a.Default.Int()), attrvalue.Int(a.Minimum), attrvalue.Int(a.Minimum + 1<<20)}
	}
	return []registry.Value{attrvalue.Text(a.Default.Text()), attrvalue.Text("other")}
}

// terms words the missing nodes. Where the other side has no kernel at all for
// one value, that value stands for every node that has it.
func (s *kernelSearch) terms() []string {
	var whole, partial []string
	var told []registry.NodeAttr
	for _, node := range s.missing {
		if slices.ContainsFunc(told, func(a registry.NodeAttr) bool { return sameValue(node.Get(a.Name), a.Value) }) {
			continue
		}
		if at := slices.IndexFunc(node, s.neverRuns); at >= 0 {
			told, whole = append(told, node[at]), append(whole, term(node[at]))
			continue
		}
		var parts []string
		for _, a := range node {
			parts = append(parts, term(a))
		}
		partial = append(partial, cmp.Or(strings.Join(parts, " "), everyNode))
	}
	if !slices.ContainsFunc(s.lacks.list, s.canServe) {
		return []string{everyNode}
	}
	slices.Sort(whole)
	slices.Sort(partial)
	return append(whole, slices.Compact(partial)...)
}

func sameValue(a, b registry.Value) bool {
	if a.DataType() != 0 || b.DataType() != 0 {
		return a.DataType() == b.DataType()
	}
	return a.Equal(b)
}

func term(a registry.NodeAttr) string { return a.Name + "=" + a.Value.String() }

// canServe reports whether a kernel of the other side fits any node.
func (s *kernelSearch) canServe(k *registry.Kernel) bool {
	return serves(k, s.device) && !slices.ContainsFunc(k.Constraints, func(c registry.Constraint) bool { return s.lacks.op.Attr(c.Attr) == nil })
}

// neverRuns reports whether the other side runs no node with this attr. A
// placeholder stands for each of the others.
func (s *kernelSearch) neverRuns(a registry.NodeAttr) bool {
	node := registry.NodeAttrs{a}
	for _, name := range s.asked {
		node = append(node, registry.NodeAttr{Name: name, Value: anyValue})
	}
	return !s.lacks.kernels.Runs(s.lacks.op, node, s.device)
}

var anyValue = attrvalue.Wrap(&tfpb.AttrValue{Value: &tfpb.AttrValue_Placeholder{Placeholder: "any"}})
