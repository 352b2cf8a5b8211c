package ccops

import (
	"slices"
	"strings"
)

func cutCall(head string) (name string, called bool) { return strings.CutSuffix(head, "()") }

// declared returns the value of a constant, or of a function that only returns
// one. It looks in a class first, if it is given one.
func (p *valueParser) declared(class string, name token, called bool) (v value, found bool) {
	head := name.text
	if called {
		head += "()"
	}
	m := p.memberOf(class, name.text, 0)
	isMember := m.places != nil
	if !isMember {
		m = member{places: p.declarationsOf(name.text, called)}
	}
	for _, at := range m.places {
		tokens, isDefinition := p.initializer(at, called)
		if p.fault != nil || !isDefinition {
			continue
		}
		inner := &valueParser{stream: p.stream, rest: tokens, last: p.tokens[at], nesting: p.nesting, class: m.class}
		one := inner.sum()
		switch {
		case p.steps > maxSteps:
			p.stop(p.spend(0, name.place))
		case inner.fault != nil || len(inner.rest) > 0 || !called && !isMember && !p.isConstant(at):
			p.unknownName(name, head)
		case found && one != v:
			p.stop(name.errorf("cannot tell the value of %.60s: there are several of that name", head).Try("Rename one of them."))
		}
		v, found = one, true
	}
	return v, found
}

// declarationsOf returns where a name follows a type. A function may be defined
// after its use, and a constant cannot.
func (s *stream) declarationsOf(name string, called bool) []int {
	return slices.DeleteFunc(slices.Clone(s.placesOf(name)), func(at int) bool {
		return !followsType(s.tokens, at) || !called && at > s.now || !s.compiles(s.tokens[at].branch)
	})
}

// constantNamed returns the tokens that give a constant its value, or nil.
func (s *stream) constantNamed(name token) []token {
	return s.definition(s.declarationsOf(name.text, false), false)
}

// definition returns the tokens that all the definitions among some places give
// as the value, or nil.
func (s *stream) definition(places []int, called bool) (agreed []token) {
	for _, at := range places {
		if tokens, isDefinition := s.initializer(at, called); isDefinition {
			if len(tokens) == 0 || agreed != nil && glued(tokens, len(tokens)) != glued(agreed, len(agreed)) {
				return nil
			}
			agreed = tokens
		}
	}
	return agreed
}

// isConstant reports whether the declaration of the name at an index says const,
// and is of a type that keeps a string or an integer as it is written.
func (u *unit) isConstant(at int) bool {
	constant := false
	for i := at - 1; i >= max(0, at-12) && (u.tokens[i].kind == word || slices.Contains([]string{"*", "&", "::"}, u.tokens[i].text)); i-- {
		switch text := u.tokens[i].text; {
		case strings.HasPrefix(text, "const"):
			constant = true
		case text == "bool" || text == "float" || text == "double" || text == "char" && i == at-1 && textAt(u.tokens, at+1) != "[":
			return false
		}
	}
	return constant
}

// initializer returns the expression that gives the name at an index its value.
// It is empty for a definition of another form, which is then refused.
func (s *stream) initializer(at int, called bool) (tokens []token, isDefinition bool) {
	tokens, after := s.statementAt(at+1, ";")
	head := &valueParser{rest: tokens}
	if called {
		if !head.accept("(", ")", "{") && !head.accept("(", "void", ")", "{") && !head.accept("(", ")", "noexcept", "{") {
			return nil, false
		}
		if !head.accept("return") || after.next().text != "}" {
			return nil, true
		}
		return head.rest, true
	}
	head.accept("[", "]")
	assigned := head.accept("=")
	switch last := len(head.rest) - 1; {
	case last > 0 && head.rest[0].text == "{" && head.rest[last].text == "}":
		return head.rest[1:last], true
	case assigned || textAt(head.rest, 0) == "(":
		return head.rest, true
	}
	return nil, false
}
