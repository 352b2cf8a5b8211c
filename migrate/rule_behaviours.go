package migrate

import "slices"

// Mends reports whether the rule rewrites nodes because of the behaviour with
// this ID, which `opcompat explain` describes.
func (r *Rule) Mends(behaviour string) bool { return slices.Contains(r.mends, behaviour) }
