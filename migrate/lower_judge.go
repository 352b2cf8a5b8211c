package migrate

import (
	"slices"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
	"github.com/opcompat/opcompat/registry"
)

// The caveats that come from neither a behaviour nor a rule.
const (
	gpuCaveat      = "needs-gpu"
	placedCaveat   = "device-placement"
	defaultCaveat  = "unknown-default"
	gradientCaveat = "lost-gradient"
)

// kernelVerdict is what the target's kernels mean for a node that it accepts.
type kernelVerdict struct {
	// lack says why the node should be rewritten, or is nil. It must be if fatal,
	// and otherwise stays with the caveats.
	lack    error
	fatal   bool
	caveats []caveat
}

func (x *expansion) judgeKernel(n *rulelang.Node, attrs registry.NodeAttrs) kernelVerdict {
	gap := x.kernelGap(n, attrs)
	if gap == behaviour.NoGap {
		return kernelVerdict{}
	}
	target, device := x.planner.target, x.planner.options.Device
	_, message := behaviour.KernelMessage(target.Release, target.Op(n.Op), x.withFree(n, attrs), device, gap)
	v := kernelVerdict{caveats: []caveat{{gpuCaveat, message + "; --device cpu rewrites or refuses such a node", finding.MayFail}}}
	// What needed a GPU in the source may go on needing one. What did not should
	// not come to, and no rule may make it so.
	if gap == behaviour.NoKernel || x.ranOnCPU() {
		v.lack, v.fatal = rulelang.Cannot(message), gap == behaviour.NoKernel || n != x.first
	}
	return v
}

func (x *expansion) kernelGap(n *rulelang.Node, attrs registry.NodeAttrs) behaviour.Gap {
	if !x.site.runs {
		return behaviour.NoGap
	}
	target := x.planner.target
	return behaviour.KernelGap(target.Release, target.Op(n.Op), x.withFree(n, attrs), x.planner.options.Device)
}

// withFree adds the free attrs that a node will have, which bear on its kernel.
func (x *expansion) withFree(n *rulelang.Node, attrs registry.NodeAttrs) registry.NodeAttrs {
	for _, a := range x.origin.Attrs {
		if isFree(a) && (n.Op == x.origin.Op || slices.Contains(inheritedAttrs, a.Name)) {
			attrs = append(slices.Clip(attrs), a)
		}
	}
	return attrs
}

// ranOnCPU reports whether the model's own node may have needed no GPU in its source.
func (x *expansion) ranOnCPU() bool {
	likely := x.planner.source.Likely()
	for _, r := range slices.Backward(likely) {
		if def := r.Op(x.origin.Op); def != nil {
			return behaviour.KernelGap(r.Release, def, x.origin.Attrs, registry.CPU) == behaviour.NoGap
		}
	}
	return true
}

// verdict judges a node by one behaviour, unless a rule at work has settled it.
func (x *expansion) verdict(n *rulelang.Node, b *behaviour.Behaviour) behaviour.Verdict {
	route := x.planner.route()
	if !b.Concerns(route) || slices.ContainsFunc(x.active, func(r *Rule) bool { return slices.Contains(r.settles, b.ID) }) {
		return behaviour.Verdict{}
	}
	return b.Judge(route, b.ExposureOf(x.subject(n)), n != x.first)
}

// judgeBehaviours returns the caveats of a node that no rule rewrote, or else
// why it will go wrong.
func (x *expansion) judgeBehaviours(n *rulelang.Node) ([]caveat, error) {
	if !x.site.runs {
		return nil, nil
	}
	var caveats []caveat
	for _, b := range behaviour.OfOp(n.Op) {
		v := x.verdict(n, b)
		if !v.Caveat && !v.Fatal {
			continue
		}
		message := n.Op + " " + b.Message(x.planner.route(), v)
		if v.Fatal {
			return nil, rulelang.Cannotf("%s [%s]", message, b.ID)
		}
		if n != x.first {
			message = "its rewrite uses " + message
		}
		caveats = append(caveats, caveat{b.ID, message, finding.Unstable})
	}
	return caveats, nil
}
