package graph

import (
	"bytes"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/opcompat/opcompat/internal/base/filekind"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/wire/pbtext"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// A text model is turned into binary on reading and back on writing, so the
// index and the writer know one encoding.

func newMessage(kind Kind) proto.Message {
	switch kind {
	case MetaGraph:
		return new(tfpb.MetaGraphDef)
	case SavedModel:
		return new(tfpb.SavedModel)
	}
	return new(tfpb.GraphDef)
}

// anyTypes finds our renamed messages under the names that TensorFlow gives
// them in an Any. The type_url itself stays as it was written.
type anyTypes struct{ *protoregistry.Types }

func (t anyTypes) FindMessageByURL(url string) (protoreflect.MessageType, error) {
	name := protoreflect.FullName(url[strings.LastIndexByte(url, '/')+1:])
	if strings.HasPrefix(string(name), "tensorflow.") {
		name = "opcompat." + name
	}
	return t.FindMessageByName(name)
}

// parseText fills an empty message that lies at some depth in a model, and returns it as binary.
func parseText(m proto.Message, text []byte, depth int) ([]byte, error) {
	options := prototext.UnmarshalOptions{Resolver: anyTypes{protoregistry.GlobalTypes}, RecursionLimit: maxTextDepth - depth}
	if err := options.Unmarshal(pbtext.Normalize(text), m); err != nil {
		return nil, err
	}
	return proto.MarshalOptions{Deterministic: true}.Marshal(m)
}

func textToBinary(name string, kind Kind, r io.Reader) ([]byte, error) {
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	text = filekind.WithLineFeeds(text)
	wire, err := parseText(newMessage(kind), text, 0)
	if err == nil {
		return wire, nil
	}
	if tooDeep(err) {
		return nil, inputerr.At(name, 0, "messages are nested past the limit of %d levels", maxTextDepth).Try("Check the step that wrote this file.")
	}
	place := inputerr.At(name, 0, "%v", err)
	if m := regexp.MustCompile(`(?s)\(line (\d+):(\d+)\): (.{0,200})`).FindStringSubmatch(err.Error()); m != nil {
		place.Line, _ = strconv.Atoi(m[1])
		place.Column, _ = strconv.Atoi(m[2])
		place.Cause = strings.ReplaceAll(m[3], "opcompat.tensorflow.", "")
	}
	text = bytes.TrimRight(text, " \t\r\n")
	if lines := bytes.Count(text, []byte("\n")) + 1; strings.Contains(err.Error(), io.ErrUnexpectedEOF.Error()) ||
		place.Line == lines && !closedAfter(text[bytes.LastIndexByte(text, '\n')+1:], place.Column) {
		return nil, inputerr.At(name, lines, "the file is truncated, or a closing brace is missing").Try("Copy or download the file again.")
	}
	return nil, place.Try("Correct the text. If a newer TensorFlow wrote it, pass the model as binary, where unknown fields and types are kept.")
}

// closedAfter reports whether a message ends after a column of the last line.
// If none does, an error there is in a word that was cut short.
func closedAfter(line []byte, column int) bool {
	end := bytes.LastIndexAny(line, "}>")
	return end >= 0 && utf8.RuneCount(line[:end])+1 >= column
}
