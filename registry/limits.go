package registry

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/wire/pbtext"
)

// The limits on a registry. TensorFlow's largest has 1.4 MB, 1,897 ops, and no
// op with more than a few dozen members.
const (
	// maxSize is in bytes, after decompression.
	maxSize = 128 << 20
	// maxDepth is the deepest nesting of messages, as in TensorFlow's own parser.
	maxDepth = 100
	// maxMembers is the most inputs, outputs and attrs of one op.
	maxMembers = 2000
	// maxOps and maxEntries are the most ops, and the most inputs, outputs and
	// attrs, of one file. They bound memory: each can take 30 times its size.
	maxOps     = 200_000
	maxEntries = 2_000_000
	// maxMemberSize is the most bytes of one input, output or attr, or of all an
	// op's other fields.
	maxMemberSize = 4 << 20
	// maxUnknownSize is the most bytes of all the fields that we do not know.
	maxUnknownSize = 16 << 20
	// maxKernelsSize is in bytes, after decompression. TensorFlow's list has 3 MB
	// as text, no op with more than 1,000 kernels, and no kernel with more than 6
	// constraints.
	maxKernelsSize = 32 << 20
	maxKernelsOfOp = 10_000
	maxConstraints = 100
	// maxRecoverSize is the largest text that is recovered.
	maxRecoverSize = 16 << 20
)

// limitError is one that recovery cannot help with.
type limitError struct{ place *inputerr.Error }

func (e limitError) Error() string { return e.place.Error() }
func (e limitError) Unwrap() error { return e.place }

func pastLimit(line int, format string, args ...any) error {
	return limitError{inputerr.At("", line, format, args...).Try("Check that this is an OpList.")}
}

func tooManyMembers(line int) error {
	return pastLimit(line, "an op has more than the limit of %d inputs, outputs and attrs", maxMembers)
}

func checkMemberSize(line int, content []byte) error {
	if len(content) > maxMemberSize {
		return pastLimit(line, "a part of an op is larger than the limit of %d MiB", maxMemberSize>>20)
	}
	return nil
}

// add appends an op, unless the list is full.
func (l *opList) add(op *Op) error {
	switch l.entries += len(op.Inputs) + len(op.Outputs) + len(op.Attrs); {
	case len(l.ops) == maxOps:
		return pastLimit(op.Line, "there are more than the limit of %d ops", maxOps)
	case l.entries > maxEntries:
		return pastLimit(op.Line, "there are more than the limit of %d inputs, outputs and attrs", maxEntries)
	}
	l.ops = append(l.ops, op)
	return nil
}

// fieldOverhead is added to each unknown field, so that millions of tiny ones count too.
const fieldOverhead = 16

// unknownSize returns the size of all the unknown fields in a message.
func unknownSize(m proto.Message) (total int) {
	pbtext.Walk(m.ProtoReflect(), func(_ protoreflect.FieldDescriptor, m protoreflect.Message) bool {
		for raw := m.GetUnknown(); len(raw) > 0; {
			_, _, size := protowire.ConsumeField(raw) // the message has been parsed, so this succeeds
			raw, total = raw[size:], total+size+fieldOverhead
		}
		return true
	})
	return total
}

// spend accounts for the unknown fields that an op keeps. A part is parsed once,
// and can be kept by any number of ops.
func (b *builder) spend(line, size int) error {
	if b.list == nil {
		return nil
	}
	b.list.unknownKept += size
	return checkUnknownSize(line, b.list.unknownKept+len(b.list.extra))
}

// spendOnUnknown accounts for reading a field that we do not know.
func (l *opList) spendOnUnknown(line, size int) error {
	l.unknownSize += size + fieldOverhead
	return checkUnknownSize(line, max(l.unknownSize, l.unknownKept+len(l.extra)))
}

func checkUnknownSize(line, size int) error {
	if size > maxUnknownSize {
		return pastLimit(line, "the fields that opcompat does not know take more than the limit of %d MiB", maxUnknownSize>>20)
	}
	return nil
}
