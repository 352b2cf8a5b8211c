package behaviour

import (
	"strings"

	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/registry"
)

// StaleOutput returns the first output whose entry in a node's _output_shapes a
// line's importer rejects, or -1. Inferred gives an output's shape, worked out
// without any recorded ones.
func StaleOutput(op string, attrs registry.NodeAttrs, line releasename.Line, inferred func(output int) infer.Shape) int {
	for i, recorded := range infer.Shapes(attrs.Get("_output_shapes")) {
		// These two outputs are placeholders, and what the shape function says of them changed.
		if strings.HasPrefix(op, "FusedBatchNormGrad") && i >= 3 {
			empty := line >= releasename.NewLine(2, 2) || !attrs.Get("is_training").IsSet() || attrs.Get("is_training").Bool()
			if size := recorded.Dim(0); size != infer.Unknown && empty != (size == 0) {
				return i
			}
		} else if recorded.Ranked && recorded.Contradicts(inferred(i)) {
			return i
		}
	}
	return -1
}
