package verify

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/ends"
	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/verify/flatgraph"
	"github.com/opcompat/opcompat/internal/verify/samples"
	"github.com/opcompat/opcompat/registry"
)

// entry is a way to call a model: a signature, or placeholders and outputs.
type entry struct {
	signature string
	inputs    []input
	outputs   []port
}

// port is an input or output by its key, which outside a signature is the tensor's name.
type port struct {
	key string
	// part counts, from 1, the tensors of a sparse or composite value. It is 0 for a plain one.
	part   int
	tensor flatgraph.Tensor
}

func (p port) name() string {
	if p.part > 0 {
		return p.key + "." + strconv.Itoa(p.part-1)
	}
	return p.key
}

type input struct {
	port
	sample samples.Input
}

func portsOf(tensors []graph.SignatureTensor) []port {
	var ports []port
	for _, t := range tensors {
		for i, name := range t.Names {
			ports = append(ports, port{t.Key, min(len(t.Names)-1, 1) * (i + 1), flatgraph.ParseTensor(name)})
		}
	}
	return ports
}

// signatures returns those that can be called and have a result.
func (s *side) signatures() []graph.Signature {
	if s.graph.Meta == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.graph.Meta.Signatures), func(sig graph.Signature) bool {
		return strings.HasPrefix(sig.Key, "__saved_model_") || len(sig.Outputs) == 0
	})
}

// entries returns the calls to compare.
func (s *side) entries(options Options) ([]entry, error) {
	var entries []entry
	var keys []string
	for _, sig := range s.signatures() {
		if keys = append(keys, sig.Key); len(options.Signatures) == 0 || slices.Contains(options.Signatures, sig.Key) {
			entries = append(entries, entry{sig.Key, s.inputsOf(sig), portsOf(sig.Outputs)})
		}
	}
	for _, key := range options.Signatures {
		if !slices.Contains(keys, key) {
			return nil, inputerr.At(s.model.Path, 0, "no signature %q", key).Try("It has: %s.", cmp.Or(words.Few(keys, 10), "none"))
		}
	}
	if len(options.Outputs) == 0 && len(entries) > 0 {
		return entries, nil
	}

	var named []port
	for _, name := range options.Outputs {
		isKey := func(e entry) bool { return slices.ContainsFunc(e.outputs, func(p port) bool { return p.key == name }) }
		if t := flatgraph.ParseTensor(name); slices.ContainsFunc(entries, isKey) {
			continue
		} else if s.nodes[t.Node] != nil {
			named = append(named, port{key: name, tensor: t})
			continue
		}
		problem := inputerr.At(s.model.Path, 0, "no node or output %q", name)
		if near := words.Nearest(name, slices.Sorted(maps.Keys(s.nodes)), 1); near != nil {
			problem = problem.Try("Did you mean %s?", near[0])
		}
		return nil, problem
	}
	if len(options.Outputs) == 0 {
		if named = s.lastNodes(); len(named) == 0 {
			return nil, inputerr.At(s.model.Path, 0, "no node looks like an output").Try("Name some with --outputs.")
		}
	}
	// With both flags, the signatures count whole, as they do for migrate.
	for i := range entries {
		if len(options.Signatures) == 0 {
			entries[i].outputs = slices.DeleteFunc(entries[i].outputs, func(p port) bool { return !slices.Contains(options.Outputs, p.key) })
		}
	}
	entries = append(entries, entry{inputs: s.placeholders(named), outputs: named})
	return slices.DeleteFunc(entries, func(e entry) bool { return len(e.outputs) == 0 }), nil
}

// keepFrozenEntries passes over the signatures that were left out when the new
// model was frozen, unless the user chose them or none would be left.
func (v *verifier) keepFrozenEntries() {
	if v.new.model.Kind != graph.GraphDef || len(v.Signatures)+len(v.Outputs) > 0 {
		return
	}
	var kept []entry
	var absent []string
	for _, e := range v.entries {
		if slices.ContainsFunc(e.outputs, func(p port) bool { return v.new.nodes[p.tensor.Node] == nil }) {
			absent = append(absent, e.signature)
		} else {
			kept = append(kept, e)
		}
	}
	if len(kept) > 0 && len(absent) > 0 {
		v.entries = kept
		v.warn("The frozen graph lacks outputs of these signatures, which were not compared: %s.", words.Few(absent, 10))
	}
}

func (s *side) inputsOf(sig graph.Signature) []input {
	var inputs []input
	for _, t := range sig.Inputs {
		ports := portsOf([]graph.SignatureTensor{t})
		shape := infer.ShapeOf(attrvalue.Unwrap(t.Shape).GetShape())
		if len(ports) == 1 {
			in := s.placeholder(ports[0])
			in.sample.Type = cmp.Or(t.Type, in.sample.Type)
			in.sample.Shape = infer.Fact{Shape: in.sample.Shape}.Refined(infer.Fact{Shape: shape}).Shape
			inputs = append(inputs, in)
			continue
		}
		// Only the coo_sparse form has a dtype. A composite lists its components:
		// a sparse tensor's indices come first, and a ragged one's values.
		parts := append([]samples.Part{samples.Values}, slices.Repeat([]samples.Part{samples.RowSplits}, len(ports))...)
		if len(ports) == 3 && t.Type != 0 {
			parts = []samples.Part{samples.Values, samples.Indices, samples.DenseShape}
		} else if len(ports) == 3 && s.placeholder(ports[0]).sample.Shape.Rank() == 2 {
			parts = []samples.Part{samples.Indices, samples.Values, samples.DenseShape}
		}
		for i, p := range ports {
			in := s.placeholder(p)
			in.sample.Part, in.sample.Shape = parts[i], shape
			inputs = append(inputs, in)
		}
	}
	return inputs
}

func isPlaceholder(n *graph.Node) bool { return n.Op == "Placeholder" || n.Op == "PlaceholderV2" }

func (s *side) placeholder(p port) input {
	in := input{p, samples.Input{Tensor: p.tensor}}
	if n := s.nodes[p.tensor.Node]; n != nil && strings.HasPrefix(n.Op, "Placeholder") {
		in.sample.Type = n.Attrs.Get("dtype").DataType()
		// Up to GraphDef version 21 an empty shape is an unknown one. Most frozen
		// graphs have version 0, and a scalar then still suits TensorFlow.
		if shape := infer.ShapeOf(attrvalue.Unwrap(n.Attrs.Get("shape")).GetShape()); shape.Rank() != 0 || s.graph.Producer > infer.LastLegacyProducer || n.Op != "Placeholder" {
			in.sample.Shape = shape
		}
	}
	return in
}

// flatten shows what some outputs depend on.
func (s *side) flatten(outputs []port, more ...string) *flatgraph.Graph {
	for _, p := range outputs {
		more = append(more, p.tensor.Node)
	}
	return flatgraph.New(s.graph, s.ops, more)
}

func (s *side) placeholders(outputs []port) []input {
	var inputs []input
	flat := s.flatten(outputs)
	for _, n := range flat.Order {
		switch {
		case n.Function != "":
		case isPlaceholder(n.Node):
			inputs = append(inputs, s.placeholder(port{key: n.Name, tensor: flatgraph.Tensor{Node: n.Name}}))
		case n.Op == "IteratorGetNext":
			inputs = append(inputs, fedElements(flat, n)...)
		}
	}
	return inputs
}

// fedElements returns the outputs of an IteratorGetNext whose dataset the
// training program chose by a handle. That dataset is not in the graph.
func fedElements(flat *flatgraph.Graph, next *flatgraph.Node) (inputs []input) {
	if len(next.Data) == 0 {
		return nil
	}
	if from := flat.Node(flat.Origin(next.Data[0]).Node); from == nil || !strings.HasPrefix(from.Op, "IteratorFromStringHandle") {
		return nil
	}
	for i, shape := range infer.Shapes(next.Attrs.Get("output_shapes")) {
		if p, ok := flat.Outputs(next.Node).At(i); ok {
			t := flatgraph.Tensor{Node: next.Name, Index: i}
			inputs = append(inputs, input{port{key: t.String(), tensor: t}, samples.Input{Tensor: t, Type: p.Type, Shape: shape}})
		}
	}
	return inputs
}

// lastNodes returns the outputs that inspect lists, less those that a Session cannot return.
func (s *side) lastNodes() []port {
	define := func(n *ir.Node) []*registry.Op {
		if op := s.ops.Op(n.Op); op != nil {
			return []*registry.Op{op}
		}
		return nil
	}
	main := s.graph.View(ir.Env{Define: define}).Main
	_, outputs := ends.Of(main)
	var ports []port
	for _, v := range outputs {
		t := flatgraph.Tensor{Node: main.Node(v.Node).Name, Index: v.Index}
		ports = append(ports, port{key: t.String(), tensor: t})
	}
	flat := s.flatten(ports)
	return slices.DeleteFunc(ports, func(p port) bool { return !flat.Node(p.tensor.Node).Fetchable() || !holdsValue(flat, p.tensor) })
}

// holdsValue reports whether a tensor is data, and no handle or token that stands for some.
func holdsValue(flat *flatgraph.Graph, t flatgraph.Tensor) bool {
	t = flat.Origin(t)
	n := flat.Node(t.Node)
	if n == nil {
		return false
	}
	p, ok := flat.Outputs(n.Node).At(t.Index)
	return ok && !slices.Contains([]string{"resource", "variant"}, p.Type.String()) && !tokenArg.MatchString(p.Arg.Name)
}

var tokenArg = regexp.MustCompile(`^(flow|flow_out|(\w+_)?handle|reserve_space(_\d)?)$`)
