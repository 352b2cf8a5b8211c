package xla

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/registry"
)

// ModuleOp is the op that holds a module which JAX has exported.
const ModuleOp = "XlaCallModule"

// Versions of the op.
const (
	// firstPortable is the first whose module later releases promise to read.
	firstPortable = 4
	// oldestAfterJAX04 is the oldest that JAX 0.5 and later can write.
	oldestAfterJAX04 = 9
)

// Module is what decides whether a release runs an XlaCallModule.
type Module struct {
	version   int64
	platforms []string // none if any will do
	shardy    bool
	payload
	unreadable error
}

// ReadModule takes a node's attrs, and the whole of its attr module.
func ReadModule(attrs registry.NodeAttrs, bytecode string) *Module {
	m := &Module{version: attrs.Get("version").Int(), shardy: attrs.Get("use_shardy_partitioner").Bool()}
	if !slices.Contains(texts(attrs.Get("disabled_checks")), "platform") {
		m.platforms = texts(attrs.Get("platforms"))
	}
	m.payload, m.unreadable = readPayload(bytecode)
	return m
}

func texts(list registry.Value) (all []string) {
	for _, v := range list.Elements() {
		all = append(all, v.Text())
	}
	return all
}

// Judge says why the target does not run a module.
func (r Route) Judge(m *Module) Fault {
	c := Of(r.Line)
	if r.Target.Op(ModuleOp) == nil {
		return Fault{Message: fmt.Sprintf("is no op of %s. %s", r.Target, c.exportAdvice(m))}
	}
	if why := c.refuses(m); why != "" {
		return Fault{Message: fmt.Sprintf("%s. %s", why, c.exportAdvice(m))}
	}
	onCPU := m.platforms == nil || slices.Contains(m.platforms, "CPU")
	onGPU := m.platforms == nil || slices.Contains(m.platforms, "CUDA") || slices.Contains(m.platforms, "ROCM")
	platforms := fmt.Sprintf("was exported for %s alone. Export it again with native_serialization_platforms=(\"cpu\", \"cuda\")", strings.Join(m.platforms, " and "))
	if !onCPU && (r.Device == registry.CPU || r.Device == registry.GPU && !onGPU) {
		return Fault{Message: platforms}
	}
	if why := r.doubts(m); why != "" {
		return Fault{Message: why, Accept: UnknownModule}
	}
	if r.Device == "" && !onCPU || r.Device == registry.GPU && !onGPU {
		return Fault{Message: platforms, OnSomeMachines: true}
	}
	return Fault{}
}

// bounds returns the oldest and the newest of something that the release reads.
func (c Compiler) bounds(what string) (oldest, newest string, known bool) {
	return strings.Cut(strings.Join(c.details("module", what), ""), " ")
}

// refuses says which of a module's versions the release does not read.
func (c Compiler) refuses(m *Module) string {
	outside := func(version, oldest, newest string) bool {
		return compareVersions(version, oldest) < 0 || compareVersions(version, newest) > 0
	}
	if oldest, newest, known := c.bounds("versions"); known && outside(strconv.FormatInt(m.version, 10), oldest, newest) {
		return fmt.Sprintf("has version %d, and %s takes %s to %s", m.version, c.line, oldest, newest)
	}
	if oldest, newest, known := c.bounds("stablehlo"); known && m.stableHLO != "" && outside(m.stableHLO, oldest, newest) {
		return fmt.Sprintf("holds StableHLO %s, and %s reads %s to %s", m.stableHLO, c.line, oldest, newest)
	}
	if (m.shardy || slices.Contains(m.dialects, "sdy")) && !c.has("dialect", "sdy") {
		return fmt.Sprintf("uses the partitioner Shardy, which %s does not have", c.line)
	}
	return ""
}

// exportAdvice gives the settings for a module that the release reads.
func (c Compiler) exportAdvice(m *Module) string {
	_, version, _ := c.bounds("versions")
	_, stableHLO, known := c.bounds("stablehlo")
	newest, _ := strconv.Atoi(version)
	if !known || newest < firstPortable {
		return "Export it again with jax2tf.convert(..., native_serialization=False), which JAX 0.4 has"
	}
	settings := "JAX_EXPORT_CALLING_CONVENTION_VERSION=" + version + " JAX_USE_SHARDY_PARTITIONER=0"
	if newest < oldestAfterJAX04 {
		return fmt.Sprintf("Export it again with a JAX 0.4 whose StableHLO is at most %s, and JAX_SERIALIZATION_VERSION=%s", stableHLO, version)
	} else if compareVersions(m.stableHLO, stableHLO) <= 0 {
		return "Export it again with " + settings
	}
	return fmt.Sprintf("Export it again with %s, and with its module written by jaxlib's stablehlo.serialize_portable_artifact_str(module, %q)", settings, stableHLO)
}

// doubts says what in a module the target is not known to run.
func (r Route) doubts(m *Module) string {
	c := Of(r.Line)
	_, _, readsHeaders := c.bounds("stablehlo")
	switch portable := m.version >= firstPortable && m.stableHLO != "" && readsHeaders; {
	case !portable && len(r.Source) == 1 && r.Source[0] == r.Line && m.version < firstPortable:
		return ""
	case m.unreadable != nil:
		return "holds a module that opcompat cannot read: " + m.unreadable.Error()
	case !portable:
		return "holds a module that only the release which made it is known to read"
	}
	for _, dialect := range m.dialects {
		if !slices.Contains([]string{"builtin", "chlo", "func", "sdy", "stablehlo", "vhlo"}, dialect) {
			return fmt.Sprintf("uses the dialect %.80q, which TensorFlow does not load", dialect)
		}
	}
	for _, target := range m.customCalls {
		// The op itself replaces the calls of its function_list, and those of Shardy.
		if !c.has("custom-call", target) && target != "tf.call_tf_function" && (!m.shardy || !strings.HasPrefix(target, "xla.sdy.")) {
			return fmt.Sprintf("makes the custom call %.80q, which %s is not known to have. Those of LAPACK, of GPU libraries and of Python callbacks are in jaxlib alone",
				target, r.Line)
		}
	}
	return ""
}

// compareVersions orders numbers with dots between them, whatever a model holds there.
func compareVersions(a, b string) int {
	return slices.CompareFunc(strings.Split(a, "."), strings.Split(b, "."), func(x, y string) int {
		first, _ := strconv.Atoi(x)
		second, _ := strconv.Atoi(y)
		return cmp.Compare(first, second)
	})
}
