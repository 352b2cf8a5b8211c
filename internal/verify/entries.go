package verify

import (
	"cmp"
	"fmt"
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
	"github.com/opcompat/opcompat/internal/verify/samples"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
)

// entry is a way to call a model: a signature, or placeholders and outputs.
type entry struct {
	signature string
	// borrowed marks a signature that only the new model has in this form. The old
	// one is called by the tensors.
	borrowed bool
	inputs   []input
	outputs  []port
}

// port is an input or output by its key, which outside a signature is the tensor's name.
type port struct {
	key string
	// part counts, from 1, the tensors of a sparse or composite value. It is 0 for a plain one.
	part   int
	tensor ir.Input
	// sparse marks the parts of a coo_sparse value: its values, indices and dense shape.
	sparse bool
}

// inPython returns the name by which tf.saved_model.load takes an input, and
// the position of an output among the components of what it returns for the key.
func (p port) inPython() (feed string, component int) {
	switch {
	case p.part == 0:
		return p.key, 0
	case p.sparse:
		return p.key + []string{"_values", "_indices", "_dense_shape"}[p.part-1], []int{1, 0, 2}[p.part-1]
	}
	return fmt.Sprintf("%s_component_%d", p.key, p.part-1), p.part - 1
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
			ports = append(ports, port{t.Key, min(len(t.Names)-1, 1) * (i + 1), tensorOf(name), len(t.Names) == 3 && t.Type != 0})
		}
	}
	return ports
}

func tensorsOf(ports []port) (names []string) {
	for _, p := range ports {
		names = append(names, p.tensor.String())
	}
	return names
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

// signature returns one of signatures, or nil.
func (s *side) signature(key string) *graph.Signature {
	for _, sig := range s.signatures() {
		if sig.Key == key {
			return &sig
		}
	}
	return nil
}

func (s *side) hasOutputKey(key string) bool {
	return slices.ContainsFunc(s.signatures(), func(sig graph.Signature) bool {
		return slices.ContainsFunc(sig.Outputs, func(t graph.SignatureTensor) bool { return t.Key == key })
	})
}

func (s *side) noSuchNode(name string) error {
	var names []string
	for _, n := range s.graph.Main.Nodes {
		names = append(names, n.Name)
	}
	problem := inputerr.At(s.model.Path, 0, "no node or output %q", name)
	if near := words.Nearest(name, slices.Sorted(slices.Values(names)), 1); near != nil {
		return problem.Try("Did you mean %s?", near[0])
	}
	return problem
}

// signatureEntries returns the signatures to compare.
func (v *verifier) signatureEntries() (entries []*entry, err error) {
	borrowed, err := v.borrowedSignatures()
	if err != nil {
		return nil, err
	}
	var keys []string
	own := slices.DeleteFunc(v.old.signatures(), func(sig graph.Signature) bool {
		return slices.ContainsFunc(borrowed, func(b graph.Signature) bool { return b.Key == sig.Key })
	})
	for i, sig := range slices.Concat(own, borrowed) {
		// A signature that was chosen may serve under a second name.
		served := i >= len(own) && sig.Key == servingDefault && (v.madeToServe() || len(v.Signatures) == 1 || slices.Contains(v.Signatures, "default"))
		if keys = append(keys, sig.Key); len(v.Signatures) == 0 || slices.Contains(v.Signatures, sig.Key) || served {
			entries = append(entries, &entry{sig.Key, i >= len(own), v.old.inputsOf(sig), portsOf(sig.Outputs)})
		}
	}
	for _, key := range v.Signatures {
		if !slices.Contains(keys, key) {
			return nil, inputerr.At(v.old.model.Path, 0, "no signature %q", key).Try("It has: %s.", cmp.Or(words.Few(keys, 10), "none"))
		}
	}
	return entries, nil
}

// findEntries returns the calls to compare.
func (v *verifier) findEntries() ([]*entry, error) {
	entries, err := v.signatureEntries()
	if err != nil || len(entries) > 0 && (len(v.Outputs) == 0 || v.madeToServe()) {
		return entries, err
	}
	chooses := func(text string, e *entry, p port) bool {
		key, tensor, keyed := splitKey(text)
		return p.key == text || e.borrowed && (keyed && p.key == key || p.tensor == tensorOf(tensor))
	}
	var named []port
	for _, text := range v.Outputs {
		_, name, _ := splitKey(text)
		switch {
		case slices.ContainsFunc(entries, func(e *entry) bool {
			return slices.ContainsFunc(e.outputs, func(p port) bool { return chooses(text, e, p) })
		}):
		case v.old.node(tensorOf(name).Node) == nil:
			return nil, v.old.noSuchNode(name)
		default:
			named = append(named, port{key: name, tensor: tensorOf(name)})
		}
	}
	if len(v.Outputs) == 0 {
		if named = v.old.lastNodes(); len(named) == 0 {
			return nil, inputerr.At(v.old.model.Path, 0, "no node looks like an output").Try("Name some with --outputs.")
		}
	}
	// With both flags, the signatures count whole, as they do for migrate.
	for _, e := range entries {
		e.outputs = slices.DeleteFunc(e.outputs, func(p port) bool {
			return len(v.Signatures) == 0 && !slices.ContainsFunc(v.Outputs, func(text string) bool { return chooses(text, e, p) })
		})
	}
	if named != nil {
		inputs, err := v.old.placeholders(named, v.Feeds)
		if err != nil {
			return nil, err
		}
		entries = append(entries, &entry{inputs: inputs, outputs: named})
	}
	return slices.DeleteFunc(entries, func(e *entry) bool { return len(e.outputs) == 0 }), nil
}

// call spells an entry for this model, with a value for each input unless feeds
// is nil. A model with signatures is called by their keys. In one without, the old
// model's tensors are still there.
func (s *side) call(loader graph.Loader, e *entry, feeds []tfrun.Tensor) (tfrun.Call, error) {
	call := tfrun.Call{Feeds: map[string]tfrun.Tensor{}}
	var inputs, outputs []port
	bySignature := e.signature != "" && len(s.signatures()) > 0 && (!e.borrowed || !s.isOld)
	if bySignature {
		sig := s.signature(e.signature)
		if sig == nil {
			return call, fmt.Errorf("it has no signature %s; to compare only some, name them with --signature", e.signature)
		}
		inputs, outputs = portsOf(sig.Inputs), portsOf(sig.Outputs)
	}
	find := func(p port, own []port) (port, bool) {
		if !bySignature {
			return p, s.node(p.tensor.Node) != nil
		}
		if at := slices.IndexFunc(own, func(q port) bool { return q.name() == p.name() }); at >= 0 {
			return own[at], true
		}
		return p, false
	}
	for i, in := range e.inputs {
		switch own, ok := find(in.port, inputs); {
		case !ok && bySignature:
			return call, fmt.Errorf("its signature %s has no input %s", e.signature, in.name())
		case !ok || feeds == nil: // A frozen graph lacks the inputs that nothing read.
		case loader == graph.PythonLoader:
			name, _ := own.inPython()
			call.Feeds[name] = feeds[i]
		default:
			call.Feeds[own.tensor.String()] = feeds[i]
		}
	}
	for _, out := range e.outputs {
		switch own, ok := find(out, outputs); {
		case !ok:
			return call, fmt.Errorf("it has no output %s; to compare only some, name them with --signature or --outputs", Output{Signature: e.signature, Name: out.name()}.Label())
		case loader == graph.PythonLoader:
			_, component := own.inPython()
			call.Signature, call.Fetches, call.Components = e.signature, append(call.Fetches, own.key), append(call.Components, component)
		default:
			call.Fetches = append(call.Fetches, own.tensor.String())
		}
	}
	return call, nil
}

func (s *side) inputsOf(sig graph.Signature) []input {
	var inputs []input
	for _, t := range sig.Inputs {
		ports := portsOf([]graph.SignatureTensor{t})
		shape := infer.ShapeOf(attrvalue.Unwrap(t.Shape).GetShape())
		if len(ports) == 0 {
			continue
		} else if len(ports) == 1 {
			in := s.placeholder(ports[0])
			in.sample.Type = cmp.Or(t.Type, in.sample.Type)
			in.sample.Shape = infer.Fact{Shape: in.sample.Shape}.Refined(infer.Fact{Shape: shape}).Shape
			inputs = append(inputs, in)
			continue
		}
		// Only the coo_sparse form has a dtype. A composite lists its components:
		// a sparse tensor's indices come first, and a ragged one's values.
		parts := append([]samples.Part{samples.Values}, slices.Repeat([]samples.Part{samples.RowSplits}, len(ports))...)
		if ports[0].sparse {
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

func (s *side) placeholder(p port) input {
	in := input{p, samples.Input{Tensor: p.tensor}}
	if n := s.node(p.tensor.Node); n != nil && strings.HasPrefix(n.Op, "Placeholder") {
		in.sample.Type = n.Attrs.Get("dtype").DataType()
		// Up to GraphDef version 21 an empty shape is an unknown one. Most frozen
		// graphs have version 0, and a scalar then still suits TensorFlow.
		if shape := infer.ShapeOf(attrvalue.Unwrap(n.Attrs.Get("shape")).GetShape()); shape.Rank() != 0 || s.graph.Producer > infer.LastLegacyProducer || n.Op != "Placeholder" {
			in.sample.Shape = shape
		}
	} else if n != nil {
		fact := s.main.Fact(s.main.Resolve(p.tensor.String()))
		in.sample.Type, in.sample.Shape = fact.DType, fact.Shape
	}
	return in
}

// placeholders returns the tensors that --feed names, and the placeholders that
// some outputs need beside those.
func (s *side) placeholders(outputs []port, feeds []string) (inputs []input, err error) {
	main := s.view().Main
	for _, text := range feeds {
		_, name, _ := splitKey(text)
		id := main.Owner(name)
		if id == ir.None {
			return nil, s.noSuchNode(name)
		}
		inputs = append(inputs, s.placeholder(port{key: name, tensor: tensorOf(name)}))
		main.Edit(id, func(n *ir.Node) { n.Op, n.Inputs = "NoOp", nil })
	}
	origins := originsIn(main)
	for _, id := range inOrder(main, tensorsOf(outputs)) {
		switch n := main.Node(id); {
		case n.Op == "Placeholder" || n.Op == "PlaceholderV2":
			inputs = append(inputs, s.placeholder(port{key: n.Name, tensor: tensorOf(n.Name)}))
		case n.Op == "IteratorGetNext" && len(n.Inputs) > 0 && strings.HasPrefix(main.OpOf(origins.of(main.Resolve(n.Inputs[0]))), "IteratorFromStringHandle"):
			// The training program chose the dataset by a handle, and it is not in the graph.
			for i, shape := range infer.Shapes(n.Attrs.Get("output_shapes")) {
				v := ir.Value{Node: id, Index: i}
				if dtype, _ := main.Type(v); dtype != 0 {
					t := tensorAt(main, v)
					inputs = append(inputs, input{port{key: t.String(), tensor: t}, samples.Input{Tensor: t, Type: dtype, Shape: shape}})
				}
			}
		}
	}
	return inputs, nil
}

// lastNodes returns the outputs that inspect lists, less those that a Session cannot return.
func (s *side) lastNodes() (ports []port) {
	_, outputs := ends.Of(s.main)
	outside, origins := fetchable(s.main, inOrder(s.main, s.main.SpellAll(outputs, nil))), originsIn(s.main)
	for _, v := range outputs {
		if t := tensorAt(s.main, v); outside[v.Node] && origins.holdValue(v) {
			ports = append(ports, port{key: t.String(), tensor: t})
		}
	}
	return ports
}
