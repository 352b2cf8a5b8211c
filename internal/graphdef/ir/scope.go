package ir

import (
	"strings"

	"github.com/opcompat/opcompat/registry"
)

// ID is a node's position in its body, or one of a function's args, or None.
// Adding and replacing nodes keeps every ID.
type ID int32

// None stands for what an input names that does not exist.
const None ID = -1

// ArgID returns the ID of a function's arg.
func ArgID(position int) ID { return ID(-2 - position) }

// Arg returns the position of the arg that id stands for, if it does.
func (id ID) Arg() (position int, ok bool) { return int(-2 - id), id < None }

// IsNode reports whether id is neither an arg nor None.
func (id ID) IsNode() bool { return id >= 0 }

// Value is a tensor: an output of a node, counted over all its outputs, or a
// function's arg.
type Value struct {
	Node  ID
	Index int
}

// NoValue is what an input resolves to that names nothing.
var NoValue = Value{Node: None}

// Scope is a view of the main graph or of one function. Each of its tables is
// built when it is first needed.
type Scope struct {
	Graph *Graph
	Body  *Body

	names   *nameIndex
	repeats []*Node
	added   map[string]ID // nodes that came after names was built, and None for a reserved name
	args    map[string]ID
	uses    *useTable
	facts   factTable
	owned   bool // whether Body.Nodes is ours to write to
}

// InFunction reports whether the scope is a function.
func (s *Scope) InFunction() bool { return s.Body.Signature != nil }

// Len returns the number of nodes.
func (s *Scope) Len() int { return len(s.Body.Nodes) }

// Node returns a node, or nil for an arg or None.
func (s *Scope) Node(id ID) *Node {
	if !id.IsNode() {
		return nil
	}
	return s.Body.Nodes[id]
}

// Name returns the name of a node or arg.
func (s *Scope) Name(id ID) string {
	if position, ok := id.Arg(); ok {
		return s.Body.Signature.Inputs[position].Name
	}
	return s.Body.Nodes[id].Name
}

func (s *Scope) index() {
	if s.names != nil {
		return
	}
	names, repeats := newNameIndex(s.Body.Nodes)
	s.names, s.repeats, s.added = &names, repeats, map[string]ID{}
	if s.InFunction() {
		s.args = make(map[string]ID, len(s.Body.Signature.Inputs))
		for i, arg := range s.Body.Signature.Inputs {
			s.args[arg.Name] = ArgID(i)
		}
	}
}

// Repeats returns the nodes whose name an earlier one has.
func (s *Scope) Repeats() []*Node {
	s.index()
	return s.repeats
}

// Find returns the node with a name, or None.
func (s *Scope) Find(name string) ID {
	s.index()
	if id, ok := s.added[name]; ok {
		return id
	}
	return s.names.find(name)
}

// FindArg returns the last arg with a name, or None.
func (s *Scope) FindArg(name string) ID {
	s.index()
	if id, ok := s.args[name]; ok {
		return id
	}
	return None
}

// Producer takes an input apart, and finds its node or arg. The consumer, which
// may be None, makes that faster: most inputs come from a node just before.
func (s *Scope) Producer(text string, consumer ID) (ID, Input) {
	in := s.Body.ParseInput(text)
	if s.InFunction() && in.Arg == "" {
		if id := s.FindArg(in.Node); id != None {
			return id, in
		}
	}
	for id := consumer - 1; id >= max(0, consumer-3); id-- {
		if s.Body.Nodes[id].Name == in.Node {
			return id, in
		}
	}
	return s.Find(in.Node), in
}

// Outputs returns the outputs that an input names among a producer's ports. That
// is one, unless a function names a whole list. It may lie past the last port.
func (s *Scope) Outputs(in Input, ports registry.Ports) (first, count int, ok bool) {
	if !s.InFunction() {
		return in.Index, 1, true
	}
	if first, count, ok = ports.Span(in.Arg); in.HasIndex {
		return first + in.Index, 1, ok && in.Index < count
	}
	return first, count, ok
}

// maxList is the longest list that one input is spelt out to.
const maxList = 1 << 16

// appendValues appends what a data input names, or NoValue.
func (s *Scope) appendValues(values []Value, text string, consumer ID) []Value {
	id, in := s.Producer(text, consumer)
	switch {
	case id == None || in.Control:
		return append(values, NoValue)
	case !id.IsNode() || !s.InFunction():
		return append(values, Value{id, in.Index})
	}
	for _, form := range s.Graph.Forms(s.Node(id)) {
		if first, count, ok := s.Outputs(in, form.Outputs); ok && count <= maxList {
			for i := range count {
				values = append(values, Value{id, first + i})
			}
			return values
		}
	}
	return append(values, NoValue)
}

// Resolve returns the tensor that an input, a ret or a signature's tensor name
// stands for, or NoValue unless that is just one.
func (s *Scope) Resolve(text string) Value {
	var buffer [1]Value
	if values := s.appendValues(buffer[:0], text, None); len(values) == 1 {
		return values[0]
	}
	return NoValue
}

// Inputs returns a node's data inputs, with a function's lists spelt out.
func (s *Scope) Inputs(id ID) []Value {
	n := s.Node(id)
	values := make([]Value, 0, len(n.Inputs))
	for _, text := range n.Inputs {
		if !strings.HasPrefix(text, "^") {
			values = s.appendValues(values, text, id)
		}
	}
	return values
}

// Controls returns the nodes and args that a node waits for, or None for one
// that does not exist.
func (s *Scope) Controls(id ID) []ID {
	var controls []ID
	for _, text := range s.Node(id).Inputs {
		if strings.HasPrefix(text, "^") {
			from, _ := s.Producer(text, id)
			controls = append(controls, from)
		}
	}
	return controls
}

// Results returns what a function gives for each of its output args.
func (s *Scope) Results() []Value {
	if !s.InFunction() {
		return nil
	}
	results := make([]Value, len(s.Body.Signature.Outputs))
	for i, out := range s.Body.Signature.Outputs {
		results[i] = s.Resolve(s.Body.Ret[out.Name])
	}
	return results
}

// Type returns a value's dtype, or 0 if it is not known, and whether it is a ref.
func (s *Scope) Type(v Value) (dtype registry.DataType, ref bool) {
	if position, ok := v.Node.Arg(); ok {
		arg := &s.Body.Signature.Inputs[position]
		return arg.Type, arg.IsRef
	}
	if v.Node.IsNode() {
		if port, ok := s.Graph.Form(s.Node(v.Node)).Outputs.At(v.Index); ok {
			return port.Type, port.Arg.IsRef
		}
	}
	return 0, false
}

// Spell returns the input that names a value.
func (s *Scope) Spell(v Value) string {
	switch {
	case !v.Node.IsNode():
		return Input{Node: s.Name(v.Node), Index: v.Index, HasIndex: v.Index > 0}.String()
	case !s.InFunction():
		return s.SpellOutput(s.Name(v.Node), registry.Ports{}, v.Index)
	}
	return s.SpellOutput(s.Name(v.Node), s.Graph.Form(s.Node(v.Node)).Outputs, v.Index)
}

// SpellOutput is Spell for a node that need not be in the scope yet.
func (s *Scope) SpellOutput(name string, ports registry.Ports, index int) string {
	if port, ok := ports.At(index); ok && s.InFunction() {
		return Input{Node: name, Arg: port.Arg.Name, Index: port.Index, HasIndex: true}.String()
	}
	return Input{Node: name, Index: index, HasIndex: index > 0}.String()
}

// HasFrames reports whether the scope has TensorFlow 1 loops or branches. In
// those, a new node without inputs needs a control edge to be in the right one.
func (s *Scope) HasFrames() bool {
	for _, n := range s.Body.Nodes {
		switch n.Op {
		case "Enter", "RefEnter", "Switch", "RefSwitch", "_SwitchN":
			return true
		}
	}
	return false
}

// Computes returns the node that makes a value, past any Identity. It is None for
// an arg, and for a value that a signature feeds.
func (s *Scope) Computes(v Value) ID {
	for range s.Len() {
		n := s.Node(v.Node)
		if n == nil || !s.InFunction() && s.Graph.Fed[Input{Node: n.Name, Index: v.Index}] {
			break
		}
		if n.Op != "Identity" || n.DataInputs() != 1 {
			return v.Node
		}
		v = s.Resolve(n.Inputs[0])
	}
	return None
}

// OpOf returns the op of the node that Computes a value, or "".
func (s *Scope) OpOf(v Value) string {
	if n := s.Node(s.Computes(v)); n != nil {
		return n.Op
	}
	return ""
}
