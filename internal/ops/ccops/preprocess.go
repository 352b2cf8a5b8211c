package ccops

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"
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

	// These are filled in as the tokens are scanned.
	reach        map[string]reach
	taken        []bool // whether a token was read as part of an earlier site
	declarations map[string][]int
}

func (r *reader) readUnit(name string) error {
	f, err := r.load(name)
	if errors.Is(err, fs.ErrNotExist) && name != r.Path {
		return nil // a link to nothing, or to a folder
	} else if err != nil {
		return err
	}
	defer r.release(f)
	u := &unit{reader: r, macros: map[string][]*macro{}, included: map[*file][]*branch{}}
	if err := u.add(&file{lines: r.predefined}, nil, 0); err != nil {
		return err
	}
	if err := u.add(f, nil, 0); err != nil {
		return err
	}
	return u.scan()
}

// spend counts work, and fails once there has been too much.
func (u *unit) spend(steps int, at place) error {
	if u.steps += steps; u.steps > maxSteps {
		return limitError{at.errorf("the macros and constants of this file take more than the limit of %d steps", maxSteps).
			Try("Look for one that doubles at each level. If the file registers no op, leave it out with --cc-skip.")}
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

// add appends a file's code, and obeys its directives.
func (u *unit) add(f *file, within *branch, depth int) error {
	if f.once && slices.ContainsFunc(u.included[f], func(b *branch) bool { return b.contains(within) }) {
		return u.spend(len(u.included[f]), place{f, 0})
	}
	u.included[f] = append(u.included[f], within)
	var blocks []ifBlock
	here := section{branch: within}
	for _, l := range f.lines {
		err := u.spend(1+len(l.tokens), l.place)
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
		case here.dead:
		case keyword == "include" || keyword == "import":
			err = u.include(l, here.branch, depth)
		case keyword == "define" || keyword == "undef":
			u.define(l, here.branch)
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
	return nil
}

// split divides a section by the condition of an #if or #elif.
func (u *unit) split(l line, s section) (then, otherwise section, err error) {
	if s.dead {
		return s, s, nil
	}
	holds, known, lacks := u.decide(l, s.branch)
	switch {
	case known && holds:
		return s, section{dead: true}, nil
	case known:
		return section{dead: true}, s, nil
	}
	depth := 0
	for b := s.branch; b != nil; b = b.within {
		depth++
	}
	if depth == maxDepth {
		err = l.errorf("conditions are nested deeper than the limit of %d", maxDepth).Try("Decide some with --cc-define or --cc-undefine.")
	}
	c := &condition{l.place, "#" + spell(l.tokens), lacks, s.branch}
	return section{branch: &branch{c, true}}, section{branch: &branch{c, false}}, cmp.Or(err, u.spend(depth, l.place))
}
