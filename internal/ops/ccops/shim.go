package ccops

import (
	"cmp"
	"path"
	"slices"

	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// shim reads from after REGISTER_TF_OP_SHIM through its parenthesis. Its argument
// is a class whose static members give the op's name and strings.
func (s *stream) shim(start token) sighting {
	if s.next().text != "(" {
		s.fail(s.unexpanded(start))
		return sighting{}
	}
	class := className(slices.Concat(s.arguments(start, s.next)...))
	b := &builder{stream: s, def: new(tfpb.OpDef)}
	// The first releases of the shim had only the constant.
	name, err := b.shimStrings(start, class, "OpName()", "kOpName")
	if err != nil || len(name) != 1 {
		err = cmp.Or[error](err, start.errorf("cannot tell the name of the op that %.60s registers", class))
		s.fail(withRemedy(err, "Or leave it out with --cc-skip %s.", words.Shell(path.Base(start.file.path))))
		return sighting{}
	}
	b.def.Name = name[0].text
	found := sighting{place: start.place, name: b.def.Name}
	var errs [3]error
	b.attrs, errs[0] = b.shimStrings(start, class, "Attrs()")
	b.inputs, errs[1] = b.shimStrings(start, class, "Inputs()")
	b.outputs, errs[2] = b.shimStrings(start, class, "Outputs()")
	// Documentation that cannot be read changes no verdict.
	if doc, err := b.shimStrings(start, class, "kDoc"); err == nil && len(doc) == 1 {
		b.doc = doc[0]
	}
	if found.err = cmp.Or(errs[:]...); found.err == nil {
		found.op, found.err = b.finish(name[0].place)
	}
	s.fail(limitOnly(found.err))
	return found
}

// shimStrings evaluates the first of some members that a class has, as one string
// or a list of them.
func (b *builder) shimStrings(start token, class string, members ...string) (specs []spec, err error) {
	for _, head := range members {
		name, called := cutCall(head)
		m := b.memberOf(class, name, 0)
		if m.places == nil {
			continue
		}
		tokens := b.definition(m.places, called)
		if tokens == nil {
			return nil, b.tokens[m.places[0]].errorf("cannot tell the value of %.60s::%s", m.class, head).
				Try("Define it in a header, with nothing but a return of strings or of a list of them.")
		}
		for _, element := range splitAt(unbraced(tokens), ",") {
			if len(element) == 0 {
				continue
			}
			text, err := b.textIn(m.class, token{place: element[0].place, text: head}, element)
			if specs = append(specs, spec{element[0].place, text}); err != nil {
				return nil, err
			}
		}
		return specs, nil
	}
	return nil, start.errorf("cannot tell what %s registers: %.60s::%s was not found", shimMacro, class, members[0]).
		Try("Name a folder that has the header of the class.")
}
