package report

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/registry"
)

// definitionLines returns an op's signature in two registries. If kernels came
// or went, each side also has a line for those that the other lacks. An op can
// have hundreds, so those that both have are left out.
func definitionLines(before, after *registry.Registry, op string) (was, now []string) {
	was, now = signatureLines(before.Op(op)), signatureLines(after.Op(op))
	for _, c := range compat.DiffKernels(before, after, op) {
		line := printableLines([]string{"  kernel " + c.Subject + ": " + strings.Join(c.Values, ", ")})
		if c.Breaks.Has(compat.Backward) {
			was = slices.Concat(was, line)
		} else {
			now = slices.Concat(now, line)
		}
	}
	return was, now
}
