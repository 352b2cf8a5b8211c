package ccops

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
)

// unit is a source file with its headers, after its directives and before any
// macro is expanded.
type unit struct {
	*reader
	tokens []token
	// macros holds each name's #defines and #undefs, in order.
	macros   map[string][]*macro
	included map[*file][]*branch
	steps    int

	// number is the same each time that the unit starts again, and run is not.
	number, run int
	// entered holds the files that it has read, and how far. It lacks another that it
	// needs if lacking is set, which readsAll rules out.
	entered           map[*file]need
	lacking, readsAll bool

	// These are filled in as the tokens are scanned.
	reach  map[string]reach
	taken  []bool // whether a token was read as part of an earlier site
	places map[string][]int
	found  findings
	// contextual has the files with registrations, and says whether those asked for
	// a declaration, which declarationsAsked counts.
	contextual        map[*file]bool
	declarationsAsked int
}

func (r *reader) readUnit(name string, readsAll bool) error {
	f := &file{path: name, name: r.Name(name)}
	if err := r.load(f); errors.Is(err, fs.ErrNotExist) && name != r.Path {
		return inputerr.At(f.name, 0, "cannot be read: it is a link to nothing, or out of the repository").
			Try("If it registers no op or kernel, leave it out with --cc-skip %s.", words.Shell(path.Base(name)))
	} else if err != nil {
		return err
	}
	defer r.release(f)
	r.units++
	for restarts := 0; ; restarts++ {
		r.runs++
		u := &unit{
			reader: r, macros: map[string][]*macro{}, included: map[*file][]*branch{}, contextual: map[*file]bool{},
			number: r.units, run: r.runs, entered: map[*file]need{f: whole}, readsAll: readsAll || restarts == mostRestarts,
			found: findings{kernels: map[string]int{}, left: map[leftOut]bool{}, aside: map[string]bool{}},
		}
		err := u.read(f)
		if r.allSteps += u.steps; r.allSteps > maxAllSteps {
			return inputerr.At(f.name, 0, "with this file, the includes, macros and constants take more than the limit of %d steps", maxAllSteps).
				Try("Name the folder that holds the ops and kernels, or leave others out with --cc-skip.")
		}
		if !u.mustRestart() || limitOnly(err) != nil {
			u.learn()
			r.take(u.found)
			return err
		}
	}
}

func (u *unit) read(f *file) error {
	predefined := &file{lines: u.predefined}
	predefined.summarize()
	u.entered[predefined] = whole
	err := u.add(predefined, whole, nil, 0)
	if err == nil {
		err = u.add(f, whole, nil, 0)
	}
	if u.needMacros(); err != nil || u.mustRestart() {
		return err
	}
	for widened := true; widened && u.steps <= maxSteps; widened = u.needUsers() {
		u.findReach()
	}
	if err := u.spend(0, place{f, 0}); err != nil || u.mustRestart() {
		return err
	}
	return u.scan()
}

// spend counts work, and fails once there has been too much.
func (u *unit) spend(steps int, at place) error {
	if u.steps += steps; u.steps > maxSteps {
		return limitError{at.errorf("the includes, macros and constants of this file take more than the limit of %d steps", maxSteps).
			Try("Look for one that doubles at each level. If the file registers nothing, leave it out with --cc-skip.")}
	}
	return nil
}

// limitError ends the reading, even inside an op that is skipped.
type limitError struct{ error }

func (e limitError) Unwrap() error { return e.error }

// section is where the lines after a directive stand.
type section struct {
	branch *branch
	dead   bool // never compiled
}

// ifBlock is an #if that has not met its #endif.
type ifBlock struct {
	place
	// outside is the section around it, and rest that of its next branch.
	outside, rest section
}

// add obeys a file's directives, and appends its code if the whole is needed.
func (u *unit) add(f *file, level need, within *branch, depth int) error {
	if f.once {
		err := u.spend(len(u.included[f])*(1+within.depth()), place{f, 0})
		if err != nil || slices.ContainsFunc(u.included[f], func(b *branch) bool { return b.contains(within) }) {
			return err
		}
	}
	u.included[f] = append(u.included[f], within)
	var blocks []ifBlock
	here := section{branch: within}
	lines := f.lines
	for i, l := range lines {
		if !l.directive && level < whole {
			continue
		}
		err := u.spend(1, l.place)
		keyword := l.keyword()
		if keyword == "if" || keyword == "ifdef" || keyword == "ifndef" {
			blocks, keyword = append(blocks, ifBlock{l.place, here, here}), "elif"
		}
		switch last := len(blocks) - 1; {
		case err != nil:
		case last < 0 && (keyword == "else" || keyword == "endif" || strings.HasPrefix(keyword, "elif")):
			err = l.errorf("#%s has no #if", keyword).Try("Correct the file, or leave it out with --cc-skip.")
		case strings.HasPrefix(keyword, "elif"):
			here, blocks[last].rest, err = u.split(l, blocks[last].rest)
		case keyword == "else":
			here, blocks[last].rest = blocks[last].rest, section{dead: true}
		case keyword == "endif":
			here, blocks = blocks[last].outside, blocks[:last]
		case (keyword == "include" || keyword == "import") && here.dead:
			u.alwaysNeed(f, directives) // for another unit it may lead to more
		case keyword == "include" || keyword == "import":
			err = u.include(&lines[i], level, here.branch, depth)
		case here.dead:
		case keyword == "define" || keyword == "undef":
			u.define(l, here.branch)
			err = u.spend(madeCost+len(l.tokens), l.place)
		case !l.directive:
			err = u.addCode(l, here.branch)
		}
		if err != nil {
			return err
		}
	}
	if len(blocks) > 0 {
		return blocks[len(blocks)-1].errorf("this #if has no #endif").Try("Check that the file is whole.")
	}
	return nil
}

func (u *unit) addCode(l line, within *branch) error {
	if len(u.tokens)+len(l.tokens) > maxTokens {
		return tooLarge(l.place)
	}
	u.tokens = append(u.tokens, l.tokens...)
	for i := len(u.tokens) - len(l.tokens); within != nil && i < len(u.tokens); i++ {
		u.tokens[i].branch = within
	}
	return u.spend(len(l.tokens), l.place)
}

// split divides a section by the condition of an #if or #elif.
func (u *unit) split(l line, s section) (then, otherwise section, err error) {
	if s.dead {
		return s, s, nil
	}
	c, holds := u.decide(l, s.branch)
	switch {
	case c == nil && holds:
		return s, section{dead: true}, nil
	case c == nil:
		return section{dead: true}, s, nil
	}
	depth := s.branch.depth()
	if depth == maxDepth {
		err = l.errorf("conditions are nested deeper than the limit of %d", maxDepth).Try("Decide some with --cc-define or --cc-undefine.")
	}
	return section{branch: &branch{c, true}}, section{branch: &branch{c, false}}, cmp.Or(err, u.spend(depth, l.place))
}
