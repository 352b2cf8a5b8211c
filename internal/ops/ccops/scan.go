package ccops

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
)

// scan reads every site: a place where the unit may register an op.
func (u *unit) scan() error {
	u.findReach()
	u.taken = make([]bool, len(u.tokens))
	for i, t := range u.tokens {
		var err error
		switch {
		case u.taken[i]:
		case t.kind == missing:
			err = u.checkMissing(i)
		case t.kind != word:
		case u.reach[t.text] != nowhere || u.macros[t.text] != nil && u.passesRegistration(i):
			err = u.readSite(i)
		case u.macros[t.text] == nil:
			err = u.checkUnknown(i)
		}
		if err == nil {
			err = u.spend(0, t.place)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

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

// passesRegistration finds the likes of FOR_EACH_SIZE(REGISTER_BLUR).
func (u *unit) passesRegistration(i int) bool {
	return slices.ContainsFunc(u.call(i), func(t token) bool { return u.reach[t.text] == registers })
}

// readSite reads the macro call or registration at i, in every world.
func (u *unit) readSite(i int) error {
	start := u.tokens[i]
	w, certain := worldOf(start.branch), u.passesRegistration(i)
	for range maxWorlds {
		s := u.streamAt(i, w)
		s.takes = certain
		found := s.registrations()
		// What goes wrong in a macro that has nothing to do with ops is not ours to judge.
		if certain = certain || len(found) > 0; s.err != nil && (certain || errors.As(s.err, new(limitError))) {
			return s.err
		}
		for _, one := range found {
			one.outcome = w.outcome()
			u.found[one.name] = append(u.found[one.name], one)
			u.steps += madeCost * len(one.outcome)
		}
		if !w.advance() {
			return nil
		}
	}
	if !certain {
		return nil
	}
	return start.errorf("the #ifs around this registration can fall in more than the limit of %d ways", maxWorlds).
		Try("Decide some with --cc-define or --cc-undefine.")
}

// registrations reads on until the first token and all that it expands to are used up.
func (s *stream) registrations() (found []sighting) {
	for first := true; s.err == nil && (first || len(s.pending) > 0); first = false {
		switch t := s.raw(); {
		case s.expand(t):
		case isRegistration(t.text):
			found = append(found, s.registration(t))
		case s.reach[t.text] == registers:
			if m := s.lookup(t.text); m != nil && !m.undefined && t.from.has(t.text) {
				continue
			}
			s.fail(s.unexpanded(t))
		}
	}
	return found
}

// unexpanded is the error for a macro that can register ops, where it is not
// defined or is handed to something unknown.
func (s *stream) unexpanded(t token) error {
	if len(s.free) > 0 {
		return s.free[0].undecided("what " + t.text + " registers")
	}
	if s.macros[t.text] == nil && !isRegistration(t.text) && tensorFlowMacros()[t.text] == nil {
		return undefinedMacro(t)
	}
	return t.errorf("cannot tell what is registered here: %.60s registers ops, but is not called as a macro that is known", t.text).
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
