package serve

import (
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/rewrite/flatten"
	"github.com/opcompat/opcompat/internal/rewrite/prune"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

const (
	// hubDefault is the signature that a Hub module is called by.
	hubDefault    = "default"
	predictMethod = "tensorflow/serving/predict"
)

// DefaultOf returns the one among a model's signatures that a caller gets who names none.
func DefaultOf(m *graph.Model, keys []string) (string, error) {
	switch {
	case slices.Contains(keys, loader.DefaultSignature):
		return loader.DefaultSignature, nil
	case slices.Contains(keys, hubDefault):
		return hubDefault, nil
	case len(keys) == 1:
		return keys[0], nil
	case len(keys) == 0:
		return "", inputerr.At(m.Path, 0, "the model has no signature to tell what its outputs are").
			Try("Name the tensors that you need with --outputs. To see the likely ones, run: opcompat inspect %s", words.Shell(m.Path))
	}
	return "", inputerr.At(m.Path, 0, "the model has %d signatures, and none is %s", len(keys), loader.DefaultSignature).
		Try("Choose with --signature: %s.", prune.Quoted(keys))
}

// Tensors returns the tensors of some items of the form [KEY=]TENSOR.
func Tensors(items []string) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item[strings.IndexByte(item, '=')+1:]
	}
	return names
}

// newSignature returns the one that --outputs and --feed describe, and the inputs
// that keep their defaults.
func newSignature(m *graph.Model, main *ir.Scope, outputs, feeds []string) (_ *tfpb.SignatureDef, defaulted []string, err error) {
	s := &tfpb.SignatureDef{MethodName: predictMethod}
	fed := map[ir.Value]bool{}
	for _, name := range Tensors(feeds) {
		fed[main.Resolve(name)] = true
	}
	var unfed []string
	for _, id := range upstream(main, Tensors(outputs), fed).ids {
		switch n := main.Node(id); n.Op {
		case "Placeholder", "PlaceholderV2":
			unfed = append(unfed, n.Name)
		case "PlaceholderWithDefault":
			defaulted = append(defaulted, n.Name)
		}
	}
	if len(feeds) == 0 {
		feeds = unfed
	} else if unfed != nil {
		return nil, nil, inputerr.At(m.Path, 0, "the outputs also need the placeholder %s", words.Few(unfed, 5)).Try("Add each to --feed.")
	}
	if s.Inputs, err = tensorInfos(m, main, feeds, "--feed"); err == nil {
		s.Outputs, err = tensorInfos(m, main, outputs, "--outputs")
	}
	return s, defaulted, err
}

func tensorInfos(m *graph.Model, main *ir.Scope, items []string, flag string) (map[string]*tfpb.TensorInfo, error) {
	infos, seen := map[string]*tfpb.TensorInfo{}, map[ir.Value]bool{}
	for i, name := range Tensors(items) {
		v := main.Resolve(name)
		dtype, _ := main.Type(v)
		fail := func(format string, args ...any) *inputerr.Error {
			return inputerr.At(m.Path, 0, flag+": "+format, args...)
		}
		switch {
		case v == ir.NoValue:
			return nil, fail("the main graph has no tensor %q", name).Try("To see its likely inputs and outputs, run: opcompat inspect %s", words.Shell(m.Path))
		case dtype == 0 && main.Graph.Form(main.Node(v.Node)).Def == nil:
			return nil, fail("the dtype of %q is not known, as nothing defines the op %s", name, main.Node(v.Node).Op).Try("Pass its library's ops with --extra-ops.")
		case dtype == 0:
			return nil, fail("the %s %s has no output %d", main.Node(v.Node).Op, main.Name(v.Node), v.Index).Try("A signature takes tensors, and no op without a result.")
		case dtype == registry.DataType(tfpb.DataType_DT_RESOURCE):
			return nil, fail("%q is a handle, which no request can carry", name).Try("Name the tensor that is read from it.")
		}
		key := main.Name(v.Node)
		if items[i] != name {
			key = strings.TrimSuffix(items[i], "="+name)
		}
		switch {
		case key == "":
			return nil, fail("%q has an empty key", items[i]).Try("Write KEY=TENSOR, or the tensor alone.")
		case infos[key] != nil:
			return nil, fail("two tensors have the key %q", key).Try("Give each its own, as KEY=TENSOR.")
		case seen[v] && flag == "--feed":
			return nil, fail("%q is there twice", name).Try("Give each tensor one key.")
		}
		seen[v] = true
		infos[key] = &tfpb.TensorInfo{
			Encoding: &tfpb.TensorInfo_Name{Name: main.Name(v.Node) + ":" + strconv.Itoa(v.Index)}, Dtype: tfpb.DataType(dtype),
			TensorShape: attrvalue.Unwrap(flatten.ShapeValue(main.Fact(v).Shape)).GetShape(),
		}
	}
	return infos, nil
}

// nodeSet has its members in the order in which they were found.
type nodeSet struct {
	ids []ir.ID
	has map[ir.ID]bool
}

// upstream returns the nodes that run when the named ones do, and some tensors are fed.
func upstream(main *ir.Scope, names []string, fed map[ir.Value]bool) nodeSet {
	found := nodeSet{has: map[ir.ID]bool{}}
	follow := func(names []string) {
		for _, name := range names {
			// A Session takes a fed node with one output for done.
			id, in := main.Producer(name, ir.None)
			if id.IsNode() && !found.has[id] && (!fed[ir.Value{Node: id, Index: in.Index}] || in.Control && main.Graph.Form(main.Node(id)).Outputs.Len() > 1) {
				found.has[id], found.ids = true, append(found.ids, id)
			}
		}
	}
	follow(names)
	for i := 0; i < len(found.ids); i++ {
		follow(main.Node(found.ids[i]).Inputs)
	}
	return found
}

// CutAtInputs makes a placeholder of each tensor that all of the signatures feed,
// so that what computes it is needed no longer: in a training graph, a queue or a
// dataset. Unless always, it leaves those whose computing has no side effects.
func CutAtInputs(l *loader.Model, signatures []graph.Signature, always bool) {
	main := l.Main
	feeders, shapes := map[ir.Value]int{}, map[ir.Value]registry.Value{}
	names := l.Roots()
	for _, s := range signatures {
		own := map[ir.Value]bool{}
		for _, input := range s.Inputs {
			for _, name := range input.Names {
				if v := main.Resolve(name); v != ir.NoValue && !own[v] {
					if own[v], feeders[v] = true, feeders[v]+1; len(input.Names) == 1 {
						shapes[v] = input.Shape
					}
				}
			}
		}
		for _, output := range s.Outputs {
			names = append(names, output.Names...)
		}
	}
	fed, nodes := map[ir.Value]bool{}, []ir.ID(nil)
	for v, count := range feeders {
		if fed[v] = count == len(signatures); fed[v] && !strings.HasPrefix(main.Node(v.Node).Op, "Placeholder") {
			nodes = append(nodes, v.Node)
		}
	}
	if nodes == nil {
		return
	}
	// Loading feeds none of them.
	running, loading := upstream(main, names, fed), main.ReachNames(l.Meant().Names()...)
	var causes []ir.ID
	for id, effects := ir.ID(0), flatten.NewEffects(main.Graph); int(id) < main.Len() && !always; id++ {
		if effects.Of(main.Node(id)) {
			causes = append(causes, id)
		}
	}
	afterEffect := main.Downstream(causes)
	for _, id := range slices.Compact(slices.Sorted(slices.Values(nodes))) {
		if !running.has[id] && !loading.Has(id) && !loader.IsVariable(main.Node(id)) && (always || afterEffect[id]) {
			cut(main, id, fed, shapes)
		}
	}
	l.Forget()
}

// cut keeps the name of each fed output, which may be any of several.
func cut(main *ir.Scope, id ir.ID, fed map[ir.Value]bool, shapes map[ir.Value]registry.Value) {
	outputs := main.Graph.Form(main.Node(id)).Outputs.Len()
	var placeholders []ir.Value
	types := new(tfpb.AttrValue_ListValue)
	for i := range outputs {
		v := ir.Value{Node: id, Index: i}
		dtype, _ := main.Type(v)
		shape := shapes[v]
		if !shape.IsSet() || !fed[v] {
			shape = attrvalue.Shape(&tfpb.TensorShapeProto{UnknownRank: true})
		}
		attrs := registry.NodeAttrs{{Name: "dtype", Value: attrvalue.Type(dtype)}, {Name: "shape", Value: shape}}
		if outputs == 1 {
			main.Become(id, "Placeholder", attrs, nil)
			return
		}
		placeholders = append(placeholders, ir.Value{Node: main.Emit(main.Name(id)+"/fed_"+strconv.Itoa(i), "Placeholder", attrs, nil)})
		types.Type = append(types.Type, tfpb.DataType(dtype))
	}
	if outputs > 1 {
		main.Become(id, "IdentityN", attrvalue.With(nil, "T", attrvalue.List(types)), placeholders)
	}
}
