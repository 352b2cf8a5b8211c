package proof

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/pbtext"
	"github.com/opcompat/opcompat/internal/wire/tensor"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// shownElements is the size of the largest constant that is spelt out.
const shownElements = 16

// entry is a line of a listing. Its name is what stands before " = ".
type entry struct{ name, text string }

// list spells out a binary GraphDef. A plain constant that is not among the
// known names was made by a rule, and is written where it is used.
func list(path string, known map[string]bool) ([]entry, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	def := new(tfpb.GraphDef)
	if err := proto.Unmarshal(data, def); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	entries := append([]entry{{"versions", pbtext.Line(def.GetVersions())}}, listNodes("", def.GetNode(), known)...)
	for _, f := range def.GetLibrary().GetFunction() {
		name, nodes := f.GetSignature().GetName(), f.GetNodeDef()
		f.NodeDef = nil
		entries = append(append(entries, entry{name + "()", pbtext.Line(f)}), listNodes(name+"() ", nodes, known)...)
	}
	for _, g := range def.GetLibrary().GetGradient() {
		entries = append(entries, entry{g.GetFunctionName() + "() gradient", g.GetGradientFunc()})
	}
	return entries, nil
}

func listNodes(scope string, nodes []*tfpb.NodeDef, known map[string]bool) []entry {
	constants, inlined := map[string]string{}, map[string]bool{}
	for _, n := range nodes {
		value := n.GetAttr()["value"].GetTensor()
		plain := len(n.GetInput()) == 0 && n.GetDevice() == "" && len(n.GetAttr()) == 2 && n.GetAttr()["dtype"].GetType() == value.GetDtype()
		if known != nil && !known[scope+n.GetName()] && n.GetOp() == "Const" && plain {
			constants[n.GetName()] = spellTensor(value)
		}
	}
	var entries []entry
	for _, n := range nodes {
		inputs := slices.Clone(n.GetInput())
		for i, input := range inputs {
			name := strings.TrimSuffix(input, ":output:0")
			if text, ok := constants[name]; ok {
				inputs[i], inlined[scope+name] = text, true
			}
		}
		entries = append(entries, entry{scope + n.GetName(), spellNode(n, inputs)})
	}
	return slices.DeleteFunc(entries, func(e entry) bool { return inlined[e.name] })
}

func spellNode(n *tfpb.NodeDef, inputs []string) string {
	parts := []string{n.GetOp() + "(" + strings.Join(inputs, ", ") + ")"}
	for _, name := range slices.Sorted(maps.Keys(n.GetAttr())) {
		if value := n.GetAttr()[name]; value.GetTensor() != nil {
			parts = append(parts, name+"="+spellTensor(value.GetTensor()))
		} else {
			parts = append(parts, name+"="+attrvalue.Wrap(value).String())
		}
	}
	if n.GetDevice() != "" {
		parts = append(parts, "on "+n.GetDevice())
	}
	if n.GetExperimentalType() != nil {
		parts = append(parts, "typed {"+pbtext.Line(n.GetExperimentalType())+"}")
	}
	return strings.Join(parts, " ")
}

// spellTensor gives int32{3} for a scalar, float[2]{1 0.5} for a small tensor,
// and a digest in place of the elements of any other.
func spellTensor(t *tfpb.TensorProto) string {
	text := registry.DataType(t.GetDtype()).String()
	for _, d := range t.GetTensorShape().GetDim() {
		text += fmt.Sprintf("[%d]", d.GetSize())
	}
	elements, ok := tensor.Elements(t, shownElements)
	if !ok {
		return fmt.Sprintf("%s#%.4x", text, sha256.Sum256(attrvalue.Wrap(&tfpb.AttrValue{Value: &tfpb.AttrValue_Tensor{Tensor: t}}).Encode()))
	}
	spelt := make([]string, len(elements))
	for i, e := range elements {
		spelt[i] = spellElement(t.GetDtype(), e)
	}
	return text + "{" + strings.Join(spelt, " ") + "}"
}

func spellElement(dtype tfpb.DataType, e []byte) string {
	switch dtype {
	case tfpb.DataType_DT_STRING:
		return strconv.Quote(string(e))
	case tfpb.DataType_DT_BOOL:
		return strconv.FormatBool(e[0] != 0)
	case tfpb.DataType_DT_FLOAT:
		return fmt.Sprint(math.Float32frombits(binary.LittleEndian.Uint32(e)))
	case tfpb.DataType_DT_DOUBLE:
		return fmt.Sprint(math.Float64frombits(binary.LittleEndian.Uint64(e)))
	case tfpb.DataType_DT_INT32:
		return fmt.Sprint(int32(binary.LittleEndian.Uint32(e)))
	case tfpb.DataType_DT_INT64:
		return fmt.Sprint(int64(binary.LittleEndian.Uint64(e)))
	}
	bits := slices.Clone(e)
	slices.Reverse(bits)
	return fmt.Sprintf("%#x", bits)
}
