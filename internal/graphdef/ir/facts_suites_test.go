package ir_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/testkit/sharedtest"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// recording is a graph with what TensorFlow computed from it.
type recording struct {
	Name    string
	Graph   []byte
	Feeds   map[string]array
	Fetches []string
	Outputs []array
}

// array is a NumPy array. Data is its bytes, or a list of strings.
type array struct {
	DType string
	Shape []int64
	Data  json.RawMessage
}

func (a array) tensor(t *testing.T) *tfpb.TensorProto {
	t.Helper()
	names := strings.NewReplacer("float16", "half", "float32", "float", "float64", "double")
	dtype, _ := registry.ParseDataType(names.Replace(a.DType))
	pb := &tfpb.TensorProto{Dtype: tfpb.DataType(dtype), TensorShape: new(tfpb.TensorShapeProto)}
	for _, size := range a.Shape {
		pb.TensorShape.Dim = append(pb.TensorShape.Dim, &tfpb.TensorShapeProto_Dim{Size: size})
	}
	var into any = &pb.TensorContent
	if a.DType == "string" {
		into = &pb.StringVal
	}
	if err := json.Unmarshal(a.Data, into); err != nil {
		t.Fatal(err)
	}
	return pb
}

func readRecordings(t *testing.T, path string) (all []recording) {
	t.Helper()
	packed, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	lines, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	for decoder := json.NewDecoder(lines); decoder.More(); {
		var r recording
		if err := decoder.Decode(&r); err != nil {
			t.Fatal(err)
		}
		all = append(all, r)
	}
	return all
}

// view opens the graph. With its feeds made constants, far more can be inferred,
// and so be wrong.
func (r recording) view(t *testing.T, release *registry.Registry, constantFeeds bool) *ir.Scope {
	t.Helper()
	m, err := graph.Read(r.Name, bytes.NewReader(r.Graph))
	if err != nil {
		t.Fatal(err)
	}
	g, fed := m.Graphs[0], map[ir.Input]bool{}
	for name, value := range r.Feeds {
		in := g.Main.ParseInput(name)
		at := slices.IndexFunc(g.Main.Nodes, func(n *graph.Node) bool { return n.Name == in.Node })
		if n := g.Main.Nodes[at]; constantFeeds && n.Op == "Placeholder" {
			tensor := attrvalue.Wrap(&tfpb.AttrValue{Value: &tfpb.AttrValue_Tensor{Tensor: value.tensor(t)}})
			g.Main.Nodes[at] = &graph.Node{Name: n.Name, Op: "Const", Attrs: attrvalue.With(n.Attrs, "value", tensor)}
		} else {
			fed[ir.Input{Node: in.Node, Index: in.Index}] = true
		}
	}
	ir.Expose(g.Main, ir.Exposure{Fed: fed})
	return g.View(ir.Env{Define: definedBy(release)}).Main
}

func definedBy(release *registry.Registry) func(*ir.Node) []*registry.Op {
	return func(n *ir.Node) []*registry.Op {
		if def := release.Op(n.Op); def != nil {
			return []*registry.Op{def}
		}
		return nil
	}
}

// contradiction says how a tensor disproves a fact, or is "".
func contradiction(f, actual infer.Fact) string {
	// NumPy has no quantized dtypes, and gives their integers.
	if f.DType != 0 && strings.TrimPrefix(f.DType.String(), "q") != actual.DType.String() || f.Contradicts(actual.Shape) {
		return fmt.Sprintf("inferred %s, but it is %s", f, actual)
	}
	if !actual.IsConstant() {
		return ""
	}
	for i, e := range f.Elements {
		if want := actual.Elements[i]; e.Kind != infer.NotKnown && e != want && (e.Kind != infer.Float || !math.IsNaN(e.Float()) || !math.IsNaN(want.Float())) {
			return fmt.Sprintf("inferred %v, but it is %v", f.Elements, actual.Elements)
		}
	}
	for _, name := range []string{"nan", "inf", "negative", "zero"} {
		if special, _ := infer.ParseSpecial(name); actual.MayHold(special) && !f.MayHold(special) {
			return "it holds " + name
		}
	}
	return ""
}

func TestNoFactContradictsWhatTensorFlowComputed(t *testing.T) {
	suites := map[string]string{}
	for _, name := range []string{"tests-2.22.0", "tests-1.15.5", "corners-1.10.1", "corners-1.14.0", "corners-2.4.4", "corners-2.19.1"} {
		suites[name] = sharedtest.Path(t, "suites", name+".jsonl.gz")
	}
	for _, name := range slices.Sorted(maps.Keys(suites)) {
		t.Run(name, func(t *testing.T) {
			_, version, _ := strings.Cut(name, "-")
			release, err := history.Load(version)
			if err != nil {
				t.Fatal(err)
			}
			var outputs, ranked, sized int
			for _, r := range readRecordings(t, suites[name]) {
				for _, constantFeeds := range []bool{false, true} {
					main := r.view(t, release, constantFeeds)
					for i, fetch := range r.Fetches {
						v := main.Resolve(fetch)
						f := main.Fact(v)
						if why := contradiction(f, infer.Constant(r.Outputs[i].tensor(t))); why != "" {
							t.Errorf("%s: %s (%s): %s", r.Name, fetch, main.Node(v.Node).Op, why)
						}
						if !constantFeeds {
							outputs, ranked, sized = outputs+1, ranked+count(f.Ranked), sized+count(f.Size() != infer.Unknown)
						}
					}
				}
			}
			t.Logf("%d outputs: the rank of %d and the whole shape of %d are known", outputs, ranked, sized)
			if ranked*100 < outputs*75 {
				t.Errorf("the rank is known for only %d of %d outputs", ranked, outputs)
			}
		})
	}
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
