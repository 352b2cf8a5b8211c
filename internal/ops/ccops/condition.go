package ccops

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/opcompat/opcompat/internal/base/builds"
)

// maxBoxes is the longest that a set of builds may grow. A condition that would
// make a longer one is kept as its text.
const maxBoxes = 16

// opaque returns the builds of a condition that is not taken apart.
func opaque(text string) builds.Split {
	return builds.AtLeast(shortName("("+strings.TrimPrefix(strings.TrimPrefix(text, "#elif "), "#if ")+")"), 1)
}

func shortName(text string) string {
	if len(text) <= 200 && utf8.ValidString(text) {
		return text
	}
	return fmt.Sprintf("(%s… %08x)", strings.ToValidUTF8(text[:min(60, len(text))], ""), crc32.ChecksumIEEE([]byte(text)))
}

func isTooLong(s builds.Split) bool { return max(len(s.Yes), len(s.No)) > maxBoxes }

// decide evaluates an #if in every world that compiles it. It returns the open
// condition, or nil and whether it holds.
func (u *unit) decide(l line, within *branch) (open *condition, holds bool) {
	tokens := l.tokens[1:]
	if keyword := l.keyword(); strings.HasSuffix(keyword, "def") {
		tokens = append([]token{{place: l.place, kind: word, text: "defined"}}, tokens[:min(1, len(tokens))]...)
		if strings.HasSuffix(keyword, "ndef") {
			tokens = slices.Insert(tokens, 0, token{place: l.place, kind: mark, text: "!"})
		}
	}
	open = &condition{place: l.place, text: "#" + spell(l.tokens), within: within}
	w, known := worldOf(within), true
	for n := range maxWorlds {
		e := evaluator{stream: u.streamOf(tokens, len(u.tokens), w)}
		e.advance()
		v := e.ternary()
		garbled := e.at.kind != end || e.err != nil || e.garbled
		if known && (!v.known || garbled || n > 0 && holds != (v.n != 0)) {
			if known, open.macro = false, e.lacks; len(w.free) > 0 {
				open.macro = cmp.Or(e.lacks, w.free[0].macro)
			}
		}
		if garbled || !known && n >= maxBoxes {
			break
		}
		asked := outcome{}
		for _, c := range w.free {
			asked[c] = w.holds[c]
		}
		open.values, u.steps = append(open.values, valueIn{asked, v}), u.steps+madeCost*len(asked)
		if holds = v.n != 0; w.advance() {
			continue
		} else if known {
			return nil, holds
		}
		return open, false
	}
	open.values = nil
	return open, false
}

// valueIn is what an #if comes to, where the conditions around its macros fall so.
type valueIn struct {
	outcome
	maybe
}

// splitOf returns the builds in which a condition holds, and the others. Few
// conditions bear on a kernel, so this is worked out only when it is asked for.
func (u *unit) splitOf(c *condition) builds.Split {
	if c.split != nil {
		return *c.split
	}
	var split builds.Split
	for _, v := range c.values {
		here, own := u.buildsOf(v.outcome), v.truth()
		if split = (builds.Split{Yes: split.Yes.Or(here.And(own.Yes)), No: split.No.Or(here.And(own.No))}); isTooLong(split) {
			break
		}
		u.steps += madeCost * len(here) * (len(split.Yes) + len(split.No))
	}
	if c.values == nil || isTooLong(split) {
		split = opaque(c.text)
	}
	c.split = &split
	return split
}

// buildsOf returns the builds in which conditions fall so.
func (u *unit) buildsOf(o outcome) builds.Set {
	set := builds.All()
	for _, c := range slices.SortedFunc(maps.Keys(o), func(a, b *condition) int { return strings.Compare(a.text, b.text) }) {
		if u.steps > maxSteps {
			break
		}
		split := u.splitOf(c)
		if len(set)*max(len(split.Yes), len(split.No)) > maxBoxes {
			split = opaque(c.text)
		}
		if !o[c] {
			split = split.Not()
		}
		set = set.And(split.Yes)
		u.steps += madeCost * len(set) * len(o)
	}
	return set
}

// maybe is a number, or one that depends on the build.
type maybe struct {
	n     int64
	known bool
	// name spells one that is not known. If it is a test, split says where it holds.
	name  string
	split *builds.Split
}

func constant(n int64) maybe { return maybe{n: n, known: true, name: strconv.FormatInt(n, 10)} }

func truth(b bool) maybe {
	if b {
		return constant(1)
	}
	return constant(0)
}

// truth returns the builds in which the number is not 0.
func (m maybe) truth() builds.Split {
	switch {
	case m.known:
		return builds.Always(m.n != 0)
	case m.split != nil:
		return *m.split
	}
	return builds.AtLeast(m.name, 1)
}

// undecided applies an operator of which an operand is not known.
func undecided(operator string, left, right maybe) maybe {
	result := maybe{name: shortName("(" + left.name + " " + operator + " " + right.name + ")")}
	if mirrored, ok := map[string]string{"<": ">", ">": "<", "<=": ">=", ">=": "<=", "==": "==", "!=": "!="}[operator]; ok && left.known {
		operator, left, right = mirrored, right, left
	}
	var split builds.Split
	switch n := right.n; {
	case operator == "&&":
		split = left.truth().And(right.truth())
	case operator == "||":
		split = left.truth().Or(right.truth())
	case !right.known || left.known || n < 0 || n == math.MaxInt64:
		return result
	case n == 0 && operator == "==":
		split = left.truth().Not()
	case left.split != nil:
		return result
	default:
		from, above := builds.AtLeast(left.name, n), builds.AtLeast(left.name, n+1)
		equal := from.And(above.Not())
		var compares bool
		if split, compares = map[string]builds.Split{">=": from, ">": above, "<": from.Not(), "<=": above.Not(), "==": equal, "!=": equal.Not()}[operator]; !compares {
			return result
		}
	}
	if !isTooLong(split) {
		result.split = &split
	}
	return result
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
	case !test.known && (!then.known || then != otherwise):
		return maybe{name: shortName("(" + test.name + " ? " + then.name + " : " + otherwise.name + ")")}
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
		if left.split != nil {
			e.steps += madeCost * len(left.split.Yes) * len(left.split.No)
		}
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
		return undecided(operator, left, right)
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
	if n, ok := results[operator]; ok {
		return constant(n)
	}
	return maybe{name: "(" + left.name + " " + operator + " " + right.name + ")"}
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
		return apply("^", e.unary(), constant(-1))
	case "true", "false":
		return truth(t.text == "true")
	}
	switch m := e.lookup(t.text); {
	case t.kind == number:
		if n, ok := integerValue(t.text); ok {
			return constant(n)
		}
	case t.kind != word:
		e.garbled = true
	case e.at.text == "(": // such as __has_include(<x>)
		arguments := slices.Concat(e.arguments(t, e.raw)...)
		e.advance()
		e.lacks = cmp.Or(e.lacks, t.text+"(...)")
		return maybe{name: shortName(t.text + "(" + glued(arguments, len(arguments)) + ")")}
	case m != nil && m.undefined:
		return truth(false)
	default:
		e.lacks = cmp.Or(e.lacks, t.text)
	}
	return maybe{name: shortName(t.text)}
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
	split := builds.Defined(shortName(name.text))
	return maybe{name: shortName("defined(" + name.text + ")"), split: &split}
}
