package compat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/registry"
)

var otherRules = []Rule{{
	ID:      "control-outputs-changed",
	Summary: "The op has other control outputs.",
	Why:     "They name the side effects of a function that must run. TensorFlow's checker does not look at them, and graphs still load.",
	Example: Example{Old: ` `, New: `control_output: "done"`},
	find: func(p *pair) {
		if !slices.Equal(p.before.ControlOutputs, p.after.ControlOutputs) {
			from, to := strings.Join(p.before.ControlOutputs, ", "), strings.Join(p.after.ControlOutputs, ", ")
			p.report(p.after.Line, Change{
				Values:  transition(from, to),
				Message: fmt.Sprintf("control outputs changed from (%s) to (%s)", from, to),
			})
		}
	},
}, {
	ID:      "full-type-changed",
	Summary: "An input or output has another experimental_full_type.",
	Why:     "Full types guide type inference and placement. TensorFlow's checker does not look at them.",
	Example: Example{
		Old: `output_arg { name: "handle" type: DT_VARIANT }`,
		New: `output_arg { name: "handle" type: DT_VARIANT experimental_full_type { type_id: TFT_DATASET } }`,
	},
	find: argField("full type", func(a registry.Arg) string { return a.FullType }),
}, {
	ID:      "handle-data-changed",
	Summary: "A resource input or output has other handle_data.",
	Why:     "It gives shape inference the dtype and shape behind a handle. TensorFlow's checker does not look at it.",
	Example: Example{
		Old: `output_arg { name: "handle" type: DT_RESOURCE }`,
		New: `output_arg { name: "handle" type: DT_RESOURCE handle_data { dtype: DT_FLOAT } }`,
	},
	find: argField("handle data", func(a registry.Arg) string { return a.HandleData }),
}, {
	ID:      unknownChangedID,
	Summary: "A field that opcompat does not know was added, changed or removed.",
	Why:     "The registry comes from a newer TensorFlow. The field is compared as it stands, and opcompat cannot tell what the change breaks.",
	Avoid:   "Upgrade opcompat, or look the field up in TensorFlow's op_def.proto.",
	Example: Example{Old: ` `, New: `is_pure: true`},
	find:    findUnknownFields,
}, {
	ID:      notComparableID,
	Summary: "An unknown field or dtype has only a name on one side and only a number on the other.",
	Why: "Text gives names and binary gives numbers, so the two may or may not be the same thing. " +
		"Such dtypes are taken to differ, and can be reported as a break that is none.",
	Avoid: "Compare two text files or two binary files.",
	Example: Example{
		Old: `input_arg { name: "x" type: DT_FLOAT3 }`,
		New: `input_arg { name: "x" type: 77 }`,
	},
	find: findIncomparableTypes,
}, {
	ID:      "docs-changed",
	Summary: "A summary, a description or the text of a deprecation changed.",
	Why:     "Nothing breaks. If nothing else changed, a patch release will do.",
	Example: Example{Old: `summary: "Scale x."`, New: `summary: "Scales x by a constant."`},
	find: func(p *pair) {
		if p.before.release.BuiltIn || p.after.release.BuiltIn {
			return
		}
		was, now := p.before.Deprecation, p.after.Deprecation
		argDiffers := func(a argPair) bool { return a.before.Description != a.after.Description }
		if p.before.Summary != p.after.Summary || p.before.Description != p.after.Description ||
			was != nil && now != nil && was.Explanation != now.Explanation ||
			slices.ContainsFunc(p.kept, func(a attrPair) bool { return a.before.Description != a.after.Description }) ||
			slices.ContainsFunc(p.inputs.matched, argDiffers) || slices.ContainsFunc(p.outputs.matched, argDiffers) {
			p.report(p.after.Line, Change{Message: "documentation changed"})
		}
	},
}}

// argField makes the find of a rule for a field that is compared as text.
func argField(name string, get func(registry.Arg) string) func(*pair) {
	return func(p *pair) {
		for _, m := range [...]*argPairs{p.inputs, p.outputs} {
			for _, a := range m.matched {
				was, now := get(*a.before), get(*a.after)
				if was == now {
					continue
				}
				verb := "changed its"
				if was == "" {
					verb = "gained its"
				} else if now == "" {
					verb = "lost its"
				}
				p.report(a.after.Line, Change{
					Subject: a.after.Name, Values: transition(cmp.Or(was, "none"), cmp.Or(now, "none")),
					Message: fmt.Sprintf("%s %s %s %s", m.side, a.after.Name, verb, name),
				})
			}
		}
	}
}
