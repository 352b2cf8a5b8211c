package compat

import (
	"math"

	"github.com/opcompat/opcompat/registry"
)

// A node knows nothing of args: it has a flat list of tensors on each side. So
// TensorFlow judges args by that list, as a graph from the other release sees
// it. An attr that the graph knows stays a symbol, and one that it does not
// know takes its default.

// run is a number of equal entries in the flat list. A default N can be two
// billion, so they are never spelt out.
type run struct {
	slot
	ref   bool
	count int64
}

// slot is what must be equal on both sides.
type slot struct {
	name     string // of an output
	length   string // the attr that gives a length, where it stays a symbol
	typeAttr string
	dtype    registry.DataType
}

// view is one direction: graphs written for writer, loaded by reader.
type view struct {
	side           side
	writer, reader *version
}

// fixed returns the value that an attr takes in every graph of the writer, if
// there is one.
func (v view) fixed(attr string) (registry.Value, bool) {
	if attr == "" || v.writer.Attr(attr) != nil {
		return registry.Value{}, false
	}
	value := v.reader.Attr(attr).Default
	return value, value.IsSet()
}

func (v view) flatten(args []registry.Arg) []run {
	var runs []run
	for _, arg := range args {
		r := run{spelling(arg), arg.IsRef, 1}
		if v.side == output {
			r.name = arg.Name // function bodies refer to outputs by name
		}
		if n, ok := v.fixed(arg.NumberAttr); ok {
			r.length, r.count = "", min(n.Int(), math.MaxInt32)
		}
		switch types, ok := v.fixed(r.typeAttr); {
		case r.count == 0:
		case !ok:
			runs = append(runs, r)
		default:
			for _, t := range types.DataTypes() {
				r.typeAttr, r.dtype = "", t
				runs = append(runs, r)
			}
		}
	}
	return runs
}

// fits reports whether a node written with some args is read correctly with
// others.
func (v view) fits(written, read []registry.Arg) bool {
	a, b := v.flatten(written), v.flatten(read)
	for len(a) > 0 && len(b) > 0 {
		if a[0].slot != b[0].slot || !v.side.refFits(a[0].ref, b[0].ref) {
			return false
		}
		n := min(a[0].count, b[0].count)
		a, b = skip(a, n), skip(b, n)
	}
	return len(a) == 0 && len(b) == 0
}

func skip(runs []run, n int64) []run {
	if runs[0].count -= n; runs[0].count == 0 {
		return runs[1:]
	}
	return runs
}

// side is the inputs or the outputs of an op.
type side string

const (
	input  side = "input"
	output side = "output"
)

// refFits holds because a ref can feed a plain input, but not the reverse.
func (s side) refFits(written, read bool) bool {
	if s == input {
		return written || !read
	}
	return read || !written
}

// attrsOf returns the attrs that give an arg its length and its type.
func attrsOf(arg registry.Arg) [2]string {
	return [2]string{arg.NumberAttr, arg.TypeAttr + arg.TypeListAttr}
}
