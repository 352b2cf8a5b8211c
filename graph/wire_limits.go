package graph

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
)

// The limits lie far above any real model. They are there because two bytes of
// a file can stand for a few hundred in memory.
const (
	// maxSize is protobuf's limit on a message. TensorFlow reads nothing larger.
	maxSize = math.MaxInt32
	// maxHeld is the size of the largest name, attr or signature that is loaded.
	// Tensors and strings in attrs are not loaded.
	maxHeld = 16 << 20
	// maxAttrs is for one node or signature, and maxArgs for one signature.
	maxAttrs = 4096
	maxArgs  = 1 << 16
	// maxInputs is for one node.
	maxInputs = 1_000_000
	// maxTextDepth is the deepest nesting of messages in a text model.
	maxTextDepth = 200
)

// counted is a kind of thing of which a model may have only so many.
type counted int

const (
	nodes counted = iota
	inputs
	parts
)

var maxCounts = [...]struct {
	limit int
	noun  string
}{
	nodes:  {10_000_000, "nodes"},
	inputs: {30_000_000, "inputs"},
	parts:  {500_000, "functions, signatures, collections and listed ops"},
}

// limitError reports a model that is past a limit, and not damaged.
type limitError struct{ error }

func (x *indexer) tooBig(format string, args ...any) { x.fail(limitError{fmt.Errorf(format, args...)}) }

func (x *indexer) count(what counted) {
	if x.counts[what]++; x.counts[what] > maxCounts[what].limit {
		x.tooBig("the model is past the limit of %d %s", maxCounts[what].limit, maxCounts[what].noun)
	}
}

// bytes is source.bytes for what the index is about to hold.
func (x *indexer) bytes(at span) []byte {
	if !x.mayHold(at.start, at.size()) {
		return nil
	}
	return x.source.bytes(at)
}

func (x *indexer) text(at span) string { return string(x.checkText(at)) }

// checkText returns a string field, which protobuf's parsers require to be UTF-8.
func (x *indexer) checkText(at span) []byte {
	raw := x.bytes(at)
	if !utf8.Valid(raw) {
		x.fail(fmt.Errorf("the file is damaged: the string at byte %d is not valid UTF-8", at.start))
	}
	return raw
}

func (x *indexer) mayHold(start, size int64) bool {
	if size > maxHeld {
		x.tooBig("the field at byte %d is past the limit of %d MiB for anything but a tensor or a string attr", start, maxHeld>>20)
	}
	return size <= maxHeld
}

// check records the error, if any, of decoding a range.
func (x *indexer) check(at span, err error) {
	if tooDeep(err) {
		x.tooDeep(at.start)
	} else if err != nil {
		x.damaged(at.start)
	}
}

func (x *indexer) tooDeep(at int64) {
	x.tooBig("the messages at byte %d are nested past the limit of %d levels", at, protowire.DefaultRecursionLimit)
}

// tooDeep recognises an error that the protobuf library does not export.
func tooDeep(err error) bool { return err != nil && strings.Contains(err.Error(), "recursion depth") }
