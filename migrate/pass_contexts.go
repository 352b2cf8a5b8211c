package migrate

import (
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/wire/pbtext"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

var extendContext = &Rule{ID: "extend-control-context",
	Doc: "Lists new nodes in the while_context and cond_context of the node that they replace, so that an imported MetaGraph still trains."}

// extendContexts keeps true the collections from which Python learns the loop or
// branch of each node. It builds no gradient across a node that is in none.
func extendContexts(u *unit) error {
	if u.model.Kind == graph.GraphDef || !u.view.Main.HasFrames() {
		return nil
	}
	made := madeFor(u.view.Main)
	loading, err := u.model.Loading(u.graph, u.view)
	if err != nil || len(made) == 0 {
		return err
	}
	added := 0
	for key, kind := range map[string]proto.Message{"while_context": new(tfpb.WhileContextDef), "cond_context": new(tfpb.CondContextDef)} {
		contexts := loading.Bindings.GetCollectionDef()[key].GetBytesList().GetValue()
		for i, wire := range contexts {
			if proto.Unmarshal(wire, kind) != nil {
				continue // Python passes over such an entry too.
			}
			before := added
			pbtext.Walk(kind.ProtoReflect(), func(_ protoreflect.FieldDescriptor, part protoreflect.Message) bool {
				if values, ok := part.Interface().(*tfpb.ValuesDef); ok {
					added += extend(values, made)
				}
				return true
			})
			if added > before {
				if contexts[i], err = (proto.MarshalOptions{Deterministic: true}).Marshal(kind); err != nil {
					return err
				}
			}
		}
	}
	if u.log.count(extendContext, added); added == 0 {
		return nil
	}
	return u.model.StoreBindings(u.graph, loading.Bindings)
}

// madeFor returns the tensors of the new nodes, by the old node after which each
// is named.
func madeFor(s *ir.Scope) map[string][]string {
	isOld := func(n *ir.Node) bool {
		read, _ := ir.Origin(n)
		return read != nil
	}
	made := map[string][]string{}
	for _, n := range s.Body.Nodes {
		for owner := n.Name; !isOld(n) && strings.Contains(owner, "/"); {
			owner = owner[:strings.LastIndexByte(owner, '/')]
			if old := s.Node(s.Find(owner)); old != nil && isOld(old) {
				for i := range min(s.Graph.Form(n).Outputs.Len(), maxPorts) {
					made[owner] = append(made[owner], n.Name+":"+strconv.Itoa(i))
				}
				break
			}
		}
	}
	return made
}

// extend adds to a context's values what was made for them, and returns how many.
// An external value is listed there too, and lies outside.
func extend(def *tfpb.ValuesDef, made map[string][]string) int {
	listed, done := len(def.GetValues()), map[string]bool{}
	for _, value := range def.GetValues()[:listed] {
		owner, _, _ := strings.Cut(value, ":")
		if _, external := def.GetExternalValues()[value]; !external && !done[owner] {
			def.Values, done[owner] = append(def.Values, made[owner]...), true
		}
	}
	slices.Sort(def.Values[listed:])
	return len(def.GetValues()) - listed
}
