package outside

import (
	"fmt"
	"slices"

	"github.com/opcompat/opcompat/internal/base/words"
)

// Need is some ops of one package.
type Need struct {
	// Name is the package's.
	Name string
	Ops  []string
	// together has the lines of TensorFlow for which it was built with them all.
	together Package
}

// Needs groups ops by the package that would give them to a version of
// TensorFlow. It leaves out those of no known package.
func Needs(ops []string, tensorflow string) (needs []Need) {
	for _, op := range slices.Compact(slices.Sorted(slices.Values(ops))) {
		from, ok := LookupFor(op, tensorflow)
		if !ok {
			continue
		}
		at := slices.IndexFunc(needs, func(n Need) bool { return n.Name == from.Name })
		if at < 0 {
			at, needs = len(needs), append(needs, Need{Name: from.Name, together: Package{TensorFlow: slices.Clone(from.TensorFlow)}})
		}
		n := &needs[at]
		n.Ops = append(n.Ops, op)
		n.together.TensorFlow = slices.DeleteFunc(n.together.TensorFlow, func(line string) bool { return !from.builtFor(line) })
	}
	return needs
}

// Met reports whether all of the ops can be had in a version of TensorFlow, which may be "".
func (n Need) Met(tensorflow string) bool {
	return len(n.together.TensorFlow) > 0 && n.together.Serves(tensorflow)
}

// Describe names the ops, and says for which TensorFlow the package has them.
func (n Need) Describe(tensorflow string) string {
	ops, them := words.Few(n.Ops, 3), "all of them"
	if len(n.Ops) == 1 {
		them = "it"
	}
	switch {
	case len(n.together.TensorFlow) == 0:
		return fmt.Sprintf("%s. No version of %s has %s.", ops, n.Name, them)
	case !n.Met(tensorflow):
		return fmt.Sprintf("%s. %s has %s for TensorFlow %s, and not for %s.", ops, n.Name, them, n.together.lines(), tensorflow)
	}
	return fmt.Sprintf("%s. %s has %s for TensorFlow %s.", ops, n.Name, them, n.together.lines())
}
