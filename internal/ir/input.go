package ir

import (
	"strconv"
	"strings"
)

// Input is a node's input, or a function's ret, taken apart. graph.Input
// describes the fields.
type Input struct {
	Node     string
	Arg      string
	Index    int
	HasIndex bool
	Control  bool
}

// ParseInput takes an edge apart, as graph.Body.ParseInput describes.
func (b *Body) ParseInput(text string) Input {
	if name, ok := strings.CutPrefix(text, "^"); ok {
		return Input{Node: name, Control: true}
	}
	in := Input{Node: text}
	if colon := strings.LastIndexByte(text, ':'); colon > 0 {
		if index, err := strconv.ParseUint(text[colon+1:], 10, 31); err == nil {
			in = Input{Node: text[:colon], Index: int(index), HasIndex: true}
		}
	}
	if b.Signature != nil {
		in.Node, in.Arg, _ = strings.Cut(in.Node, ":")
	}
	return in
}

// String spells the input as ParseInput reads it.
func (in Input) String() string {
	text := in.Node
	if in.Control {
		return "^" + text
	}
	if in.Arg != "" {
		text += ":" + in.Arg
	}
	if in.HasIndex {
		text += ":" + strconv.Itoa(in.Index)
	}
	return text
}
