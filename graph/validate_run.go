package graph

import (
	"fmt"
	"slices"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/neighbours"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
	"github.com/opcompat/opcompat/internal/ops/outside"
)

// This file has the findings about a node that loads: whether it runs on the
// machine, and computes what it did. Package behaviour is the judge.

func (c *formChecker) checkKernel() {
	if !c.runs || c.options.SignaturesOnly || c.functions[c.node.Op] != nil || slices.ContainsFunc(c.faults, (*tally).IsError) {
		return
	}
	gap := behaviour.KernelGap(c.target.Release, c.op, c.node.Attrs, c.options.Device)
	if gap == behaviour.NoGap {
		return
	}
	subject, message := behaviour.KernelMessage(c.target.Release, c.op, c.node.Attrs, c.options.Device, gap)
	if from, ok := outside.LookupFor(c.node.Op, c.target.Version); ok && len(c.target.Kernels().Of(c.node.Op)) == 0 {
		message += " until " + from.String() + " is loaded"
	}
	c.add(NoKernel, severityOf(gap), subject, message)
}

func severityOf(gap behaviour.Gap) finding.Severity { return errorIf(gap != behaviour.NeedsGPU) }

func errorIf(condition bool) finding.Severity {
	if condition {
		return finding.Error
	}
	return finding.Warning
}

func (c *graphChecker) checkPlacements() {
	for _, placed := range c.placed() {
		if p := behaviour.Place(placed.device, c.options.Device); p.Gap != behaviour.NoGap {
			message := fmt.Sprintf("the node is placed on %s, which the machine lacks", p.Asks())
			if p.Gap == behaviour.NeedsGPU {
				message = fmt.Sprintf("the node is placed on %s, so it needs one", p.Asks())
			}
			t := c.of(cause{rule: DevicePlacement, severity: severityOf(p.Gap), subject: p.Lacks, message: message})
			for _, at := range placed.nodes {
				c.count(t, at, placed.device)
			}
		}
	}
}

// placedNodes is the nodes that may run and ask for one device.
type placedNodes struct {
	device string
	nodes  []place
}

func (s *survey) findPlaced() (placed []placedNodes) {
	position := map[string]int{}
	for _, b := range s.bodies {
		for _, n := range b.Nodes {
			if n.Device == "" || !b.runs {
				continue
			}
			if _, ok := position[n.Device]; !ok {
				position[n.Device], placed = len(placed), append(placed, placedNodes{device: n.Device})
			}
			at := &placed[position[n.Device]]
			at.nodes = append(at.nodes, place{s.index, b.Body, n})
		}
	}
	return placed
}

func (c *graphChecker) checkBehaviours() {
	var route behaviour.Route
	for _, op := range c.ops {
		if c.target.Op(op) == nil || behaviour.OfOp(op) == nil && behaviour.PatternsOf(op) == nil {
			continue
		}
		if route.Source == nil {
			route = behaviour.RouteOf(c.source, c.graph.Producer, c.target.Release, c.options.Device, c.options.Accept)
		}
		c.checkTested(route, op)
		for _, b := range slices.Concat(behaviour.OfOp(op), behaviour.PatternsOf(op)) {
			if !b.Concerns(route) || b.Pattern != nil && !neighbours.CanOccur(b, c.ops) {
				continue
			}
			for exposure, nodes := range c.exposed(b, op) {
				if len(nodes) == 0 {
					continue
				}
				v := b.Judge(route, behaviour.Exposure(exposure), false)
				if !v.Differs {
					continue
				}
				// Nearly every network has a node that treats a NaN otherwise in some release. That
				// does not make it invalid there, and migrate keeps even those results.
				severity := errorIf(v.Kind == "" && !v.Unclear && (v.Certain || !b.NonFinite))
				why := cause{rule: KernelBehaviour, severity: severity, op: op, subject: b.ID, message: b.Message(op, route, v)}
				for t, i := c.of(why), 0; i < len(nodes); i++ {
					c.count(t, nodes[i], "")
				}
			}
		}
	}
}

// checkTested reports the nodes of an op of which no witness tells on this route.
func (c *graphChecker) checkTested(route behaviour.Route, op string) {
	why := cause{rule: UntestedRelease, severity: errorIf(!route.Accepted.Has(behaviour.UntestedID)), op: op, message: route.UntestedMessage(op)}
	if why.message == "" {
		return
	}
	for _, body := range c.bodies {
		for _, n := range body.Nodes {
			if n.Op == op && body.runs {
				c.count(c.of(why), place{c.index, body.Body, n}, "")
			}
		}
	}
}

// exposures holds nodes by their behaviour.Exposure, other than the safe ones.
type exposures [behaviour.Certain + 1][]place

type exposureKey struct {
	behaviour *behaviour.Behaviour
	op        string
}

// exposed finds the nodes of an op that are open to a behaviour, once for all targets.
func (s *survey) exposed(b *behaviour.Behaviour, op string) *exposures {
	found := s.exposures[exposureKey{b, op}]
	if found != nil {
		return found
	}
	found = new(exposures)
	s.exposures[exposureKey{b, op}] = found
	ofKind := map[ir.Kind]behaviour.Exposure{} // where the graph around the node was not asked
	for _, body := range s.bodies {
		for i, n := range body.Nodes {
			if n.Op != op || !body.runs {
				continue
			}
			exposure, ok := ofKind[ir.KindOf(n)]
			if !ok {
				var local bool
				if exposure, local = s.exposureOf(b, body.scope, ir.ID(i)); !local {
					ofKind[ir.KindOf(n)] = exposure
				}
			}
			if exposure != behaviour.Safe {
				found[exposure] = append(found[exposure], place{s.index, body.Body, n})
			}
		}
	}
	return found
}

func (s *survey) exposureOf(b *behaviour.Behaviour, scope *ir.Scope, id ir.ID) (_ behaviour.Exposure, local bool) {
	if b.Pattern != nil {
		return neighbours.Find(b, scope, id).Exposure, true
	}
	n := scope.Node(id)
	defs := s.source.Definitions(n)
	if len(defs) == 0 {
		return behaviour.Safe, false
	}
	exposure := b.ExposureOf(behaviour.Subject{
		Node: rulelang.NodeOf(defs[0], n.Attrs, nil, n.DataInputs()), Neutral: s.source.Neutral,
		Fact: func(t rulelang.Tensor) infer.Fact {
			local = true
			return scope.Fact(scope.Resolve(n.Inputs[t.Index]))
		},
		OpOf: func(t rulelang.Tensor) string {
			local = true
			return scope.OpOf(scope.Resolve(n.Inputs[t.Index]))
		},
		Used: func(output int) bool {
			local = true
			return scope.MayBeRead(ir.Value{Node: id, Index: output})
		},
	})
	return exposure, local
}
