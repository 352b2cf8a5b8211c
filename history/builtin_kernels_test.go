package history_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/testkit/sharedtest"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

func typeAttr(name, dtype string) registry.NodeAttrs {
	t, _ := registry.ParseDataType(dtype)
	return registry.NodeAttrs{{Name: name, Value: attrvalue.Wrap(&tfpb.AttrValue{Value: &tfpb.AttrValue_Type{Type: tfpb.DataType(t)}})}}
}

func TestBuiltInKernels(t *testing.T) {
	for _, c := range []struct {
		version, op, dtype string
		device             registry.Device
		want               bool
	}{
		{"1.14.0", "MatMul", "float", registry.CPU, true},
		{"1.14.0", "Less", "bfloat16", registry.CPU, false}, // registered twice
		{"2.4.4", "Less", "bfloat16", registry.CPU, true},
		{"1.15.5", "NoOp", "float", registry.CPU, true}, // by its DEFAULT kernel
		{"1.15.5", "CudnnRNN", "float", registry.CPU, false},
		{"1.15.5", "CudnnRNN", "float", registry.GPU, true},
		{"2.8.4", "BoostedTreesBucketize", "float", registry.CPU, true},
		{"2.9.3", "BoostedTreesBucketize", "float", registry.CPU, false},
		{"2.19.1", "TopK", "float", registry.CPU, false}, // its kernels ask for an attr that it lacks
	} {
		r := must(history.Load(c.version))
		if k := r.Kernels(); !k.Covers(c.op) || k.Runs(r.Op(c.op), typeAttr("T", c.dtype), c.device) != c.want {
			t.Errorf("%+v does not hold", c)
		}
	}
	for _, r := range history.Releases() {
		k := r.Kernels()
		gpu := r.GraphDefVersion >= 38
		if cpu := !r.Approximate && r.Version != "1.2.1"; k.Knows(registry.CPU) != cpu || k.Knows(registry.GPU) != gpu || k.Covers("Add") != cpu {
			t.Errorf("%s knows the wrong devices", r)
		}
	}
}

func TestBuiltInKernelsEqualTheirSources(t *testing.T) {
	for _, row := range sharedtest.Rows(t, "registries", "wheels.tsv")[1:] {
		r := must(history.Load(row[0]))
		file := must(os.Open(sharedtest.Path(t, "registries", "wheels", "tf-"+row[0]+".kernels.pb.gz")))
		want := must(registry.ReadKernels(file.Name(), file, r))
		_ = file.Close()
		if want.Knows(registry.GPU) != (row[6] == "yes") {
			t.Errorf("%s: a GPU build was not told from the other kind", r)
		}
		for _, op := range r.Ops() {
			if !slices.Equal(spelledOut(r.Kernels(), op.Name), spelledOut(want, op.Name)) {
				t.Errorf("%s: the kernels of %s differ", r, op.Name)
			}
		}
	}
}

// spelledOut lists an op's kernels for the known devices as if each took one
// value of each attr.
func spelledOut(kernels *registry.Kernels, op string) (all []string) {
	for _, k := range kernels.Of(op) {
		if !kernels.Knows(k.Device) && k.Device != "DEFAULT" {
			continue
		}
		texts := []string{fmt.Sprint(k.Device, " ", k.Label, " ", k.Priority)}
		for _, c := range k.Constraints {
			var longer []string
			for _, v := range c.Allowed.Elements() {
				for _, text := range texts {
					longer = append(longer, text+" "+c.Attr+"="+v.String())
				}
			}
			texts = longer
		}
		all = append(all, texts...)
	}
	slices.Sort(all)
	return all
}
