package compat

const (
	inX          = `input_arg { name: "x" type: DT_FLOAT } `
	inAxis       = `input_arg { name: "axis" type: DT_INT32 } `
	inGeneric    = `input_arg { name: "x" type_attr: "T" } `
	outY         = `output_arg { name: "y" type: DT_FLOAT } `
	outCount     = `output_arg { name: "count" type: DT_INT32 } `
	outGeneric   = `output_arg { name: "y" type_attr: "T" } `
	defaultFloat = `attr { name: "T" type: "type" default_value { type: DT_FLOAT } }`
	newOpHint    = "Leave the op as it is, and add a new version of it, such as ExampleV2."
)

var inputRules = []Rule{{
	ID:      "input-removed",
	Breaks:  everything,
	Summary: "An input is gone.",
	Why:     "Existing nodes have one input too many. Graphs are safe only if a new list input takes the tensor over by default.",
	Avoid:   "Keep the input and ignore it, or add a new version of the op.",
	Example: Example{Old: inX + inAxis, New: inX},
	find:    func(p *pair) { p.inputs.findRemoved() },
}, {
	ID:      "input-added",
	Breaks:  everything,
	Summary: "There is a new input.",
	Why:     "Existing nodes have one input too few, unless the new one is a list that is empty by default.",
	Avoid:   "Make the input a list whose length is a new attr with default 0, or add a new version of the op.",
	Example: Example{Old: inX, New: inX + inAxis},
	find:    func(p *pair) { p.inputs.findAdded() },
}, {
	ID:      "input-renamed",
	Breaks:  Source,
	Summary: "An input has another name.",
	Why:     "Graphs give inputs by position and do not care. Python callers that use the keyword fail.",
	Avoid:   "Keep the name in the op, and rename it in the hand-written function that calls it.",
	Example: Example{Old: inX, New: `input_arg { name: "features" type: DT_FLOAT }`},
	find:    func(p *pair) { p.inputs.findRenamed() },
}, {
	ID:      "inputs-reordered",
	Breaks:  everything,
	Summary: "The inputs come in another order.",
	Why: "Graphs and callers give inputs by position. Where the moved inputs have one type, TensorFlow sees only a change of names " +
		"and graphs still load, so only source is marked as broken. If the kernel changed too, those graphs compute something else.",
	Avoid:   newOpHint,
	Example: Example{Old: inX + inAxis, New: inAxis + inX},
	find:    func(p *pair) { p.inputs.findReordered() },
}, {
	ID:      "input-retyped",
	Breaks:  everything,
	Summary: "An input has another dtype, or takes its dtype or length from another attr.",
	Why:     "The edges that feed it no longer match.",
	Avoid:   "Take the dtype from a new attr whose default is the old dtype.",
	Example: Example{Old: inX, New: `input_arg { name: "x" type: DT_DOUBLE }`},
	find:    func(p *pair) { p.inputs.findRetyped(retyped) },
}, {
	ID:      "input-generalised",
	Breaks:  Forward | Source,
	Summary: "An input takes its dtype or length from a new attr.",
	Why:     "Old graphs keep their meaning through the attr's default. Callers break only where a single tensor became a list.",
	Avoid:   upgradeHint,
	Example: Example{Old: inX, New: inGeneric + defaultFloat},
	find:    func(p *pair) { p.inputs.findRetyped(generalised) },
}, {
	ID:      "input-specialised",
	Breaks:  Backward | Source,
	Summary: "An input's dtype or length is now fixed, and the attr that gave it is gone.",
	Why:     "Nodes with any other dtype or length are rejected.",
	Avoid:   "Keep the attr.",
	Example: Example{Old: inGeneric + defaultFloat, New: inX},
	find:    func(p *pair) { p.inputs.findRetyped(specialised) },
}, {
	ID:      "input-ref-changed",
	Breaks:  graphs,
	Summary: "An input became a ref, or stopped being one.",
	Why:     "A plain tensor cannot feed a ref input. Gaining is_ref breaks backward, and losing it breaks forward.",
	Avoid:   newOpHint,
	Example: Example{Old: inX, New: `input_arg { name: "x" type: DT_FLOAT is_ref: true }`},
	find:    func(p *pair) { p.inputs.findRefChanged() },
}}

var outputRules = []Rule{{
	ID:      "output-removed",
	Breaks:  everything,
	Summary: "An output is gone.",
	Why:     "Its consumers dangle, and later outputs move to another index.",
	Avoid:   "Keep the output, even as an empty tensor, or add a new version of the op.",
	Example: Example{Old: outY + outCount, New: outY},
	find:    func(p *pair) { p.outputs.findRemoved() },
}, {
	ID:      "output-added",
	Breaks:  everything,
	Summary: "There is a new output.",
	Why: "Recorded output shapes no longer match, later outputs move, and wrappers return another type. " +
		"TensorFlow accepts it only as a list that is empty by default.",
	Avoid:   newOpHint,
	Example: Example{Old: outY, New: outY + outCount},
	find:    func(p *pair) { p.outputs.findAdded() },
}, {
	ID:      "output-renamed",
	Breaks:  everything,
	Summary: "An output has another name.",
	Why:     "Function bodies, which hold most nodes of a TensorFlow 2 model, refer to outputs by name. So do the fields that wrappers return.",
	Avoid:   "Keep the name.",
	Example: Example{Old: outY, New: `output_arg { name: "result" type: DT_FLOAT }`},
	find:    func(p *pair) { p.outputs.findRenamed() },
}, {
	ID:      "outputs-reordered",
	Breaks:  everything,
	Summary: "The outputs come in another order.",
	Why:     "Consumers refer to outputs by index, and get the wrong tensor.",
	Avoid:   newOpHint,
	Example: Example{Old: outY + outCount, New: outCount + outY},
	find:    func(p *pair) { p.outputs.findReordered() },
}, {
	ID:      "output-retyped",
	Breaks:  everything,
	Summary: "An output has another dtype, or takes its dtype or length from another attr.",
	Why:     "The edges to its consumers no longer match.",
	Avoid:   "Take the dtype from a new attr whose default is the old dtype.",
	Example: Example{Old: outY, New: `output_arg { name: "y" type: DT_DOUBLE }`},
	find:    func(p *pair) { p.outputs.findRetyped(retyped) },
}, {
	ID:      "output-generalised",
	Breaks:  Forward | Source,
	Summary: "An output takes its dtype or length from a new attr.",
	Why:     "Old graphs keep their meaning through the attr's default. Callers break only where a single tensor became a list.",
	Avoid:   upgradeHint,
	Example: Example{Old: outY, New: outGeneric + defaultFloat},
	find:    func(p *pair) { p.outputs.findRetyped(generalised) },
}, {
	ID:      "output-specialised",
	Breaks:  Backward | Source,
	Summary: "An output's dtype or length is now fixed, and the attr that gave it is gone.",
	Why:     "Consumers of any other dtype or length no longer match.",
	Avoid:   "Keep the attr.",
	Example: Example{Old: outGeneric + defaultFloat, New: outY},
	find:    func(p *pair) { p.outputs.findRetyped(specialised) },
}, {
	ID:      "output-ref-changed",
	Breaks:  graphs,
	Summary: "An output became a ref, or stopped being one.",
	Why:     "A plain tensor cannot feed a ref input. Losing is_ref breaks backward, and gaining it breaks forward.",
	Avoid:   newOpHint,
	Example: Example{Old: `output_arg { name: "y" type: DT_FLOAT is_ref: true }`, New: outY},
	find:    func(p *pair) { p.outputs.findRefChanged() },
}}
