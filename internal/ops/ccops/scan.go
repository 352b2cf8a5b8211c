package ccops

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// scan reads every site: a place where the unit may register an op or a kernel.
func (u *unit) scan() error {
	u.taken = make([]bool, len(u.tokens))
	for i, t := range u.tokens {
		var err error
		switch {
		case u.taken[i]:
		case t.kind == missing:
			err = u.checkMissing(i)
		case t.kind == sign:
			err = u.checkSign(t)
		case t.kind != word:
		case u.reach[t.text] != nowhere || u.isMacro(t.text) && u.passes(i) != nowhere:
			err = u.readSite(i)
		case u.macros[t.text] == nil:
			err = u.checkUnknown(i)
		}
		if err == nil {
			err = u.spend(0, t.place)
		}
		if err != nil && (!u.lenient || limitOnly(err) != nil) {
			return err
		} else if err != nil {
			u.leaveOut(t, nil)
		}
	}
	return nil
}

func (u *unit) isMacro(name string) bool { return u.macros[name] != nil || u.builtIn(name) != nil }

// call returns the tokens from the one at i through the parentheses after it.
func (u *unit) call(i int) []token {
	n := i + 1
	for depth := 0; n < len(u.tokens) && (depth > 0 || n == i+1 && u.tokens[n].text == "("); n++ {
		switch u.steps++; u.tokens[n].text {
		case "(":
			depth++
		case ")":
			depth--
		}
	}
	return u.tokens[i:n]
}

// passes returns the reach of the macros in a call such as FOR_EACH_SIZE(REGISTER_BLUR).
func (u *unit) passes(i int) (most reach) {
	call := u.call(i)
	for n, t := range call {
		if level := u.reach[t.text]; t.kind == word && (level > pastes || textAt(call, n+1) != "(") {
			most = max(most, level)
		}
	}
	return most
}

// sightings is what one world makes of a site.
type sightings struct {
	ops     []sighting
	kernels []*tfpb.KernelDef
}

// readSite reads the macro call or registration at i, in every world.
func (u *unit) readSite(i int) error {
	start, asked := u.tokens[i], u.declarationsAsked
	w, level := worldOf(start.branch), u.passes(i)
	certain := level > pastes
	kernels := siteKernels{at: start}
	for range maxWorlds {
		s := u.streamAt(i, w)
		s.takes = level != nowhere
		found := s.registrations(u.tokens[max(0, i-longestCall):i])
		if len(found.ops)+len(found.kernels) > 0 {
			certain, u.contextual[start.file] = true, u.contextual[start.file] || u.declarationsAsked > asked
		}
		if err := cmp.Or(u.spend(0, start.place), limitOnly(s.err)); err != nil {
			return err
		}
		switch {
		case s.err == nil:
		case u.skips(start.text):
			u.leaveOut(start, u.call(i))
		case level == registersKernels && len(w.holds) > 0 && errors.As(s.err, new(compileError)): // Nobody has that build.
		case certain: // What goes wrong in a macro that has nothing to do with ops is not ours to judge.
			return s.err
		}
		for _, one := range found.ops {
			one.outcome = w.outcome()
			u.found.ops = append(u.found.ops, one)
			u.steps += madeCost * len(one.outcome)
		}
		if kernels.add(u, found.kernels, w); !w.advance() {
			kernels.finish(u)
			return nil
		}
	}
	if !certain {
		return nil
	}
	return start.errorf("the #ifs around this registration can fall in more than the limit of %d ways", maxWorlds).
		Try("Decide some with --cc-define or --cc-undefine.")
}

// longestCall is how many tokens back the macro is looked for to which another is handed.
const longestCall = 64

// registrations reads on until the first token and all that it expands to are used
// up. It is told the tokens before the first.
func (s *stream) registrations(before []token) (found sightings) {
	before = slices.Clip(before)
	for first := true; s.err == nil && (first || len(s.pending) > 0); first = false {
		t := s.raw()
		if s.expand(t) {
			continue
		}
		switch level := s.reach[t.text]; {
		case t.kind == sign:
			s.fail(s.checkSign(t))
		case level <= pastes || t.kind != word:
		case registrations[t.text] != nowhere:
			s.register(t, &found)
		case !s.isMacro(t.text):
			if call := append([]token{t}, reversed(s.pending)...); s.skips(t.text) {
				s.leaveOut(t, call[:max(1, closer(call, 1))])
			} else {
				s.fail(s.unexpanded(t))
			}
		default:
			s.handedOver(t, callerIn(before))
		}
		before = append(before[max(0, len(before)-longestCall):], t)
	}
	return found
}

func reversed(pending []token) []token {
	tokens := slices.Clone(pending[max(0, len(pending)-longestCall):])
	slices.Reverse(tokens)
	return tokens
}

func (s *stream) register(t token, found *sightings) {
	switch {
	case t.text == shimMacro:
		one := s.shim(t)
		if s.skips(shimMacro) && limitOnly(s.err) == nil {
			s.err = nil
			s.leaveOut(t, []token{{kind: word, text: one.name}})
		} else if s.err == nil {
			found.ops = append(found.ops, one)
		}
	case registrations[t.text] == registersOps:
		if one := s.registration(t); s.err == nil {
			found.ops = append(found.ops, one)
		}
	case s.readsKernels:
		if def := s.kernel(t); def != nil {
			found.kernels = append(found.kernels, def)
		}
	}
}

// callerIn returns the name before the last open parenthesis, or "".
func callerIn(before []token) string {
	depth := 0
	for i, t := range slices.Backward(before) {
		if depth += nesting(t); depth > 0 && t.text == "(" {
			return textAt(before, i-1)
		}
	}
	return ""
}

// handedOver deals with a registering macro that did not expand. Nearly always, an
// unknown macro is to call it for each of some types. Its kernels are then read
// with that macro in place of the type.
func (s *stream) handedOver(t token, caller string) {
	m := s.lookup(t.text)
	switch defined := m != nil && !m.undefined; {
	case defined && t.from.has(t.text):
	case caller != "" && s.skips(caller):
		s.leaveOut(token{place: t.place, text: caller}, nil)
	case s.reach[t.text] == registersOps:
		s.fail(s.unexpanded(t))
	case !defined: // Such a build would not compile.
	case caller == "":
		s.fail(s.unexpanded(t))
	default:
		punctuation := func(text string) token { return token{place: t.place, kind: mark, text: text} }
		call := []token{t, punctuation("(")}
		for range m.parameters {
			call = append(call, token{place: t.place, kind: word, text: caller + "(...)"}, punctuation(","))
		}
		s.unread(append(call[:max(2, len(call)-1)], punctuation(")"))...)
	}
}

// unexpanded is the error for a macro that can register something, where it is not
// defined or is handed to something unknown.
func (s *stream) unexpanded(t token) error {
	if len(s.free) > 0 {
		return s.free[0].undecided("what " + t.text + " registers")
	}
	if !s.isMacro(t.text) && registrations[t.text] == nowhere {
		return undefinedMacro(t)
	}
	what := cmp.Or(map[reach]string{registersKernels: "kernels"}[s.reach[t.text]], "ops")
	return t.errorf("cannot tell what is registered here: %.60s registers %s, but is not called as a macro that is known", t.text, what).
		Try("Supply the macro that calls it with --cc-define 'NAME(m)=...', or leave the file out with --cc-skip %s.", words.Shell(path.Base(t.file.path)))
}

func (c *condition) undecided(what string) *inputerr.Error {
	err := c.errorf("cannot tell %s: it depends on %.100s", what, c.text)
	switch {
	case c.macro == "":
		return err.Try("Define its macros with --cc-define NAME=VALUE.")
	case strings.HasSuffix(c.macro, ")"):
		return err.Try("Say how it is built with --cc-define %s.", words.Shell(c.macro+"=1"))
	}
	return err.Try("Say how it is built with --cc-define %s[=VALUE] or --cc-undefine %[1]s.", words.Shell(c.macro))
}
