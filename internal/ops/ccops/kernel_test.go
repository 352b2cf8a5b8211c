package ccops

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/registry"
)

// typed declares the op A, and K(T) for a kernel of it on a CPU.
const typed = `REGISTER_OP("A").Input("x: T").Attr("T: type").Attr("n: int = 1");
#define K(T) REGISTER_KERNEL_BUILDER(Name("A").Device(DEVICE_CPU).TypeConstraint<T>("T"), Op<T, 1>);
#define G(T) REGISTER_KERNEL_BUILDER(Name("A").Device(DEVICE_GPU).TypeConstraint<T>("T"), Op<T, 1>);
`

// briefKernels spells the kernels of all ops, sorted.
func briefKernels(reg *registry.Registry) string {
	var all []string
	for _, op := range reg.Ops() {
		for _, k := range reg.Kernels().Of(op.Name) {
			text := op.Name + " " + string(k.Device)
			for _, c := range k.Constraints {
				text += fmt.Sprintf(" %s=%s", c.Attr, strings.Trim(c.Allowed.String(), "[]"))
			}
			if k.Label != "" || k.Priority != 0 {
				text += fmt.Sprintf(" %q %d", k.Label, k.Priority)
			}
			if k.Unread != nil {
				text += " unread " + strings.Join(k.Unread, " ")
			}
			if k.When != nil {
				text += " if " + k.When.String()
			}
			all = append(all, text)
		}
	}
	slices.Sort(all)
	return strings.Join(all, "; ")
}

func TestKernels(t *testing.T) {
	builder := func(chain string) string { return `REGISTER_KERNEL_BUILDER(Name("A")` + chain + `, Op);` }
	for _, c := range []sourceCase{
		{name: "every call", want: `A GPU T=half, float n=2 "fast" 3`, source: `const char kFast[] = "fast";` + builder(`.Device(::tensorflow::DEVICE_GPU).HostMemory("x")`+
			`.TypeConstraint("T", {DT_HALF, DataTypeToEnum<float>::v()}).template AttrConstraint<int64_t>("n", 2).Label(kFast).Priority(3)`)},
		{name: "a list in a constant", want: "A CPU T=int8, bool", source: `constexpr DataType kTypes[] = {DT_INT8, DT_BOOL};` + builder(`.Device("CPU").TypeConstraint("T", kTypes)`)},
		{name: "spellings of types", want: "A CPU T=complex64; A CPU T=half; A CPU T=int32; A CPU T=int64; A CPU T=string; A CPU T=uint8",
			source: `K(Eigen::half) K(int) K(::int64_t) K(std::complex<float>) K(tensorflow::tstring) K(unsigned char)`},
		{name: "aliases", want: "A CPU T=double; A CPU T=int8", source: `typedef double Real; using Wide = Real; using Small = std::int8_t; K(Wide) K(Small)`},
		{name: "a parameter is no alias", want: "A CPU unread T=U", source: `struct S { using U = float; }; template <typename U> void f() { K(U) }`},
		{name: "unknown type", want: "A CPU unread T=my::half; A CPU unread T=long", source: `K(my::half) K(long)`},
		{name: "unknown call", want: "A CPU unread MORE(1)", source: builder(`.Device(DEVICE_CPU).MORE(1)`)},
		{name: "unknown list of types", want: "A CPU unread T=MY_TYPES(...); A GPU unread T=OTHER(...)", source: "#define BOTH OTHER(1, G)\nMY_TYPES(K); BOTH"},
		{name: "sets", want: "A CPU T=qint32; A CPU T=qint8; A CPU T=quint8; A CPU T=resource", source: `TF_CALL_QUANTIZED_TYPES(K); TF_CALL_resource(K)`},
		{name: "a set of 2.11", want: "A GPU T=double; A GPU T=float; A GPU T=half", source: `TF_CALL_GPU_NUMBER_TYPES(G)`, options: Options{Version: "2.11"}},
		{name: "a set of 2.12", want: "A GPU T=bfloat16; A GPU T=double; A GPU T=float; A GPU T=half", source: `TF_CALL_GPU_NUMBER_TYPES(G)`, options: Options{Version: "2.12"}},
		{name: "linear algebra", want: "A CPU T=float; A GPU T=double", source: `REGISTER_LINALG_OP("A", (Op<float, 1>), float); REGISTER_LINALG_OP_GPU("A", (Op<double>), double);`},
		{name: "elementwise", want: "A CPU T=double; A CPU T=float", source: "#include \"tensorflow/core/kernels/cwise_ops_common.h\"\nREGISTER2(UnaryOp, CPU, \"A\", f, float, double);"},
		{name: "conditions", want: "A CPU T=float if !CUDA && V < 3; A GPU T=half if CUDA || ROCM", source: "#if CUDA || ROCM\nG(half)\n#endif\n#if !CUDA && 3 > V\nK(float)\n#endif"},
		{name: "through a macro", want: "A GPU T=half if GPU || defined(CUDA)", source: "#ifdef CUDA\n#define GPU 1\n#endif\n#if GPU\nG(half)\n#endif"},
		{name: "a macro under the same condition", want: "A GPU T=half if CUDA", source: "#if CUDA\n#define H G(half)\n#endif\n#if CUDA\nH\n#endif"},
		{name: "only the class differs", want: "A CPU", source: "REGISTER_KERNEL_BUILDER(Name(\"A\").Device(DEVICE_CPU),\n#if X\nFast\n#else\nSlow\n#endif\n);"},
		{name: "a build that does not compile", want: "A CPU T=float", source: "K(float)\n#if SYCL\nK(float, double)\n#endif"},
		{name: "in two files", want: "A CPU", source: builder(".Device(DEVICE_CPU)"), more: files{"src/b.hip": builder(".Device(DEVICE_CPU)")}},
		{name: "unknown op", fails: "the value of kName|--cc-skip REGISTER_KERNEL_BUILDER", source: `REGISTER_KERNEL_BUILDER(Name(kName).Device(DEVICE_CPU), Op);`},
		{name: "unknown device", fails: "the value of kDevice", source: builder(".Device(kDevice)")},
		{name: "unknown macro", fails: "what REGISTER_MY_KERNELS registers", source: `REGISTER_MY_KERNELS(float);`},
		{name: "unknown macro behind a set", fails: "what REGISTER_GPU registers", source: "#define R(T) REGISTER_GPU(T)\nTF_CALL_float(R);"},
		{name: "by code", fails: "which kernel|--cc-skip OpKernelRegistrar", source: `static kernel_factory::OpKernelRegistrar r(def, "Op", make);`},
		{name: "all skipped", source: `K(float) REGISTER_MY_KERNELS(1); OpKernelRegistrar r(d); REGISTER_KERNEL_BUILDER(Name(k), Op);`, options: Options{Skip: []string{kernelMacro}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.source = typed + c.source
			reg, err := c.files().registry(c.options, false)
			if c.fails != "" {
				c.wantError(t, "", err)
			} else if want := strings.Split(c.want, "; "); err != nil {
				t.Fatal(err)
			} else if slices.Sort(want); briefKernels(reg) != strings.Join(want, "; ") {
				t.Fatalf("got %s\nwant %s", briefKernels(reg), c.want)
			}
		})
	}
}

func TestKernelChanges(t *testing.T) {
	under := func(condition, code string) string { return "\n#if " + condition + "\n" + code + "\n#endif\n" }
	for name, c := range map[string]struct{ old, new, want string }{
		"the only kernel":    {"K(float)", "", "op no longer runs on a CPU"},
		"a dtype":            {"TF_CALL_FLOAT_TYPES(K)", "K(float) K(double) K(bfloat16)", "op lost the CPU kernel for T=half"},
		"registered twice":   {"K(float) K(half)", "K(float) K(half) K(half)", "op lost the CPU kernel for T=half"},
		"respelt condition":  {"\n#ifdef CUDA\nG(float)\n#endif", under("CUDA", "G(float)"), ""},
		"split condition":    {under("CUDA || ROCM", "G(float)"), under("ROCM", "G(float)") + under("CUDA", "G(float)"), ""},
		"wider condition":    {under("CUDA", "G(float)"), under("CUDA || ROCM", "G(float)"), "op now runs on a GPU under #if !CUDA && ROCM"},
		"new condition":      {"K(float) K(half)", "K(float)" + under("V >= 6", "K(half)"), "op lost the CPU kernel for T=half under #if V < 6"},
		"higher version":     {under("V >= 4", "K(half)"), under("V > 5", "K(half)"), "op no longer runs on a CPU under #if V >= 4 && V <= 5"},
		"inside a condition": {under("CUDA || ROCM", "G(float) G(half)"), under("ROCM || CUDA", "G(float)"), "op lost the GPU kernel for T=half under #if CUDA || ROCM"},
		"unread, unchanged":  {"MINE(K) K(half)", "K(half) MINE(K)", ""},
		"unread, all gone":   {"K(X) K(Y)", "G(X)", "op no longer runs on a CPU; op now runs on a GPU"},
		"beside unread":      {"K(X) K(half)", "K(X)", "op lost the CPU kernel for T=half"},
		"one unread is gone": {"K(X) K(Y)", "K(X)", "op may have lost the CPU kernel for T=Y"},
		"became unread":      {"K(half)", "MINE(K)", "op may have lost the CPU kernel for T=half; op may have gained the CPU kernel for T=MINE(...)"},
		"unread became all":  {"K(X)", `REGISTER_KERNEL_BUILDER(Name("A").Device(DEVICE_CPU), Op);`, "op may have gained CPU kernels"},
		"too many builds": {under("A && B && C && D && E && F && H && I && J && L && M", "K(half)"), "", "op may have lost CPU kernels: their constraints and #ifs allow too many combinations to compare; " +
			"op may have gained CPU kernels: their constraints and #ifs allow too many combinations to compare"},
	} {
		before, oldErr := oneFile(typed+c.old).registry(Options{}, false)
		after, newErr := oneFile(typed+c.new).registry(Options{}, false)
		if oldErr != nil || newErr != nil {
			t.Fatal(name, oldErr, newErr)
		}
		var got []string
		for _, change := range compat.Diff(before, after) {
			got = append(got, change.Message)
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

const shimHeader = `#pragma once
template <tflite::shim::Runtime Rt, typename T>
class Chop : public tflite::shim::OpKernelShim<Chop, Rt, T> {
  enum Inputs { kText = 0 };
 public:
  static const char kOpName[];
  static constexpr char kDoc[] = "Chops.";
  static const char* OpName() { return kOpName; }
  static std::vector<std::string> Attrs() { return {}; }
  static std::vector<std::string> Inputs();
  static std::vector<std::string> Outputs() { return {"a: int32", absl::StrCat("b: ", "bool"),}; }
};
template <tflite::shim::Runtime Rt, typename T>
const char Chop<Rt, T>::kOpName[] = "My>Chop";
template <tflite::shim::Runtime Rt, typename T>
std::vector<std::string> Chop<Rt, T>::Inputs() { return {"text: string"}; }
struct Other { static constexpr char kOpName[] = "Other"; static const char* OpName() { return kOpName; } };
template <typename T> class ChopKernel final : public tflite::shim::TfOpKernel<Chop, T> {};
`

var shimCases = func() []sourceCase {
	const use, chop = "#include \"chop.h\"\nusing One = ChopKernel<int32_t>;\nREGISTER_TF_OP_SHIM(One);", "My>Chop(text: string -> a: int32, b: bool)"
	with := func(old, edited string) files {
		return files{"src/chop.h": strings.Replace(shimHeader, old, edited, 1)}
	}
	return []sourceCase{
		{name: "through an alias and a base", source: use, more: with("", ""), want: chop},
		{name: "directly", source: "#include \"chop.h\"\nREGISTER_TF_OP_SHIM(tflite::shim::TfOpKernel<Chop, int>);", more: with("", ""), want: chop},
		{name: "only the constant", source: use, more: with("static const char* OpName() { return kOpName; }", ""), want: chop},
		{name: "with logic", source: use, more: with("{ return {}; }", "{ auto v = Base(); return v; }"), fails: "chop.h:9: op My>Chop: cannot tell the value of Chop::Attrs()"},
		{name: "defined elsewhere", source: use, more: with("{ return {}; }", ";"), fails: "Chop::Attrs()|--cc-skip 'My>Chop'"},
		{name: "under a condition", source: use, more: with("{ return {}; }", "{ return {\n#if X\n\"n: int\"\n#endif\n}; }"), fails: "depends on #if X"},
		{name: "no header", source: use, fails: "a.cc:3:|One::OpName() was not found"},
		{name: "a name from no class", source: "#include \"chop.h\"\nREGISTER_OP(Absent::kDoc);", more: with("", ""), fails: "the value of kDoc"},
	}
}()

func TestShim(t *testing.T) {
	runCases(t, shimCases)
	source := shimCases[0].files()
	source["src/b.cc"] = "#include \"chop.h\"\nREGISTER_KERNEL_BUILDER(Name(ChopKernel<bool>::OpName()).Device(DEVICE_CPU), ChopKernel<bool>);"
	reg, err := source.registry(Options{}, false)
	if err != nil {
		t.Fatal(err)
	}
	op := reg.Ops()[0]
	if got := fmt.Sprintf("%s %s:%d %s", briefKernels(reg), op.File, op.Inputs[0].Line, op.Summary); got != "My>Chop CPU src/chop.h:16 Chops." {
		t.Errorf("got %s", got)
	}
}

func TestSkippedOpsAreNotRemoved(t *testing.T) {
	const keep = `REGISTER_OP("Keep");`
	before, _ := oneFile(keep+`REGISTER_OP("My>Chop"); REGISTER_OP("Gone");`).registry(Options{}, false)
	for skip, moved := range map[string]files{
		"My>*":           {},
		shimMacro:        {"src/b.cc": shimCases[0].source, "src/chop.h": shimHeader},
		"OpRegistry":     {"src/b.cc": `bool b = OpRegistry::Global()->Register(Make("My>Chop"));`},
		"DEFINE_OP":      {"src/b.cc": `DEFINE_OP("My>Chop", 1);`},
		"MAKE_?EFINE_OP": {"src/b.cc": "#define MINE(n) MAKE_DEFINE_OP(\"My>Chop\", n)\nMINE(1);"},
		"moved":          {"src/moved/b.cc": "#if X\nREGISTER_OP(\"My>Chop\").Frob();\n#endif"},
	} {
		moved["src/a.cc"] = keep
		after, err := moved.registry(Options{Skip: []string{skip}}, false)
		if err != nil {
			t.Fatal(skip, err)
		}
		if changes := compat.Diff(before, after); len(changes) != 1 || changes[0].Op != "Gone" {
			t.Errorf("skipping %s: got %v", skip, changes)
		}
	}
	// A copy that was skipped all along does not hide the removal.
	options := Options{Skip: []string{"copy.cc"}}
	before, _ = files{"src/a.cc": keep + `REGISTER_OP("A");`, "src/copy.cc": `REGISTER_OP("A");`}.registry(options, false)
	after, _ := files{"src/a.cc": keep, "src/copy.cc": `REGISTER_OP("A");`}.registry(options, false)
	if len(compat.Diff(before, after)) != 1 {
		t.Error("the removal of A is not reported")
	}
}

func TestSignsOfRegistration(t *testing.T) {
	const op = `REGISTER_OP("A");`
	runCases(t, []sourceCase{
		{name: "wrapper", source: `static auto a = register_op::OpDefBuilderWrapper("B")();`, fails: "done by code|--cc-skip OpDefBuilderWrapper"},
		{name: "pointer", source: "void f(OpRegistry* r) {\nr->Register(g); }", fails: "a.cc:2:|--cc-skip OpRegistry"},
		{name: "in a macro", source: "#define MINE(n) static auto n = OpDefBuilderWrapper(#n)\nMINE(B);", fails: "a.cc:2:|done by code"},
		{name: "looking up", source: op + `void f() { OpRegistry::Global()->LookUp("A", &d); }`, want: "A()"},
		{name: "another registry", source: op + `void f() { pool->Register(1); }`, want: "A()"},
		{name: "in C", source: op, more: files{"src/b.c": `void f() { TF_RegisterOpDefinition(b, s); }`}, fails: "b.c:1:"},
		{name: "suffixes", source: op, want: "A() B() C() D() E()", more: files{
			"src/b.hip": `REGISTER_OP("B");`, "src/c.C": `REGISTER_OP("C");`, "src/d.inl": `REGISTER_OP("D");`, "src/e.cc.in": `REGISTER_OP("E");`,
			"src/make.inc": "/* is no C++", "src/a.cc.orig": `REGISTER_OP("F");`,
		}},
	})
}
