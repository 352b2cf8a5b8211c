package compat

import (
	"fmt"
	"strconv"
)

const deprecatedAt30 = `deprecation { version: 30 explanation: "Use ExampleV2" }`

var deprecationRules = []Rule{{
	ID:      "op-deprecated",
	Breaks:  Source,
	Summary: "An op is now deprecated.",
	Why:     "Graphs produced at or after the stated GraphDef version may not hold the op, so code that calls it fails. Older graphs still load.",
	Avoid:   "This is the right way to retire an op. Name its replacement in the explanation.",
	Example: Example{Old: ` `, New: deprecatedAt30},
	find: func(p *pair) {
		if d := p.after.Deprecation; d != nil && p.before.Deprecation == nil {
			c := Change{
				Values: []string{strconv.Itoa(d.Version)}, Breaks: Source,
				Message: fmt.Sprintf("op is deprecated from GraphDef version %d", d.Version),
				Effect:  fmt.Sprintf("Code that calls %s fails from that version on.", p.after.Name),
			}
			if d.Explanation != "" {
				c.Message += ": " + d.Explanation
			}
			p.report(p.after.Line, c)
		}
	},
}, {
	ID:      "deprecation-moved",
	Breaks:  Source,
	Summary: "An op is deprecated from another GraphDef version.",
	Why:     "An earlier version ends the op's life sooner, and code that calls it can start to fail. A later one breaks nothing.",
	Avoid:   "Once a deprecation is released, move it only to a later version.",
	Example: Example{Old: deprecatedAt30, New: `deprecation { version: 25 explanation: "Use ExampleV2" }`},
	find: func(p *pair) {
		if was, now := p.before.Deprecation, p.after.Deprecation; was != nil && now != nil && was.Version != now.Version {
			p.report(p.after.Line, Change{
				Values: transition(strconv.Itoa(was.Version), strconv.Itoa(now.Version)), Breaks: Source.when(now.Version < was.Version),
				Message: fmt.Sprintf("deprecation moved from GraphDef version %d to %d", was.Version, now.Version),
			})
		}
	},
}, {
	ID:      "deprecation-lifted",
	Summary: "An op is no longer deprecated.",
	Why:     "Nothing that worked stops working. Where GraphDef versions are known, op-revived says whether the old release accepts the op.",
	Example: Example{Old: deprecatedAt30, New: ` `},
	find: func(p *pair) {
		if p.before.Deprecation != nil && p.after.Deprecation == nil {
			p.report(p.after.Line, Change{Message: "op is no longer deprecated"})
		}
	},
}, {
	ID:      "deprecation-backdated",
	Breaks:  Backward,
	Summary: "An op that the old release could emit is deprecated at or before that release's GraphDef version.",
	Why: "The old release stamps its graphs with its own version, so the new one rejects them. TensorFlow's checker misses this. " +
		"The rule runs only where the old registry's GraphDef version is known. For C++ source, it is that of the TensorFlow that the source is built against.",
	Avoid:   "Deprecate the op at a version above that of every release that can emit it.",
	Example: Example{Old: ` `, New: deprecatedAt30, GraphDefVersion: 30},
	find: func(p *pair) {
		if bans(p.after, p.before) {
			at, producer := p.after.Deprecation.Version, p.before.release.GraphDefVersion
			p.report(p.after.Line, Change{
				Values: []string{strconv.Itoa(at)}, Breaks: Backward,
				Message: fmt.Sprintf("op is rejected from GraphDef version %d, and the old release emits it at %d", at, producer),
				Effect:  fmt.Sprintf("Graphs with %s and producer %d stop loading.", p.after.Name, producer),
			})
		}
	},
}, {
	ID:      "op-revived",
	Breaks:  Forward,
	Summary: "The new release can emit an op that the old one rejects as deprecated.",
	Why: "The new release stamps its graphs with a version at which the old one bans the op. " +
		"The rule runs only where the new registry's GraphDef version is known.",
	Avoid:   upgradeHint,
	Example: Example{Old: deprecatedAt30, New: ` `, GraphDefVersion: 30},
	find: func(p *pair) {
		if bans(p.before, p.after) {
			at, producer := p.before.Deprecation.Version, p.after.release.GraphDefVersion
			p.report(p.after.Line, Change{
				Values: []string{strconv.Itoa(at)}, Breaks: Forward,
				Message: fmt.Sprintf("op is emitted at GraphDef version %d, and the old release rejects it from %d", producer, at),
			})
		}
	},
}}

// bans reports whether reader rejects the op as deprecated in graphs that
// writer produces.
func bans(reader, writer *version) bool {
	producer := writer.release.GraphDefVersion
	return producer != 0 && reader.Deprecation.Rejects(producer) && !writer.Deprecation.Rejects(producer)
}
