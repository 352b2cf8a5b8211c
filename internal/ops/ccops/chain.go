package ccops

import (
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// builder gathers the calls after one REGISTER_OP. As in TensorFlow, their
// strings are parsed last, so an input may name an attr that follows it.
type builder struct {
	*stream
	def                    *tfpb.OpDef
	attrs, inputs, outputs []spec
	doc                    spec
	fullType               *tfpb.FullTypeDef
}

// spec is the string that was passed to a call.
type spec struct {
	place
	text string
}

// method applies a call, given the tokens between its parentheses.
type method func(b *builder, call token, arguments []token) error

// methods holds the calls of TensorFlow's OpDefBuilderWrapper.
var methods = map[string]method{
	"Attr":   takesString(func(b *builder, s spec) { b.attrs = append(b.attrs, s) }),
	"Input":  takesString(func(b *builder, s spec) { b.inputs = append(b.inputs, s) }),
	"Output": takesString(func(b *builder, s spec) { b.outputs = append(b.outputs, s) }),
	"ControlOutput": takesString(func(b *builder, s spec) {
		b.def.ControlOutput = append(b.def.ControlOutput, s.text)
	}),
	"Doc":                (*builder).setDoc,
	"Deprecated":         (*builder).deprecate,
	"SetTypeConstructor": (*builder).setFullType,

	"SetIsCommutative":              sets(func(def *tfpb.OpDef) { def.IsCommutative = true }),
	"SetIsAggregate":                sets(func(def *tfpb.OpDef) { def.IsAggregate = true }),
	"SetIsStateful":                 sets(func(def *tfpb.OpDef) { def.IsStateful = true }),
	"SetDoNotOptimize":              sets(func(def *tfpb.OpDef) { def.IsStateful = true }),
	"SetAllowsUninitializedInput":   sets(func(def *tfpb.OpDef) { def.AllowsUninitializedInput = true }),
	"SetIsDistributedCommunication": sets(func(def *tfpb.OpDef) { def.IsDistributedCommunication = true }),

	// These take code, which is no part of a signature.
	"SetShapeFn": nil, "SetForwardTypeFn": nil, "SetReverseTypeFn": nil,
}

func takesString(add func(*builder, spec)) method {
	return func(b *builder, call token, arguments []token) error {
		text, err := b.text(call, arguments)
		add(b, spec{call.place, text})
		return err
	}
}

func sets(flag func(*tfpb.OpDef)) method {
	return func(b *builder, call token, arguments []token) error {
		if flag(b.def); len(arguments) > 0 {
			return rejected(call.place, "%s takes no argument", call.text)
		}
		return nil
	}
}

func rejected(at place, format string, args ...any) error {
	return at.errorf(format, args...).Try("TensorFlow would refuse to register it. Correct the definition.")
}

func (b *builder) setDoc(call token, arguments []token) (err error) {
	if b.doc.text != "" {
		return rejected(call.place, "Doc is called twice")
	}
	b.doc.place = call.place
	b.doc.text, err = b.text(call, arguments)
	return err
}

func (b *builder) deprecate(call token, arguments []token) error {
	values, err := b.values(call, arguments)
	switch {
	case err != nil:
		return err
	case len(values) != 2 || !values[0].isNumber || values[1].isNumber || values[0].n < math.MinInt32 || values[0].n > math.MaxInt32:
		return rejected(call.place, "Deprecated takes a GraphDef version and an explanation")
	case b.def.Deprecation != nil:
		return rejected(call.place, "Deprecated is called twice")
	}
	b.def.Deprecation = &tfpb.OpDeprecation{Version: int32(values[0].n), Explanation: values[1].text}
	return nil
}

// registration reads from after REGISTER_OP through the semicolon. A fault that
// concerns only this op goes into the sighting, since the op may be skipped.
func (s *stream) registration(start token) sighting {
	b := &builder{stream: s, def: new(tfpb.OpDef)}
	var err error
	if s.next().text != "(" {
		s.fail(s.unexpanded(start))
	} else if b.def.Name, err = b.text(start, slices.Concat(s.arguments(start, s.next)...)); err != nil {
		s.fail(withRemedy(err, "Or leave the file out with --cc-skip %s.", words.Shell(path.Base(start.file.path))))
	}
	found := sighting{place: start.place, name: b.def.Name}
	if s.err == nil {
		found.err = b.calls(start)
	}
	if found.err == nil && s.err == nil {
		found.op, found.err = b.finish(start.place)
	}
	s.fail(limitOnly(found.err))
	return found
}

// withRemedy adds another way out to an error.
func withRemedy(err error, format string, args ...any) error {
	var fault *inputerr.Error
	if errors.As(err, &fault) {
		fault.Remedy = strings.TrimSpace(strings.ReplaceAll(fault.Remedy+" "+fmt.Sprintf(format, args...), " \n", "\n  "))
	}
	return err
}

// calls applies each call, and returns the first fault.
func (b *builder) calls(start token) (fault error) {
	for {
		t := b.next()
		if t.text == ";" {
			return fault
		}
		call := t
		if t.text == "." {
			call = b.next()
		}
		if t.text != "." || call.kind != word || b.next().text != "(" {
			if fault != nil {
				return fault
			}
			return b.unknown(start, call)
		}
		arguments := slices.Concat(b.arguments(call, b.next)...)
		switch apply, known := methods[call.text]; {
		case fault != nil || b.err != nil:
		case !known:
			fault = call.errorf("cannot tell what the call %.60s does", call.text).
				Try("If it is a macro, name a folder that has its header, or supply it with --cc-define '%.60s(...)=BODY'.", call.text)
		case apply != nil:
			fault = apply(b, call, arguments)
		}
	}
}

func (b *builder) unknown(start, t token) error {
	switch t.kind {
	case end:
		return start.errorf("the registration has no ; at its end").Try("Check that the file is whole.")
	case word:
		return t.errorf("cannot tell what %.60s adds", t.text).
			Try("If it is a macro, name a folder that has its header, or supply it with --cc-define %.60s=BODY.", t.text)
	}
	return t.errorf("cannot tell how the registration goes on: expected a call or ; and found %.60q", t.text)
}

// finish does the work of OpDefBuilder::Finalize.
func (b *builder) finish(start place) (*registry.Op, error) {
	for _, s := range b.attrs {
		if err := b.addAttr(s); err != nil {
			return nil, err
		}
	}
	for i, s := range slices.Concat(b.inputs, b.outputs) {
		if err := b.addArg(s, i >= len(b.inputs)); err != nil {
			return nil, err
		}
	}
	if err := b.addDoc(); err != nil {
		return nil, err
	}
	if b.fullType != nil {
		if len(b.outputs) == 0 {
			return nil, rejected(start, "the type constructor needs an output")
		}
		b.def.OutputArg[0].ExperimentalFullType = b.fullType
	}
	wire, err := proto.MarshalOptions{Deterministic: true}.Marshal(b.def)
	if err != nil {
		return nil, start.errorf("its name or documentation is not valid UTF-8").Try("Save the file as UTF-8.")
	}
	op, err := b.decoder.Decode(wire)
	if pastLimit := new(inputerr.Error); errors.As(err, &pastLimit) {
		return nil, start.errorf("%s", pastLimit.Cause)
	} else if err != nil {
		return nil, rejected(start, "%.300s", strings.TrimPrefix(err.Error(), fmt.Sprintf("op %q is ", b.def.Name)))
	}
	b.locate(op, start)
	return op, b.spend(len(wire), start)
}

func (b *builder) locate(op *registry.Op, start place) {
	op.File, op.Line = start.file.name, start.line
	lineOf := func(s spec) int {
		if s.file != start.file {
			return start.line
		}
		return s.line
	}
	for i, s := range b.attrs {
		op.Attrs[i].Line = lineOf(s)
	}
	for i, s := range b.inputs {
		op.Inputs[i].Line = lineOf(s)
	}
	for i, s := range b.outputs {
		op.Outputs[i].Line = lineOf(s)
	}
}
