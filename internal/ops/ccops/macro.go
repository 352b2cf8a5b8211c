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

// tensorFlowMacros are those of TensorFlow's headers that register an op.
var tensorFlowMacros = sync.OnceValue(func() map[string]*macro {
	lines, _ := lex(&file{}, `(Kind) REGISTER_OP(#Kind "HandleOp").Output("resource: resource").SetIsStateful()`+
		`.Attr("container: string = ''").Attr("shared_name: string = ''").SetShapeFn()`)
	return map[string]*macro{"REGISTER_RESOURCE_HANDLE_OP": parseMacro(lines[0].tokens)}
})

func isRegistration(name string) bool { return name == "REGISTER_OP" || name == "REGISTER_SYSTEM_OP" }

// reach is how close the expansion of a name can come to a registration.
type reach uint8

const (
	nowhere reach = iota
	// pastes is for a macro that makes names with ##, which could be anything.
	pastes
	registers
)

// findReach works out the reach of every name, whichever of its definitions holds.
func (u *unit) findReach() {
	u.reach = map[string]reach{}
	users := map[string][]string{}
	seeds := map[reach][]string{registers: {"REGISTER_OP", "REGISTER_SYSTEM_OP"}}
	for name := range tensorFlowMacros() {
		seeds[registers] = append(seeds[registers], name)
	}
	for name, definitions := range u.macros {
		for _, m := range definitions {
			for i, t := range m.body {
				if t.kind == word && u.readsLikeRegistration(m.body[i:]) && !slices.Contains(m.parameters, t.text) {
					seeds[registers] = append(seeds[registers], t.text)
				}
				switch {
				case t.text == "##":
					seeds[pastes] = append(seeds[pastes], name)
				case t.kind == word:
					users[t.text] = append(users[t.text], name)
				}
			}
		}
	}
	for level, queue := range seeds {
		for ; len(queue) > 0; queue = queue[1:] {
			if name := queue[0]; u.reach[name] < level {
				u.reach[name], queue = level, append(queue, users[name]...)
			}
		}
	}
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
