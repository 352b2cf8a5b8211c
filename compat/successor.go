package compat

import (
	"hash/maphash"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/registry"
)

// successors guesses which op replaces a removed one.
type successors struct {
	before, after *registry.Registry
	added         map[uint64][]string // names by outline, built on first use
	hash          maphash.Hash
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
		s.added = map[uint64][]string{}
		for _, op := range s.after.Ops() {
			if s.before.Op(op.Name) == nil {
				key := s.outline(op)
				s.added[key] = append(s.added[key], op.Name)
			}
		}
	}
	// A signature that several new ops share is evidence of nothing.
	if same := s.added[s.outline(removed)]; len(same) == 1 && len(removed.Inputs)+len(removed.Outputs) > 0 {
		return same[0]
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

// outline is a digest of an op's args and attrs.
func (s *successors) outline(op *registry.Op) uint64 {
	s.hash.Reset()
	for _, args := range [...][]registry.Arg{op.Inputs, op.Outputs} {
		maphash.WriteComparable(&s.hash, len(args))
		for _, arg := range args {
			maphash.WriteComparable(&s.hash, arg.Name)
			maphash.WriteComparable(&s.hash, spelling(arg))
		}
	}
	for _, attr := range op.Attrs {
		maphash.WriteComparable(&s.hash, [2]string{attr.Name, string(attr.Type)})
	}
	return s.hash.Sum64()
}
