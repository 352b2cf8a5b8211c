package ccops

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/opcompat/opcompat/internal/base/words"
)

// This file refuses what looks like a registration that we cannot read. To pass
// over it would hide the op or kernel from both sides of a check.

var (
	macroName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Z][A-Z0-9_]+$`) })
	// opMacroCall and kernelMacroCall match the start of a call that reads like a registration.
	opMacroCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\w*(REGISTER|DEFINE)\w*_OPS?(_\w+)?\(|\w*REGISTER\w*\("[A-Z][a-z][\w>]*"[,)])`)
	})
	kernelMacroCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\w*REGISTER\w*_(KERNELS?|[CG]PU)(_\w+)?\(|\w*REGISTER\w*\(Name\()`)
	})
	// otherRegistry matches TensorFlow's macros that register something else for an op.
	otherRegistry = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`GRADIENT|XLA|COLOCATION|DATASET_OP_NAME|DATASET_EXPERIMENT|VARIANT|VECTORIZER`)
	})
)

// byCode holds the names with which code registers, and what it registers.
var byCode = map[string]reach{
	"OpRegistry": registersOps, "OpDefBuilderWrapper": registersOps, "OpDefBuilderReceiver": registersOps,
	"CreateOpDefBuilderWrapper": registersOps, "TF_RegisterOpDefinition": registersOps,
	"OpKernelRegistrar": registersKernels, "TF_RegisterKernelBuilder": registersKernels, "TF_RegisterKernelBuilderWithKernelDef": registersKernels,
}

// markSigns gives the kind sign to the tokens that show such code. OpRegistry is
// mostly used to look ops up, so its sign is a call of Register in a file that
// has to do with it.
func (f *file) markSigns() {
	hasRegistry := slices.ContainsFunc(slices.Concat(f.inCode, f.inDirectives), func(name string) bool {
		return name == "OpRegistry" || name == "OpRegistrationData" || name == "OpDefBuilder"
	})
	for _, l := range f.lines {
		for i := range l.tokens {
			switch t, before := &l.tokens[i], textAt(l.tokens, i-1); {
			case t.kind != word || t.text == "OpRegistry":
			case hasRegistry && t.text == "Register" && (before == "->" || before == "."):
				t.kind, t.text = sign, "OpRegistry"
			case byCode[t.text] != nowhere && !slices.Contains([]string{"class", "struct", "void"}, before):
				t.kind = sign
			}
		}
	}
}

func (u *unit) checkSign(t token) error {
	what, how := "op", "REGISTER_OP"
	switch {
	case byCode[t.text] == registersKernels && !u.readsKernels:
		return nil
	case u.skips(t.text) || u.lenient:
		u.leaveOut(t, u.namesIn(t.file))
		return nil
	case byCode[t.text] == registersKernels:
		what, how = "kernel", kernelMacro
	}
	return t.errorf("cannot tell which %s is registered here: it is done by code, and not with %s", what, how).
		Try("To check those too, use a dump of the built library. To read the others, pass --cc-skip %s.", t.text)
}

// namesIn returns the strings of a file that code may give to ops as their names.
func (u *unit) namesIn(f *file) (names []token) {
	u.steps += len(u.tokens)
	for i, t := range u.tokens {
		if call := textAt(u.tokens, i-2); t.file == f && t.kind == literal && call != "Name" && registrations[call] == nowhere {
			names = append(names, t)
		}
	}
	return names
}

var opName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^_?[A-Z][\w>]{0,200}$`) })

// leaveOut records a registration that is skipped as the user asked, and the names
// among some tokens that its op may have.
func (u *unit) leaveOut(at token, tokens []token) {
	u.found.left[leftOut{at.text, at.file.name, at.line}] = true
	for _, t := range tokens {
		name := t.text
		if t.kind == literal {
			name, _ = stringValue(t.text)
		}
		if name != at.text && opName().MatchString(name) {
			u.found.aside[name] = true
		}
	}
}

func (u *unit) checkUnknown(i int) error {
	t := u.tokens[i]
	startsStatement := i == 0 || u.tokens[i-1].kind == missing || slices.Contains([]string{";", "{", "}", ")"}, u.tokens[i-1].text)
	if !startsStatement || textAt(u.tokens, i+1) != "(" || !macroName().MatchString(t.text) {
		return nil
	}
	call := u.call(i)
	_, chained := methods[textAt(u.tokens, i+len(call)+1)]
	switch {
	case (!chained || textAt(u.tokens, i+len(call)) != ".") && u.readsLike(u.tokens[i:]) == nowhere:
	case u.skips(t.text) || u.lenient:
		u.leaveOut(t, call)
	default:
		return undefinedMacro(t)
	}
	return nil
}

// readsLike judges the call of an unknown macro with which tokens start, by its words.
func (u *unit) readsLike(tokens []token) reach {
	name := tokens[0].text
	if textAt(tokens, 1) != "(" || !strings.Contains(name, "REGISTER") && !strings.Contains(name, "DEFINE") ||
		u.isMacro(name) || registrations[name] != nowhere || otherRegistry().MatchString(name) {
		return nowhere
	}
	switch call := glued(tokens, 4); {
	case opMacroCall().MatchString(call) && !strings.Contains(name, "KERNEL"):
		return registersOps
	case kernelMacroCall().MatchString(call) && u.readsKernels:
		return registersKernels
	}
	return nowhere
}

// glued spells the first n tokens with no space.
func glued(tokens []token, n int) string {
	return strings.ReplaceAll(spell(tokens[:min(n, len(tokens))]), " ", "")
}

func undefinedMacro(t token) error {
	return t.errorf("cannot tell what %.60s registers: its definition was not found", t.text).
		Try("Name a folder that has its header, or supply it with --cc-define '%.60s(...)=BODY'. If it registers no op or kernel, pass --cc-skip %.60[1]s.", t.text)
}

// isList reports whether a file that is included may hold entries for a macro.
func isList(name string) bool {
	return slices.Contains(pieceSuffixes, path.Ext(name)) || slices.Contains(sourceSuffixes, path.Ext(name))
}

// checkMissing refuses an absent list of entries, where a macro stands ready to
// turn entries into ops or kernels.
func (u *unit) checkMissing(i int) error {
	t := u.tokens[i]
	name := strings.TrimPrefix(t.text, "#include ")
	if !isList(name) || u.skipsFile(name) {
		return nil
	}
	u.steps += len(u.reach)
	for macroName, level := range u.reach {
		if level > pastes && slices.ContainsFunc(u.macros[macroName], func(m *macro) bool { return m.from <= i }) {
			return t.errorf("cannot tell what %.100s registers: the file was not found", t.text).
				Try("If it registers no op or kernel, pass --cc-skip %s. If the build writes it, check a dump of the built library.", words.Shell(path.Base(name)))
		}
	}
	return nil
}
