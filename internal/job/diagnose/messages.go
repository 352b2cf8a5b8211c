package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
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
	// symptom is nil unless a behaviour fails with these words.
	symptom *symptom
}

func says(rule graph.RuleID, source string) form {
	return form{rule: rule, expression: pattern(source)}
}

const (
	anOp   = `(?P<op>[A-Z_][\w>]*)`
	anAttr = `(?P<attr>\w+)`
	aNode  = `(?P<node>[\w./>-]+)`
)

var forms = []form{
	says(graph.UnknownOp, `Op type not registered '(?P<op>[\w>]+)(?P<whole>'?)`),
	says(graph.UnknownOp, `No op named (?P<op>[\w>]+?)(?P<whole>in defined operations)`),
	// Python's importer looks an op up in a dictionary. Read weeds out other keys.
	says(graph.UnknownOp, `(?P<value>KeyError): [ub]?'`+anOp+`'`),
	says(graph.UnknownAttr, `NodeDef mentions attr '`+anAttr+`'`),
	says(graph.UnknownAttr, `NodeDef mentions attribute (?P<attr>\w+?)(?P<value>which is not)`),
	says(graph.MissingAttr, `NodeDef missing attrs? '`+anAttr+`'`),
	says(graph.ValueNotAllowed, `Value for attr '`+anAttr+`' of '?(?P<value>[^']{0,100}?)'? is not in the list`),
	says(graph.BelowMinimum, `Value for attr '`+anAttr+`' of (?P<value>-?\d+) must be at least`),
	says(graph.BelowMinimum, `Length for attr '`+anAttr+`' of (?P<value>\d+) must be at least`),
	says(graph.WrongAttrType, `AttrValue had value with type '(?P<value>[\w()]+)' when '[\w()]+' expected(?: for attr '`+anAttr+`')?`),
	says(graph.UnknownDataType, `AttrValue has invalid DataType enum: (?P<value>\d+)(?: for attr '`+anAttr+`')?`),
	says(graph.DeprecatedOp, `Op (?P<op>[A-Z]\w*?) is not available in GraphDef version`),
	says(graph.DeprecatedOp, `Op (?P<op>[A-Z]\w*?) is deprecated\. It will cease to work`),
	says(graph.NoKernel, `No OpKernel was registered to support Op '`+anOp+`'`),
	says(graph.NoKernel, `No registered '`+anOp+`' OpKernel for '?(?P<value>[A-Z_]+)'? devices`),
	says(graph.NoKernel, `Could not find device for node: (?:\{\{node `+aNode+`\}\} =)? `+anOp+`\[`),
	says(graph.NoKernel, `Could not find valid device for node.{0,300}?All kernels registered for op `+anOp+`:`),
	says(graph.DevicePlacement, `was explicitly assigned to (?P<value>/[\w:/]*?) but available devices`),
	says(graph.RefExpected, `incompatible with expected (?P<value>[a-z0-9]+_ref|resource)`),
	says(graph.EdgeTypeMismatch, `incompatible with expected (?P<value>[a-z0-9]+)\.`),
	says(graph.RefExpected, `to an input of type (?P<value>[a-z0-9]+_ref|resource)`),
	says(graph.EdgeTypeMismatch, `to an input of type (?P<value>[a-z0-9]+)\.`),
	says(graph.StaleOutputShapes, `has an _output_shapes attribute inconsistent`),
	says(graph.ShortOutputShapes, `but the _output_shapes attribute specifies shapes for`),
	says(graph.WrongInputCount, `NodeDef expected inputs '[^']*' do not match`),
	says(graph.DanglingInput, `Unknown input node '(?P<value>[^']{1,500})'`),
	says(graph.DanglingInput, `Input tensor '(?P<value>[^']{1,500})' not found in graph_def`),
	says(graph.UnknownOutput, `Connecting to invalid output \d+ of source node`),
	says(graph.DanglingColocation, `expects to be colocated with unknown node`),
	says(graph.DanglingColocation, `Specified colocation to an op that does not exist`),
	says(graph.DuplicateNodeName, `Node '`+aNode+`' is not unique`),
	says(graph.DuplicateNodeName, `Duplicate name '`+aNode+`' in GraphDef`),
	says(graph.InvalidNodeName, `Node name contains invalid characters`),
	says(graph.ControlInputOrder, `Control dependencies must come after regular dependencies`),
	says(graph.Cycle, `nodes in a cycle`),
	says(graph.GraphVersion, `GraphDef min consumer version (?P<value>\d+) above current version`),
	says(graph.GraphVersion, `GraphDef disallows consumer version`),
	says(graph.PythonOp, `callback (?:with key=)? pyfunc_\d+ (?:is not found|in the registry)`),
	says(Uninitialized, `Attempting to use uninitialized value`),
	says(Uninitialized, `Error while reading resource variable`),
	says(Uninitialized, `Could not find variable .{0,500}?This could mean that the variable has been deleted`),
	says(graph.UninitializedTable, `Table not initialized`),
	says(graph.BrokenCheckpoint, `Key (?P<value>[^']{1,500}?) not found in checkpoint`),
	says(graph.BrokenCheckpoint, `Tensor name '(?P<value>[^']{1,500})' not found in checkpoint files`),
	says(graph.BrokenCheckpoint, `Unsuccessful TensorSliceReader constructor`),
	says(graph.BrokenCheckpoint, `Unable to open table file`),
	says(graph.BrokenCheckpoint, `not an sstable \(bad magic number\)`),
	says(graph.BrokenCheckpoint, `too short to be an sstable`),
	says(graph.BrokenCheckpoint, `The passed save_path is not a valid checkpoint`),
	says(graph.BrokenCheckpoint, `Checksum does not match`),
	says(graph.BrokenCheckpoint, `block checksum mismatch`),
	says(graph.BrokenCheckpoint, `Read (?:less|fewer) bytes than requested`),
	says(graph.BrokenCheckpoint, `does not equal (?:original|restored) (?:dtype|type)`),
	says(graph.BrokenCheckpoint, `does not match the shape stored in checkpoint`),
	says(graph.BrokenCheckpoint, `Assign requires shapes of both tensors to match.{0,300}?save(?:_\d+)?/Assign`),
	says(graph.BrokenCheckpoint, `\.(?:data-\d+-of-\d+|index); No such file or directory`),
	says(graph.OutsideFile, `; No such file or directory.{0,20}?\[\[`),
	says(graph.CompilerFails, `XlaCallModuleOp with version (?P<value>\d+) is not supported`),
	says(graph.CompilerFails, `The current platform \w+? is not among the platforms required by the module: (?P<value>\[[\w,]*\])`),
	says(graph.CompilerFails, `Cannot (?P<value>deserialize|parse) computation`),
	says(graph.CompilerFails, `No (?:registered implementation for (?:FFI|untyped)? custom call to|FFI handler registered for) (?P<value>[a-zA-Z]\w*?) (?:for Host|on a platform)`),
	says(graph.CompilerFails, `Custom call target (?P<value>[a-zA-Z]\w*?) is not implemented`),
	says(graph.CompilerFails, `JIT session error: Symbols not found: \[ (?P<value>[a-zA-Z][\w.]*?)(?:,| \])`),
	says(MissingTags, `MetaGraphDef associated with tags (?P<value>.{0,200}?) could not be found`),
	says(MissingTags, `Could not find meta graph def matching supplied tags(?:: (?P<value>\{[^}]{0,200}\}))?`),
	says(NotASavedModel, `SavedModel file does not exist at`),
	says(NotASavedModel, `Could not find SavedModel \.pb or \.pbtxt`),
	says(NotASavedModel, `No versions of servable .{0,200}?found under base path`),
	says(NotAGraph, `DecodeError: (?:Error parsing message|Wrong wire type|Truncated message|Tag had invalid wire type)`),
	says(NotAGraph, `Invalid GraphDef`),
	says(NotAGraph, `Can't parse .{0,500}?as binary proto`),
	says(UnknownTextField, `Message type 'tensorflow\.[\w.]+' has no field named '(?P<value>\w+)'`),
	says(UnknownTextField, `Enum type 'tensorflow\.\w+' has no value named (?P<value>[A-Z0-9_]+)`),
	says(PythonLoader, `'_UserObject' object has no attribute '(?P<value>add_slot)'`),
	says(PythonLoader, `is not supported by this version of TensorFlow\. \(The object you are loading`),
	says(PythonLoader, `No TypeSpec has been registered with name`),
	says(PythonLoader, `No decoder for object`),
	says(PythonLoader, `Unknown SavedObject type`),
	says(KerasLoader, `Keras 3 only supports V3 '\.keras'`),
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
	// symptoms are those that a kernel's message may be of. settle picks the behaviour, and its op.
	symptoms  []*symptom
	behaviour *behaviour.Behaviour
	settledOp string
}

const (
	// longestRest holds the signature of any op, with the node.
	longestRest = 6000
	// maxRepeats bounds the work on a log that repeats an error for each request.
	maxRepeats = 10000
)

var (
	// opAfter finds the op in a signature, in a node's definition or in a note on shapes.
	opAfter   = pattern(`Op<name=([\w>]+);|(?:Node(?:Def)?:|node) [\w./>{}:()-]+ = ([A-Z_][\w>]*)\[|\(op: '(\w+)'\)|\[Op:([A-Z]\w*)\]`)
	nodeAfter = pattern(`\{\{node ([\w./>-]+)\}\}|Node(?:Def)?: ([\w./>-]+) = [A-Z_]|\[\[node ([\w./>-]+)\(|used by node ([\w./>-]+)\(`)
	// nodeBefore ends where the error's own words begin.
	nodeBefore = pattern(`(?:Node '([\w./>-]+)'[^']{0,30}|invalid at node u?'([\w./>-]+)':.{0,300}|of node ([\w./>-]+?) was passed [^']{0,600})$`)
)

// find returns the messages in a log, in order.
func find(log squeezed) []message {
	var found []message
	for _, form := range slices.Concat(forms, kernelForms()) {
		f := form.expression()
		for _, at := range f.FindAllStringSubmatchIndex(log.text, maxRepeats) {
			group := func(name string) string {
				if i := f.SubexpIndex(name); i >= 0 && at[2*i] >= 0 {
					return log.text[at[2*i]:at[2*i+1]]
				}
				return ""
			}
			m := message{rule: form.rule, op: group("op"), attr: group("attr"), value: group("value"), node: group("node"), start: at[0], end: at[1]}
			if form.symptom != nil {
				m.symptoms = []*symptom{form.symptom}
			}
			m.line, _ = log.line(m.start)
			if m.cutShort = f.SubexpIndex("whole") >= 0 && group("whole") == ""; m.cutShort {
				start := at[2*f.SubexpIndex("op")]
				_, end := log.line(start)
				m.op = log.text[start:min(end, start+len(m.op))]
			}
			found = append(found, m)
		}
	}
	found = merged(found)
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

// merged sorts messages, and makes one of those that share a place. Where two
// forms match at one place, the earlier in the list is the more exact.
func merged(found []message) (kept []message) {
	slices.SortStableFunc(found, func(a, b message) int { return a.start - b.start })
	for _, m := range found {
		if len(kept) == 0 {
			kept = append(kept, m)
		} else if last := &kept[len(kept)-1]; m.start < last.end && m.symptoms != nil && last.symptoms != nil {
			last.symptoms, last.op = append(last.symptoms, m.symptoms...), cmp.Or(last.op, m.op)
		} else if m.start >= last.end || m.start > last.start && m.rule != graph.OutsideFile && m.symptoms == nil {
			kept = append(kept, m)
		}
	}
	return kept
}

// complete adds what the text around a message says of its node.
func (m *message) complete(before string) {
	if m.rule == graph.UnknownOp {
		return
	}
	if m.rule == graph.OutsideFile && strings.Contains(before[max(0, len(before)-200):], "/assets/") {
		m.rule = graph.MissingAsset
	}
	if _, plain := plainAdvice[m.rule]; !plain && m.symptoms == nil || m.rule == graph.WrongInputCount {
		m.op = cmp.Or(m.op, firstGroup(opAfter, m.rest))
	}
	m.node = cmp.Or(m.node, firstGroup(nodeBefore, before), firstGroup(nodeAfter, m.rest))
}
