package compat

import (
	"fmt"
	"strconv"
)

var flagRules = []Rule{{
	ID:      "stateful-changed",
	Summary: "is_stateful was set or cleared.",
	Why:     "Graphs still load. But optimisers may fold, merge or prune an op that is not stateful, so the number of times that it runs can change.",
	Avoid:   "Clear the flag only if the op has no side effect and its outputs depend on its inputs alone.",
	Example: Example{Old: `is_stateful: true`, New: ` `},
	find:    func(p *pair) { p.flag("is_stateful", p.before.IsStateful, p.after.IsStateful) },
}, {
	ID:      "commutative-changed",
	Summary: "is_commutative was set or cleared.",
	Why:     "Graphs still load. But optimisers may swap the inputs of a commutative op.",
	Avoid:   "Set the flag only if the order of the inputs never matters.",
	Example: Example{Old: ` `, New: `is_commutative: true`},
	find:    func(p *pair) { p.flag("is_commutative", p.before.IsCommutative, p.after.IsCommutative) },
}, {
	ID:      "aggregate-changed",
	Summary: "is_aggregate was set or cleared.",
	Why:     "Graphs still load. But optimisers may regroup the inputs of an aggregate op, which can change its rounding.",
	Avoid:   "Set the flag only if the op is associative and commutative.",
	Example: Example{Old: ` `, New: `is_aggregate: true`},
	find:    func(p *pair) { p.flag("is_aggregate", p.before.IsAggregate, p.after.IsAggregate) },
}, {
	ID:      "uninitialized-input-changed",
	Summary: "allows_uninitialized_input was set or cleared.",
	Why:     "Graphs still load. Without the flag, a node fails when it runs on a variable that has no value yet.",
	Avoid:   "Keep the flag once it is released.",
	Example: Example{Old: `allows_uninitialized_input: true`, New: ` `},
	find: func(p *pair) {
		p.flag("allows_uninitialized_input", p.before.AllowsUninitializedInput, p.after.AllowsUninitializedInput)
	},
}, {
	ID:      "distributed-communication-changed",
	Summary: "is_distributed_communication was set or cleared.",
	Why:     "Graphs still load. The flag tells the runtime that the op talks to other devices and can fail with a network error.",
	Example: Example{Old: ` `, New: `is_distributed_communication: true`},
	find: func(p *pair) {
		p.flag("is_distributed_communication", p.before.IsDistributedCommunication, p.after.IsDistributedCommunication)
	},
}}

func (p *pair) flag(name string, was, now bool) {
	if was != now {
		p.report(p.after.Line, Change{
			Values:  transition(strconv.FormatBool(was), strconv.FormatBool(now)),
			Message: fmt.Sprintf("%s changed from %t to %t", name, was, now),
		})
	}
}
