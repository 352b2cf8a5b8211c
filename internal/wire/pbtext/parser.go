package pbtext

import (
	_ "embed" // for names
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/opcompat/opcompat/internal/base/releasename"
)

// names has a row for each field and enum value of a model, with the release
// lines in which it came and went, in turn. scripts/dump_fields.py writes it.
//
//go:embed names.tsv
var names string

// Parser is the text parser of a TensorFlow release. It rejects a name that it
// does not know, where a binary parser skips the field. The zero Parser knows
// every name.
type Parser struct {
	known map[protoreflect.FullName]bool
}

// ParserOf returns the parser of a release such as "1.15.5", or for "" the
// zero Parser.
func ParserOf(release string) Parser {
	v, err := releasename.ParseVersion(release)
	if err != nil {
		return Parser{}
	}
	final := v.Core().String()
	p := Parser{known: map[protoreflect.FullName]bool{}}
	for row := range strings.Lines(names) {
		cells := strings.Fields(row)
		name := protoreflect.FullName(cells[0])
		for _, line := range cells[1:] {
			if releasename.Compare(line+".0", final) <= 0 {
				p.known[name] = !p.known[name]
			}
		}
	}
	return p
}

// knows takes a name as our descriptors have it, in their own proto package.
func (p Parser) knows(name protoreflect.FullName) bool {
	return p.known == nil || p.known[protoreflect.FullName(strings.TrimPrefix(string(name), "opcompat."))]
}

// Strip clears the fields of m that p does not know. The release then reads
// from text just what it would from binary.
func (p Parser) Strip(m proto.Message) {
	if p.known == nil {
		return
	}
	Walk(m.ProtoReflect(), func(_ protoreflect.FieldDescriptor, m protoreflect.Message) bool {
		m.Range(func(field protoreflect.FieldDescriptor, _ protoreflect.Value) bool {
			if !p.knows(field.FullName()) {
				m.Clear(field)
			}
			return true
		})
		return true
	})
}
