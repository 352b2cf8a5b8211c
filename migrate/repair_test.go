package migrate_test

import (
	"strings"
	"testing"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/migrate"
)

var repairing = migrate.Options{Repair: true}

func constant(name string, parts ...string) string {
	return node(name, "Const", append(parts, "dtype=type: DT_FLOAT", "value=tensor { dtype: DT_FLOAT tensor_shape { dim { size: 2 } } }")...)
}

// mends requires a refusal that names --repair, and returns the outcome with it.
func mends(t *testing.T, text string) outcome {
	t.Helper()
	if o := run(t, text, tf("2.19.1"), none); !o.report.Refused() || !strings.Contains(strings.Join(o.report.Advice, ""), "--repair") {
		t.Errorf("without --repair: got %v and %q", o.report.Blockers, o.report.Advice)
	}
	return run(t, text, tf("2.19.1"), repairing)
}

func TestRepairOfAConstantWithADataInput(t *testing.T) {
	branch := input("x") + typed("p", "BOOL") + node("s", "Switch", "x", "p", float)
	mends(t, branch+constant("c", "s:1")+constant("d", "x")).has("c/frame = Identity(s:1)", "c = Const(^c/frame)", "d = Const(^x)")
}

func TestRepairOfAColocation(t *testing.T) {
	mends(t, input("x")+constant("c", `_class=list { s: ["loc:@gone", "loc:@x"] }`)).has(`c = Const() _class=["loc:@x"]`)
}

func TestRepairOfRefOpsOnAConstant(t *testing.T) {
	o := mends(t, constant("v")+input("x")+typed("p", "BOOL")+node("s", "RefSwitch", "v", "p", float)+
		node("less", "AssignSub", "s:1", "x", float, "use_locking=b: true")+node("set", "Assign", "less", "x", float)+node("y", "Neg", "v", float)+producer(2129))
	o.has("s = Switch(v, p)", "less = Sub(s:1, x)", "set = Identity(x, ^set/frame)")
	o.caveats("repair-frozen-update AssignSub", "repair-frozen-update Assign")
}

func TestAnUpdateThatEveryRunLosesIsRefused(t *testing.T) {
	counter := constant("v") + input("x") + node("more", "AssignAdd", "v", "x", float) + producer(2129)
	for _, output := range []string{"", node("y", "Neg", "more", float), node("y", "Neg", "v", "^more", float)} {
		if o := run(t, counter+output, tf("2.19.1"), repairing); len(o.report.Blockers) != 1 || o.report.Blockers[0].Accept != "lost-update" {
			t.Errorf("%s: got %v", output, o.report.Blockers)
		}
	}
	accepting := repairing
	accepting.Accept = []string{"lost-update"}
	run(t, counter, tf("2.19.1"), accepting).caveats("lost-update AssignAdd")
	// As in a batch norm that always trains, only the update reads the variable.
	run(t, counter+node("y", "Neg", "x", "^more", float), tf("2.19.1"), repairing).caveats()
}

func TestRepairOfResourceOpsOnAConstant(t *testing.T) {
	const resource, dtype = "T=type: DT_RESOURCE", "dtype=type: DT_FLOAT"
	o := mends(t, constant("v")+typed("i", "INT32")+typed("p", "BOOL")+node("s", "Switch", "v", "p", resource)+
		node("read", "ReadVariableOp", "s:1", dtype)+node("rows", "ResourceGather", "s", "i", dtype, "Tindices=type: DT_INT32")+
		node("size", "VariableShape", "v")+node("ready", "VarIsInitializedOp", "v")+producer(2129))
	o.has("read = Identity(s:1)", "rows = Gather(s, i) Tindices=int32 Tparams=float", "size = Shape(v)", "ready = Const(^ready/frame)")
	o.caveats()
}

func TestRepairLeavesAnUpdateThatItCannotSpell(t *testing.T) {
	text := constant("v") + input("x") + node("step", "ApplyGradientDescent", "v", "x", "x", float)
	run(t, text, tf("2.19.1"), repairing).refuses("step", "ref-expected")
}

func savedModel(nodes, rest string) string {
	return `saved_model_schema_version: 1 meta_graphs { meta_info_def { tags: "serve" } graph_def {` + nodes + producer(2129) + "}" + rest + "}"
}

func TestRepairOfAVariableThatIsNeverRestored(t *testing.T) {
	const dtype = "dtype=type: DT_FLOAT"
	variable := func(name string) string {
		return node(name, "VarHandleOp", dtype, "shape=shape {}", `shared_name=s: "`+name+`"`)
	}
	text := savedModel(variable("kernel")+variable("copy")+node("first", "ReadVariableOp", "kernel", dtype)+
		node("init", "AssignVariableOp", "copy", "first", dtype)+input("saved")+node("restore", "AssignVariableOp", "copy", "saved", dtype)+
		node("y", "ReadVariableOp", "kernel", dtype),
		`saver_def { restore_op_name: "restore" } signature_def { key: "s" value { outputs { key: "y" value { name: "y:0" } } } }
		object_graph_def { concrete_functions { key: "f" value {} } }`)
	mends(t, text).has(`kernel = VarHandleOp() container="" shape=shape() shared_name="copy"`)
	run(t, text, tf("2.19.1"), migrate.Options{Loader: graph.PythonLoader}).has(`kernel = VarHandleOp() shape=shape() shared_name="kernel"`)
}
