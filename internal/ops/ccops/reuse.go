package ccops

import (
	"iter"
	"maps"
	"path"
	"slices"
)

// Every source file has its own macros, so a compiler reads each header again for
// each file. Where all include all, that is the square of the files. But few
// headers bear on any one file's registrations. So a header is read whole the
// first time, and after that only as far as a file turns out to need it.
//
// A unit starts without those headers. Whenever it meets a name that one of them
// defines or uses, it wants that one, and starts again if it has passed it by.

// need is how much of a header a unit reads.
type need uint8

const (
	nothing need = iota
	directives
	whole
)

// mostRestarts is how often a unit starts again before it reads everything.
const mostRestarts = 8

// summary is what is known of a file without reading it.
type summary struct {
	// inCode and inDirectives hold its distinct words, and defines the macros that
	// it defines or undefines.
	inCode, inDirectives, defines []string
	// includers holds the headers that include it.
	includers map[*file]bool
	// least is what every unit needs of it.
	least need
	// known is true once a unit has scanned it.
	known bool

	// wanted is what the unit wantedBy needs, and got the least that the run gotBy has read.
	wanted, got     need
	wantedBy, gotBy int
}

// index finds the headers that have to do with a name.
type index struct {
	// users have it in their code, and wrappers in their directives.
	definers, users, wrappers map[string][]*file
	// sensitive has the headers with registrations under each of their words,
	// since a macro of that name would change what they register.
	sensitive map[string][]*file
	// definitions counts the files that define each macro, and registering holds
	// the macros that can lead to a registration in some unit.
	definitions map[string]int
	registering map[string]bool
	// patterns holds the names that each use of ## can make, with * for a parameter.
	patterns map[string]*pattern
}

// pattern is the names that some macros make with ##.
type pattern struct {
	// makers are those macros, and potent is true if it matches a registering one.
	makers map[string]bool
	potent bool
}

func newIndex() index {
	type byName = map[string][]*file
	return index{byName{}, byName{}, byName{}, byName{}, map[string]int{}, map[string]bool{}, map[string]*pattern{}}
}

func (f *file) summarize() {
	code, directive, defined := map[string]bool{}, map[string]bool{}, map[string]bool{}
	add := func(list *[]string, seen map[string]bool, t token) {
		if t.kind == word && !seen[t.text] {
			*list, seen[t.text] = append(*list, t.text), true
		}
	}
	depth, last := 0, ";"
	for _, l := range f.lines {
		switch keyword := l.keyword(); {
		case !l.directive:
			for _, t := range l.tokens {
				add(&f.inCode, code, t)
				depth, last = depth+nesting(t), t.text
			}
		case keyword != "" && keyword != "include" && keyword != "import":
			for _, t := range l.tokens[1:] {
				add(&f.inDirectives, directive, t)
			}
			if (keyword == "define" || keyword == "undef") && len(l.tokens) > 1 {
				add(&f.defines, defined, l.tokens[1])
			}
		}
	}
	// A header that is not whole statements may be a piece of a registration.
	f.isPiece = depth != 0 || !endsStatement(last)
}

func endsStatement(text string) bool { return text == ";" || text == "}" }

// noteMacros records the macros of a file that was just loaded.
func (r *reader) noteMacros(f *file) {
	for _, name := range f.defines {
		r.definitions[name]++
		for _, header := range r.sensitive[name] {
			r.alwaysNeed(header, whole)
		}
		delete(r.sensitive, name)
	}
}

func (r *reader) addHeader(f *file) {
	f.includers = map[*file]bool{}
	for _, name := range f.defines {
		r.definers[name] = append(r.definers[name], f)
	}
	for _, name := range f.inCode {
		r.users[name] = append(r.users[name], f)
	}
	for _, name := range f.inDirectives {
		r.wrappers[name] = append(r.wrappers[name], f)
	}
}

// alwaysNeed makes every unit read at least so much of a header.
func (r *reader) alwaysNeed(f *file, level need) {
	if f.least < level {
		f.least, r.raised = level, append(r.raised, f)
		for includer := range f.includers {
			r.alwaysNeed(includer, directives)
		}
	}
}

// needOf returns how much to read of a header that a file includes here.
func (u *unit) needOf(f, includer *file) need {
	if includer.includers != nil && !f.includers[includer] {
		f.includers[includer] = true
		u.alwaysNeed(includer, min(f.least, directives))
	}
	level := f.least
	if f.wantedBy == u.number {
		level = max(level, f.wanted)
	}
	if last := len(u.tokens) - 1; f.isPiece || last >= 0 && u.tokens[last].kind != missing && !endsStatement(u.tokens[last].text) {
		level = whole
		u.alwaysNeed(includer, whole)
	}
	if !f.known || u.readsAll {
		level = whole
	}
	if f.gotBy != u.run {
		f.gotBy, f.got = u.run, level
	}
	if f.got = min(f.got, level); level > nothing {
		u.entered[f] = max(u.entered[f], level)
	}
	return level
}

func (u *unit) want(f *file, level need) {
	if u.steps++; f.wantedBy == u.number && f.wanted >= level {
		return
	}
	f.wantedBy, f.wanted = u.number, level
	u.lacking = u.lacking || f.gotBy == u.run && f.got < level
	for includer := range f.includers {
		u.want(includer, directives)
	}
}

func (u *unit) needMacro(name string) {
	for _, f := range u.definers[name] {
		u.want(f, directives)
	}
}

func (u *unit) needCodeWith(name string) {
	u.declarationsAsked++
	for _, f := range u.users[name] {
		u.want(f, whole)
	}
}

// needMacros wants the headers that define any word that the unit has read.
func (u *unit) needMacros() {
	asked := map[string]bool{}
	for f, level := range u.entered {
		names := f.inDirectives
		if level == whole {
			names = slices.Concat(names, f.inCode)
		}
		for _, name := range names {
			if u.steps++; !asked[name] {
				asked[name] = true
				u.needMacro(name)
			}
		}
	}
}

// needUsers makes every unit read the headers that call a registering macro. It
// reports whether ## can make the name of a new one, which widens the reach.
func (u *unit) needUsers() (widened bool) {
	for name, level := range u.reach {
		if level == nowhere || u.registering[name] || u.macros[name] == nil {
			continue
		}
		u.registering[name] = true
		for _, f := range u.users[name] {
			u.alwaysNeed(f, whole)
		}
		for _, f := range u.wrappers[name] {
			u.alwaysNeed(f, directives)
		}
		for glob, p := range u.patterns {
			if u.steps++; !p.potent && matches(glob, name) {
				p.potent, widened = true, true
				for maker := range p.makers {
					for _, f := range u.definers[maker] {
						u.alwaysNeed(f, directives)
					}
				}
			}
		}
	}
	return widened
}

// canRegister reports whether a macro's ## could make a name that registers.
func (u *unit) canRegister(maker, glob string) bool {
	p := u.patterns[glob]
	if p == nil {
		p = &pattern{makers: map[string]bool{}}
		u.patterns[glob], u.steps = p, u.steps+len(u.registering)
		for _, names := range []iter.Seq[string]{maps.Keys(u.registering), maps.Keys(registrations), maps.Keys(tensorFlowMacros())} {
			for name := range names {
				p.potent = p.potent || matches(glob, name)
			}
		}
	}
	p.makers[maker] = true
	return p.potent
}

func matches(glob, name string) bool {
	ok, _ := path.Match(glob, name)
	return ok
}

// mustRestart reports whether the unit has passed by a header that it needs.
func (u *unit) mustRestart() bool {
	for _, f := range u.raised {
		u.lacking = u.lacking || f.gotBy == u.run && f.got < f.least
	}
	u.raised = nil
	return u.lacking
}

// learn records what the unit has shown of the headers that it read first. One with
// registrations is needed again only if they could come out otherwise.
func (u *unit) learn() {
	for f := range u.entered {
		if f.known || f.includers == nil {
			continue
		}
		f.known = true
		registers := func(name string) bool { return u.registering[name] }
		if u.contextual[f] || slices.ContainsFunc(f.inCode, registers) {
			u.alwaysNeed(f, whole)
		} else if slices.ContainsFunc(f.inDirectives, registers) {
			u.alwaysNeed(f, directives)
		}
		if _, hasSites := u.contextual[f]; !hasSites && !slices.ContainsFunc(f.inCode, func(name string) bool { return registrations[name] != nowhere }) {
			continue
		}
		if slices.ContainsFunc(u.included[f], func(b *branch) bool { return b != nil }) {
			u.alwaysNeed(f, whole)
		}
		own := map[string]int{}
		for _, name := range f.defines {
			own[name] = 1
		}
		for _, name := range slices.Concat(f.inCode, f.inDirectives) {
			if u.sensitive[name] = append(u.sensitive[name], f); u.definitions[name] > own[name] {
				u.alwaysNeed(f, whole)
			}
		}
	}
}
