package ccops

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// macro is a #define or an #undef.
type macro struct {
	// from is the index of the first token that it applies to.
	from      int
	branch    *branch
	undefined bool

	takesArguments, variadic bool
	parameters               []string
	body                     []token
}

var macroHead = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_]\w*(\([\w\s,.]*\))?\s*$`) })

func (u *unit) define(l line, within *branch) {
	if len(l.tokens) < 2 {
		return
	}
	m := parseMacro(l.tokens[2:])
	m.from, m.branch, m.undefined = len(u.tokens), within, l.keyword() == "undef"
	u.macros[l.tokens[1].text] = append(u.macros[l.tokens[1].text], m)
}

// parseMacro reads what follows the name in a #define.
func parseMacro(tokens []token) *macro {
	closer := slices.IndexFunc(tokens, func(t token) bool { return t.text == ")" })
	if closer < 0 || tokens[0].text != "(" || tokens[0].spaced {
		return &macro{body: tokens}
	}
	m := &macro{takesArguments: true, body: tokens[closer+1:]}
	for i, t := range tokens[:closer] {
		switch m.variadic = t.text == "..."; {
		case t.kind == word:
			m.parameters = append(m.parameters, t.text)
		case m.variadic && tokens[i-1].kind != word:
			m.parameters = append(m.parameters, "__VA_ARGS__")
		}
	}
	return m
}

// reach is how close the expansion of a name can come to a registration.
type reach uint8

const (
	nowhere reach = iota
	// pastes is for a macro that makes names with ##, of which one could register.
	pastes
	registersKernels
	registersOps
)

// findReach works out the reach of every name, whichever of its definitions holds.
func (u *unit) findReach() {
	u.reach = map[string]reach{}
	users, seeds := map[string][]string{}, map[reach][]string{}
	for name, level := range registrations {
		seeds[level] = append(seeds[level], name)
	}
	note := func(name string, m *macro) {
		u.steps += len(m.body)
		for i, t := range m.body {
			switch {
			case t.text == "##":
				if textAt(m.body, i-2) != "##" && i > 0 && u.canRegister(name, m.pasted(i-1)) {
					seeds[pastes] = append(seeds[pastes], name)
				}
			case t.kind == sign:
				seeds[byCode[t.text]] = append(seeds[byCode[t.text]], name)
			case t.kind == word && !slices.Contains(m.parameters, t.text):
				users[t.text] = append(users[t.text], name)
				if level := u.readsLike(m.body[i:]); level != nowhere {
					seeds[level] = append(seeds[level], t.text)
				}
			}
		}
	}
	for name, m := range tensorFlowMacros() {
		note(name, m)
	}
	for name, definitions := range u.macros {
		for _, m := range definitions {
			note(name, m)
		}
	}
	if !u.readsKernels {
		delete(seeds, registersKernels)
	}
	for level, queue := range seeds {
		for ; len(queue) > 0; queue = queue[1:] {
			if name := queue[0]; u.reach[name] < level {
				u.reach[name], queue = level, append(queue, users[name]...)
			}
		}
	}
}

// pasted returns the pattern of the names that the run of ## after an index makes.
func (m *macro) pasted(at int) string {
	var glob strings.Builder
	for more := true; more && at < len(m.body); at += 2 {
		if t := m.body[at]; slices.Contains(m.parameters, t.text) {
			glob.WriteString("*")
		} else {
			glob.WriteString(t.text)
		}
		more = textAt(m.body, at+1) == "##"
	}
	return glob.String()
}

// stringify is the # operator.
func stringify(argument []token) token {
	escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(spell(argument))
	return token{kind: literal, text: `"` + escaped + `"`}
}

// paste is the ## operator. Two tokens that make no single one stay as they are.
func paste(left, right token) []token {
	joined := left.text + right.text
	size, k := measure(joined)
	if size != len(joined) || k == end {
		return []token{left, right}
	}
	left.text, left.kind, left.from = joined, k, nil
	return []token{left}
}
