package migrate

import (
	"slices"

	table "github.com/opcompat/opcompat/internal/graphdef/behaviour"
)

// Mends reports whether the rule rewrites nodes because of the behaviour with
// this ID, which `opcompat explain` describes.
func (r *Rule) Mends(behaviour string) bool {
	if b := table.ByID(behaviour); r == keepApart && b != nil {
		return b.Pattern != nil
	}
	return slices.Contains(r.mends, behaviour)
}
