package verify

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/rewrite/flatten"
	"github.com/opcompat/opcompat/registry"
)

// weight is a constant or a variable.
type weight struct {
	*ir.Node
	// function is "" in the main graph, and path is its name once calls are inlined.
	function, path string
}

// keys returns the names by which the other model may have the same weight. A
// frozen graph and another export keep its path, and a migration its function.
func (w weight) keys() [2]string { return [2]string{" " + w.path, w.function + " " + w.Name} }

// weights lists those on the way to some tensors, in the order in which they
// are used. It looks into each function once.
func (s *side) weights(tensors []string) (found []weight) {
	seen := map[*ir.Scope]bool{}
	var visit func(scope *ir.Scope, roots []string, prefix string)
	visit = func(scope *ir.Scope, roots []string, prefix string) {
		for _, id := range inOrder(scope, roots) {
			n := scope.Node(id)
			dtype := n.Attrs.Get("dtype").DataType().String()
			if slices.Contains([]string{"Const", "Variable", "VariableV2", "VarHandleOp"}, n.Op) && dtype != "variant" && dtype != "resource" {
				found = append(found, weight{n, scope.Body.Name(), prefix + n.Name})
			}
			callees := scope.Graph.Callees(n)
			if len(callees) == 0 {
				continue
			}
			parts := flatten.Parts(scope.Graph, &ir.Node{Name: prefix + n.Name, Op: n.Op, Attrs: n.Attrs})
			for i, f := range callees { // Such as the function of a dataset, which is never inlined.
				parts = append(parts, flatten.Part{Function: f.Body.Name(), Prefix: fmt.Sprintf("%.1024s/%d", prefix+n.Name, i)})
			}
			for _, part := range parts {
				if f := scope.Graph.Function(part.Function); f != nil && !seen[f] {
					seen[f] = true
					visit(f, slices.Concat(slices.Sorted(maps.Values(f.Body.Ret)), slices.Sorted(maps.Values(f.Body.ControlRet))), part.Prefix+"/")
				}
			}
		}
	}
	visit(s.main, tensors, "")
	return found
}

// firstWeight returns the first of the weights that both models have to differ.
func (v *verifier) firstWeight(ctx context.Context, oldTensors, newTensors []string, outputsDiffer bool) (*Difference, error) {
	others := map[string]weight{}
	for _, w := range v.new.weights(newTensors) {
		for _, key := range w.keys() {
			others[key] = w
		}
	}
	var old, now []weight
	for _, w := range v.old.weights(oldTensors) {
		if other := cmp.Or(others[w.keys()[0]], others[w.keys()[1]]); other.Node != nil && !v.sameConstant(w, other) {
			old, now = append(old, w), append(now, other)
		}
	}
	if len(old) == 0 {
		return nil, nil
	}
	oldFetches, oldErr := v.old.expose(ctx, old)
	newFetches, newErr := v.new.expose(ctx, now)
	if err := cmp.Or(oldErr, newErr); err != nil {
		return nil, err
	}
	pairs := make([]pair, len(old))
	for i := range pairs {
		pairs[i] = pair{oldFetches[i], newFetches[i]}
	}
	unequal, err := v.keep(ctx, pairs, nil, nil)
	oneByOne := isRefusal(err)
	for i, p := range pairs {
		if oneByOne { // A variable that the old model never gives a value has none to keep.
			if unequal, err = v.keep(ctx, pairs[i:i+1], nil, nil); isRefusal(err) && unequal == nil {
				continue
			}
		}
		if err != nil {
			return nil, err
		}
		if !unequal[p] {
			continue
		}
		before, after, err := v.get(ctx, p)
		if err != nil {
			return nil, err
		}
		// Two exports may give one name to different shapes and axes, and compute the same.
		const mostAxes = 16
		alike := before.Type == after.Type && slices.Equal(before.Shape, after.Shape) && (before.Floats.Len() > 0 || before.Len() > mostAxes || old[i].Op != "Const")
		if how, _ := compare(before, after, v.Tolerance, 0); how != "" && (alike || outputsDiffer) {
			return &Difference{Function: old[i].function, Node: old[i].Name, Op: old[i].Op, Path: old[i].path, Weight: true, How: how}, nil
		}
	}
	return nil, nil
}

// sameConstant reports whether the two files spell a constant alike, so that
// TensorFlow need not be asked.
func (v *verifier) sameConstant(old, now weight) bool {
	const mostHeld = 1 << 24 // elements
	a, b := old.Attrs.Get("value"), now.Attrs.Get("value")
	if size := infer.ShapeOf(attrvalue.Unwrap(a).GetTensor().GetTensorShape()).Size(); old.Op != "Const" || now.Op != "Const" || size > mostHeld {
		return false
	}
	a, errA := v.old.model.Load(a)
	b, errB := v.new.model.Load(b)
	return errA == nil && errB == nil && bytes.Equal(a.Encode(), b.Encode())
}

// expose loads the model afresh, with a tensor that a Session can fetch for each weight.
func (s *side) expose(ctx context.Context, weights []weight) (fetches []string, err error) {
	main := s.view().Main
	add := func(op string, attrs registry.NodeAttrs, inputs ...string) string {
		name := main.Fresh(fmt.Sprint("opcompat_weight_", main.Len()))
		main.Add(&ir.Node{Name: name, Op: op, Attrs: attrs, Inputs: inputs})
		return name
	}
	for _, w := range weights {
		name := w.Name
		if w.function != "" || len(w.Inputs) > 0 { // It may lie in a loop or a branch.
			name = add(w.Op, slices.DeleteFunc(slices.Clone(w.Attrs), func(a registry.NodeAttr) bool { return strings.HasPrefix(a.Name, "_") }))
		}
		if w.Op == "VarHandleOp" {
			name = add("ReadVariableOp", registry.NodeAttrs{{Name: "dtype", Value: w.Attrs.Get("dtype")}}, name)
		}
		fetches = append(fetches, name+":0")
	}
	if main.Len() == s.main.Len() {
		return fetches, s.loadAnywhere(ctx)
	}
	return fetches, s.loadWith(ctx, main.Body.Nodes)
}
