package registry

import (
	"bytes"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/wire/pbtext"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// textParser reads a text OpList.
type textParser struct {
	text    []byte
	list    *opList
	builder builder
	scanner scanner // of the current op
	rest    []byte  // its other fields, each still on its own line
}

func parseText(text []byte) (*opList, error) {
	list, err := parseOps(text, true)
	if err != nil && !errors.As(err, new(limitError)) {
		return parseOps(text, false)
	}
	return list, err
}

// parseOps can take the text to be laid out as TensorFlow prints it, and so read
// each op once where it would else first scan for the op's end. If the layout is
// another, it fails, perhaps for the wrong reason.
func parseOps(text []byte, asPrinted bool) (*opList, error) {
	p := textParser{text: text, list: new(opList)}
	p.builder.list = p.list
	var err error
	if p.list.header, err = parseHeader(text); err != nil {
		return nil, err
	}
	s := scan(text, span{0, len(text), 1})
	for {
		for asPrinted && s.atPrintedOp() {
			if err := p.op(s.skipPrintedOp()); err != nil {
				return nil, err
			}
		}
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
			field, err := p.list.unknownField(text, f)
			if err != nil {
				return nil, err
			}
			p.list.extra = pbtext.AppendTextField(p.list.extra, field)
		default:
			return nil, inputerr.At("", f.line, "not an op registry: found %.40q where an op should start", f.name)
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
	const longest = 100
	return len(name) <= longest && name[0] >= 'a' && name[0] <= 'z' && bytes.Equal(name, bytes.ToLower(name))
}

func (p *textParser) op(body span) error {
	b, s := &p.builder, &p.scanner
	b.start()
	*s = scanner{text: p.text, pos: body.start, end: body.end, line: body.line, values: s.values}
	p.rest = p.rest[:0]
	for restLine := body.line; ; {
		f, more, err := s.next()
		if err != nil {
			return err
		}
		if !more {
			break
		}
		switch name := string(f.name); {
		case f.message && name == "input_arg":
			err = p.members(inputField, f)
		case f.message && name == "output_arg":
			err = p.members(outputField, f)
		case f.message && name == "attr":
			err = p.members(attrField, f)
		case name == "op":
			err = inputerr.At("", f.line, "an op starts inside the op of line %d", body.line).Try("Add the missing closing brace.")
		default:
			for ; restLine < f.line; restLine++ {
				p.rest = append(p.rest, '\n')
			}
			p.rest, restLine = append(p.rest, p.text[f.start:f.end]...), s.line
		}
		if err != nil {
			return err
		}
	}
	op, err := b.finish(p, p.rest, body.line)
	if err != nil {
		return err
	}
	return p.list.add(op)
}

func (p *textParser) members(number protowire.Number, f textField) error {
	for _, v := range f.values {
		if p.builder.members() == maxMembers {
			return tooManyMembers(v.line)
		}
		if err := p.builder.add(p, number, p.text[v.start:v.end], v.line); err != nil {
			return err
		}
	}
	return nil
}

// cutName knows a name only as TensorFlow prints it. It leaves out the line
// breaks before the rest, which vary with the number of members.
func (*textParser) cutName(text []byte) (name, rest []byte) {
	text, ok := bytes.CutPrefix(afterLayout(text), []byte(`name: "`))
	end := 0
	for ok && end < len(text) && isNameByte(text[end]) {
		end++
	}
	if !ok || end == len(text) || text[end] != '"' {
		return nil, nil
	}
	return text[:end], afterLayout(text[end+1:])
}

// afterLayout is bytes.TrimLeft, which spends longer on its set than on so few bytes.
func afterLayout(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\n' || text[0] == '\r') {
		text = text[1:]
	}
	return text
}

func (p *textParser) unmarshal(text []byte, line int, m proto.Message) (novel bool, err error) {
	if err := checkMemberSize(line, text); err != nil {
		return false, err
	}
	if prototext.Unmarshal(text, m) == nil {
		return false, nil
	}
	n := newNames{text: text, list: p.list}
	if err := n.setAside(span{0, len(text), line}, m.ProtoReflect().Descriptor(), nil); err != nil {
		return false, err
	}
	if err := prototext.Unmarshal(append(n.known, text[n.copied:]...), m); err != nil {
		return false, placeError(err, line)
	}
	n.restore(m.ProtoReflect())
	return true, nil
}

func placeError(err error, firstLine int) *inputerr.Error {
	cause := strings.ReplaceAll(err.Error(), "opcompat.tensorflow.", "")
	if m := regexp.MustCompile(`(?s)^.*?\(line (\d+):\d+\): (.{0,200})`).FindStringSubmatch(cause); m != nil {
		line, _ := strconv.Atoi(m[1])
		firstLine, cause = firstLine+line-1, m[2]
	}
	return inputerr.At("", firstLine, "%.200s", cause).Try("Correct the text, or write the file again from its source.")
}
