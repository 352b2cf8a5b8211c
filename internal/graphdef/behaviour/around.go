package behaviour

import (
	"fmt"

	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
)

// Around answers a condition's questions about the tensors that a pattern names.
// All but NodeOf look past the nodes that the optimizer removes.
type Around interface {
	// NodeOf returns the node that gives a tensor.
	NodeOf(rulelang.Tensor) *rulelang.Node
	// IsLaterOutput reports whether a tensor is not its node's first output.
	IsLaterOutput(rulelang.Tensor) bool
	// IsFixed reports whether a tensor follows from constants alone.
	IsFixed(rulelang.Tensor) bool
	// ShareNode reports whether two tensors are one, and whether they are two outputs of one node.
	ShareNode(a, b rulelang.Tensor) (same, other bool)
}

var aroundWords = map[string]func(Around, []rulelang.Value) (rulelang.Value, error){
	"attr_of": rulelang.TwoArgs("a tensor and a name", func(a Around, t rulelang.Tensor, name rulelang.Text) (rulelang.Value, error) {
		if v, ok := a.NodeOf(t).AttrValue(string(name)); ok {
			return v, nil
		}
		return nil, fmt.Errorf("the node has no attr %s", name)
	}),
	"is_later_output": rulelang.OneArg("a tensor", func(a Around, t rulelang.Tensor) (rulelang.Value, error) {
		return rulelang.Bool(a.IsLaterOutput(t)), nil
	}),
	"is_fixed": rulelang.OneArg("a tensor", func(a Around, t rulelang.Tensor) (rulelang.Value, error) {
		return rulelang.Bool(a.IsFixed(t)), nil
	}),
	"same_tensor": rulelang.TwoArgs("two tensors", func(a Around, x, y rulelang.Tensor) (rulelang.Value, error) {
		same, _ := a.ShareNode(x, y)
		return rulelang.Bool(same), nil
	}),
	"other_output": rulelang.TwoArgs("two tensors", func(a Around, x, y rulelang.Tensor) (rulelang.Value, error) {
		_, other := a.ShareNode(x, y)
		return rulelang.Bool(other), nil
	}),
}
