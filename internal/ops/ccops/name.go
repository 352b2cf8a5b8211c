package ccops

import "slices"

// This file follows C++'s names as far as registrations need: through aliases,
// into classes and up to their bases. It knows no namespaces and no overloads.
// Where several things have one name, they must agree.

// maxAliases is the longest chain of aliases and bases that is followed.
const maxAliases = 16

// part is one step of a name such as a::B<int>::c.
type part struct {
	token
	template []token
}

// parseName reads the name with which tokens start, or returns nil.
func parseName(tokens []token) (name []part, rest []token) {
	for rest = tokens; len(name) == 0 || textAt(rest, 0) == "::"; {
		at := 0
		if textAt(rest, 0) == "::" {
			at++
		}
		if at >= len(rest) || rest[at].kind != word {
			return name, rest
		}
		one := part{token: rest[at]}
		if rest = rest[at+1:]; textAt(rest, 0) == "<" {
			if end := angleCloser(rest); end > 0 {
				if one.template = rest[1:end:end]; rest[end].text == ">>" {
					one.template = append(one.template, token{place: one.place, kind: mark, text: ">"})
				}
				rest = rest[end+1:]
			}
		}
		name = append(name, one)
	}
	return name, rest
}

// angleCloser returns the index of the > for the < with which tokens start, or -1.
func angleCloser(tokens []token) int {
	const longest = 256
	depth := 0
	for i, t := range tokens[:min(len(tokens), longest)] {
		switch t.text {
		case "<":
			depth++
		case ">", ">>":
			depth -= len(t.text)
		case ";", "{":
			return -1
		}
		if depth <= 0 {
			return i
		}
	}
	return -1
}

// nesting is what a token does to the depth of parentheses and braces.
func nesting(t token) int {
	switch t.text {
	case "(", "{":
		return 1
	case ")", "}":
		return -1
	}
	return 0
}

// closer returns the index of what closes the bracket at an index, or -1.
func closer(tokens []token, at int) int {
	for depth := 0; at < len(tokens); at++ {
		if depth += nesting(tokens[at]); depth == 0 {
			return at
		}
	}
	return -1
}

// splitAt cuts tokens at each mark that stands in no bracket.
func splitAt(tokens []token, separator string) [][]token {
	var parts [][]token
	depth, start := 0, 0
	for i, t := range tokens {
		if depth += nesting(t); depth == 0 && t.text == separator {
			parts, start = append(parts, tokens[start:i]), i+1
		}
	}
	return append(parts, tokens[start:])
}

// unbraced returns the elements of {a, b} or Type{a, b}, and else the tokens.
func unbraced(tokens []token) []token {
	if _, rest := parseName(tokens); textAt(rest, 0) == "{" && closer(rest, 0) == len(rest)-1 {
		return rest[1 : len(rest)-1]
	}
	return tokens
}

// placesOf returns the indexes of a word in the unit's code.
func (s *stream) placesOf(name string) []int {
	s.needCodeWith(name)
	if s.places == nil {
		s.places = map[string][]int{}
		for i, t := range s.tokens {
			if t.kind == word {
				s.places[t.text] = append(s.places[t.text], i)
			}
		}
	}
	s.steps += madeCost * (1 + len(s.places[name]))
	return s.places[name]
}

// statementAt returns the expanded tokens from an index up to one of some marks.
func (s *stream) statementAt(at int, ends ...string) (tokens []token, after *stream) {
	after = s.streamAt(at, s.world)
	for t := after.next(); t.kind != end && !slices.Contains(ends, t.text); t = after.next() {
		tokens = append(tokens, t)
	}
	return tokens, after
}

// aliasesOf returns the types that using and typedef give to a name. It returns
// none if the name is also a template's parameter, which could be any type.
func (s *stream) aliasesOf(name string) (targets [][]token) {
	for _, at := range s.placesOf(name) {
		before, next := textAt(s.tokens, at-1), textAt(s.tokens, at+1)
		start := at - 1
		for next == ";" && start >= max(0, at-64) && !slices.Contains([]string{"typedef", ";", "{", "}"}, s.tokens[start].text) {
			start--
		}
		switch {
		case (before == "typename" || before == "class") && slices.Contains([]string{",", ">", "="}, next):
			return nil
		case before == "using" && next == "=" && s.compiles(s.tokens[at].branch):
			target, _ := s.statementAt(at+2, ";")
			targets = append(targets, target)
		case next == ";" && textAt(s.tokens, start) == "typedef" && s.compiles(s.tokens[at].branch):
			if target, _ := s.statementAt(start+1, ";"); len(target) > 1 {
				targets = append(targets, target[:len(target)-1])
			}
		}
	}
	return targets
}

// className returns the class that a type names. The members of TensorFlow's
// TfOpKernel<Op> are those of Op.
func className(tokens []token) string {
	for slices.Contains([]string{"public", "protected", "private", "virtual", "typename"}, textAt(tokens, 0)) {
		tokens = tokens[1:]
	}
	name, _ := parseName(tokens)
	return classOf(name)
}

func classOf(name []part) string {
	switch last := len(name) - 1; {
	case last < 0:
		return ""
	case name[last].text == "ImplType":
		return classOf(name[:last])
	case name[last].text == "TfOpKernel":
		return className(name[last].template)
	default:
		return name[last].text
	}
}

// member is a static constant or function of a class.
type member struct {
	// class is the one that declares it, which may be a base.
	class string
	// places are the indexes of its name, in declarations and definitions.
	places []int
}

// memberOf looks a name up in a class. It has no places if nothing declares it.
func (s *stream) memberOf(class, name string, depth int) member {
	m := member{class: class}
	if class == "" || depth > maxAliases || s.steps > maxSteps {
		return m
	}
	var bases []string
	for _, target := range s.aliasesOf(class) {
		bases = append(bases, className(target))
	}
	for _, at := range s.placesOf(class) {
		switch qualified, rest := parseName(s.tokens[at:]); {
		case len(qualified) == 2 && qualified[1].text == name && followsType(s.tokens, at) && s.compiles(s.tokens[at].branch):
			m.places = append(m.places, len(s.tokens)-len(rest)-1)
		case s.startsClass(at, textAt(rest, 0)):
			head, body := s.statementAt(len(s.tokens)-len(rest), "{")
			m.places = append(m.places, s.declaredIn(body.position-1, name)...)
			bases = append(bases, basesIn(head)...)
		}
	}
	for _, base := range bases {
		if m.places == nil {
			m = s.memberOf(base, name, depth+1)
		}
	}
	return m
}

func (s *stream) startsClass(at int, next string) bool {
	before := textAt(s.tokens, at-1)
	return (before == "class" || before == "struct") && (next == "{" || next == ":" || next == "final") && s.compiles(s.tokens[at].branch)
}

// basesIn reads what stands between a class's name and its body.
func basesIn(head []token) (bases []string) {
	for i := 0; i < len(head); i++ {
		switch head[i].text {
		case ":", ",":
			bases = append(bases, className(head[i+1:]))
		case "<":
			i += max(0, angleCloser(head[i:]))
		}
	}
	return bases
}

// declaredIn returns where the body of a class, whose brace is at an index, declares a name.
func (s *stream) declaredIn(brace int, name string) (places []int) {
	for at, depth := brace+1, 1; at < len(s.tokens) && depth > 0; at++ {
		s.steps++
		t := s.tokens[at]
		if depth += nesting(t); depth == 1 && t.text == name && followsType(s.tokens, at) && s.tokens[at-1].text != "enum" && s.compiles(t.branch) {
			places = append(places, at)
		}
	}
	return places
}

// followsType reports whether the name at an index is being declared.
func followsType(tokens []token, at int) bool {
	return at > 0 && (tokens[at-1].kind == word && tokens[at-1].text != "return" || slices.Contains([]string{"*", "&", ">", ">>"}, tokens[at-1].text))
}

// isNamespace goes by convention for one that the source does not open.
func (s *stream) isNamespace(name string) bool {
	return name == "" || isLower(name[0]) || slices.ContainsFunc(s.placesOf(name), func(at int) bool { return textAt(s.tokens, at-1) == "namespace" })
}
