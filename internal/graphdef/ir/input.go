package ir

import (
	"strconv"
	"strings"
)

// Input is a node's input, or a function's ret, taken apart.
type Input struct {
	// Node is the producer or, in a function, possibly an input arg.
	Node string
	// Arg is the producer's output arg, which only functions spell out.
	Arg string
	// Index counts within Arg in a function, and over all outputs in the main
	// graph. It is 0 unless HasIndex.
	Index    int
	HasIndex bool
	Control  bool
}

// ParseInput reads "^node", "node" or "node:index" in the main graph, and
// "^node", "arg", "arg:index", "node:out" or "node:out:index" in a function.
// What fits no form ends up in Node or Arg, where it will match nothing.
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
