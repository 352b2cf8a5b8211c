package compat

import (
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/registry"
)

// successors guesses which op replaces a removed one.
type successors struct {
	before, after *registry.Registry
	added         map[string][]string // names by outline, built on first use
}

func (s *successors) of(removed *registry.Op) string {
	deprecated := ""
	for _, name := range variants(removed.Name) {
		switch op := s.after.Op(name); {
		case op == nil:
		case op.Deprecation == nil:
			return name
		case deprecated == "":
			deprecated = name
		}
	}
	if deprecated != "" {
		return deprecated
	}
	if s.added == nil {
		s.added = map[string][]string{}
		for _, op := range s.after.Ops() {
			if s.before.Op(op.Name) == nil {
				key := outline(op)
				s.added[key] = append(s.added[key], op.Name)
			}
		}
	}
	// A signature that several new ops share is evidence of nothing.
	if key := outline(removed); key != "" && len(s.added[key]) == 1 {
		return s.added[key][0]
	}
	return ""
}

// variants lists the names under which TensorFlow brings an op back.
func variants(name string) []string {
	base, number := name, 1
	if at := strings.LastIndexByte(name, 'V'); at > 0 {
		if n, err := strconv.Atoi(name[at+1:]); err == nil {
			base, number = name[:at], n
		}
	}
	var names []string
	for step := range 3 {
		names = append(names, base+"V"+strconv.Itoa(number+1+step))
	}
	return append(names, "Resource"+name, name+"Resource", strings.TrimPrefix(name, "Experimental"))
}

// outline is an op's args and attrs as one string.
func outline(op *registry.Op) string {
	var b strings.Builder
	for _, arg := range op.Inputs {
		b.WriteString("<" + arg.String())
	}
	for _, arg := range op.Outputs {
		b.WriteString(">" + arg.String())
	}
	for _, attr := range op.Attrs {
		b.WriteString("@" + attr.Name + ":" + string(attr.Type))
	}
	return b.String()
}
