package migrate

import (
	"slices"
	"strings"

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
	v := kernelVerdict{caveats: []caveat{{id: gpuCaveat, message: message + "; --device cpu rewrites or refuses such a node", kind: finding.MayFail}}}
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
	if !slices.Contains(b.Ops, x.origin.Op) { // A rule's helper has no past, so it cannot be unclear.
		route.Source = route.Source[len(route.Source)-1:]
	}
	if !b.Concerns(route) || slices.ContainsFunc(x.active, func(r *Rule) bool { return slices.Contains(r.settles, b.ID) }) {
		return behaviour.Verdict{}
	}
	return b.Judge(route, b.ExposureOf(x.subject(n)), n != x.first)
}

// judgeBehaviours returns the caveats of a node that no rule rewrote, or else
// why it will go wrong. The reasons say why each rule that was tried failed.
func (x *expansion) judgeBehaviours(n *rulelang.Node, reasons []string) ([]caveat, error) {
	if !x.site.runs {
		return nil, nil
	}
	caveats := x.untested(n)
	for _, b := range behaviour.OfOp(n.Op) {
		v := x.verdict(n, b)
		if !v.Differs {
			continue
		}
		c := caveat{id: b.ID, message: b.Message(n.Op, x.planner.route(), v), kind: v.Kind, ofResults: true}
		if v.Certain && (b.Fails != "" || n != x.first) { // Another rule may do without this node.
			return nil, rulelang.Cannotf("%s [%s]", c.message, b.ID)
		}
		if n != x.first {
			c.message = "Its rewrite needs " + n.Op + ". " + c.message
		}
		if c.kind == "" {
			c.message = strings.Join(append([]string{c.message}, reasons...), "; ")
		}
		caveats = append(caveats, c)
	}
	return caveats, nil
}

// unclear returns a caveat for each way in which the possible sources disagree on
// a node that a rule replaced. The rule can be right for only some of them.
func (x *expansion) unclear(n *rulelang.Node, rule *Rule) (caveats []caveat) {
	for _, b := range behaviour.OfOp(n.Op) {
		if b.Fails != "" || !x.site.runs || slices.Contains(rule.settles, b.ID) {
			continue
		}
		if v := x.verdict(n, b); v.Unclear {
			caveats = append(caveats, caveat{id: b.ID, message: b.Message(n.Op, x.planner.route(), v), ofResults: true})
		}
	}
	return caveats
}

// untested returns a caveat if no witness tells what a node computes at one end of the route.
func (x *expansion) untested(n *rulelang.Node) []caveat {
	if !x.site.runs || behaviour.OfOp(n.Op) == nil {
		return nil
	}
	message := x.planner.route().UntestedMessage(n.Op)
	if message == "" {
		return nil
	}
	return []caveat{{id: behaviour.UntestedID, message: message + "; --verify compares the two", ofResults: true}}
}
