package registries

import (
	"fmt"
	"slices"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/registry"
)

// noteSkipped names each rule that lacked what it needs, where with that it
// could have found something.
func (result *CheckResult) noteSkipped(hasSeries bool) {
	note := func(direction compat.Directions, writer, reader *registry.Registry, rule, side string) {
		couldBan := func(c JudgedChange) bool { return !c.Ignored && deprecatesSooner(reader.Op(c.Op), writer.Op(c.Op)) }
		if result.Policy.Guards().Has(direction) && writer.GraphDefVersion == 0 && slices.ContainsFunc(result.Changes, couldBan) {
			result.Notes = append(result.Notes, fmt.Sprintf("Skipped %s: the %s registry has no GraphDef version (--%[2]s-graph-def-version).", rule, side))
		}
	}
	note(compat.Backward, result.Old, result.New, "deprecation-backdated", "old")
	note(compat.Forward, result.New, result.Old, "op-revived", "new")
	if !hasSeries && result.Policy.DeprecationWindow() > 1 && result.needsWindow() {
		result.Notes = append(result.Notes, "The deprecation window counts only the old registry: name it as NAME@VERSION to count stored releases.")
	}
}

// deprecatesSooner reports whether there is a GraphDef version at which one
// definition of an op is rejected and the other is not.
func deprecatesSooner(op, than *registry.Op) bool {
	return op != nil && than != nil && op.Deprecation != nil && (than.Deprecation == nil || than.Deprecation.Version > op.Deprecation.Version)
}

// needsWindow reports whether earlier releases bear on the deprecation window.
func (result *CheckResult) needsWindow() bool {
	return result.Policy.DeprecationWindow() > 0 && slices.ContainsFunc(result.Changes, func(c JudgedChange) bool {
		op := result.Old.Op(c.Op)
		return c.Rule == "op-removed" && !c.Ignored && op != nil && op.Deprecation != nil
	})
}
