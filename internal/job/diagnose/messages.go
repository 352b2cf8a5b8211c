package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
)

// The kinds of error that are no finding of validate.
const (
	Uninitialized    graph.RuleID = "uninitialized"
	MissingTags      graph.RuleID = "missing-tags"
	NotASavedModel   graph.RuleID = "not-a-saved-model"
	NotAGraph        graph.RuleID = "not-a-graph"
	UnknownTextField graph.RuleID = "unknown-text-field"
	PythonLoader     graph.RuleID = "python-loader"
	KerasLoader      graph.RuleID = "keras-loader"
)

// form is one way in which TensorFlow words an error. Its groups are named for
// the fields of message. It starts with plain text, so a search for it is quick.
type form struct {
	rule graph.RuleID
	expression
}

const (
	anOp   = `(?P<op>[A-Z_][\w>]*)`
	anAttr = `(?P<attr>\w+)`
	aNode  = `(?P<node>[\w./>-]+)`
)

var forms = []form{
	{graph.UnknownOp, pattern(`Op type not registered '(?P<op>[\w>]+)(?P<whole>'?)`)},
	{graph.UnknownOp, pattern(`No op named (?P<op>[\w>]+?)(?P<whole>in defined operations)`)},
	// Python's importer looks an op up in a dictionary. Read weeds out other keys.
	{graph.UnknownOp, pattern(`(?P<value>KeyError): [ub]?'` + anOp + `'`)},
	{graph.UnknownAttr, pattern(`NodeDef mentions attr '` + anAttr + `'`)},
	{graph.UnknownAttr, pattern(`NodeDef mentions attribute (?P<attr>\w+?)(?P<value>which is not)`)},
	{graph.MissingAttr, pattern(`NodeDef missing attrs? '` + anAttr + `'`)},
	{graph.ValueNotAllowed, pattern(`Value for attr '` + anAttr + `' of '?(?P<value>[^']{0,100}?)'? is not in the list`)},
	{graph.BelowMinimum, pattern(`Value for attr '` + anAttr + `' of (?P<value>-?\d+) must be at least`)},
	{graph.BelowMinimum, pattern(`Length for attr '` + anAttr + `' of (?P<value>\d+) must be at least`)},
	{graph.WrongAttrType, pattern(`AttrValue had value with type '(?P<value>[\w()]+)' when '[\w()]+' expected(?: for attr '` + anAttr + `')?`)},
	{graph.UnknownDataType, pattern(`AttrValue has invalid DataType enum: (?P<value>\d+)(?: for attr '` + anAttr + `')?`)},
	{graph.DeprecatedOp, pattern(`Op (?P<op>[A-Z]\w*?) is not available in GraphDef version`)},
	{graph.DeprecatedOp, pattern(`Op (?P<op>[A-Z]\w*?) is deprecated\. It will cease to work`)},
	{graph.NoKernel, pattern(`No OpKernel was registered to support Op '` + anOp + `'`)},
	{graph.NoKernel, pattern(`No registered '` + anOp + `' OpKernel for '?(?P<value>[A-Z_]+)'? devices`)},
	{graph.NoKernel, pattern(`Could not find device for node: (?:\{\{node ` + aNode + `\}\} =)? ` + anOp + `\[`)},
	{graph.NoKernel, pattern(`Could not find valid device for node.{0,300}?All kernels registered for op ` + anOp + `:`)},
	{graph.KernelBehaviour, pattern(`Default (?P<op>[A-Z]\w*?)Op only supports (?P<value>NHWC|NDHWC)`)},
	{graph.KernelBehaviour, pattern(`The (?P<op>[A-Z]\w*?) op currently only supports the (?P<value>NHWC) tensor format`)},
	{graph.KernelBehaviour, pattern(`The (?P<op>[A-Z]\w*?) op currently does not support (?P<value>grouped) convolutions`)},
	{graph.KernelBehaviour, pattern(`Generic conv implementation only supports (?P<value>NHWC) tensor format`)},
	{graph.KernelBehaviour, pattern(`Generic conv implementation does not support (?P<value>grouped) convolutions`)},
	{graph.KernelBehaviour, pattern(`Depthwise convolution on CPU is only supported for (?P<value>NHWC) format`)},
	{graph.KernelBehaviour, pattern(`The CPU implementation of (?P<op>[A-Z]\w*?) only supports? (?P<value>NHWC) tensor format`)},
	{graph.DevicePlacement, pattern(`was explicitly assigned to (?P<value>/[\w:/]*?) but available devices`)},
	{graph.RefExpected, pattern(`incompatible with expected (?P<value>[a-z0-9]+_ref|resource)`)},
	{graph.EdgeTypeMismatch, pattern(`incompatible with expected (?P<value>[a-z0-9]+)\.`)},
	{graph.RefExpected, pattern(`to an input of type (?P<value>[a-z0-9]+_ref|resource)`)},
	{graph.EdgeTypeMismatch, pattern(`to an input of type (?P<value>[a-z0-9]+)\.`)},
	{graph.StaleOutputShapes, pattern(`has an _output_shapes attribute inconsistent`)},
	{graph.ShortOutputShapes, pattern(`but the _output_shapes attribute specifies shapes for`)},
	{graph.WrongInputCount, pattern(`NodeDef expected inputs '[^']*' do not match`)},
	{graph.DanglingInput, pattern(`Unknown input node '(?P<value>[^']{1,500})'`)},
	{graph.DanglingInput, pattern(`Input tensor '(?P<value>[^']{1,500})' not found in graph_def`)},
	{graph.UnknownOutput, pattern(`Connecting to invalid output \d+ of source node`)},
	{graph.DanglingColocation, pattern(`expects to be colocated with unknown node`)},
	{graph.DanglingColocation, pattern(`Specified colocation to an op that does not exist`)},
	{graph.DuplicateNodeName, pattern(`Node '` + aNode + `' is not unique`)},
	{graph.DuplicateNodeName, pattern(`Duplicate name '` + aNode + `' in GraphDef`)},
	{graph.InvalidNodeName, pattern(`Node name contains invalid characters`)},
	{graph.ControlInputOrder, pattern(`Control dependencies must come after regular dependencies`)},
	{graph.Cycle, pattern(`nodes in a cycle`)},
	{graph.GraphVersion, pattern(`GraphDef min consumer version (?P<value>\d+) above current version`)},
	{graph.GraphVersion, pattern(`GraphDef disallows consumer version`)},
	{graph.PythonOp, pattern(`callback (?:with key=)? pyfunc_\d+ (?:is not found|in the registry)`)},
	{Uninitialized, pattern(`Attempting to use uninitialized value`)},
	{Uninitialized, pattern(`Error while reading resource variable`)},
	{Uninitialized, pattern(`Could not find variable .{0,500}?This could mean that the variable has been deleted`)},
	{MissingTags, pattern(`MetaGraphDef associated with tags .{0,200}?could not be found`)},
	{MissingTags, pattern(`Could not find meta graph def matching supplied tags`)},
	{NotASavedModel, pattern(`SavedModel file does not exist at`)},
	{NotASavedModel, pattern(`Could not find SavedModel \.pb or \.pbtxt`)},
	{NotASavedModel, pattern(`No versions of servable .{0,200}?found under base path`)},
	{NotAGraph, pattern(`DecodeError: (?:Error parsing message|Wrong wire type|Truncated message|Tag had invalid wire type)`)},
	{NotAGraph, pattern(`Invalid GraphDef`)},
	{NotAGraph, pattern(`Can't parse .{0,500}?as binary proto`)},
	{UnknownTextField, pattern(`Message type 'tensorflow\.[\w.]+' has no field named '(?P<value>\w+)'`)},
	{UnknownTextField, pattern(`Enum type 'tensorflow\.\w+' has no value named (?P<value>[A-Z0-9_]+)`)},
	{PythonLoader, pattern(`'_UserObject' object has no attribute '(?P<value>add_slot)'`)},
	{PythonLoader, pattern(`is not supported by this version of TensorFlow\. \(The object you are loading`)},
	{PythonLoader, pattern(`No TypeSpec has been registered with name`)},
	{PythonLoader, pattern(`No decoder for object`)},
	{PythonLoader, pattern(`Unknown SavedObject type`)},
	{KerasLoader, pattern(`Keras 3 only supports V3 '\.keras'`)},
}

// message is an error in a log, taken apart. Any of its strings may be "".
type message struct {
	rule                  graph.RuleID
	op, attr, value, node string
	// cutShort marks an op of which only the start is there.
	cutShort bool
	line     int
	// rest is the text from the message on, which may repeat the node and its op's signature.
	rest       string
	start, end int
}

const (
	// longestRest holds the signature of any op, with the node.
	longestRest = 6000
	// maxRepeats bounds the work on a log that repeats an error for each request.
	maxRepeats = 10000
)

var (
	// opAfter finds the op in a signature, in a node's definition or in a note on shapes.
	opAfter   = pattern(`Op<name=([\w>]+);|(?:Node(?:Def)?:|node) [\w./>{}:()-]+ = ([A-Z_][\w>]*)\[|\(op: '(\w+)'\)`)
	nodeAfter = pattern(`\{\{node ([\w./>-]+)\}\}|Node(?:Def)?: ([\w./>-]+) = [A-Z_]|\[\[node ([\w./>-]+)\(|used by node ([\w./>-]+)\(`)
	// nodeBefore ends where the error's own words begin.
	nodeBefore = pattern(`(?:Node '([\w./>-]+)'[^']{0,30}|invalid at node u?'([\w./>-]+)':.{0,300}|of node ([\w./>-]+?) was passed [^']{0,600})$`)
)

// find returns the messages in a log, in order.
func find(log squeezed) []message {
	var found []message
	for _, form := range forms {
		f := form.expression()
		for _, at := range f.FindAllStringSubmatchIndex(log.text, maxRepeats) {
			group := func(name string) string {
				if i := f.SubexpIndex(name); i >= 0 && at[2*i] >= 0 {
					return log.text[at[2*i]:at[2*i+1]]
				}
				return ""
			}
			m := message{rule: form.rule, op: group("op"), attr: group("attr"), value: group("value"), node: group("node"), start: at[0], end: at[1]}
			m.line, _ = log.line(m.start)
			if m.cutShort = f.SubexpIndex("whole") >= 0 && group("whole") == ""; m.cutShort {
				start := at[2*f.SubexpIndex("op")]
				_, end := log.line(start)
				m.op = log.text[start:min(end, start+len(m.op))]
			}
			found = append(found, m)
		}
	}
	// Where two forms match at one place, the earlier in the list is the more exact.
	slices.SortStableFunc(found, func(a, b message) int { return a.start - b.start })
	found = slices.CompactFunc(found, func(a, b message) bool { return a.start == b.start })
	for i := range found {
		m, before, end := &found[i], max(0, found[i].start-700), min(len(log.text), found[i].end+longestRest)
		if i > 0 {
			before = min(max(before, found[i-1].end), m.start)
		}
		if i+1 < len(found) {
			end = max(min(end, found[i+1].start), m.end)
		}
		m.rest = log.text[m.start:end]
		m.complete(log.text[before:m.start])
	}
	return found
}

// complete adds what the text around a message says of its node.
func (m *message) complete(before string) {
	if m.rule == graph.UnknownOp {
		return
	}
	if _, plain := plainAdvice[m.rule]; !plain || m.rule == graph.WrongInputCount {
		m.op = cmp.Or(m.op, firstGroup(opAfter, m.rest))
	}
	if m.rule == graph.KernelBehaviour { // It names the kernel's class, or nothing.
		m.op = cmp.Or(firstGroup(opAfter, m.rest), strings.Replace(m.op, "Pooling", "Pool", 1))
		m.op = strings.Replace(m.op, "Pool3d", "Pool3D", 1)
		if m.value != "grouped" {
			m.attr = "data_format"
		}
	}
	m.node = cmp.Or(m.node, firstGroup(nodeBefore, before), firstGroup(nodeAfter, m.rest))
}
