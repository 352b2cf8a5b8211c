package migrate

import (
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

var loopRecurrence = &Rule{ID: "cudnn-loop",
	Doc: "For a machine without a GPU, replaces one layer of cuDNN's LSTM or GRU, whose weights the graph puts together, by a loop."}

// recurrence is a kind of cuDNN node that a loop can replace.
//
// Its weights are one vector: for each gate the matrix for the input, then for
// each the matrix for the state, and then their biases in the same order. The
// gates of an LSTM are input, forget, cell and output, and those of a GRU are
// reset, update and new. Keras writes that layout, so one layer must have it.
type recurrence struct {
	gates                 int
	dtype                 registry.DataType
	timeMajor, hasLengths bool
}

const lstmGates, gruGates = 4, 3

// The inputs of the op.
const (
	rnnSequence = iota
	rnnState
	rnnCell
	rnnWeights
	rnnLengths
)

// loopRecurrences replaces each such node by a call of a function with the loop.
func loopRecurrences(u *unit) error {
	var running map[*ir.Scope]bool
	made := map[recurrence]*registry.Op{}
	for _, s := range u.view.Scopes() {
		for i, n := range s.Body.Nodes {
			if n.Op != "CudnnRNN" && n.Op != "CudnnRNNV2" && n.Op != "CudnnRNNV3" || !u.cannotRun(n) {
				continue
			}
			if running == nil {
				running = u.running()
			}
			id := ir.ID(i)
			r, ok := recurrenceOf(s, id)
			if !ok || !running[s] {
				continue
			}
			var err error
			if made[r] == nil {
				made[r], err = r.write(u)
			}
			if rulelang.IsCannot(err) {
				continue // and lower refuses the node
			} else if err != nil {
				return err
			}
			s.Become(id, "PartitionedCall", callAttrs(n, made[r]), s.Inputs(id), s.Controls(id)...)
			// The op may have fewer outputs than the call.
			s.Edit(id, func(n *ir.Node) { n.Attrs = attrvalue.Without(n.Attrs, "_output_shapes") })
			u.log.change(s, n, []*ir.Node{s.Node(id)}, loopRecurrence)
		}
	}
	return nil
}

func recurrenceOf(s *ir.Scope, id ir.ID) (recurrence, bool) {
	n, inputs := s.Node(id), s.Inputs(id)
	def := s.Graph.Form(n).Def
	if def == nil || len(inputs) != len(def.Inputs) || slices.Contains(inputs, ir.NoValue) {
		return recurrence{}, false
	}
	attr := func(name string) registry.Value { return def.AttrValue(n.Attrs, name) }
	r := recurrence{
		gates: map[string]int{"lstm": lstmGates, "gru": gruGates}[attr("rnn_mode").Text()], dtype: attr("T").DataType(),
		timeMajor: !attr("time_major").IsSet() || attr("time_major").Bool(), hasLengths: len(inputs) > rnnLengths,
	}
	// Dropout comes only between layers, so it does not matter.
	plain := attr("direction").Text() == "unidirectional" && attr("input_mode").Text() == "linear_input" && attr("num_proj").Int() == 0
	return r, plain && r.gates > 0 && r.dtype != 0 && r.isPutTogether(s, inputs[rnnWeights])
}

// isPutTogether reports whether the weights are joined from the parts of one
// layer. For ROCm Keras splits them into another order of gates, which the graph shows.
func (r recurrence) isPutTogether(s *ir.Scope, weights ir.Value) bool {
	joined := s.Computes(weights)
	if s.OpOf(weights) != "ConcatV2" || len(s.Inputs(joined)) != 4*r.gates+1 {
		return false
	}
	for gate, want := range map[int][]int{lstmGates: {0, 1, 2, 3}, gruGates: {1, 0, 2}}[r.gates] {
		part := s.Inputs(joined)[gate]
		for _, op := range []string{"Reshape", "Transpose"} {
			if id := s.Computes(part); s.OpOf(part) == op && len(s.Inputs(id)) > 0 {
				part = s.Inputs(id)[0]
			}
		}
		if s.OpOf(part) == "Split" && part.Index != want {
			return false
		}
	}
	return true
}

func ints(values ...int) rulelang.List {
	list := rulelang.List{}
	for _, v := range values {
		list = append(list, rulelang.Int(v))
	}
	return list
}

func dtypeOf(t tfpb.DataType) rulelang.DType { return rulelang.DType{DataType: registry.DataType(t)} }

// write adds the function that stands for the op.
func (r recurrence) write(u *unit) (*registry.Op, error) {
	t := rulelang.DType{DataType: r.dtype}
	types := []rulelang.DType{t, t, t, t}
	if r.hasLengths {
		types = append(types, dtypeOf(tfpb.DataType_DT_INT32))
	}
	return u.addFunction("cudnn_layer", types, r.layer)
}

// The variables of the loop.
const (
	loopTime = iota
	loopState
	loopCell
	loopOutputs
	loopInputs // each step's, times their matrices and with their biases
	loopMatrix
	loopBias
	loopLengths
	loopSteps
	loopVariables
)

func (r recurrence) layer(w *functionWriter, in []rulelang.Tensor) []rulelang.Tensor {
	type list = rulelang.List
	dtype, gates := in[rnnSequence].DType, rulelang.Int(r.gates)
	byTime := func(x rulelang.Tensor) rulelang.Tensor {
		if r.timeMajor {
			return x
		}
		return w.op("Transpose", x, ints(1, 0, 2))
	}
	sizes := func(x rulelang.Tensor) []rulelang.Tensor {
		return w.all(3, "Unpack", rulelang.Settings{"num": rulelang.Int(3)}, w.op("Shape", x))
	}
	x := byTime(in[rnnSequence])
	shape, units := sizes(x), sizes(in[rnnState])[2]
	steps, batch, depth, wide := shape[0], shape[1], shape[2], w.op("Mul", units, gates)
	parts := w.all(4, "SplitV", rulelang.Settings{"num_split": rulelang.Int(4)},
		in[rnnWeights], list{w.op("Mul", wide, depth), w.op("Mul", wide, units), wide, wide}, rulelang.Int(0))
	inputs := affine(w, w.op("Reshape", x, list{w.op("Mul", steps, batch), depth}), w.op("Reshape", parts[0], list{wide, depth}), parts[2])

	v, each := make([]rulelang.Tensor, loopVariables), list{batch, units}
	v[loopTime], v[loopSteps] = w.op("Identity", rulelang.Int(0)), steps
	v[loopState] = w.op("Reshape", in[rnnState], each)
	if v[loopCell] = v[loopState]; r.gates == lstmGates {
		v[loopCell] = w.op("Reshape", in[rnnCell], each)
	}
	v[loopOutputs] = w.with("TensorListReserve", rulelang.Settings{"element_dtype": dtype}, each, steps)
	v[loopInputs] = w.op("Reshape", inputs, list{steps, batch, wide})
	v[loopMatrix], v[loopBias] = w.op("Reshape", parts[1], list{wide, units}), parts[3]
	if r.hasLengths {
		v[loopLengths] = in[rnnLengths]
	} else {
		v[loopLengths] = w.op("Fill", list{batch}, steps)
	}
	v = w.while(v, r.step, func(w *functionWriter, v []rulelang.Tensor) []rulelang.Tensor {
		return []rulelang.Tensor{w.op("Less", v[loopTime], v[loopSteps])}
	})

	outputs := byTime(w.with("TensorListStack", rulelang.Settings{"element_dtype": dtype}, v[loopOutputs], each))
	like := func(x rulelang.Tensor) rulelang.Tensor { return w.op("Reshape", x, w.op("Shape", in[rnnState])) }
	// The last two outputs are cuDNN's notes for the gradient, which needs a GPU too.
	nothing := w.op("Slice", in[rnnWeights], ints(0), ints(0))
	return []rulelang.Tensor{
		outputs, like(v[loopState]), like(v[loopCell]), nothing, w.with("Cast", rulelang.Settings{"DstT": dtypeOf(tfpb.DataType_DT_INT8)}, ints()),
	}
}

func affine(w *functionWriter, x, matrix, bias rulelang.Tensor) rulelang.Tensor {
	return w.op("Add", w.with("MatMul", rulelang.Settings{"transpose_b": rulelang.Bool(true)}, x, matrix), bias)
}

// step is the body of the loop. Past the end of its sequence, a row keeps its state and gives zeros.
func (r recurrence) step(w *functionWriter, v []rulelang.Tensor) []rulelang.Tensor {
	split := func(x rulelang.Tensor) []rulelang.Tensor {
		return w.all(r.gates, "Split", rulelang.Settings{"num_split": rulelang.Int(r.gates)}, rulelang.Int(1), x)
	}
	x, h := split(w.op("Gather", v[loopInputs], v[loopTime])), split(affine(w, v[loopState], v[loopMatrix], v[loopBias]))
	gate := func(activation string, i int) rulelang.Tensor { return w.op(activation, w.op("Add", x[i], h[i])) }
	var state rulelang.Tensor
	next, active := slices.Clone(v), w.op("Less", v[loopTime], v[loopLengths])
	if r.gates == lstmGates {
		cell := w.op("Add", w.op("Mul", gate("Sigmoid", 1), v[loopCell]), w.op("Mul", gate("Sigmoid", 0), gate("Tanh", 2)))
		state, next[loopCell] = w.op("Mul", gate("Sigmoid", 3), w.op("Tanh", cell)), w.op("Select", active, cell, v[loopCell])
	} else {
		update, fresh := gate("Sigmoid", 1), w.op("Tanh", w.op("Add", x[2], w.op("Mul", gate("Sigmoid", 0), h[2])))
		state = w.op("Add", w.op("Mul", update, v[loopState]), w.op("Mul", w.op("Sub", rulelang.Int(1), update), fresh))
	}
	next[loopTime], next[loopState] = w.op("Add", v[loopTime], rulelang.Int(1)), w.op("Select", active, state, v[loopState])
	next[loopOutputs] = w.op("TensorListSetItem", v[loopOutputs], v[loopTime], w.op("Select", active, state, w.op("ZerosLike", state)))
	return next
}
