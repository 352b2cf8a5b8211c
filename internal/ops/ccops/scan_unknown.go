package ccops

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/opcompat/opcompat/internal/base/words"
)

var (
	macroName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Z][A-Z0-9_]+$`) })
	// opMacroCall matches the start of a call that reads like a registration.
	opMacroCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\w*(REGISTER|DEFINE)\w*_OPS?(_\w+)?\(|\w*REGISTER\w*\("[A-Z][a-z][\w>]*"[,)])`)
	})
	// otherRegistry matches TensorFlow's macros that register something for an op.
	otherRegistry = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`GRADIENT|KERNEL|XLA|COLOCATION|DATASET_OP_NAME|DATASET_EXPERIMENT|VARIANT`)
	})
)

// checkUnknown refuses what looks like a registration that we cannot read. To
// pass over it would hide the op from both sides of a check.
func (u *unit) checkUnknown(i int) error {
	t := u.tokens[i]
	switch startsStatement := i == 0 || u.tokens[i-1].kind == missing || slices.Contains([]string{";", "{", "}", ")"}, u.tokens[i-1].text); {
	case textAt(u.tokens, i+1) != "(" && t.text != "OpRegistry" || u.skips(t.text):
	case t.text == "TF_RegisterOpDefinition" && startsStatement, t.text == "OpRegistry" && glued(u.tokens[i:], 8) == "OpRegistry::Global()->Register(":
		return t.errorf("cannot tell which op is registered here: it is done by code, and not with REGISTER_OP").
			Try("To check such ops too, use a dump of the built library. To read the others, pass --cc-skip %s.", t.text)
	case startsStatement && macroName().MatchString(t.text):
		after := i + len(u.call(i))
		_, chained := methods[textAt(u.tokens, after+1)]
		if chained && textAt(u.tokens, after) == "." || u.readsLikeRegistration(u.tokens[i:]) {
			return undefinedMacro(t)
		}
	}
	return nil
}

// readsLikeRegistration judges the call with which tokens start, by its words.
func (u *unit) readsLikeRegistration(tokens []token) bool {
	name := tokens[0].text
	return textAt(tokens, 1) == "(" && u.macros[name] == nil && opMacroCall().MatchString(glued(tokens, 4)) && !otherRegistry().MatchString(name) && !u.skips(name)
}

// glued spells the first n tokens with no space.
func glued(tokens []token, n int) string {
	return strings.ReplaceAll(spell(tokens[:min(n, len(tokens))]), " ", "")
}

func undefinedMacro(t token) error {
	return t.errorf("cannot tell what %.60s registers: its definition was not found", t.text).
		Try("Name a folder that has its header, or supply it with --cc-define '%.60s(...)=BODY'. If it registers no op, pass --cc-skip %.60[1]s.", t.text)
}

// checkMissing refuses an absent list of entries, where a macro stands ready to
// turn entries into ops.
func (u *unit) checkMissing(i int) error {
	t := u.tokens[i]
	if !slices.Contains([]string{".inc", ".def", ".inl", ".cc"}, path.Ext(t.text)) || u.skipsFile(strings.TrimPrefix(t.text, "#include ")) {
		return nil
	}
	u.steps += len(u.reach)
	for name, level := range u.reach {
		if level == registers && slices.ContainsFunc(u.macros[name], func(m *macro) bool { return m.from <= i }) {
			return t.errorf("cannot tell what %.100s registers: the file was not found", t.text).
				Try("If it registers no op, pass --cc-skip %s. If the build writes it, check a dump of the built library.", words.Shell(path.Base(t.text[len("#include "):])))
		}
	}
	return nil
}
