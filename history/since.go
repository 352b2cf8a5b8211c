package history

import (
	"slices"
	"strconv"

	"github.com/opcompat/opcompat/registry"
)

// Span is a run of releases in which an op has some part.
type Span struct {
	// Part says what the op has: "attr explicit_paddings", "half for attr T".
	Part        string
	First, Last registry.Release
	// Before and After are the nearest exact releases that lack the part, or nil.
	// For approximate releases between them and the span, it is not known.
	Before, After *registry.Release
}

// Since returns when an op had a part: an attr, input or output with that name,
// or else an allowed value such as bfloat16 or EXPLICIT.
func Since(op, part string, releases []*registry.Registry) []Span {
	if spans := spansOf(op, releases, func(def *registry.Op) string { return member(def, part) }); spans != nil {
		return spans
	}
	if t, ok := registry.ParseDataType(part); ok {
		if spans := spansOf(op, releases, allowing(t.String())); spans != nil {
			return spans
		}
	}
	return spansOf(op, releases, allowing(strconv.Quote(part)))
}

func spansOf(op string, releases []*registry.Registry, find func(*registry.Op) string) []Span {
	var spans []Span
	var lacking *registry.Release
	open := false
	for _, release := range releases {
		part := ""
		if def := release.Op(op); def != nil {
			part = find(def)
		}
		switch {
		case part != "" && open:
			spans[len(spans)-1].Last = release.Release
		case part != "":
			spans, open = append(spans, Span{Part: part, First: release.Release, Last: release.Release, Before: lacking}), true
		case !release.Approximate:
			if lacking = &release.Release; open {
				spans[len(spans)-1].After, open = lacking, false
			}
		}
	}
	return spans
}

func member(op *registry.Op, name string) string {
	named := func(a registry.Arg) bool { return a.Name == name }
	switch {
	case op.Attr(name) != nil:
		return "attr " + name
	case slices.ContainsFunc(op.Inputs, named):
		return "input " + name
	case slices.ContainsFunc(op.Outputs, named):
		return "output " + name
	}
	return ""
}

// allowing finds a value among those that an attr lists. An attr that once had
// such a list and has none now still allows the value.
func allowing(value string) func(*registry.Op) string {
	listedBy := ""
	return func(op *registry.Op) string {
		for _, a := range op.Attrs {
			listed := slices.ContainsFunc(a.Allowed.Elements(), func(v registry.Value) bool { return v.String() == value })
			if listed && (listedBy == "" || listedBy == a.Name) || listedBy == a.Name && !a.Allowed.IsSet() {
				listedBy = a.Name
				return value + " for attr " + a.Name
			}
		}
		return ""
	}
}
