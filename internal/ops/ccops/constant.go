package ccops

import (
	"slices"
	"strings"
)

// declared returns the value of a constant, or of a function that only returns
// one. Scopes are not followed, so all that have the name must agree.
func (p *valueParser) declared(name token, called bool) (v value, found bool) {
	head := name.text
	if called {
		head += "()"
	}
	for _, at := range p.declarationsOf(name.text) {
		// A function may be defined after its use, and a constant cannot.
		if p.steps++; p.fault != nil || !called && at > p.now || !p.compiles(p.tokens[at].branch) {
			continue
		}
		tokens, isDefinition := p.initializer(at, called)
		if !isDefinition {
			continue
		}
		inner := &valueParser{stream: p.stream, rest: tokens, last: p.tokens[at], nesting: p.nesting}
		one := inner.sum()
		switch {
		case p.steps > maxSteps:
			p.stop(p.spend(0, name.place))
		case inner.fault != nil || len(inner.rest) > 0 || !called && !p.isConstant(at):
			p.unknownName(name, head)
		case found && one != v:
			p.stop(name.errorf("cannot tell the value of %.60s: there are several of that name", head).Try("Rename one of them."))
		}
		v, found = one, true
	}
	return v, found
}

// declarationsOf returns where a name follows a type.
func (u *unit) declarationsOf(name string) []int {
	if u.declarations == nil {
		u.declarations = map[string][]int{}
		for i := 1; i < len(u.tokens); i++ {
			t, before := u.tokens[i], u.tokens[i-1]
			if t.kind == word && (before.kind == word && before.text != "return" || before.text == "*" || before.text == "&") {
				u.declarations[t.text] = append(u.declarations[t.text], i)
			}
		}
	}
	return u.declarations[name]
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
func (p *valueParser) initializer(at int, called bool) (tokens []token, isDefinition bool) {
	s := p.streamAt(at+1, p.world)
	for t := s.next(); t.kind != end && t.text != ";"; t = s.next() {
		tokens = append(tokens, t)
	}
	head := &valueParser{rest: tokens}
	if called {
		if !head.accept("(", ")", "{") && !head.accept("(", "void", ")", "{") && !head.accept("(", ")", "noexcept", "{") {
			return nil, false
		}
		if !head.accept("return") || s.next().text != "}" {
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
