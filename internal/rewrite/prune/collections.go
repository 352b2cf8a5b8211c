package prune

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// Importing a MetaGraph looks up every name in its collections, so an entry
// either keeps all that it names or goes.

var variableCollections = []string{"variables", "trainable_variables", "local_variables", "model_variables", "moving_average_variables", "global_step"}

// completeEntries adds what the entries of reached variables, loops and
// branches name beside them. An initializer can reach more of each.
func completeEntries(b *tfpb.MetaGraphDef, r *ir.Reach) {
	for size := -1; size != len(r.IDs()); {
		size = len(r.IDs())
		for _, key := range variableCollections {
			for _, wire := range b.GetCollectionDef()[key].GetBytesList().GetValue() {
				if v := new(tfpb.VariableDef); proto.Unmarshal(wire, v) == nil && r.HasName(v.GetVariableName()) {
					r.AddNames(v.GetInitializerName(), v.GetSnapshotName(), v.GetInitialValueName())
				}
			}
		}
		for key, collection := range b.GetCollectionDef() {
			for _, wire := range collection.GetBytesList().GetValue() {
				if c := contextOf(key, wire); c != nil {
					complete(c, r)
				}
			}
		}
	}
}

// trimCollections takes out what names a node that is not reached.
func trimCollections(b *tfpb.MetaGraphDef, r *ir.Reach) {
	gone := r.Lacks
	maps.DeleteFunc(b.GetCollectionDef(), func(key string, c *tfpb.CollectionDef) bool {
		if list := c.GetNodeList(); len(list.GetValue()) > 0 {
			list.Value = slices.DeleteFunc(list.Value, gone)
			return len(list.Value) == 0
		}
		list := c.GetBytesList()
		if len(list.GetValue()) == 0 {
			return false
		}
		var kept [][]byte
		for _, wire := range list.Value {
			if c := contextOf(key, wire); c == nil && !mentions(wire, gone) {
				kept = append(kept, wire)
			} else if c != nil && trim(c, r) {
				wire, _ = proto.MarshalOptions{Deterministic: true}.Marshal(c) // It was read, so it can be written.
				kept = append(kept, wire)
			}
		}
		list.Value = kept
		return len(kept) == 0
	})
}

// mentions reports whether a message of any type has such a string as a field.
func mentions(message []byte, wanted func(string) bool) bool {
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return false
		}
		if text, n := protowire.ConsumeString(message[protowire.SizeTag(number):]); kind == protowire.BytesType && n > 0 && wanted(text) {
			return true
		}
		message = message[size:]
	}
	return false
}

// frame is what Python needs to build the gradient of a loop or branch: a
// CondContextDef or a WhileContextDef.
type frame interface {
	proto.Message
	GetPivotName() string
	GetValuesDef() *tfpb.ValuesDef
	GetNestedContexts() []*tfpb.ControlFlowContextDef
}

func contextOf(collection string, wire []byte) frame {
	var c frame
	switch collection {
	case "cond_context":
		c = new(tfpb.CondContextDef)
	case "while_context":
		c = new(tfpb.WhileContextDef)
	}
	if c == nil || proto.Unmarshal(wire, c) != nil {
		return nil
	}
	return c
}

func nested(c *tfpb.ControlFlowContextDef) frame {
	if loop := c.GetWhileCtxt(); loop != nil {
		return loop
	}
	return c.GetCondCtxt()
}

func complete(c frame, r *ir.Reach) {
	for _, inner := range c.GetNestedContexts() {
		complete(nested(inner), r)
	}
	if !slices.ContainsFunc(c.GetValuesDef().GetValues(), func(name string) bool {
		_, outside := c.GetValuesDef().GetExternalValues()[name]
		return !outside && r.HasName(name)
	}) {
		return
	}
	r.AddNames(c.GetPivotName())
	if loop, ok := c.(*tfpb.WhileContextDef); ok {
		r.AddNames(loop.GetPivotForPredName(), loop.GetPivotForBodyName(), loop.GetMaximumIterationsName())
	}
}

// trim reports whether anything is left of a context.
func trim(c frame, r *ir.Reach) bool {
	if !r.HasName(c.GetPivotName()) {
		return false
	}
	gone := func(name string) bool { return !r.HasName(name) }
	if values := c.GetValuesDef(); values != nil {
		// A value from outside whose way in has gone must not pass for one of the frame's own.
		values.Values = slices.DeleteFunc(values.Values, func(name string) bool {
			inside, outside := values.GetExternalValues()[name]
			return gone(name) || outside && gone(inside)
		})
		maps.DeleteFunc(values.ExternalValues, func(outside, inside string) bool { return gone(outside) || gone(inside) })
	}
	left := slices.DeleteFunc(c.GetNestedContexts(), func(inner *tfpb.ControlFlowContextDef) bool { return !trim(nested(inner), r) })
	switch c := c.(type) {
	case *tfpb.CondContextDef:
		c.NestedContexts = left
	case *tfpb.WhileContextDef:
		c.NestedContexts = left
		c.LoopExitNames, c.LoopEnterNames = slices.DeleteFunc(c.LoopExitNames, gone), slices.DeleteFunc(c.LoopEnterNames, gone)
	}
	return true
}
