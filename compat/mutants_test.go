package compat_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/registry"
)

// sketch is a random op. Its parts come from small pools, so that edits often
// cancel out in the flat list: that is where a differ goes wrong.
type sketch struct {
	rand  *rand.Rand
	sides [2][]sketchArg
	attrs []sketchAttr
	rest  string
}

type sketchArg struct {
	name, typ string
	ref       bool
}

type sketchAttr struct{ name, fields string }

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

var attrNames = []string{"T", "U", "N", "M", "L", "a", "b"}

func (s *sketch) newAttr(name string) sketchAttr {
	maybe := func(field string, choices ...string) string {
		if s.rand.IntN(3) == 0 {
			return ""
		}
		return fmt.Sprintf(field, pick(s.rand, choices...))
	}
	const def, allowed, minimum = " default_value { %s }", " allowed_values { list { %s } }", " has_minimum: true minimum: %s"
	dtypes := []string{"type: [DT_FLOAT]", "type: [DT_FLOAT, DT_INT32]", "type: [DT_INT32, DT_FLOAT]", "type: [DT_FLOAT, DT_INT32, DT_HALF]"}
	var fields string
	switch name {
	case "T", "U":
		fields = `type: "type"` + maybe(def, "type: DT_FLOAT", "type: DT_FLOAT", "type: DT_INT32") + maybe(allowed, dtypes...)
	case "N", "M":
		fields = `type: "int"` + maybe(def, "i: 0", "i: 1", "i: 2") + fmt.Sprintf(minimum, pick(s.rand, "0", "0", "1"))
	case "L":
		fields = `type: "list(type)"` + maybe(minimum, "0", "1") + maybe(allowed, dtypes...) +
			maybe(def, "list {}", "", "list { type: [DT_FLOAT] }", "list { type: [DT_FLOAT, DT_FLOAT] }", "list { type: [DT_FLOAT, DT_INT32] }")
	case "a":
		fields = pick(s.rand,
			`type: "string"`+maybe(def, `s: "A"`, `s: "B"`)+maybe(allowed, `s: ["A", "B"]`, `s: ["B", "A", "other"]`, `s: ["A", "A"]`, ""),
			`type: "list(string)"`+maybe(allowed, `s: ["A", "B"]`, `s: ["A"]`)+maybe(minimum, "0", "2"),
			`type: "int"`+maybe(minimum, "-3", "0", "2")+pick(s.rand, "", "", "", " allowed_values { list { i: 2 } }", " allowed_values { list { i: [2, 3] } }"))
	default:
		pair := "tensor { dtype: DT_INT32 tensor_shape { dim { size: 2 } } "
		fields = pick(s.rand,
			`type: "float"`+maybe(def, "f: 0", "f: -0.0", "f: nan"),
			`type: "shape"`+maybe(def, "shape {}", "shape { unknown_rank: true }", "shape { dim { size: -1 } }"),
			`type: "func"`+maybe(def, `func { name: "f" }`, `func { name: "f" attr { key: "k" value { i: 1 } } }`),
			`type: "tensor"`+maybe(def, pair+"}", pair+"int_val: 0 }", pair+"int_val: 1 }", pair+"int_val: [1, 1] }", pair+`tensor_content: "\1\0\0\0\1\0\0\0" }`))
	}
	return sketchAttr{name, fields}
}

func (s *sketch) newArg(side int) sketchArg {
	typ := pick(s.rand, "type: DT_FLOAT", "type: DT_FLOAT", "type: DT_FLOAT", "type: DT_INT32", `type_attr: "T"`, `type_attr: "U"`, `type_list_attr: "L"`)
	if !strings.Contains(typ, "list") {
		typ += pick(s.rand, "", "", "", ` number_attr: "N"`, ` number_attr: "M"`)
	}
	return sketchArg{"io"[side:side+1] + pick(s.rand, "0", "1", "2", "3", "4"), typ, s.rand.IntN(6) == 0}
}

func (s *sketch) edit() {
	side := s.rand.IntN(2)
	args := s.sides[side]
	i, j, fresh := s.rand.IntN(max(1, len(args))), s.rand.IntN(max(1, len(args))), s.newArg(side)
	a, b := s.rand.IntN(max(1, len(s.attrs))), s.rand.IntN(max(1, len(s.attrs)))
	switch kind := s.rand.IntN(14); {
	case kind == 0 || kind < 8 && len(args) == 0:
		args = slices.Insert(args, s.rand.IntN(len(args)+1), fresh)
	case kind == 1:
		args = slices.Delete(args, i, i+1)
	case kind == 2:
		args[i].name = fresh.name
	case kind == 3:
		args[i], args[j] = args[j], args[i]
	case kind == 4:
		args[i].ref = !args[i].ref
	case kind < 7:
		args[i].typ = fresh.typ
	case kind == 7:
		args = slices.Replace(args, i, min(i+2, len(args)), sketchArg{args[i].name, fresh.typ, args[i].ref})
	case kind == 8 || len(s.attrs) == 0:
		s.attrs = slices.Insert(s.attrs, a, s.newAttr(pick(s.rand, attrNames...)))
	case kind == 9:
		s.attrs = slices.Delete(s.attrs, a, a+1)
	case kind == 10:
		s.attrs[a], s.attrs[b] = s.attrs[b], s.attrs[a]
	case kind < 13:
		s.attrs[a] = s.newAttr(s.attrs[a].name)
	default:
		s.rest = pick(s.rand, "", "is_stateful: true", "deprecation { version: 3 }", `summary: "s"`, `control_output: "c"`)
	}
	s.sides[side] = args
}

// text adds the attrs that the args need. The op may still not be well formed.
func (s *sketch) text(name string) string {
	var b strings.Builder
	for side, args := range s.sides {
		for _, a := range args {
			b.WriteString(arg([]string{"input_arg", "output_arg"}[side], a.name, fmt.Sprintf("%s is_ref: %t", a.typ, a.ref)))
		}
	}
	for _, needed := range attrNames {
		if strings.Contains(b.String(), `"`+needed+`"`) && !slices.ContainsFunc(s.attrs, func(a sketchAttr) bool { return a.name == needed }) {
			s.attrs = append(s.attrs, s.newAttr(needed))
		}
	}
	for _, a := range s.attrs {
		fmt.Fprintf(&b, "attr { name: %q %s } ", a.name, a.fields)
	}
	return fmt.Sprintf("op { name: %q %s%s }\n", name, &b, s.rest)
}

// mutants returns two text registries of n well-formed ops, a few edits apart.
func mutants(seed uint64, n int) (before, after []byte) {
	r := rand.New(rand.NewPCG(seed, 0))
	for made := 0; made < n; {
		s, name := &sketch{rand: r}, fmt.Sprint("Op", made)
		for range r.IntN(12) {
			s.edit()
		}
		was := s.text(name)
		for range 1 + r.IntN(3) {
			s.edit()
		}
		if now := s.text(name); wellFormed(was) && wellFormed(now) {
			before, after, made = append(before, was...), append(after, now...), made+1
		}
	}
	return before, after
}

func wellFormed(op string) bool {
	_, err := registry.Read("", strings.NewReader(op), registry.ReadOptions{})
	return err == nil
}
