package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/ops/outside"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// explainer turns one message into a finding.
type explainer struct {
	Finding
	message message
	known   Releases
	// thing is what the releases in Have have, such as "the attr", or "".
	thing string
	// showsWriter means that only those can have written the model, and
	// showsRuntime that none of them can have printed the message.
	showsWriter, showsRuntime bool
}

func (e *explainer) say(format string, args ...any) {
	e.Explanation = append(e.Explanation, fmt.Sprintf(format, args...))
}

func newExplainer(m message, known Releases) *explainer {
	e := &explainer{message: m, known: known,
		Finding: Finding{Rule: m.rule, Op: m.op, Attr: m.attr, Node: m.node, Line: m.line, Remedy: migrate}}
	e.guessOp()
	lacks := func(problem, thing string, has func(*registry.Registry, *registry.Op) bool) {
		e.Problem, e.thing, e.showsWriter, e.showsRuntime = problem, thing, true, true
		e.Have = known.where(func(r *registry.Registry) bool { return r.Op(e.Op) != nil && has(r, r.Op(e.Op)) })
	}
	attr := func(test func(*registry.Attr) bool) func(*registry.Registry, *registry.Op) bool {
		return func(_ *registry.Registry, op *registry.Op) bool {
			return op.Attr(m.attr) != nil && test(op.Attr(m.attr))
		}
	}
	always := func(*registry.Registry, *registry.Op) bool { return true }
	switch m.rule {
	case graph.UnknownOp:
		lacks("is not registered", "the op", always)
		_, elsewhere := outside.Lookup(e.Op)
		e.showsWriter = !elsewhere
	case graph.UnknownAttr:
		lacks("has no attr "+m.attr, "the attr", attr(func(*registry.Attr) bool { return true }))
	case graph.MissingAttr:
		lacks("needs attr "+m.attr, "the op without that attr, or with a default for it", func(_ *registry.Registry, op *registry.Op) bool {
			return op.Attr(m.attr) == nil || op.Attr(m.attr).Default.IsSet()
		})
	case graph.ValueNotAllowed:
		lacks(fmt.Sprintf("does not allow %s=%s", m.attr, m.value), "that value", attr(func(a *registry.Attr) bool { return allows(a, m.value) }))
	case graph.BelowMinimum:
		n, _ := strconv.ParseInt(m.value, 10, 64)
		lacks(fmt.Sprintf("has %s of %s, below its minimum", m.attr, m.value), "so low a minimum", attr(func(a *registry.Attr) bool { return !a.HasMinimum || a.Minimum <= n }))
	case graph.WrongAttrType:
		lacks(fmt.Sprintf("has %s of the wrong type, %s", cmp.Or(m.attr, "an attr"), m.value), "the attr with that type",
			attr(func(a *registry.Attr) bool { return string(a.Type) == m.value }))
	case graph.UnknownDataType:
		n, _ := strconv.ParseInt(m.value, 10, 32)
		dtype := registry.DataType(n)
		e.Problem, e.thing, e.showsWriter, e.showsRuntime = "uses the dtype "+dtype.String()+", which is not known", "the dtype", true, true
		e.Have = known.where(func(r *registry.Registry) bool { return slices.Contains(r.DataTypes, dtype) })
	case graph.DeprecatedOp:
		lacks("is deprecated", "the op", always)
		e.showsWriter, e.showsRuntime = false, false
	case graph.NoKernel:
		attrs, types := e.printedAttrs()
		lacks(strings.TrimSuffix("has no kernel for "+types, " for "), "a CPU kernel for it", func(r *registry.Registry, op *registry.Op) bool {
			return runs(r, op, attrs, registry.CPU)
		})
		// A graph can be written where it cannot run, and the device may be another.
		e.showsWriter, e.showsRuntime = false, m.value == "" || m.value == string(registry.CPU)
	case graph.KernelBehaviour:
		e.describeBehaviour()
	case graph.CompilerFails:
		e.describeModule()
	default:
		plain := plainAdvice[m.rule]
		e.Problem, e.Remedy = plain.problem, plain.remedy
		if m.rule == MissingTags && strings.Trim(m.value, "'{}[]") == "serve" {
			e.Remedy = serve
		}
	}
	return e
}

// describeModule fills in a finding about the payload of an XlaCallModule.
func (e *explainer) describeModule() {
	e.Op, e.Remedy = "XlaCallModule", validate
	switch value := e.message.value; {
	case value[0] == '[':
		e.Attr, e.Problem = "platforms", "was exported only for "+strings.Trim(value, "[]")
		e.Remedy = validate.With(CPU)
	case value[0] <= '9':
		e.Attr, e.Problem = "version", "has version "+value+", which the runtime does not read"
	case value == "deserialize" || value == "parse":
		e.Attr, e.Problem = "module", "holds StableHLO that the runtime cannot read"
	default:
		e.Attr, e.Problem = "module", "calls "+value+", which the runtime lacks"
	}
}

// guessOp finds the op of a message that was cut short, where only one fits.
func (e *explainer) guessOp() {
	m := e.message
	if !m.cutShort && (m.op != "" || m.rule != graph.UnknownAttr) {
		return
	}
	fits := slices.DeleteFunc(history.Names(e.known), func(name string) bool {
		if m.cutShort || strings.HasPrefix(name, "_") { // Only TensorFlow itself adds those to a graph.
			return !m.cutShort || !strings.HasPrefix(name, m.op)
		}
		having := e.known.where(func(r *registry.Registry) bool { return r.Op(name) != nil })
		return len(having.where(func(r *registry.Registry) bool { return r.Op(name).Attr(m.attr) != nil }))%len(having) == 0
	})
	if e.Op = ""; len(fits) == 1 {
		e.Op = fits[0]
		e.say("The message is cut short, and only %s fits it.", e.Op)
	} else if len(fits) > 1 {
		e.say("The message is cut short: the op may be %s.", words.Few(fits, 5))
	}
}

func allows(a *registry.Attr, value string) bool {
	return !a.Allowed.IsSet() || slices.ContainsFunc(a.Allowed.Elements(), func(v registry.Value) bool {
		return v.Text() == value || v.DataType() != 0 && v.DataType().String() == value
	})
}

var (
	printedNode  = pattern(`with these attrs: \[([^\]]*)|Requested Attributes: (.{0,500})|= [A-Z_][\w>]*\[([^\]]*)`)
	printedDType = pattern(`(\w+)=(DT_[A-Z0-9_]*[A-Z0-9])`)
)

// printedAttrs returns the dtypes of the node that has no kernel, also as text.
// Where one of them picks the kernel, it becomes the finding's attr.
func (e *explainer) printedAttrs() (attrs registry.NodeAttrs, text string) {
	var parts []string
	for _, pair := range printedDType().FindAllStringSubmatch(firstGroup(printedNode, e.message.rest), -1) {
		// With no spaces, the name may run on into the next word.
		for name := pair[2]; len(name) > len("DT_"); name = name[:len(name)-1] {
			if dtype, ok := registry.ParseDataType(name); ok {
				value := attrvalue.Wrap(&tfpb.AttrValue{Value: &tfpb.AttrValue_Type{Type: tfpb.DataType(dtype)}})
				attrs, parts = append(attrs, registry.NodeAttr{Name: pair[1], Value: value}), append(parts, pair[1]+"="+dtype.String())
				break
			}
		}
	}
	slices.SortFunc(attrs, func(a, b registry.NodeAttr) int { return strings.Compare(a.Name, b.Name) })
	for _, r := range slices.Backward(e.known) {
		if op := r.Op(e.Op); op != nil && !runs(r, op, attrs, registry.CPU) {
			for _, attr := range attrs {
				if len(r.Kernels().DataTypes(op, attrs, attr.Name, registry.CPU)) > 0 {
					e.Attr = cmp.Or(e.Attr, attr.Name)
				}
			}
			break
		}
	}
	slices.Sort(parts)
	return attrs, strings.Join(parts, ", ")
}

// runs is Kernels.Runs for a node of which only some attrs are known.
func runs(r *registry.Registry, op *registry.Op, attrs registry.NodeAttrs, d registry.Device) bool {
	all := slices.Clone(attrs)
	for _, a := range op.Attrs {
		if !attrs.Get(a.Name).IsSet() {
			all = append(all, registry.NodeAttr{Name: a.Name, Value: attrvalue.Wrap(&tfpb.AttrValue{Value: &tfpb.AttrValue_Placeholder{Placeholder: a.Name}})})
		}
	}
	slices.SortFunc(all, func(a, b registry.NodeAttr) int { return strings.Compare(a.Name, b.Name) })
	return r.Kernels().Knows(d) && r.Kernels().Runs(op, all, d)
}

// mayPrint reports whether a release can have printed the message.
func (e *explainer) mayPrint(r *registry.Registry) bool {
	op := r.Op(e.Op)
	switch {
	case e.message.behaviour != nil:
		return slices.ContainsFunc(failing(e.message.behaviour), func(o behaviour.Outcome) bool { return covers(o, r) })
	case e.showsRuntime && e.Have.has(r):
		return false
	case e.Rule == graph.UnknownAttr && (e.message.value != "") != ignoresUnknownAttrs(r):
		return false
	case e.Op == "" || e.Rule == graph.UnknownOp:
		return true
	case op == nil:
		return false
	case e.Rule == graph.DeprecatedOp:
		return op.Deprecation != nil
	}
	return prints(op, e.message.rest)
}

// explain fills in the sentences. Runtime is what the whole log tells of it.
func (e *explainer) explain(runtime Releases) {
	version := ""
	if len(runtime) == 1 {
		version = runtime[0].Version
	}
	if len(e.Have) > 0 {
		e.say("%s %s %s.", e.Have, map[bool]string{true: "has", false: "have"}[len(e.Have) == 1], e.thing)
	}
	switch source, elsewhere := outside.LookupFor(e.Op, version); {
	case elsewhere && (e.Rule == graph.UnknownOp || e.Rule == graph.NoKernel && strings.Contains(e.message.rest, "<noregisteredkernels>") &&
		slices.ContainsFunc(runtime, func(r *registry.Registry) bool { return source.Serves(r.Version) })):
		e.say("%s", source.Advice(version))
		if len(e.Have) == 0 && source.Name != outside.Contrib {
			e.Remedy.Command = Inspect
		}
	case e.Rule == graph.DeprecatedOp:
		e.explainDeprecation()
	case e.Rule == graph.NoKernel:
		e.explainKernel()
	case e.Rule == graph.KernelBehaviour:
		e.explainBehaviour()
	case e.Rule == graph.CompilerFails:
		e.say("The model is a JAX export, whose code no migration can rewrite. Export it again for this runtime, or use another. " +
			"validate names the settings.")
	case e.thing == "":
		e.say("%s", plainAdvice[e.Rule].explanation)
		if e.message.value == "add_slot" {
			e.say("Here Keras 3 meets the optimizer of a Keras 2 model. Installing tf-keras and setting TF_USE_LEGACY_KERAS=1 helps too.")
		}
	case len(e.Have) > 0:
		e.explainOrder(runtime)
	case e.Op == "" && e.Rule != graph.UnknownDataType:
		e.Remedy.Command = Validate
		e.say("The log does not name the op. The model shows all that a release lacks.")
	case e.Rule == graph.UnknownOp:
		e.Remedy.Command = Inspect
		e.say("No known release has it, so it is a custom op, or newer than %s. Load its library first, with tf.load_op_library or by "+
			"importing its package; Serving must be built with it.", Name(e.known[len(e.known)-1]))
	default:
		e.Remedy.Command = Validate
		e.say("No known release has %s. The model comes from a newer or a patched TensorFlow, or from another version of a custom op, or was edited.", e.thing)
	}
	if e.Rule == graph.UnknownAttr && e.message.value != "" {
		e.say("This runtime ignores the attr and carries on, so unless it is at its default the model may compute something else.")
	}
}

// explainOrder says which of the writer and the runtime is the newer.
func (e *explainer) explainOrder(runtime Releases) {
	first, last := e.Have[0], e.Have[len(e.Have)-1]
	position := func(r *registry.Registry) int { return slices.Index(e.known, r) }
	switch gone := position(last) < len(e.known)-1; {
	case len(runtime) > 0 && !slices.ContainsFunc(runtime, func(r *registry.Registry) bool { return !e.Have.has(r) }), len(e.Have) == len(e.known):
		e.Remedy.Command = Inspect
		e.say("So the runtime should have it too. It may be a trimmed build, as for phones, or two TensorFlows may be linked into one program.")
	case gone && (len(runtime) == 0 || position(runtime[len(runtime)-1]) > position(last)):
		e.say("So the model was written by %s or earlier, and the runtime is newer. Go back to such a release, or migrate the model.", Name(last))
	default:
		e.say("So the model was written by %s or later, and the runtime is older. Upgrade the runtime, or migrate the model.", Name(first))
	}
}

func (e *explainer) explainDeprecation() {
	deprecated := e.Have.where(func(r *registry.Registry) bool { return r.Op(e.Op).Deprecation != nil })
	if len(deprecated) > 0 {
		d := deprecated[len(deprecated)-1].Op(e.Op).Deprecation
		e.say("It is deprecated from %s on, and refused in a graph whose GraphDef version is %d or more.", Name(deprecated[0]), d.Version)
	}
	e.say("The model is older than the runtime. A lower version in the graph does not bring back a kernel that is gone; migrate replaces the op.")
}

func (e *explainer) explainKernel() {
	attrs, _ := e.printedAttrs()
	onGPU := e.known.where(func(r *registry.Registry) bool { return r.Op(e.Op) != nil && runs(r, r.Op(e.Op), attrs, registry.GPU) })
	switch device := e.message.value; {
	case strings.HasPrefix(device, "XLA"):
		e.say("It is XLA that cannot compile the op. Export the model without jit_compile, or migrate it, which lifts that demand if no value changes.")
	case device == string(registry.GPU):
		e.Remedy = onCPU
		e.say("The node is pinned to a GPU, which has no such kernel. Allow soft placement, or clear the model's placements.")
	case len(e.Have) > 0:
		e.Remedy = onCPU
		e.say("The runtime knows the op but cannot compute this case: it is of another release, or a trimmed build.")
	case len(onGPU) > 0:
		e.Remedy = onCPU
		e.say("Only a GPU runs it, in %s. Use one, or have it rewritten for a CPU.", onGPU)
	default:
		e.say("No known release has such a kernel. It needs a library that registers one, or another dtype.")
	}
}
