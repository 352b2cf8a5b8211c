package ccops

import (
	"fmt"
	"strings"
	"testing"
)

var textCases = []sourceCase{
	{name: "comments and strings hide registrations", want: "A()", source: `
// REGISTER_OP("B"); \
REGISTER_OP("C");
/* REGISTER_OP("D"); */ const char* s = "REGISTER_OP(\"E\");"; char q = '"'; int n = 1'000;
auto r = R"x(
REGISTER_OP("F"); )" )x";
REGISTER_OP /* here */ ("A") // there
;`},
	{name: "a shape function is passed over", want: "A(x: float -> y: float)", source: `
REGISTER_OP("A").Input("x: float").SetShapeFn([](Context* c) { if (c->Attr("n: int", ')')) { return b.Input(";)"); } return Ok(); })
  .Output("y: float");`},
	{name: "joined strings", want: `A(a: int = 1, b: string = "x", c: int = 3, d: bool)`, source: `
REGISTER_OP(u8"A").Attr("a: " "int" R"( = 1)").Attr(std::string("b: ") + ("string" " = '\x78'"))
  .Attr(absl::StrCat("c: int = ", 3).c_str()).Attr("d: bo\
ol");`},
	{name: "constants", want: "A(a: int, b: int, c: int, d: int = 4, e: float)", source: `
namespace {
constexpr char kName[] = "A"; static const char* const kA = "a: int"; const std::string kB("b: int");
constexpr absl::string_view kC{"c: int"}; const int kFour = 4;
std::string E();
}
REGISTER_OP(kName).Attr(kA).Attr(ns::kB).Attr(string(kC)).Attr("d: int = " + std::to_string(kFour)).Attr(E());
std::string E() { return "e: float"; }`},
	{name: "own helper wins", want: "A(padding: string)", source: `string GetPaddingAttrString() { return "padding: string"; }
REGISTER_OP("A").Attr(GetPaddingAttrString());`},
	{name: "variable", source: "string v = \"a: int\";\nREGISTER_OP(\"A\").Attr(v);", fails: "a.cc:2: op A: cannot tell the value of v|--cc-define 'v=|--cc-skip A"},
	{name: "two constants", fails: "several", source: `namespace a { const char k[] = "a: int"; } namespace b { const char k[] = "b: int"; } REGISTER_OP("A").Attr(a::k);`},
	{name: "function with logic", fails: "the value of F()", source: `string F() { if (x) return "a: int"; return "b: int"; } REGISTER_OP("A").Attr(F());`},
	{name: "constant of itself", fails: "the value of k", source: `const string k = k + k; REGISTER_OP("A").Attr(k);`},
	{name: "pointer arithmetic", fails: "cannot tell the value", source: `REGISTER_OP("A").Attr("xa: int" + 1);`},
	{name: "choice", fails: "cannot tell the value", source: `const int k = 1; REGISTER_OP("A").Attr(k ? "a: int" : "b: int");`},
	{name: "unknown function", source: "REGISTER_OP(\"A\")\n.Attr(my::F(1));", fails: "a.cc:2:|--cc-define 'F(...)="},
	{name: "supplied function", source: `REGISTER_OP("A").Attr(my::F(1));`, options: Options{Define: []string{`F(n)="a: int = " #n`}}, want: "A(a: int = 1)"},
	{name: "unknown call", source: "REGISTER_OP(\"A\")\n\n.Frob();", fails: "a.cc:3: op A: cannot tell what the call Frob does"},
	{name: "skipped op", source: `REGISTER_OP("Ab").Frob(); REGISTER_OP("Ac"); REGISTER_OP("B");`, options: Options{Skip: []string{"A*"}}, want: "B()"},
	{name: "unknown word", source: `REGISTER_OP("A") MORE_ATTRS;`, fails: "what MORE_ATTRS adds"},
	{name: "unknown name", source: `REGISTER_OP(kName);`, fails: "the value of kName|--cc-skip a.cc"},
	{name: "cut short", source: `REGISTER_OP("A").Input("x: float")`, fails: "no ; at its end"},
	{name: "cut in a call", source: `REGISTER_OP("A").Input(`, fails: "never closed"},
	{name: "open comment", source: "\n/* REGISTER_OP", fails: "a.cc:2:|never ends"},
	{name: "by code", source: `bool b = [] { OpRegistry::Global()->Register(f); }();`, fails: "done by code|--cc-skip OpRegistry"},
	{name: "by code, skipped", source: `void f() { OpRegistry::Global()->Register(f); } REGISTER_OP("A");`, options: Options{Skip: []string{"OpRegistry"}}, want: "A()"},
	{name: "twice alike", source: `REGISTER_OP("A");`, more: files{"src/b.cpp": `REGISTER_OP("A");`}, want: "A()"},
	{name: "twice otherwise", source: `REGISTER_OP("A");`, more: files{"src/b.cpp": `REGISTER_OP("A").SetIsStateful();`}, fails: "b.cpp:1:|a.cc:1"},
	{name: "files that do not count", source: `REGISTER_OP("A");`, options: Options{Skip: []string{"vendor/", "*_gen.cc"}}, want: "A()", more: files{
		"src/a_test.cc": `REGISTER_OP("B");`, "src/notes.md": `REGISTER_OP("C");`, "src/x/vendor/y/d.cc": `REGISTER_OP("D");`, "src/e_gen.cc": `REGISTER_OP("E");`,
	}},
	{name: "not text", source: "\x7fELF\x00", fails: "not text"},
}

var macroCases = []sourceCase{
	{name: "calls", want: "A(x: T -> y: T; T: {float, double})", source: `
#define TYPES "{float, double}"
#define UNARY() Input("x: T").Output("y: T") \
  .Attr("T: " TYPES)
REGISTER_OP("A").UNARY();`},
	{name: "stringify and paste", want: "Blur2D(n: int = 2) Blur2DGrad() Blur3D(n: int = 3) Blur3DGrad()", source: `
#define STR(x) #x
#define BLUR(n) REGISTER_OP(STR(Blur##n##D)).Attr("n: int = " #n); REGISTER_OP("Blur" #n "DGrad")
#define EACH(m) m(2); m(3);
EACH(BLUR)`},
	{name: "argument is expanded unless quoted", want: "N() V2()", source: `
#define N V2
#define QUOTE(x) #x
#define VALUE(x) QUOTE(x)
REGISTER_OP(QUOTE(N)); REGISTER_OP(VALUE(N));`},
	{name: "variadic", want: "A(a: {float, half}) B(b: int)", source: `
#define OP(name, ...) REGISTER_OP(name).Attr("a: {" #__VA_ARGS__ "}")
#define CAT(first, rest...) StrCat(first, ##rest)
OP("A", float, half); REGISTER_OP(CAT("B")).Attr(CAT("b", ":", " int"));`},
	{name: "space before an empty argument", want: `A(a: string = "x y")`, source: `
#define QUOTE(x) #x
#define PAIR(prefix) QUOTE(x prefix##y)
REGISTER_OP("A").Attr("a: string = '" PAIR() "'");`},
	{name: "pasted macro name", want: "A()", source: "#define MAKE_A REGISTER_OP(\"A\")\n#define MAKE(x) MAKE_##x\nMAKE(A);"},
	{name: "redefined", want: "A(a: int) B(b: int)", source: `
#define X "a: int"
REGISTER_OP("A").Attr(X);
#undef X
#define X "b: int"
REGISTER_OP("B").Attr(X);`},
	{name: "never called", want: "A()", source: "#define B REGISTER_OP(\"B\")\nREGISTER_OP(\"A\");"},
	{name: "kernels under the same name", want: "A()", source: "REGISTER_OP(\"A\");\n#undef REGISTER_OP\n#define REGISTER_OP(T) REGISTER_KERNEL_BUILDER(Name(\"A\").Device(DEVICE_CPU), K<T>)\nREGISTER_OP(float);"},
	{name: "resource handle", want: `TreeHandleOp(-> resource: resource; container: string = "", shared_name: string = "")`, source: "REGISTER_RESOURCE_HANDLE_OP(Tree);"},
	{name: "recursive", source: "#define X X X\nREGISTER_OP(\"A\").Attr(X);", fails: "the value of X"},
	{name: "handed to an unknown macro", source: "#define R(T) REGISTER_OP(#T);\nTF_CALL_ALL(R);", fails: "a.cc:2:|R registers ops"},
	{name: "wrong count", source: "#define R(a, b) REGISTER_OP(a)\nR(\"A\");", fails: "takes 2 arguments"},
	{name: "unknown by its name", source: "REGISTER_MY_OP(Foo);", fails: "what REGISTER_MY_OP registers"},
	{name: "unknown behind a known one", source: "#define R(n) REGISTER_MY_OP(n)\nR(Foo);", fails: "a.cc:2:|what REGISTER_MY_OP registers"},
	{name: "unknown by its argument", source: `REGISTER_UNARY("Foo", float);`, fails: "what REGISTER_UNARY registers"},
	{name: "unknown by its calls", source: `MINE(Foo).Input("x: float");`, fails: "what MINE registers"},
	{name: "supplied", source: `MINE(Foo).Input("x: float");`, options: Options{Define: []string{"MINE(n)=REGISTER_OP(#n)"}}, want: "Foo(x: float)"},
	{name: "other registries", want: "A()", source: `REGISTER_OP("A"); REGISTER_KERNEL_BUILDER(Name("A"), K); REGISTER_OP_GRADIENT("Ab", G); REGISTER_XLA_OP(Name("A"), K);`},
	{name: "bad option", source: "", options: Options{Define: []string{"1X"}}, fails: "is not a macro"},
}

var includeCases = []sourceCase{
	{name: "beside, above and in include", want: "A(a: int, b: int, c: int, d: int)", source: `
#include "a.h"
#include "lib/b.h"
#include <lib/c.h>
#include "deep/d.h"
#include <vector>
#include "tensorflow/core/framework/op.h"
REGISTER_OP("A").Attr(A).Attr(kB).Attr(C).Attr(D);`, more: files{
		"src/a.h":                        "#ifndef A_H\n#define A_H\n#include \"a.h\"\n#define A \"a: int\"\n#endif // A_H\n",
		"lib/b.h":                        "#pragma once\nconstexpr char kB[] = \"b: int\";",
		"include/lib/c.h":                "#if !defined(C_H)\n#define C_H 1\n#define C \"c: int\"\n#endif",
		"src/x/deep/d.h":                 `#define D "d: int"`,
		"tensorflow/core/framework/op.h": "#define REGISTER_OP(name) other",
	}},
	{name: "header alone", source: "", more: files{"src/b.h": "#ifndef B_H\n#define B_H\nREGISTER_OP(\"B\");\n#endif"}, want: "B()"},
	{name: "list of entries", source: "#define X(n) REGISTER_OP(#n);\n#include \"list.def\"", more: files{"src/list.def": "X(A) X(B)"}, want: "A() B()"},
	{name: "absent list", source: "#define X(n) REGISTER_OP(#n);\n#include \"list.def\"", fails: "a.cc:2:|was not found"},
	{name: "absent calls", source: "REGISTER_OP(\"A\")\n#include \"attrs.h\"\n;", fails: "a.cc:2:|#include attrs.h"},
	{name: "guarded, first under a condition", want: "A(a: int)", more: files{"src/a.h": "#pragma once\n#define A \"a: int\""},
		source: "#if X\n#include \"a.h\"\n#endif\n#include \"a.h\"\nREGISTER_OP(\"A\").Attr(A);"},
	{name: "a default is no guard", fails: "#ifndef N", more: files{"src/a.h": "#ifndef N\n#define N \"a: int\"\n#endif"},
		source: "#include \"a.h\"\nREGISTER_OP(\"A\").Attr(N);"},
	{name: "circle", source: `#include "a.cc"`, fails: "nested deeper"},
}

const eitherType = "REGISTER_OP(\"A\")\n#if GPU\n.Input(\"x: half\")\n#else\n.Input(\"x: float\")\n#endif\n;"

var conditionCases = []sourceCase{
	{name: "branches differ", source: eitherType, fails: "a.cc:2: cannot tell how op A is defined: it depends on #if GPU|--cc-undefine GPU"},
	{name: "defined", source: eitherType, options: Options{Define: []string{"GPU"}}, want: "A(x: half)"},
	{name: "defined as 0", source: eitherType, options: Options{Define: []string{"GPU=0"}}, want: "A(x: float)"},
	{name: "undefined", source: eitherType, options: Options{Undefine: []string{"GPU"}}, want: "A(x: float)"},
	{name: "branches agree", source: strings.Replace(eitherType, "half", "float32", 1), want: "A(x: float)"},
	{name: "only the shape function differs", want: "A()", source: "REGISTER_OP(\"A\").SetShapeFn([] {\n#if V > 1\nreturn Ok();\n#else\nreturn Status::OK();\n#endif\n});"},
	{name: "op in one branch", source: "#ifdef GPU\nREGISTER_OP(\"A\");\n#endif", fails: "a.cc:1: cannot tell whether op A exists"},
	{name: "op in every branch", want: "A(a: int)", source: "#if X\nREGISTER_OP(\"A\")\n#elif Y\nREGISTER_OP(\"A\")\n#else\nREGISTER_OP(\"A\")\n#endif\n.Attr(\"a: int\");"},
	{name: "op in two of three", fails: "a.cc:3:|#elif Y", source: "#if X\nREGISTER_OP(\"A\");\n#elif Y\nREGISTER_OP(\"A\");\n#endif"},
	{name: "internal op is left out", want: "A()", source: "#ifdef MKL\nREGISTER_OP(\"_B\");\n#endif\nREGISTER_OP(\"A\");"},
	{name: "macro differs", fails: "a.cc:1:|#ifdef W", source: "#ifdef W\n#define T \"a: int\"\n#else\n#define T \"a: float\"\n#endif\nREGISTER_OP(\"A\").Attr(T);"},
	{name: "constant differs", fails: "#ifdef W", source: "#ifdef W\nconst char k[] = \"a: int\";\n#else\nconst char k[] = \"a: float\";\n#endif\nREGISTER_OP(\"A\").Attr(k);"},
	{name: "macro may register nothing", fails: "whether op A exists", source: "#if W\n#define R(n) REGISTER_OP(n)\n#else\n#define R(n)\n#endif\nR(\"A\");"},
	{name: "macro may be absent", fails: "a.cc:1:|what R registers", source: "#if W\n#define R(n) REGISTER_OP(n)\n#endif\nR(\"A\");"},
	{name: "condition on an open macro", fails: "whether op A exists", source: "#if W\n#define V 1\n#else\n#define V 2\n#endif\n#if V == 2\nREGISTER_OP(\"A\");\n#endif"},
	{name: "dead code", want: "B()", source: "#if 0\nit's REGISTER_OP(\"A\");\n#if X\n#else\n#endif\n#elif defined __cplusplus\nREGISTER_OP(\"B\");\n#else\nREGISTER_OP(\"C\");\n#endif"},
	{name: "stray endif", source: "\n#endif", fails: "a.cc:2: #endif has no #if"},
	{name: "open if", source: "\n#if X", fails: "a.cc:2: this #if has no #endif"},
}

func TestText(t *testing.T)       { runCases(t, textCases) }
func TestMacros(t *testing.T)     { runCases(t, macroCases) }
func TestIncludes(t *testing.T)   { runCases(t, includeCases) }
func TestConditions(t *testing.T) { runCases(t, conditionCases) }

func TestExpressionsOfIf(t *testing.T) {
	const open = "?"
	for expression, want := range map[string]string{
		"1 + 2 * 3 == 7": "Yes()", "(1 + 2) * 3 == 7": "No()", "1 << 4 == 0x10 && 010 == 8": "Yes()", "1 | 2 == 2": "Yes()", "-1 < 0 ? ~0 : 0": "Yes()",
		"AT_LEAST(2)": "Yes()", "AT_LEAST(3)": "No()", "defined(V) && !defined GONE": "Yes()", "GONE": "No()", "10 - 5 - 5": "No()", "7 / 2 % 2L": "Yes()",
		"X || V": "Yes()", "X && 0": "No()", "X ? 1 : 1": "Yes()", "__has_include(<a>) && false": "No()",
		"X": open, "!X": open, "X && V": open, "defined(X)": open, "__has_include(<a>)": open, "__cplusplus > 201103L": open, "1 / 0": open, "1 1": open, "(1": open, "": open,
	} {
		ops, _, err := oneFile("#define V 2\n#undef GONE\n#define AT_LEAST(n) (V >= n)\n#if " + expression + "\nREGISTER_OP(\"Yes\");\n#else\nREGISTER_OP(\"No\");\n#endif").read(Options{})
		if want == open && (err == nil || !strings.Contains(err.Error(), "it depends on #if")) || want != open && brief(ops) != want {
			t.Errorf("#if %s: got %s, %v, want %s", expression, brief(ops), err, want)
		}
	}
}

func TestLinesHoweverTheFileIsSaved(t *testing.T) {
	const source = "#define MORE() \\\n  Attr(\"n: int\")\n/* two\nlines */\nREGISTER_OP(\"A\")\n  .Doc(R\"(One.\n\nTwo \\\nthree.)\")\n  .Input(\n\"x: float\")\n  .MORE();\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(source, ""), "\x00") + "\x00"
	for _, text := range []string{source, "\ufeff" + source, strings.ReplaceAll(source, "\n", "\r\n"), strings.ReplaceAll(source, "\n", "\r"), utf16, source + "// caf\xe9"} {
		ops, _, err := oneFile(text).read(Options{})
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		op := ops[0]
		if got, want := fmt.Sprintln(op.File, op.Line, op.Inputs[0].Line, op.Attrs[0].Line, op.Description), "src/a.cc 5 10 12 Two \\\nthree.\n"; got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestWhatIsLeftOutIsSaid(t *testing.T) {
	_, warnings, err := oneFile(`REGISTER_OP("A"); REGISTER_OP("B"); REGISTER_OP("_C").Frob();`).read(Options{Skip: []string{"B"}})
	if got := strings.Join(warnings, "\n"); err != nil || got != "cc: skipped 1 op, as asked: B\ncc: left out 1 internal op that the source does not settle: _C" {
		t.Errorf("got %q, %v", got, err)
	}
}
