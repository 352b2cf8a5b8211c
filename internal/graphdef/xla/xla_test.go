package xla

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

func bytecode(t testing.TB, version string) string {
	data, err := os.ReadFile("testdata/" + version + ".mlirbc")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func release(t *testing.T, line string) *registry.Registry {
	at := slices.IndexFunc(history.Releases(), func(r registry.Release) bool { return strings.HasPrefix(r.Version, line+".") })
	r, err := history.Load(history.Releases()[at].Version)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestEveryReleaseFromTheFirstMarkIsRecorded(t *testing.T) {
	for _, r := range history.Releases() {
		if line := releasename.LineOf(r.Version); line >= releasename.NewLine(2, 1) && !(Compiler{line}).has("release", "recorded") {
			t.Errorf("run scripts/dump_xla.py with %s", r)
		}
	}
}

func TestKernelsGoByReleaseAndDtype(t *testing.T) {
	for _, c := range []struct {
		line, op string
		dtype    tfpb.DataType
		want     bool
	}{
		{"2.9", "DenseBincount", tfpb.DataType_DT_FLOAT, false},
		{"2.22", "DenseBincount", tfpb.DataType_DT_FLOAT, true},
		{"2.7", "Unique", tfpb.DataType_DT_FLOAT, false},
		{"2.22", "Unique", tfpb.DataType_DT_FLOAT, true},
		{"2.22", "Unique", tfpb.DataType_DT_STRING, false},
	} {
		attrs := attrvalue.With(nil, "T", attrvalue.Type(registry.DataType(c.dtype)))
		if got := Of(releasename.LineOf(c.line)).Compiles(release(t, c.line).Op(c.op), attrs); got != c.want {
			t.Errorf("%v: got %t", c, got)
		}
	}
}

func TestCustomCallsAreFoundInEveryVersionOfTheBytecode(t *testing.T) {
	for version, inner := range map[string]string{"0.9.0": "Qr", "0.10.0": "one", "0.12.0": "three", "0.14.0": "four", "1.9.1": "lapack_sgetrf"} {
		p, err := readPayload(bytecode(t, version))
		if want := slices.Sorted(slices.Values([]string{"Sharding", inner})); err != nil || p.stableHLO != version || !slices.Equal(p.customCalls, want) {
			t.Errorf("%s: got %+v, %v", version, p, err)
		}
	}
}

func TestBytecodeThatIsCutShortIsNotRead(t *testing.T) {
	whole := bytecode(t, "1.9.1")
	for size := range len(whole) {
		if p, err := readPayload(whole[:size]); err == nil {
			t.Errorf("%d bytes gave %+v", size, p)
		}
	}
}

func FuzzBytecode(f *testing.F) {
	f.Add(bytecode(f, "0.9.0"))
	f.Add(bytecode(f, "1.9.1"))
	f.Fuzz(func(t *testing.T, data string) {
		if p, err := readPayload(data); err != nil && p.customCalls != nil {
			t.Errorf("got %+v with %v", p, err)
		}
	})
}

func TestModulesAreJudged(t *testing.T) {
	old, recent := bytecode(t, "0.9.0"), bytecode(t, "1.9.1")
	for _, c := range []struct {
		module, platform, line string
		version                int64
		device                 registry.Device
		want                   Fault // with a part of its message
	}{
		{old, "CPU", "2.15", 8, "", Fault{}},
		{old, "CPU", "2.22", 8, registry.CPU, Fault{}},
		{old, "CUDA", "2.22", 8, registry.GPU, Fault{}},
		{old, "CPU", "2.9", 8, "", Fault{Message: "native_serialization=False"}},
		{old, "CPU", "2.15", 9, "", Fault{Message: "JAX_SERIALIZATION_VERSION=8"}},
		{old, "CPU", "2.19", 10, "", Fault{Message: "JAX_EXPORT_CALLING_CONVENTION_VERSION=9"}},
		{old, "CPU", "2.22", 3, "", Fault{Message: "takes 4 to 10"}},
		{"", "CPU", "2.22", -1, "", Fault{Message: "has version -1"}},
		{recent, "CPU", "2.18", 9, "", Fault{Message: `serialize_portable_artifact_str(module, "1.7.3")`}},
		{old, "CUDA", "2.22", 9, registry.CPU, Fault{Message: "for CUDA alone"}},
		{old, "TPU", "2.22", 9, registry.GPU, Fault{Message: "for TPU alone"}},
		{old, "CUDA", "2.22", 9, "", Fault{Message: "for CUDA alone", OnSomeMachines: true}},
		{recent, "CPU", "2.19", 9, "", Fault{Message: `"lapack_sgetrf"`, Accept: UnknownModule}},
		{old[:len(old)/2], "CPU", "2.19", 9, "", Fault{Message: "damaged", Accept: UnknownModule}},
		{"module {}", "CPU", "2.19", 9, "", Fault{Message: "not MLIR bytecode", Accept: UnknownModule}},
		{old, "CPU", "2.12", 8, "", Fault{Message: "only the release which made it", Accept: UnknownModule}},
	} {
		attrs := registry.NodeAttrs{
			{Name: "platforms", Value: attrvalue.List(&tfpb.AttrValue_ListValue{S: [][]byte{[]byte(c.platform)}})},
			{Name: "version", Value: attrvalue.Int(c.version)},
		}
		route := Route{Source: releasename.Lines{releasename.NewLine(2, 19)}, Target: release(t, c.line), Line: releasename.LineOf(c.line), Device: c.device}
		got := route.Judge(ReadModule(attrs, c.module))
		if c.want.Message != "" && strings.Contains(got.Message, c.want.Message) {
			got.Message = c.want.Message
		}
		if got != c.want {
			t.Errorf("version %d for %s on %s: got %+v, want %+v", c.version, c.platform, c.line, got, c.want)
		}
	}
}
