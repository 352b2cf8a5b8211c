package ir_test

import (
	"fmt"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
)

var shorthands = []struct {
	pattern *regexp.Regexp
	text    string
}{
	{regexp.MustCompile(`(\w+)=(DT_\w+)`), `attr { key: "$1" value { type: $2 } }`},
	{regexp.MustCompile(`(\w+)=\((DT_[^)]*)\)`), `attr { key: "$1" value { list { type: [$2] } } }`},
	{regexp.MustCompile(`(\w+)=(\d+)`), `attr { key: "$1" value { i: $2 } }`},
	{regexp.MustCompile(`(\w+)=@(\w+)`), `attr { key: "$1" value { func { name: "$2" } } }`},
	{regexp.MustCompile(`(\w+)=\((<[^)]*)\)`), `attr { key: "$1" value { list { $2 } } }`},
	{regexp.MustCompile(`(\w+)=(<[^>]*>)`), `attr { key: "$1" value { $2 } }`},
}

// spellOut turns T=DT_FLOAT, Tin=(DT_FLOAT), N=2, f=@name, shape=<2 -1> and
// _output_shapes=(<2> <>) into attrs.
func spellOut(text string) string {
	for _, s := range shorthands {
		text = s.pattern.ReplaceAllString(text, s.text)
	}
	return regexp.MustCompile(`<[-\d ]*>`).ReplaceAllStringFunc(text, func(dims string) string {
		return "shape { " + regexp.MustCompile(`-?\d+`).ReplaceAllString(strings.Trim(dims, "<>"), "dim { size: $0 }") + " }"
	})
}

func nodeText(field, name, op, inputs, attrs string) string {
	text := fmt.Sprintf("%s { name: %q op: %q %s", field, name, op, spellOut(attrs))
	for in := range strings.FieldsSeq(inputs) {
		text += fmt.Sprintf(" input: %q", in)
	}
	return text + " }\n"
}

func node(name, op, inputs, attrs string) string { return nodeText("node", name, op, inputs, attrs) }
func inner(name, op, inputs, attrs string) string {
	return nodeText("node_def", name, op, inputs, attrs)
}

func input(name, dims string) string {
	return node(name, "Placeholder", "", "dtype=DT_FLOAT shape=<"+dims+">")
}

func integer(n int) string {
	return fmt.Sprintf(`dtype=DT_INT32 attr { key: "value" value { tensor { dtype: DT_INT32 int_val: %d } } }`, n)
}

// function takes its args and results as NAME/DTYPE.
func function(name, args, results string, body ...string) string {
	signature, rets := "", ""
	for arg := range strings.FieldsSeq(args) {
		arg, dtype, _ := strings.Cut(arg, "/")
		signature += fmt.Sprintf(" input_arg { name: %q type: DT_%s }", arg, dtype)
	}
	for i, result := range strings.Fields(results) {
		value, dtype, _ := strings.Cut(result, "/")
		signature += fmt.Sprintf(` output_arg { name: "r%d" type: DT_%s }`, i, dtype)
		rets += fmt.Sprintf(` ret { key: "r%d" value: %q }`, i, value)
	}
	return fmt.Sprintf("function { signature { name: %q%s } %s%s }\n", name, signature, spellOut(strings.Join(body, "")), rets)
}

func library(functions ...string) string { return "library { " + strings.Join(functions, "") + " }\n" }

func viewOfParts(t *testing.T, parts ...string) *ir.Graph {
	t.Helper()
	_, view := viewOfText(t, strings.Join(parts, ""))
	view.Producer = 1000
	return view
}

// wantFacts takes lines of "TENSOR[@FUNCTION] FACT". What is asked first decides
// where a walk enters a cycle, so each is asked of a new view too.
func wantFacts(t *testing.T, view *ir.Graph, lines ...string) {
	t.Helper()
	var bodies []*ir.Body
	for _, f := range view.Scopes()[1:] {
		bodies = append(bodies, f.Body)
	}
	for _, line := range lines {
		fresh := ir.New(view.Main.Body, &bodies, view.Env)
		fresh.Exposure = view.Exposure
		for _, view := range []*ir.Graph{view, fresh} {
			name, _, _ := strings.Cut(line, " ")
			s := view.Main
			tensor, function, inFunction := strings.Cut(name, "@")
			if inFunction {
				s = view.Function(function)
			}
			f := s.Fact(s.Resolve(tensor))
			got := name + " " + f.String()
			if f.Elements != nil {
				got += fmt.Sprint(" = ", f.Elements)
			}
			if got != line {
				t.Errorf("got %s, want %s", got, line)
			}
		}
	}
}

const (
	float      = "T=DT_FLOAT"
	int32s     = "T=DT_INT32"
	floatCall  = "Tin=(DT_FLOAT) Tout=(DT_FLOAT) "
	noChecking = `attr { key: "validate_shape" value { b: false } } `
)

var negate = function("f", "a/FLOAT", "n:y:0/FLOAT", inner("n", "Neg", "a", float))

func TestFactsReachEveryOutput(t *testing.T) {
	view := viewOfParts(t, input("x", "-1 3"),
		node("shape", "Shape", "x", float), node("sizes", "Unpack", "shape", int32s+" num=2"),
		node("odd", "Neg", "nowhere", float), node("past", "Neg", "x:7", float), node("self", "Neg", "self", float))
	wantFacts(t, view, "shape int32 [2] = [? 3]", "sizes:0 int32 []", "sizes:1 int32 [] = [3]", "sizes:2 ? ?",
		"odd float ?", "past float ?", "self float ?", "nowhere ? ?")
}

func TestArgsAreJoinedOverAllCalls(t *testing.T) {
	calls := []string{input("x", "2 3"), input("y", "4 3"),
		node("one", "f", "x", ""), node("two", "PartitionedCall", "y", floatCall+"f=@f"), library(negate)}
	wantFacts(t, viewOfParts(t, calls...), "a@f float [?, 3]", "one float [?, 3]", "two float [?, 3]")

	exported := viewOfParts(t, calls...)
	exported.Exported = map[string]bool{"f": true}
	wantFacts(t, exported, "a@f float ?", "one float ?")
	for _, unknown := range []string{node("map", "MapDataset", "", "f=@f"), node("grad", "SymbolicGradient", "", ""), node("bad", "f", "x x", "")} {
		wantFacts(t, viewOfParts(t, append(calls, unknown)...), "a@f float ?")
	}
}

func TestAFunctionThatOthersCanCallHasWhatItDeclares(t *testing.T) {
	view := viewOfParts(t, input("x", "2 3"), node("call", "f", "x", ""), library(
		function("f", "a/FLOAT", "a/FLOAT", "_input_shapes=(<-1 3>)"),
		function("g", "a/FLOAT b/RESOURCE", "", `arg_attr { key: 0 value { _output_shapes=(<5>) } }
			arg_attr { key: 1 value { _output_shapes=(<9>) _handle_dtypes=(DT_FLOAT) _handle_shapes=(<6 7>) } }`,
			inner("read", "ReadVariableOp", "b", "dtype=DT_FLOAT")),
		spellOut(`function { signature { name: "h" input_arg { name: "v" type: DT_RESOURCE handle_data { dtype: DT_FLOAT <8> } } }`)+
			inner("read", "ReadVariableOp", "v", "dtype=DT_FLOAT")+"}"))
	view.Exported = map[string]bool{"f": true}
	wantFacts(t, view, "a@f float [?, 3]", "call float [?, 3]", "a@g float [5]", "b@g resource ?",
		"read:value:0@g float [6, 7]", "read:value:0@h float [8]")
}

func TestASwappableFunctionGivesNoValues(t *testing.T) {
	view := viewOfParts(t, node("call", "f", "", ""), library(function("f", "", "c:output:0/INT32",
		inner("c", "Const", "", integer(1)), `attr { key: "api_implements" value { s: "lstm" } }`)))
	wantFacts(t, view, "call int32 []")
}

func TestVariablesAndListsPassThroughCalls(t *testing.T) {
	view := viewOfParts(t, node("v", "VarHandleOp", "", "dtype=DT_FLOAT shape=<3 4>"), node("call", "f", "v", ""),
		node("stack", "TensorListStack", "call:1 minus", "element_dtype=DT_FLOAT"), node("minus", "Const", "", integer(-1)),
		library(function("f", "v/RESOURCE", "read:value:0/FLOAT list:handle:0/VARIANT",
			inner("read", "ReadVariableOp", "v", "dtype=DT_FLOAT"), inner("shape", "Shape", "read:value:0", float),
			inner("list", "EmptyTensorList", "shape:output:0 shape:output:0", "element_dtype=DT_FLOAT"))))
	wantFacts(t, view, "call float [3, 4]", "stack float [?, 3, 4]")
}

func TestBranchesAreJoined(t *testing.T) {
	view := viewOfParts(t, input("x", "2 3"), node("which", "Const", "", integer(0)),
		node("if", "If", "which x", floatCall+"then_branch=@f else_branch=@double"),
		node("case", "Case", "which x", floatCall+`attr { key: "branches" value { list { func { name: "f" } func { name: "double" } } } }`),
		node("lost", "If", "which x", floatCall+"then_branch=@g else_branch=@missing"),
		library(negate, function("g", "a/FLOAT", "a/FLOAT"), function("double", "a/FLOAT", "both:output:0/FLOAT",
			inner("axis", "Const", "", integer(1)), inner("both", "ConcatV2", "a a axis:output:0", float+" N=2"))))
	wantFacts(t, view, "a@double float [2, 3]", "if float [2, ?]", "case float [2, ?]", "lost float ?")
}

func TestWhileKeepsWhatNoRoundChanges(t *testing.T) {
	const args = "i/INT32 n/INT32 grows/FLOAT stays/FLOAT"
	view := viewOfParts(t, input("x", "2 3"), node("zero", "Const", "", integer(0)),
		node("loop", "While", "zero zero x x", "T=(DT_INT32, DT_INT32, DT_FLOAT, DT_FLOAT) cond=@cond body=@body"),
		library(function("cond", args, "i/INT32"), function("body", args, "next:z:0/INT32 n/INT32 more:output:0/FLOAT neg:y:0/FLOAT",
			inner("one", "Const", "", integer(1)), inner("next", "AddV2", "i one:output:0", int32s),
			inner("more", "ConcatV2", "grows stays n", float+" N=2"), inner("neg", "Neg", "stays", float))))
	wantFacts(t, view, "loop:0 int32 []", "loop:1 int32 [] = [0]", "loop:2 float [?, 3]", "loop:3 float [2, 3]",
		"i@cond int32 []", "grows@cond float [?, 3]", "stays@body float [2, 3]", "next:z:0@body int32 []")
}

func TestRecursionEnds(t *testing.T) {
	view := viewOfParts(t, input("x", "2"), node("call", "f", "x", ""), node("never", "endless", "x", ""), library(
		function("f", "a/FLOAT", "if:output:0/FLOAT", inner("if", "If", "a a", floatCall+"then_branch=@f else_branch=@same")),
		function("same", "a/FLOAT", "a/FLOAT"),
		function("endless", "a/FLOAT", "again:r0:0/FLOAT", inner("again", "endless", "a", ""))))
	wantFacts(t, view, "call float [2]", "never float ?")
}

// frame is a TensorFlow 1 loop in which NAME_next takes the place of NAME.
func frame(name, first, dtype string) string {
	return node(name+"_enter", "Enter", first, dtype) + node(name+"_merge", "Merge", name+"_enter "+name+"_back", dtype+" N=2") +
		node(name, "Switch", name+"_merge going", dtype) + node(name+"_back", "NextIteration", name+"_next", dtype) +
		node(name+"_exit", "Exit", name, dtype)
}

func TestFramesKeepWhatNoRoundChanges(t *testing.T) {
	view := viewOfParts(t, input("x", "2 3"), node("zero", "Const", "", integer(0)), node("one", "Const", "", integer(1)),
		node("going", "Less", "i_merge one", int32s),
		frame("i", "zero", int32s), node("i_next", "AddV2", "i:1 one", int32s),
		frame("y", "x", float), node("y_next", "ConcatV2", "y:1 y:1 one", float+" N=2"))
	wantFacts(t, view, "going bool []", "i_exit int32 []", "y_exit float [2, ?]", "y_next float [2, ?]", "y_merge:1 int32 []")
}

// A value that is handed along many loop variables takes as many rounds to reach
// the last. The walk gives up before that, and must not keep what it had.
func TestALoopThatSettlesSlowlyClaimsNothingFalse(t *testing.T) {
	const n = 300
	var args, results []string
	for i := range n {
		args, results = append(args, fmt.Sprintf("a%d/INT32", i)), append(results, fmt.Sprintf("a%d/INT32", max(0, i-1)))
	}
	view := viewOfParts(t, node("zero", "Const", "", integer(0)), node("one", "Const", "", integer(1)),
		node("loop", "While", "one"+strings.Repeat(" zero", n-1), "cond=@cond body=@body T=(DT_INT32"+strings.Repeat(", DT_INT32", n-1)+")"),
		library(function("cond", strings.Join(args, " "), "a0/INT32"), function("body", strings.Join(args, " "), strings.Join(results, " "))))
	if f := view.Main.Fact(view.Main.Resolve(fmt.Sprint("loop:", n-1))); f.Elements != nil {
		t.Errorf("the last loop variable is %v", f.Elements)
	}
}

func TestWhatIsFedIsNoConstant(t *testing.T) {
	view := viewOfParts(t, node("c", "Const", "", integer(2)), node("same", "Identity", "c", int32s),
		input("x", "4"), node("middle", "Neg", "x", float), node("after", "Neg", "middle", float))
	view.Fed = map[ir.Input]bool{{Node: "c"}: true, {Node: "x"}: true, {Node: "middle"}: true}
	wantFacts(t, view, "same int32 []", "x float [4]", "after float ?")
}

func TestRecordedShapesOnlyFillGaps(t *testing.T) {
	view := viewOfParts(t, input("x", "-1 3"),
		node("filled", "Neg", "x", float+" _output_shapes=(<8 -1>)"), node("custom", "PyFunc", "", "Tin=0 Tout=(DT_FLOAT) _output_shapes=(<5>)"),
		node("wrong", "Neg", "x", float+" _output_shapes=(<8 4>)"), node("after", "Neg", "wrong", float+" _output_shapes=(<8 3>)"),
		node("miscounted", "Neg", "x", float+" _output_shapes=(<8 3> <8 3>)"),
		node("norm", "FusedBatchNorm", "x", float+" _output_shapes=(<8 3> <3> <3> <3> <3>)"),
		node("call", "f", "x", ""), library(function("f", "a/FLOAT", "a/FLOAT", "_input_shapes=(<8 4>)")))
	wantFacts(t, view, "filled float [8, 3]", "custom float [5]", "wrong float [?, 3]", "after float [?, 3]",
		"miscounted float [?, 3]", "norm float [8, 3]", "norm:3 float ?", "call float [?, 3]")

	distrustful := ir.New(view.Main.Body, new([]*ir.Body), view.Env)
	distrustful.IgnoreRecordedShapes = true
	wantFacts(t, distrustful, "filled float [?, 3]", "custom float ?")
}

func TestAVariableThatIsAssignedUncheckedHasNoShape(t *testing.T) {
	variable := "dtype=DT_FLOAT shape=<2> _output_shapes=(<2>)"
	view := viewOfParts(t, input("x", "-1"), node("kept", "VariableV2", "", variable), node("set", "Assign", "kept x", float),
		node("v", "VariableV2", "", variable), node("ref", "RefEnter", "v", float), node("reset", "Assign", "ref x", noChecking+float),
		node("read", "Identity", "v", float+" _output_shapes=(<2>)"))
	wantFacts(t, view, "kept float [2]", "read float ?")
}

func TestFactsCoverNodesThatAreAddedLater(t *testing.T) {
	main := viewOfParts(t, input("x", "2")).Main
	last := main.Resolve("x")
	for range 200 {
		wantEqual(t, main.Fact(last).Dims, []int64{2})
		last = ir.Value{Node: main.Emit(fmt.Sprint("n", last.Node), "Neg", nil, []ir.Value{last})}
	}
}

// Allocation stands in for time, which a test cannot measure reliably.
func TestTheWalkIsLinear(t *testing.T) {
	graphs := map[string]func(n int) string{
		"chain": func(n int) string {
			var b strings.Builder
			for i := range n {
				b.WriteString(node(fmt.Sprint("n", i+1), "AddV2", fmt.Sprintf("n%d n%d", i, i), ""))
			}
			return input("n0", "2") + b.String() + node("last", "Neg", fmt.Sprint("n", n), "")
		},
		"calls of one function": func(n int) string {
			var b strings.Builder
			for i := range n {
				b.WriteString(node(fmt.Sprint("n", i+1), "f", fmt.Sprint("n", i), ""))
			}
			return input("n0", "2") + b.String() + node("last", "Neg", fmt.Sprint("n", n), "") + library(negate)
		},
		"args": func(n int) string {
			var args, names strings.Builder
			for i := range n {
				fmt.Fprintf(&args, " a%d/FLOAT", i)
				fmt.Fprintf(&names, " a%d", i)
			}
			return input("x", "2") + node("last", "f", strings.Repeat("x ", n), "") +
				library(function("f", args.String(), "sum:sum:0/FLOAT", inner("sum", "AddN", names.String(), float)))
		},
	}
	for name, graph := range graphs {
		var bytes [2]uint64
		for i, n := range []int{300, 3000} {
			main := viewOfParts(t, graph(n)).Main
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			wantEqual(t, main.Fact(main.Resolve("last")).Dims, []int64{2})
			runtime.ReadMemStats(&after)
			bytes[i] = after.TotalAlloc - before.TotalAlloc
		}
		if bytes[1] > 25*bytes[0] {
			t.Errorf("%s: ten times the size takes %d bytes, up from %d", name, bytes[1], bytes[0])
		}
	}
}
