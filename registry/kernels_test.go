package registry_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"

	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

const (
	kernelOps = `op { name: "Pool" attr { name: "T" type: "type" default_value { type: DT_FLOAT } } attr { name: "format" type: "string" default_value { s: "NHWC" } } }
		op { name: "Pack" attr { name: "Ts" type: "list(type)" } } op { name: "Bare" } op { name: "AccumulateNV2" }`
	kernelList = `
		kernel { op: "Pool" device_type: "CPU" constraint { name: "T" allowed_values { list { type: [DT_FLOAT, DT_INT8] } } }
			constraint { name: "format" allowed_values { list { s: "NHWC" } } } }
		kernel { op: "Pool" device_type: "CPU" constraint { name: "T" allowed_values { list { type: DT_INT8 } } } }
		kernel { op: "Pool" device_type: "CPU" constraint { name: "T" allowed_values { list { type: DT_DOUBLE } } } }
		kernel { op: "Pool" device_type: "CPU" constraint { name: "T" allowed_values { list { type: DT_DOUBLE } } } priority: 1 }
		kernel { op: "Pool" device_type: "CPU" label: "fast" host_memory_arg: "x" constraint { name: "T" allowed_values { list { type: DT_HALF } } } }
		kernel { op: "Pool" device_type: "DEFAULT" constraint { name: "T" allowed_values { list { type: DT_INT32 } } } }
		kernel { op: "Pool" device_type: "XLA_CPU" }
		kernel { op: "Pack" device_type: "GPU" constraint { name: "Ts" allowed_values { list { type: [DT_FLOAT, DT_HALF] } } } }
		kernel { op: "Pack" device_type: "CPU" constraint { name: "Tidx" allowed_values { list { type: DT_INT32 } } } }
		kernel { op: "Abs" device_type: "GPU" }
	`
)

func withKernels(t *testing.T, ops, list string) *registry.Registry {
	t.Helper()
	reg := parse(t, ops)
	kernels, err := registry.ReadKernels("kernels", strings.NewReader(list), reg)
	if err != nil {
		t.Fatal(err)
	}
	reg.Release = reg.WithKernels(func() *registry.Kernels { return kernels })
	return reg
}

// kernelAttrs reads "name=value; name=value", with each value an AttrValue as text.
func kernelAttrs(t *testing.T, text string) (attrs registry.NodeAttrs) {
	for pair := range strings.FieldsFuncSeq(text, func(c rune) bool { return c == ';' }) {
		name, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
		pb := new(tfpb.AttrValue)
		if err := prototext.Unmarshal([]byte(value), pb); err != nil {
			t.Fatal(err)
		}
		attrs = append(attrs, registry.NodeAttr{Name: name, Value: attrvalue.Wrap(pb)})
	}
	return attrs
}

func TestKernelsMatchAsInTensorFlow(t *testing.T) {
	reg := withKernels(t, kernelOps, kernelList)
	for node, want := range map[string]string{
		`Pool `:                                        "CPU",
		`Pool format=s:"NCHW"`:                         "",
		`Pool T=type:DT_STRING`:                        "",
		`Pool T=type:DT_INT32`:                         "CPUGPU",
		`Pool T=type:DT_INT8`:                          "", // two kernels tie
		`Pool T=type:DT_INT8; format=s:"NCHW"`:         "CPU",
		`Pool T=type:DT_DOUBLE`:                        "CPU", // one has priority
		`Pool T=type:DT_HALF`:                          "",
		`Pool T=type:DT_HALF; _kernel=s:"fast"`:        "CPU",
		`Pool _kernel=s:"fast"`:                        "",
		`Pool T=placeholder:"T"`:                       "CPUGPU",
		`Pool T=type:DT_HALF; _kernel=placeholder:"K"`: "CPU",
		`Pack Ts=list{type:[DT_HALF, DT_FLOAT]}`:       "GPU",
		`Pack Ts=list{type:[DT_HALF, DT_INT8]}`:        "",
		`Pack Ts=list{}`:                               "GPU",
		`Bare `:                                        "",
	} {
		op, attrs, _ := strings.Cut(node, " ")
		got := ""
		for _, d := range []registry.Device{registry.CPU, registry.GPU} {
			if reg.Kernels().Runs(reg.Op(op), kernelAttrs(t, attrs), d) {
				got += string(d)
			}
		}
		if got != want {
			t.Errorf("%s runs on %q, want %q", node, got, want)
		}
	}
	if got := reg.Kernels().DataTypes(reg.Op("Pool"), kernelAttrs(t, `T=type:DT_STRING`), "T", registry.CPU); !slices.Equal(got, []registry.DataType{1, 2, 3}) {
		t.Errorf("got the dtypes %v", got)
	}
	for op, want := range map[string]bool{"Pool": true, "Bare": true, "Abs": false, "AccumulateNV2": false, "Other": false} {
		if reg.Kernels().Covers(op) != want {
			t.Errorf("Covers(%s) is not %v", op, want)
		}
	}
}

func TestKernelsOfALibraryAreLaidOverARelease(t *testing.T) {
	core := withKernels(t, `op { name: "Abs" } op { name: "MatMul" }`, `kernel { op: "Abs" device_type: "CPU" } kernel { op: "MatMul" device_type: "CPU" }`)
	k := core.WithKernelsOf(withKernels(t, kernelOps, kernelList).Release).Kernels()
	if len(k.Of("Abs")) != 2 || !k.Covers("Abs") || !k.Covers("Bare") || k.Knows(registry.GPU) || len(core.Kernels().Of("Abs")) != 1 {
		t.Errorf("got %+v", k)
	}
	if core.WithKernelsOf(parse(t, kernelOps).Release).Kernels().Covers("Pool") {
		t.Error("an op with no known kernels is covered")
	}
}

func TestKernelsReadTheSameInEveryForm(t *testing.T) {
	kernels := withKernels(t, kernelOps, kernelList).Kernels()
	wire, _ := kernels.MarshalBinary()
	text, err := kernels.MarshalText()
	if err != nil || kernels.Len() != 10 || !bytes.Contains(text, []byte(`host_memory_arg: "x"`)) {
		t.Fatalf("got %v and\n%s", err, text)
	}
	for _, form := range []string{string(wire), gzipped(string(wire)), string(text), "\ufeff# A comment.\r\n" + strings.ReplaceAll(string(text), "\n", "\r\n"),
		"# A comment.\r" + strings.ReplaceAll(string(text), "\n", "\r")} {
		if got, _ := withKernels(t, kernelOps, form).Kernels().MarshalBinary(); !bytes.Equal(got, wire) {
			t.Errorf("%.30q reads differently", form)
		}
	}
}

func TestBadKernels(t *testing.T) {
	reg := parse(t, kernelOps)
	ops, _ := reg.MarshalBinary()
	wire, _ := withKernels(t, kernelOps, kernelList).Kernels().MarshalBinary()
	for content, want := range map[string]string{
		"":                               "is empty",
		kernelOps:                        "this is an op registry",
		string(ops):                      "not a list of kernels",
		string(wire[:len(wire)-1]):       "truncated",
		"\n\nkernel { device: \"CPU\" }": "kernels:3: not a list of kernels",
		`kernel { op: "Pool" }`:          "entry 1 is no KernelDef with an op and a device",
		`kernel { op: "Abs" device_type: "CPU" }`: "none of these kernels is for an op",
	} {
		_, err := registry.ReadKernels("kernels", strings.NewReader(content), reg)
		wantError(t, err, want)
	}
}

func FuzzReadKernels(f *testing.F) {
	reg, _ := read(kernelOps)
	f.Add([]byte(kernelList))
	f.Add([]byte(field(1, field(1, "Pool"), field(2, "CPU"), field(3, field(1, "T"), field(2, field(1, field(6, "\x01")))))))
	f.Fuzz(func(t *testing.T, data []byte) {
		kernels, err := registry.ReadKernels("kernels", bytes.NewReader(data), reg)
		if err != nil {
			return
		}
		kernels.Runs(reg.Op("Pool"), nil, registry.CPU)
		wire, _ := kernels.MarshalBinary()
		if again, err := registry.ReadKernels("kernels", bytes.NewReader(wire), reg); err != nil || again.Len() != kernels.Len() {
			t.Errorf("what was written does not read back: %v", err)
		}
	})
}
