package migrate

import (
	"cmp"
	"fmt"
	"go/ast"
	"maps"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/inputerr"
	"github.com/opcompat/opcompat/registry"
)

// expansion rewrites one node of the model into drafts that the target accepts.
type expansion struct {
	*bodyRewrite
	origin *graph.Node
	first  *node // origin, as pinned
	drafts []draft
	fired  []*Rule
	active []*Rule // the rules being applied, outermost first
	// local is set once a rule has looked at the graph around the node, so
	// that the result does not hold for other nodes of its kind.
	local        bool
	steps, depth int
}

// draft is a node that the target accepts, before it has a name.
type draft struct {
	def    *registry.Op
	attrs  registry.NodeAttrs
	inputs []tensor
	fact   *fact // about its first output, once a rule has asked
}

// lower returns n as the target accepts it: as it is, or through the first
// rule that applies and whose own nodes can be lowered.
func (x *expansion) lower(n *node) (made, error) {
	attrs, implicit, unfit := x.fit(n)
	fatal, deprecated := x.deprecation(n.op)
	rejected := cmp.Or(unfit, deprecated)
	mustGo := unfit != nil || fatal || n.toResource

	var reasons []string
	if rejected != nil {
		reasons = append(reasons, rejected.Error())
	}
	for _, rule := range x.rules[n.op] {
		s := &scope{expansion: x, rule: rule, node: n, rejected: rejected != nil, lets: map[string]value{}}
		drafts, fired := len(x.drafts), len(x.fired)
		tried, err := s.applies()
		if tried && err == nil {
			var result made
			if result, err = s.apply(); err == nil {
				return result, nil
			}
		}
		x.drafts, x.fired = x.drafts[:drafts], x.fired[:fired]
		if err != nil && !isCannot(err) {
			return made{}, err
		}
		if err != nil {
			// A trigger marks a node that would load and then fail or differ.
			mustGo = mustGo || rule.trigger != nil
			reasons = append(reasons, fmt.Sprintf("%v [%s]", err, rule.ID))
		}
	}
	if mustGo {
		if len(reasons) == 1 && rejected != nil {
			reasons[0] += ", and no rule rewrites it"
		}
		return made{}, cannot(cmp.Or(strings.Join(reasons, "; "), "no rule gives its resource form"))
	}
	if len(x.active) == 0 {
		x.fired = append(x.fired, implicit...)
	}
	return x.add(draft{def: x.target.Op(n.op), attrs: attrs, inputs: n.inputs}), nil
}

// add appends d, unless an equal draft without state is there already.
func (x *expansion) add(d draft) made {
	const lookBack = 256
	at := len(x.drafts)
	for i := max(0, at-lookBack); i < len(x.drafts) && !d.def.IsStateful; i++ {
		if other := x.drafts[i]; other.def == d.def && slices.Equal(other.inputs, d.inputs) &&
			slices.EqualFunc(other.attrs, d.attrs, func(a, b registry.NodeAttr) bool { return a.Name == b.Name && a.Value.Equal(b.Value) }) {
			at = i
		}
	}
	if at == len(x.drafts) {
		x.drafts = append(x.drafts, d)
	}
	return x.outputsOf(at)
}

func (x *expansion) outputsOf(at int) made {
	d, result := x.drafts[at], made{draft: at}
	result.ports, _ = d.def.OutputPorts(d.attrs)
	for i := range min(result.ports.Len(), maxPorts) {
		port, _ := result.ports.At(i)
		result.tensors = append(result.tensors, tensor{at, i, portType(port, d.attrs)})
	}
	return result
}

// applies reports whether the rule is meant for the node.
func (s *scope) applies() (bool, error) {
	rule := s.rule
	switch {
	case (rule.handles != nil) != s.node.toResource:
		return false, nil
	case rule.trigger != nil:
		// Such a rule often emits its own op, in a form that the target can run.
		if slices.Contains(s.active, rule) {
			return false, nil
		}
		if triggered, err := s.holds(rule.trigger); !triggered {
			return false, err
		}
	case !s.rejected && !s.node.toResource:
		return false, nil
	}
	if rule.when == nil {
		return true, nil
	}
	return s.holds(rule.when)
}

func (s *scope) apply() (made, error) {
	rule := s.rule
	if at := slices.Index(s.active, rule); at >= 0 {
		var ids []string
		for _, r := range append(s.active[at:], rule) {
			ids = append(ids, r.ID)
		}
		return made{}, inputerr.At(rule.file, rule.line, "the rules loop on node %s: %s", s.origin.Name, strings.Join(ids, " -> ")).
			Try("%s accepts none of their results. Add a when condition that ends the loop.", s.target)
	}
	s.active = append(s.active, rule)
	defer func() { s.active = s.active[:len(s.active)-1] }()

	if rule.Refuses {
		return made{}, cannot(strings.TrimSuffix(rule.Doc, "."))
	}
	for _, need := range rule.requires {
		if ok, err := s.holds(need.condition); !ok {
			return made{}, cmp.Or(err, error(cannot(need.otherwise)))
		}
	}
	s.fired = append(s.fired, rule)
	result, err := s.result()
	if err != nil {
		return made{}, s.placed(rule.line, err)
	}
	if lost := s.unaccounted(rule.outputs); !s.carried && len(lost) > 0 {
		return made{}, cannotf("the rule does not allow for attr %s", lost[0])
	}
	return s.asOriginal(result)
}

func (s *scope) result() (made, error) {
	if s.rule.become != nil {
		tree, _ := s.rule.become.tree.(*ast.CallExpr)
		call, err := s.opCall(tree, nil, true)
		if err != nil {
			return made{}, s.placed(s.rule.become.line, err)
		}
		result, err := s.emit(call)
		return result, s.placed(s.rule.become.line, err)
	}
	if s.rule.renames != nil {
		return s.renamed()
	}
	var tensors []tensor
	for _, e := range s.rule.outputs {
		v, err := s.evaluate(e, nil)
		if err != nil {
			return made{}, err
		}
		t, err := as[tensor](v, "a tensor")
		if err != nil {
			return made{}, s.placed(e.line, err)
		}
		tensors = append(tensors, t)
	}
	return s.gather(tensors)
}

func (s *scope) renamed() (made, error) {
	call := opCall{op: s.rule.renames[s.node.op], set: settings{}, like: s.node.def}
	s.carryInto(&call, slices.Collect(maps.Values(s.rule.attrs))...)
	for _, name := range slices.Sorted(maps.Keys(s.rule.attrs)) {
		v, err := s.evaluate(s.rule.attrs[name], nil)
		if err != nil {
			return made{}, err
		}
		call.set[name] = v
	}
	for _, arg := range s.node.def.Inputs {
		v, err := s.node.input(arg.Name)
		if err != nil {
			return made{}, err
		}
		call.args = append(call.args, v)
	}
	return s.emit(call)
}

// gather returns one node whose outputs are these tensors, to bear the old name.
func (s *scope) gather(tensors []tensor) (made, error) {
	if len(tensors) > 1 && s.target.Op("IdentityN") != nil {
		return s.emit(opCall{op: "IdentityN", args: list{tensorList(tensors)}})
	}
	if t := tensors[0]; t.draft != external {
		if whole := s.outputsOf(t.draft); len(whole.tensors) == 1 {
			return whole, nil
		}
	}
	return s.emit(opCall{op: "Identity", args: list{tensors[0]}})
}

// asOriginal presents a rule's result as the outputs of the node it replaces.
func (s *scope) asOriginal(result made) (made, error) {
	attrs := s.node.all()
	ports, ok := s.node.def.OutputPorts(attrs)
	if !ok || ports.Len() > maxPorts {
		return made{}, cannot("its outputs cannot be counted, or are too many")
	}
	result.ports, result.tensors = ports, result.tensors[:min(len(result.tensors), ports.Len())]
	for i, t := range result.tensors {
		port, _ := ports.At(i)
		want := portType(port, attrs)
		if slices.Contains(s.rule.handles, port.Arg.Name) {
			want = typeResource
		}
		if t.dtype != want {
			return made{}, cannotf("output %s would change from %s to %s", port.Arg.Name, want, t.dtype)
		}
	}
	return result, nil
}
