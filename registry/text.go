package registry

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/opcompat/opcompat/internal/inputerr"
	"github.com/opcompat/opcompat/internal/pbtext"
	"github.com/opcompat/opcompat/internal/tfpb"
)

// textParser reads a text OpList. Most args and attrs recur from op to op,
// byte for byte, so each distinct one goes through prototext once.
type textParser struct {
	text  []byte
	args  map[string]*tfpb.OpDef_ArgDef
	attrs map[string]*tfpb.OpDef_AttrDef
	list  *opList
}

func parseText(text []byte) (*opList, error) {
	p := textParser{text: text, args: map[string]*tfpb.OpDef_ArgDef{}, attrs: map[string]*tfpb.OpDef_AttrDef{}, list: new(opList)}
	var err error
	if p.list.header, err = parseHeader(text); err != nil {
		return nil, err
	}
	s := scan(text, span{0, len(text), 1})
	for {
		f, more, err := s.next()
		if err != nil {
			var place *inputerr.Error
			if errors.As(err, &place) && place.Column > 0 && len(p.list.ops) == 0 {
				place.Cause = "not an op registry: " + place.Cause
			}
			return nil, err
		}
		switch {
		case !more:
			return p.list, nil
		case string(f.name) == "op" && (f.message || len(f.values) == 0):
			for _, body := range f.values {
				if err := p.op(body); err != nil {
					return nil, err
				}
			}
		case couldBeNewListField(f.name):
			p.list.extra = pbtext.AppendTextField(p.list.extra, p.unknownField(f))
		default:
			return nil, inputerr.At("", f.line, "not an op registry: found %q where an op should start", f.name)
		}
	}
}

// couldBeNewListField tells a field that a later OpList may have from prose,
// and from a piece of an op that has lost its head.
func couldBeNewListField(name []byte) bool {
	ofOp := (*tfpb.OpDef)(nil).ProtoReflect().Descriptor().Fields().ByName(protoreflect.Name(name)) != nil
	return !ofOp && string(name) != "op" && isFieldName(name)
}

func isFieldName(name []byte) bool {
	return name[0] >= 'a' && name[0] <= 'z' && bytes.Equal(name, bytes.ToLower(name))
}

func (p *textParser) op(body span) error {
	var (
		members                            tfpb.OpDef
		inputLines, outputLines, attrLines []int
		// rest is the op's other fields, each still on its own line.
		rest []byte
	)
	restLine := body.line
	for s := scan(p.text, body); ; {
		f, more, err := s.next()
		if err != nil {
			return err
		}
		if !more {
			break
		}
		switch name := string(f.name); {
		case f.message && name == "input_arg":
			err = parseMembers(p, f, p.args, &members.InputArg, &inputLines)
		case f.message && name == "output_arg":
			err = parseMembers(p, f, p.args, &members.OutputArg, &outputLines)
		case f.message && name == "attr":
			err = parseMembers(p, f, p.attrs, &members.Attr, &attrLines)
		case name == "op":
			err = inputerr.At("", f.line, "an op starts inside the op of line %d", body.line).Try("Add the missing closing brace.")
		default:
			for ; restLine < f.line; restLine++ {
				rest = append(rest, '\n')
			}
			rest, restLine = append(rest, p.text[f.start:f.end]...), s.line
		}
		if err != nil {
			return err
		}
	}
	def := new(tfpb.OpDef)
	if err := p.unmarshal(rest, body.line, def); err != nil {
		return err
	}
	def.InputArg, def.OutputArg, def.Attr = members.InputArg, members.OutputArg, members.Attr
	op := newOp(def)
	op.Line = body.line
	for i, line := range inputLines {
		op.Inputs[i].Line = line
	}
	for i, line := range outputLines {
		op.Outputs[i].Line = line
	}
	for i, line := range attrLines {
		op.Attrs[i].Line = line
	}
	p.list.ops = append(p.list.ops, op)
	return nil
}

func parseMembers[T any, M interface {
	*T
	proto.Message
}](p *textParser, f textField, seen map[string]M, members *[]M, lines *[]int) error {
	for _, v := range f.values {
		text := p.text[v.start:v.end]
		member := seen[string(text)]
		if member == nil {
			member = new(T)
			if err := p.unmarshal(text, v.line, member); err != nil {
				return err
			}
			seen[string(text)] = member
		}
		*members, *lines = append(*members, member), append(*lines, v.line)
	}
	return nil
}

// unmarshal parses the inside of a message that starts on the given line.
func (p *textParser) unmarshal(text []byte, line int, m proto.Message) error {
	if prototext.Unmarshal(text, m) == nil {
		return nil
	}
	n := newNames{text: text, list: p.list}
	if err := n.setAside(span{0, len(text), line}, m.ProtoReflect().Descriptor(), nil); err != nil {
		return err
	}
	if err := prototext.Unmarshal(append(n.known, text[n.copied:]...), m); err != nil {
		return placeError(err, line)
	}
	n.restore(m.ProtoReflect())
	return nil
}

func (p *textParser) unknownField(f textField) string {
	p.list.noteUnknown("field " + string(f.name))
	return canonical(p.text, f)
}

var prototextPlace = regexp.MustCompile(`(?s)^.*?\(line (\d+):\d+\): (.*)$`)

func placeError(err error, firstLine int) error {
	cause := strings.ReplaceAll(err.Error(), "opcompat.tensorflow.", "")
	if m := prototextPlace.FindStringSubmatch(cause); m != nil {
		line, _ := strconv.Atoi(m[1])
		firstLine, cause = firstLine+line-1, m[2]
	}
	return &inputerr.Error{Line: firstLine, Cause: fmt.Sprintf("%.200s", cause)}
}
