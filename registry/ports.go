package registry

import "math"

// Ports is the flat list of tensors that a node takes or yields. It keeps one
// entry per arg, so an N of two billion costs nothing.
type Ports struct {
	runs []portRun
	size int
}

// Port is one input or output tensor of a node.
type Port struct {
	Arg *Arg
	// Index is the tensor's position within its arg.
	Index int
	// Type is 0 where it depends on a placeholder or a faulty attr.
	Type DataType
}

type portRun struct {
	arg   *Arg
	count int
	dtype DataType
	list  []DataType
}

// InputPorts returns the data inputs of a node with these attrs. It reports
// false if their number depends on an attr that is missing, faulty or a
// placeholder.
func (op *Op) InputPorts(attrs NodeAttrs) (Ports, bool) { return op.ports(op.Inputs, attrs) }

// OutputPorts is InputPorts for the outputs.
func (op *Op) OutputPorts(attrs NodeAttrs) (Ports, bool) { return op.ports(op.Outputs, attrs) }

func (op *Op) ports(args []Arg, attrs NodeAttrs) (Ports, bool) {
	ports := Ports{runs: make([]portRun, len(args))}
	for i := range args {
		run := portRun{arg: &args[i], count: 1, dtype: args[i].Type}
		if name := run.arg.TypeAttr; name != "" {
			run.dtype = op.AttrValue(attrs, name).DataType()
		}
		if name := run.arg.TypeListAttr; name != "" {
			v := op.AttrValue(attrs, name)
			if !v.IsSet() || v.Placeholder() != "" || v.Type() != "" && v.Type() != "list(type)" {
				return Ports{}, false
			}
			run.list = v.DataTypes()
			run.count = len(run.list)
		}
		if name := run.arg.NumberAttr; name != "" {
			v := op.AttrValue(attrs, name)
			if v.Type() != IntAttr || v.Int() < 0 {
				return Ports{}, false
			}
			run.count = int(min(v.Int(), math.MaxInt32))
		}
		ports.runs[i] = run
		ports.size += run.count
	}
	return ports, true
}

// Len returns the number of tensors.
func (p Ports) Len() int { return p.size }

// At returns the tensor at a flat index, and false if there is none.
func (p Ports) At(index int) (Port, bool) {
	for _, run := range p.runs {
		if index >= 0 && index < run.count {
			if run.list != nil {
				return Port{run.arg, index, run.list[index]}, true
			}
			return Port{run.arg, index, run.dtype}, true
		}
		index -= run.count
	}
	return Port{}, false
}

// Span returns the flat index of an arg's first tensor and how many it has.
func (p Ports) Span(arg string) (first, count int, ok bool) {
	for _, run := range p.runs {
		if run.arg.Name == arg {
			return first, run.count, true
		}
		first += run.count
	}
	return 0, 0, false
}
