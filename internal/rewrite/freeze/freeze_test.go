package freeze_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/wire/tensor"

	"github.com/syndtr/goleveldb/leveldb/table"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/graphdef/checkpoint"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/rewrite/freeze"
	"github.com/opcompat/opcompat/internal/rewrite/prune"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// The models in testdata are those of scripts/prove/whole_cases.py, whose results
// whole_models.py beside it runs in TensorFlow.

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// frozen is a result, as it is read back.
type frozen struct {
	freeze.Result
	*graph.Model
}

func try(t *testing.T, path string, selection prune.Selection, checkpoint string) (frozen, error) {
	t.Helper()
	m, newest := must(graph.Open(path)), must(history.Load("2.22.0"))
	defer func() { _ = m.Close() }()
	m.Checkpoint = cmp.Or(checkpoint, m.Checkpoint)
	g, err := selection.One(m)
	if err == nil {
		selection, err = freeze.Choose(m, g, selection)
	}
	if err != nil {
		return frozen{}, err
	}
	view := g.View(ir.Env{Define: func(n *ir.Node) []*registry.Op { return []*registry.Op{newest.Op(n.Op)} }})
	result, err := freeze.Graph(t.Context(), m, g, view, selection)
	if err != nil || len(result.Faults) > 0 {
		return frozen{Result: result}, err
	}
	m.Kind, m.Graphs = graph.GraphDef, []*graph.Graph{g}
	var wire bytes.Buffer
	if err := m.Write(t.Context(), &wire, graph.Binary); err != nil {
		return frozen{}, err
	}
	f := frozen{result, must(graph.Read("frozen", &wire))}
	if findings := graph.Validate(f.Model, newest, graph.ValidateOptions{}); !graph.Valid(findings) || len(f.Graphs[0].Functions) > 0 {
		t.Errorf("%s: %d functions, and %+v", path, len(f.Graphs[0].Functions), findings)
	}
	return f, nil
}

func run(t *testing.T, path string, selection prune.Selection) frozen {
	t.Helper()
	f, err := try(t, path, selection, "")
	if err != nil || len(f.Faults) > 0 {
		t.Fatalf("%s: %v %+v", path, err, f.Faults)
	}
	return f
}

func (f frozen) nodes(op string) []*graph.Node {
	return slices.DeleteFunc(slices.Clone(f.Graphs[0].Main.Nodes), func(n *graph.Node) bool { return !strings.Contains(n.Op, op) })
}

// constant returns the value of the first Const whose name ends so.
func (f frozen) constant(suffix string) *tfpb.TensorProto {
	for _, n := range f.nodes("Const") {
		if strings.HasSuffix(n.Name, suffix) {
			return attrvalue.Unwrap(must(f.Load(n.Attrs.Get("value")))).GetTensor()
		}
	}
	return nil
}

func saved(model, key, slice string) []byte {
	var content bytes.Buffer
	must(must(must(checkpoint.Open(model+"/variables/variables")).Tensor(key, slice)).WriteTo(&content))
	return content.Bytes()
}

func signature(key string) prune.Selection { return prune.Selection{Signatures: []string{key}} }

func copyOf(t *testing.T, model string) string {
	folder := t.TempDir()
	check(t, os.CopyFS(folder, os.DirFS("testdata/"+model)))
	return folder
}

func TestVariablesInBranchesAndLoops(t *testing.T) {
	f := run(t, "testdata/control", prune.Selection{})
	if f.Variables != 3 || len(f.nodes("Var"))+len(f.nodes("Resource")) > 0 || f.Initializer != "" || len(f.nodes("Assert")) != 1 {
		t.Errorf("got %+v, with %d asserts", f.Result, len(f.nodes("Assert")))
	}
	for _, key := range []string{"w", "rows"} {
		want := saved("testdata/control", key+"/.ATTRIBUTES/VARIABLE_VALUE", "")
		if !slices.ContainsFunc(f.nodes("Const"), func(n *graph.Node) bool { return bytes.Equal(f.constant(n.Name).GetTensorContent(), want) }) {
			t.Errorf("no constant has the value of %s", key)
		}
	}
	if len(f.Inputs) != 2 || len(f.Outputs) != 5 || f.Outputs[4].Names[0] != "StatefulPartitionedCall:4" || f.nodes("IdentityN")[0].Name != "StatefulPartitionedCall" {
		t.Errorf("got %+v", f.Result)
	}
}

func TestTablesKeepAnInitializer(t *testing.T) {
	f := run(t, "testdata/tables", prune.Selection{})
	if f.Initializer != "init_all_tables" || f.Assets != 3 || len(f.Inputs) != 1 || len(f.nodes("HashTable")) != 4 || len(f.nodes("Restore"))+len(f.nodes("File")) > 0 {
		t.Errorf("got %+v, with %d tables", f.Result, len(f.nodes("HashTable")))
	}
	var columns []string
	for _, n := range f.nodes("InitializeTableV2") {
		keys, values := f.constant(n.Inputs[1]), f.constant(n.Inputs[2])
		columns = append(columns, fmt.Sprintf("%q %v %v", keys.GetStringVal(), values.GetInt64Val(), values.GetFloatVal()))
	}
	if slices.Sort(columns); !slices.Equal(columns, []string{`["a" "b" "c d"] [0 1 2] []`, `["a" "b" "c d"] [] [0.5 2 -1000]`}) {
		t.Errorf("got %q", columns)
	}
	if f := run(t, "testdata/tables", signature("spare")); len(f.nodes("HashTable")) != 1 || f.Assets != 0 || f.Initializer == "" {
		t.Errorf("got %+v, with %d tables", f.Result, len(f.nodes("HashTable")))
	}
}

func TestRefAndPartitionedVariables(t *testing.T) {
	f := run(t, "testdata/session", prune.Selection{})
	for name, want := range map[string][]byte{
		"rows/part_1": saved("testdata/session", "rows", "5 3 3,2:0,3"), "ref": saved("testdata/session", "ref", ""),
	} {
		if got := f.constant(name).GetTensorContent(); !bytes.Equal(got, want) {
			t.Errorf("%s is %x, want %x", name, got, want)
		}
	}
	if len(f.nodes("Var"))+len(f.nodes("Ref"))+len(f.nodes("Assign"))+len(f.nodes("Iterator")) > 0 || f.Initializer != "init_all_tables" {
		t.Errorf("got %+v", f.Result)
	}
}

// meta writes a MetaGraph whose variable v is restored from the tensor "float",
// and returns its path.
func meta(t *testing.T, dtype, shape, more string) string {
	text := strings.NewReplacer("DTYPE", dtype, "SHAPE", shape).Replace(`graph_def {
		node { name: "v" op: "VariableV2" attr { key: "dtype" value { type: DTYPE } } attr { key: "shape" value { shape { SHAPE } } } }
		node { name: "y" op: "Neg" input: "v" attr { key: "T" value { type: DTYPE } } }
		node { name: "key" op: "Const" attr { key: "dtype" value { type: DT_STRING } }
			attr { key: "value" value { tensor { dtype: DT_STRING tensor_shape { dim { size: 1 } } string_val: "float" } } } }
		node { name: "all" op: "Const" attr { key: "dtype" value { type: DT_STRING } }
			attr { key: "value" value { tensor { dtype: DT_STRING tensor_shape { dim { size: 1 } } } } } }
		node { name: "read" op: "RestoreV2" input: ["key", "key", "all"] attr { key: "dtypes" value { list { type: DTYPE } } } }
		node { name: "restore" op: "Assign" input: ["v", "read"] attr { key: "T" value { type: DTYPE } } }
		` + more + `} saver_def { restore_op_name: "restore" }`)
	folder := t.TempDir()
	check(t, os.CopyFS(folder, os.DirFS("../../graphdef/checkpoint/testdata")))
	check(t, os.WriteFile(filepath.Join(folder, "plain.meta"), []byte(text), 0o666))
	return filepath.Join(folder, "plain.meta")
}

var outputY = prune.Selection{Outputs: []string{"y"}}

func TestAMetaGraphWithItsCheckpoint(t *testing.T) {
	path := meta(t, "DT_FLOAT", "dim { size: 2 } dim { size: 3 }", "")
	want := must(binary.Append(nil, binary.LittleEndian, []float32{0, 1, 2, 3, 4, 5}))
	if f := run(t, path, outputY); !bytes.Equal(f.constant("v").GetTensorContent(), want) || len(f.nodes("")) != 2 || f.Outputs[0].Names[0] != "y:0" {
		t.Errorf("got %+v and %v", f.Result, f.constant("v"))
	}
	moved := filepath.Join(t.TempDir(), "graph.meta")
	check(t, os.Rename(path, moved))
	f, err := try(t, moved, outputY, strings.TrimSuffix(path, ".meta"))
	if err != nil || !bytes.Equal(f.constant("v").GetTensorContent(), want) {
		t.Errorf("got %+v, %v", f.Result, err)
	}
}

// withInitOp returns a MetaGraph whose init op is the node "main", and whose node
// "seven" is a constant.
func withInitOp(t *testing.T, nodes string) string {
	path := meta(t, "DT_FLOAT", "", `node { name: "seven" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } }
		attr { key: "value" value { tensor { dtype: DT_FLOAT tensor_shape { dim { size: 2 } dim { size: 3 } } float_val: 7 } } } }`+nodes)
	text := string(must(os.ReadFile(path))) + `collection_def { key: "saved_model_main_op" value { node_list { value: "main" } } }`
	check(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

const floats = ` attr { key: "T" value { type: DT_FLOAT } } }`

func TestTheInitOpChangesAVariable(t *testing.T) {
	for op, want := range map[string][]float32{"AssignAdd": {-7, -8, -9, -10, -11, -12}, "AssignSub": {7, 6, 5, 4, 3, 2}, "Assign": {-7, -7, -7, -7, -7, -7}} {
		// Its result has a use, as in tf.identity(v.assign_add(7)).
		f := run(t, withInitOp(t, `node { name: "update" op: "`+op+`" input: ["v", "seven"]`+floats+`node { name: "main" op: "Identity" input: "update"`+floats), outputY)
		value := f.constant("y") // It is folded.
		elements, _ := tensor.Elements(value, 6)
		for i, e := range elements {
			if got := math.Float32frombits(binary.LittleEndian.Uint32(e)); got != want[i] {
				t.Errorf("%s: element %d of y is %v, want %v", op, i, got, want[i])
			}
		}
		if len(elements) != 6 || f.Initializer != "" || len(f.nodes("Assign")) > 0 {
			t.Errorf("%s: got %+v and %v", op, f.Result, value)
		}
	}
}

func TestAHandleKeepsItsPlaceInAnIdentityN(t *testing.T) {
	path := meta(t, "DT_FLOAT", "", `
		node { name: "h" op: "VarHandleOp" attr { key: "dtype" value { type: DT_FLOAT } } attr { key: "shape" value { shape { unknown_rank: true } } } }
		node { name: "set" op: "AssignVariableOp" input: ["h", "read"] attr { key: "dtype" value { type: DT_FLOAT } } }
		node { name: "both" op: "IdentityN" input: ["key", "h"] attr { key: "T" value { list { type: [DT_STRING, DT_RESOURCE] } } } }
		node { name: "z" op: "ReadVariableOp" input: "both:1" attr { key: "dtype" value { type: DT_FLOAT } } }`)
	text := strings.Replace(string(must(os.ReadFile(path))), `restore_op_name: "restore"`, `restore_op_name: "set"`, 1)
	check(t, os.WriteFile(path, []byte(text), 0o666))
	both := run(t, path, prune.Selection{Outputs: []string{"z", "both:0"}}).nodes("IdentityN")
	if len(both) != 1 || both[0].Attrs.Get("T").String() != "[string, float]" {
		t.Errorf("got %v", both)
	}
}

func TestAWholeGraphDefHasItsLikelyEnds(t *testing.T) {
	f := run(t, "../../../testdata/model.pbtxt", prune.Selection{})
	if len(f.Inputs) != 1 || f.Inputs[0].Names[0] != "x:0" || len(f.Outputs) != 1 || f.Outputs[0].Names[0] != "y:0" {
		t.Errorf("got %+v", f.Result)
	}
}

// heavy returns a MetaGraph whose checkpoint is a sparse file of 2 GiB.
func heavy(t *testing.T) string {
	path := meta(t, "DT_FLOAT", "dim { size: 536870912 }", "")
	prefix := strings.TrimSuffix(path, ".meta")
	var entry tfpb.BundleEntryProto
	check(t, prototext.Unmarshal([]byte("dtype: DT_FLOAT shape { dim { size: 536870912 } } size: 2147483648"), &entry))
	var index bytes.Buffer
	w := table.NewWriter(&index, nil)
	check(t, w.Append(nil, must(proto.Marshal(&tfpb.BundleHeaderProto{NumShards: 1}))))
	check(t, w.Append([]byte("float"), must(proto.Marshal(&entry))))
	check(t, w.Close())
	check(t, os.WriteFile(prefix+".index", index.Bytes(), 0o666))
	check(t, os.Truncate(prefix+".data-00000-of-00001", 1<<31))
	return path
}

func TestRefusals(t *testing.T) {
	z := prune.Selection{Outputs: []string{"z"}}
	for _, c := range []struct {
		path      string
		selection prune.Selection
		want      string
	}{
		{"testdata/control", signature("train"), "it writes the variable"},
		{"testdata/control", prune.Selection{Outputs: []string{"Variable"}}, "a variable's handle"},
		{"testdata/tables", signature("path"), "the path of the asset words.txt"},
		{"testdata/session", prune.Selection{Outputs: []string{"y"}}, "it runs the function"},
		{meta(t, "DT_FLOAT", "", `node { name: "z" op: "AssignAdd" input: ["v", "y"]`+floats), z, "it writes the variable v"},
		{meta(t, "DT_FLOAT", "", `node { name: "z" op: "VariableV2" attr { key: "dtype" value { type: DT_FLOAT } } }`), z, "neither restores nor initializes"},
		{withInitOp(t, `node { name: "main" op: "Assign" input: ["v", "y2"]`+floats+`node { name: "y2" op: "Neg" input: "v"`+floats), outputY, "both reads this variable and changes it"},
		{withInitOp(t, `node { name: "main" op: "ScatterAdd" input: ["v", "seven", "seven"]`+floats), outputY, "with the ScatterAdd main"},
		{withInitOp(t, `node { name: "main" op: "Assign" input: ["s", "seven"]`+floats+`node { name: "s" op: "RefSwitch" input: ["v", "seven"]`+floats), outputY, "in a branch"},
		{withInitOp(t, `node { name: "main" op: "Assign" input: ["v", "r"]`+floats+`node { name: "r" op: "RandomShuffle" input: "seven"`+floats), outputY, "from the RandomShuffle r"},
		{heavy(t), outputY, "over 2 GiB"},
	} {
		if f, err := try(t, c.path, c.selection, ""); err != nil || len(f.Faults) != 1 || !strings.Contains(f.Faults[0].Reason, c.want) {
			t.Errorf("%s: got %+v, %v, want %q", c.path, f.Faults, err, c.want)
		}
	}
}

func TestErrors(t *testing.T) {
	changed := func(model, file string, change func([]byte) []byte) string {
		folder := copyOf(t, model)
		check(t, os.WriteFile(filepath.Join(folder, file), change(must(os.ReadFile(filepath.Join(folder, file)))), 0o666))
		return folder
	}
	noAsset := copyOf(t, "tables")
	check(t, os.Remove(noAsset+"/assets/words.txt"))
	for _, c := range []struct {
		path      string
		selection prune.Selection
		want      string
	}{
		{meta(t, "DT_FLOAT", "", ""), prune.Selection{}, "--outputs"},
		{meta(t, "DT_INT32", "", ""), outputY, "saved with this graph"},
		{meta(t, "DT_FLOAT", "dim { size: 6 }", ""), outputY, "saved with this graph"},
		{"testdata/control", signature("serve"), "It has serving_default, train."},
		{noAsset, prune.Selection{}, "asset of the model is missing"},
		{changed("tables", "assets/words.txt", func(b []byte) []byte { return append(b, "\n\nx"...) }), prune.Selection{}, "words.txt:4: a vocabulary cannot have an empty line"},
		{changed("tables", "assets/words.txt", func(b []byte) []byte { return append(b, '?') }), prune.Selection{}, `words.txt:3: "-1e3?" cannot be read as float`},
		{changed("control", "variables/variables.data-00000-of-00001", func(b []byte) []byte { b[100]++; return b }), prune.Selection{}, "do not match their checksum"},
	} {
		if _, err := try(t, c.path, c.selection, ""); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.path, err, c.want)
		}
	}
}
