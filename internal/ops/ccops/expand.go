package ccops

import (
	"cmp"
	"slices"
	"sort"
)

// expansion is a macro whose body is being read, inside others.
type expansion struct {
	name  string
	outer *expansion
	depth int
}

func (e *expansion) has(name string) bool {
	for ; e != nil; e = e.outer {
		if e.name == name {
			return true
		}
	}
	return false
}

// stream yields the tokens that one world compiles, with their macros expanded.
// After an error it yields only the end.
type stream struct {
	*unit
	*world
	// pending holds the tokens that come first, the last one next.
	pending []token
	// position and stop bound the tokens of the unit that are still to come.
	position, stop int
	// now is the index in the unit at which macros are looked up.
	now   int
	depth int
	// takes is true if the tokens that it reads are marked as taken.
	takes bool
	err   error
}

func (u *unit) streamAt(position int, w *world) *stream {
	return &stream{unit: u, world: w, position: position, stop: len(u.tokens), now: position}
}

func (u *unit) streamOf(tokens []token, now int, w *world) *stream {
	s := &stream{unit: u, world: w, now: now}
	s.unread(tokens...)
	return s
}

func (s *stream) fail(err error) { s.err = cmp.Or(s.err, err) }

func (s *stream) unread(tokens ...token) {
	for _, t := range slices.Backward(tokens) {
		if t.kind != end {
			s.pending = append(s.pending, t)
		}
	}
}

// raw returns the next token as it stands.
func (s *stream) raw() token {
	if last := len(s.pending) - 1; last >= 0 && s.err == nil {
		t := s.pending[last]
		s.pending = s.pending[:last]
		s.fail(s.spend(1, t.place))
		return t
	}
	for ; s.position < s.stop && s.err == nil; s.position++ {
		t := s.tokens[s.position]
		if s.fail(s.spend(1, t.place)); s.compiles(t.branch) {
			if s.takes {
				s.taken[s.position] = true
			}
			s.now = s.position
			s.position++
			return t
		}
	}
	return token{}
}

// lookup returns the last #define or #undef of a name, or nil.
func (s *stream) lookup(name string) *macro {
	all := s.macros[name]
	sofar := sort.Search(len(all), func(i int) bool { return all[i].from > s.now })
	for _, m := range slices.Backward(all[:sofar]) {
		if s.steps++; s.compiles(m.branch) {
			return m
		}
	}
	if all == nil {
		s.needMacro(name) // a name that ## made is not among the unit's words
	}
	return s.builtIn(name)
}

// next returns the next token that is no macro.
func (s *stream) next() token {
	for {
		if t := s.raw(); !s.expand(t) {
			return t
		}
	}
}

// expand puts the body of the macro that t calls, if any, at the stream's front.
func (s *stream) expand(t token) bool {
	if t.kind != word || t.from.has(t.text) {
		return false
	}
	m := s.lookup(t.text)
	if m == nil || m.undefined {
		return false
	}
	var arguments [][]token
	if m.takesArguments {
		if opener := s.raw(); opener.text != "(" {
			s.unread(opener)
			return false
		}
		arguments = s.bind(t, m)
	}
	inside := &expansion{name: t.text, outer: t.from}
	if t.from != nil {
		inside.depth = t.from.depth + 1
	}
	if inside.depth+s.depth > maxDepth {
		s.fail(t.errorf("macros are nested deeper than the limit of %d", maxDepth).Try("Write the registration out."))
	}
	if s.err == nil {
		s.unread(s.substitute(t, m, arguments, inside)...)
	}
	return true
}

// arguments reads from after an opening parenthesis through the closing one. Each
// argument but the first starts with its comma.
func (s *stream) arguments(call token, read func() token) [][]token {
	arguments := [][]token{nil}
	for depth := 0; ; {
		t := read()
		switch {
		case t.kind == end:
			s.fail(call.errorf("the ( after %.60s is never closed", call.text).Try("Check that the file is whole."))
			return arguments
		case t.text == ")" && depth == 0:
			return arguments
		case t.text == "," && depth == 0:
			arguments = append(arguments, nil)
		case t.text == "(":
			depth++
		case t.text == ")":
			depth--
		}
		arguments[len(arguments)-1] = append(arguments[len(arguments)-1], t)
	}
}

// bind reads one argument for each of a macro's parameters.
func (s *stream) bind(call token, m *macro) [][]token {
	arguments, n := s.arguments(call, s.raw), len(m.parameters)
	if m.variadic && len(arguments) > n {
		arguments = append(arguments[:n-1], slices.Concat(arguments[n-1:]...))
	}
	for i := 1; i < len(arguments); i++ {
		arguments[i] = arguments[i][1:]
	}
	switch {
	case m.variadic && len(arguments) == n-1:
		return append(arguments, nil)
	case len(arguments) != n && (n > 0 || len(arguments) > 1 || len(arguments[0]) > 0):
		s.fail(compileError{call.errorf("the macro %.60s takes %d arguments, not %d", call.text, n, len(arguments)).Try("Correct the call.")})
	}
	return arguments
}

// compileError is a fault at which a compiler would stop too.
type compileError struct{ error }

func (e compileError) Unwrap() error { return e.error }

// substitute returns a macro's body with its arguments. The body's own tokens
// take the place of the call, which is where a finding should point.
func (s *stream) substitute(call token, m *macro, arguments [][]token, inside *expansion) []token {
	var out []token
	joinable := false     // whether the left side of a ## is there
	spaced := call.spaced // an empty argument hands its space on, which # can show
	for i := 0; i < len(m.body) && s.err == nil; i++ {
		t, first := m.body[i], i == 0
		pasted, parameter := textAt(m.body, i-1) == "##", slices.Index(m.parameters, t.text)
		piece := []token{t}
		switch quoted := slices.Index(m.parameters, textAt(m.body, i+1)); {
		case t.text == "##":
			continue
		case t.text == "#" && quoted >= 0:
			piece, i = []token{stringify(arguments[quoted])}, i+1
		case parameter >= 0 && (pasted || textAt(m.body, i+1) == "##"):
			piece = slices.Clone(arguments[parameter])
		case parameter >= 0:
			piece = s.expanded(arguments[parameter])
		}
		if spaced = spaced || t.spaced && !pasted && !first; len(piece) > 0 {
			if piece[0].spaced, spaced = spaced, false; parameter < 0 {
				piece[0].place = call.place
			}
		}
		present := len(piece) > 0 || pasted && joinable
		switch last := len(out) - 1; {
		case !pasted || !joinable || last < 0:
		case len(piece) > 0:
			out, piece = out[:last], append(paste(out[last], piece[0]), piece[1:]...)
		case m.variadic && parameter == len(m.parameters)-1 && out[last].text == ",":
			out = out[:last] // , ##__VA_ARGS__ drops its comma
		}
		for _, made := range piece {
			// A name that its own expansion left standing stays so for good.
			if !made.from.has(made.text) {
				made.from = inside
			}
			out = append(out, made)
			s.fail(s.spend(madeCost+len(made.text), call.place))
		}
		joinable = present
		s.steps += len(m.parameters)
	}
	if last := len(s.pending) - 1; spaced && last >= 0 {
		s.pending[last].spaced = true
	}
	return out
}

// madeCost is the steps that a new token counts for, which bounds their memory.
const madeCost = 16

func (s *stream) expanded(argument []token) (out []token) {
	inner := s.streamOf(argument, s.now, s.world)
	inner.depth = s.depth + 1
	if len(argument) > 0 && inner.depth > maxDepth {
		inner.fail(argument[0].errorf("macros are nested deeper than the limit of %d", maxDepth).Try("Write the registration out."))
	}
	for t := inner.next(); t.kind != end; t = inner.next() {
		out = append(out, t)
	}
	s.fail(inner.err)
	return out
}
