package ir

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/prototext"

	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// A model may record the shapes that its writer knew, which include what only
// the Python code said. No kernel checks them, and a tool that edits a graph can
// leave them behind. So they only fill gaps, and once one is found to be wrong,
// none counts in what is computed from there.

// trusting adds what is recorded to a cell.
func (g *Graph) trusting(c cell, recorded []infer.Fact) cell {
	if g.IgnoreRecordedShapes || c.stale || len(recorded) == 0 {
		return c
	}
	facts := make([]infer.Fact, max(len(c.facts), len(recorded)))
	for i := range facts {
		inferred, claim := infer.At(c.facts, i), infer.At(recorded, i)
		if inferred.Contradicts(claim.Shape) {
			c.stale = true
			return c
		}
		facts[i] = inferred.Refined(claim)
	}
	if !slices.EqualFunc(facts, c.facts, infer.Fact.Equal) {
		c.facts = facts
	}
	return c
}

// recorded returns what a node's attrs say of its outputs.
func (s *Scope) recorded(n *Node) []infer.Fact {
	list := n.Attrs.Get("_output_shapes")
	if _, isCall := s.Graph.callOf(n); isCall && list.Len() == 0 {
		list = n.Attrs.Get("output_shapes")
	}
	held := heldFacts(n.Attrs.Get("_handle_dtypes"), n.Attrs.Get("_handle_shapes"))
	if list.Len() == 0 && held == nil {
		return nil
	}
	outputs, shapes := s.Graph.Form(n), infer.Shapes(list)
	if outputs.Def != nil && len(shapes) != outputs.Outputs.Len() {
		shapes = nil
	}
	// The shape functions of batch norm describe statistics that the kernels may
	// not return.
	if strings.HasPrefix(n.Op, "FusedBatchNorm") {
		shapes = shapes[:min(1, len(shapes))]
	}
	facts := make([]infer.Fact, max(1, len(shapes)))
	for i, shape := range shapes {
		port, _ := outputs.Outputs.At(i)
		facts[i] = claim(port.Type, shape)
	}
	if facts[0].Handle == nil && n.Op == "Placeholder" && n.Attrs.Get("dtype").DataType() == resource {
		facts[0].Handle = held
	}
	return facts
}

const resource = registry.DataType(tfpb.DataType_DT_RESOURCE)

// claim leaves out a resource's shape: some writers put its variable's there.
func claim(dtype registry.DataType, shape infer.Shape) infer.Fact {
	if dtype == resource || dtype.IsRef() {
		return infer.Fact{}
	}
	return infer.Fact{DType: dtype, Shape: shape}
}

// declared returns what a function says of each of its args.
func (s *Scope) declared() []infer.Fact {
	args, header := s.Body.Signature.Inputs, Header(s.Body)
	all := infer.Shapes(attrvalue.Wrap(header.GetAttr()["_input_shapes"]))
	facts := make([]infer.Fact, len(args))
	for i, arg := range args {
		attr := func(name string) registry.Value {
			return attrvalue.Wrap(header.GetArgAttr()[uint32(i)].GetAttr()[name])
		}
		if own := infer.Shapes(attr("_output_shapes")); len(own) == 1 {
			facts[i] = claim(arg.Type, own[0])
		} else if len(all) == len(args) {
			facts[i] = claim(arg.Type, all[i])
		}
		if arg.Type == resource {
			if facts[i].Handle = s.Graph.handleData(arg.HandleData); facts[i].Handle == nil {
				facts[i].Handle = heldFacts(attr("_handle_dtypes"), attr("_handle_shapes"))
			}
		}
	}
	return facts
}

// heldFacts and handleData take only a variable's one entry. Other resources
// have theirs in an order that is each op's own.
func heldFacts(dtypes, shapes registry.Value) []infer.Fact {
	if dtypes.Len() != 1 || shapes.Len() != 1 || shapes.Type() != registry.ShapeAttr.List() {
		return nil
	}
	return []infer.Fact{{Shape: infer.Shapes(shapes)[0]}}
}

// handleData parses each text once, since a variable is an arg of many functions.
func (g *Graph) handleData(text string) []infer.Fact {
	facts, ok := g.handles[text]
	if !ok {
		facts = parseHandleData(text)
		g.handles[text] = facts
	}
	return facts
}

func parseHandleData(text string) []infer.Fact {
	var arg tfpb.OpDef_ArgDef
	if text == "" || prototext.Unmarshal([]byte(text), &arg) != nil || len(arg.GetHandleData()) != 1 {
		return nil
	}
	held := arg.GetHandleData()[0]
	return []infer.Fact{{DType: registry.DataType(held.GetDtype()), Shape: infer.ShapeOf(held.GetShape())}}
}

func hasList(args []registry.Arg) bool {
	return slices.ContainsFunc(args, func(arg registry.Arg) bool { return arg.IsList() })
}
