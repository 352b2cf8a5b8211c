package ccops

import (
	"cmp"
	"slices"
	"strings"
)

// decide evaluates an #if in every world that compiles it. Where it cannot, it
// names a macro that it lacks.
func (u *unit) decide(l line, within *branch) (holds, known bool, lacks string) {
	tokens := l.tokens[1:]
	if keyword := l.keyword(); strings.HasSuffix(keyword, "def") {
		tokens = append([]token{{place: l.place, kind: word, text: "defined"}}, tokens[:min(1, len(tokens))]...)
		if strings.HasSuffix(keyword, "ndef") {
			tokens = slices.Insert(tokens, 0, token{place: l.place, kind: mark, text: "!"})
		}
	}
	w := worldOf(within)
	for n := range maxWorlds {
		e := evaluator{stream: u.streamOf(tokens, len(u.tokens), w)}
		e.advance()
		v := e.ternary()
		if !v.known || e.at.kind != end || e.err != nil || e.garbled || n > 0 && holds != (v.n != 0) {
			if len(w.free) > 0 {
				e.lacks = cmp.Or(e.lacks, w.free[0].macro)
			}
			return false, false, e.lacks
		}
		if holds = v.n != 0; !w.advance() {
			return holds, true, ""
		}
	}
	return false, false, ""
}

// maybe is a number, or one that depends on the build.
type maybe struct {
	n     int64
	known bool
}

func truth(b bool) maybe {
	if b {
		return maybe{1, true}
	}
	return maybe{0, true}
}

// evaluator reads the expression of an #if. A compiler takes a name that it has
// not seen for 0. We cannot: a flag or a header that we lack may define it.
type evaluator struct {
	*stream
	at      token
	lacks   string
	garbled bool
	nesting int
}

func (e *evaluator) advance() { e.at = e.next() }

func (e *evaluator) expect(text string) {
	e.garbled = e.garbled || e.at.text != text
	e.advance()
}

func (e *evaluator) ternary() maybe {
	test := e.binary(0)
	if e.at.text != "?" || e.tooDeep() {
		return test
	}
	defer func() { e.nesting-- }()
	e.advance()
	then := e.ternary()
	e.expect(":")
	switch otherwise := e.ternary(); {
	case !test.known && then != otherwise:
		return maybe{}
	case test.n == 0:
		return otherwise
	}
	return then
}

// tooDeep enters a level of nesting, unless that is one too many.
func (e *evaluator) tooDeep() bool {
	e.nesting++
	e.garbled = e.garbled || e.nesting > maxDepth
	return e.garbled
}

// operators lists C's binary operators, from the loosest to the tightest.
var operators = [][]string{{"||"}, {"&&"}, {"|"}, {"^"}, {"&"}, {"==", "!="}, {"<", ">", "<=", ">="}, {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}}

func (e *evaluator) binary(level int) maybe {
	if level == len(operators) {
		return e.unary()
	}
	left := e.binary(level + 1)
	for operator := e.at.text; slices.Contains(operators[level], operator) && !e.garbled; operator = e.at.text {
		e.advance()
		left = apply(operator, left, e.binary(level+1))
	}
	return left
}

func apply(operator string, left, right maybe) maybe {
	a, b := left.n, right.n
	switch {
	case operator == "||" && (left.known && a != 0 || right.known && b != 0):
		return truth(true)
	case operator == "&&" && (left.known && a == 0 || right.known && b == 0):
		return truth(false)
	case !left.known || !right.known:
		return maybe{}
	}
	if holds, ok := map[string]bool{"||": false, "&&": true, "==": a == b, "!=": a != b, "<": a < b, ">": a > b, "<=": a <= b, ">=": a >= b}[operator]; ok {
		return truth(holds)
	}
	results := map[string]int64{"|": a | b, "^": a ^ b, "&": a & b, "+": a + b, "-": a - b, "*": a * b}
	if b != 0 {
		results["/"], results["%"] = a/b, a%b
	}
	if b >= 0 && b < 63 {
		results["<<"], results[">>"] = a<<b, a>>b
	}
	n, ok := results[operator]
	return maybe{n, ok}
}

func (e *evaluator) unary() maybe {
	defer func() { e.nesting-- }()
	t := e.at
	switch {
	case e.tooDeep():
		return maybe{}
	case t.text == "defined":
		return e.defined()
	}
	e.advance()
	switch t.text {
	case "(":
		defer e.expect(")")
		return e.ternary()
	case "!":
		return apply("==", e.unary(), truth(false))
	case "-", "+":
		return apply(t.text, truth(false), e.unary())
	case "~":
		return apply("^", e.unary(), maybe{-1, true})
	case "true", "false":
		return truth(t.text == "true")
	}
	switch m := e.lookup(t.text); {
	case t.kind == number:
		n, ok := integerValue(t.text)
		return maybe{n, ok}
	case t.kind != word:
		e.garbled = true
	case e.at.text == "(": // such as __has_include(<x>)
		e.arguments(t, e.raw)
		e.advance()
		e.lacks = cmp.Or(e.lacks, t.text+"(...)")
	case m != nil && m.undefined:
		return truth(false)
	default:
		e.lacks = cmp.Or(e.lacks, t.text)
	}
	return maybe{}
}

func (e *evaluator) defined() maybe {
	name := e.raw()
	if name.text == "(" {
		name = e.raw()
		e.garbled = e.garbled || e.raw().text != ")"
	}
	e.advance()
	if m := e.lookup(name.text); m != nil {
		return truth(!m.undefined)
	}
	e.lacks = cmp.Or(e.lacks, name.text)
	return maybe{}
}
