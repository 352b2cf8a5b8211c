// Package ends guesses the inputs and outputs of a graph that has no signature
// to name them, as a frozen one has not.
package ends

import (
	"regexp"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
)

// These train, save or report on a model. They are not its results.
var (
	choreOp = regexp.MustCompile(`^((Resource)?(Sparse)?Apply.*|Assign.*|(Resource)?Scatter(Nd)?(Add|Sub|Update)|Save.*|Restore.*|` +
		`MergeV2Checkpoints|.*Summary(V2)?|NoOp|Assert|.*IsInitializedOp|IsVariableInitialized)$`)
	choreScope = regexp.MustCompile(`^(gradients|gradient_tape|save|report_uninitialized_(variables|resources))(_\d+)?$`)
	// token is the name of an output that only stands for some state.
	token = regexp.MustCompile(`^(flow|flow_out|(\w+_)?handle|reserve_space(_\d)?|value_index)$`)
)

// maxOutputs is how many outputs of one node are looked at.
const maxOutputs = 1024

// Of returns the likely inputs and outputs of a main graph, the likeliest first.
// The outputs are the values that only chores read, if any node does; of
// those, the ones that depend on a placeholder, if any does. The inputs are the
// placeholders that they need. Outputs that the caller knows replace the guess.
func Of(main *ir.Scope, known ...ir.Value) (inputs, outputs []ir.Value) {
	e := edgesOf(main)
	if outputs = known; len(known) == 0 {
		outputs = results(main, e)
	}
	needed := make([]bool, main.Len())
	for _, v := range outputs {
		needed[v.Node] = true
	}
	spread(needed, e.producers, nil)
	for id := range ir.ID(main.Len()) {
		if isPlaceholder(main.Node(id)) && (needed[id] || outputs == nil) {
			inputs = append(inputs, ir.Value{Node: id})
		}
	}
	return inputs, outputs
}

func results(main *ir.Scope, e edges) (outputs []ir.Value) {
	chores, placeholders := make([]bool, main.Len()), make([]bool, main.Len())
	isChoreOp, isChoreScope := memoized(choreOp.MatchString), memoized(choreScope.MatchString)
	for id, n := range main.Body.Nodes {
		placeholders[id], chores[id] = isPlaceholder(n), isChoreOp(n.Op)
		for scope, rest, nested := strings.Cut(n.Name, "/"); nested; scope, rest, nested = strings.Cut(rest, "/") {
			chores[id] = chores[id] || isChoreScope(scope)
		}
	}
	// What reads an assigned value, or waits for a chore, can be a result.
	spread(chores, e.consumers, func(from ir.ID) bool { return !isUpdate(main.Node(from)) })
	fed := slices.Clone(placeholders)
	spread(fed, e.consumers, nil)

	var others []ir.Value
	for id := range ir.ID(main.Len()) {
		switch {
		case chores[id] || placeholders[id] || e.consumers.hasOutside(id, chores) || e.waiters.hasOutside(id, chores):
		case fed[id]:
			outputs = appendResults(outputs, main, id)
		default:
			others = appendResults(others, main, id)
		}
	}
	if outputs == nil {
		outputs = others
	}
	// Every variable of a loop has an Exit, wanted or not.
	isExit := func(v ir.Value) bool { return main.Node(v.Node).Op == "Exit" }
	if slices.ContainsFunc(outputs, func(v ir.Value) bool { return !isExit(v) }) {
		outputs = slices.DeleteFunc(outputs, isExit)
	}
	// What a library leaves over lies deeper in its name scopes than what a user made.
	depth := func(v ir.Value) int { return strings.Count(main.Name(v.Node), "/") }
	slices.SortStableFunc(outputs, func(a, b ir.Value) int { return depth(a) - depth(b) })
	return outputs
}

func isPlaceholder(n *ir.Node) bool {
	return n.Op == "Placeholder" || n.Op == "PlaceholderV2" || n.Op == "PlaceholderWithDefault"
}

func isUpdate(n *ir.Node) bool {
	return strings.HasPrefix(n.Op, "Assign") || strings.HasPrefix(n.Op, "Scatter")
}

// appendResults appends the outputs of a node that hold data.
func appendResults(values []ir.Value, main *ir.Scope, id ir.ID) []ir.Value {
	n := main.Node(id)
	form := main.Graph.Form(n)
	if form.Def == nil { // Nothing is known of a custom op, but it has a reason to be there.
		return append(values, ir.Value{Node: id})
	}
	if isPivot(main, id) {
		return values
	}
	for i := range min(form.Outputs.Len(), maxOutputs) {
		port, _ := form.Outputs.At(i)
		dtype := port.Type.String()
		statistic := i > 0 && strings.HasPrefix(n.Op, "FusedBatchNorm") && !strings.Contains(n.Op, "Grad")
		if dtype != "resource" && dtype != "variant" && !statistic && !token.MatchString(port.Arg.Name) {
			values = append(values, ir.Value{Node: id, Index: i})
		}
	}
	return values
}

// isPivot reports whether a node is part of what TensorFlow 1 puts in front of
// every branch, used or not.
func isPivot(main *ir.Scope, id ir.ID) bool {
	n := main.Node(id)
	if inputs := main.Inputs(id); n.Op == "Identity" && len(inputs) == 1 && inputs[0].Node.IsNode() {
		if strings.HasSuffix(n.Name, "/pred_id") {
			return true
		}
		n = main.Node(inputs[0].Node)
	}
	return n.Op == "Switch" || n.Op == "RefSwitch"
}

func memoized(test func(string) bool) func(string) bool {
	known := map[string]bool{}
	return func(text string) bool {
		result, ok := known[text]
		if !ok {
			result = test(text)
			known[text] = result
		}
		return result
	}
}
