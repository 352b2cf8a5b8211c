package migrate

import (
	"context"
	"strings"

	"github.com/opcompat/opcompat/graph"
)

// bodyRewrite migrates the main graph or one function. It reads the body as it
// was, and builds the new nodes beside it.
type bodyRewrite struct {
	*migration
	body       *graph.Body
	toResource map[*graph.Node]bool

	nodes []*graph.Node
	ret   map[string]string
	// relaid holds the nodes whose outputs have other names or are fewer.
	relaid map[string]*plan

	// hasFrames is whether the body has TensorFlow 1 loops or branches.
	hasFrames bool
	// taken holds the old names that a new node could be given.
	taken map[string]bool

	// constants holds the name of each Const that nodes of one kind share.
	constants map[constantKey]string

	// These are built on first use.
	byName map[string]*graph.Node
	facts  map[*graph.Node]fact
}

func (b *bodyRewrite) node(name string) *graph.Node {
	if b.byName == nil {
		b.byName = make(map[string]*graph.Node, len(b.body.Nodes))
		for _, n := range b.body.Nodes {
			b.byName[n.Name] = n
		}
	}
	return b.byName[name]
}

func (b *bodyRewrite) run(ctx context.Context) error {
	b.ret, b.relaid = b.body.Ret, map[string]*plan{}
	b.nodes = make([]*graph.Node, 0, len(b.body.Nodes)*3/2)
	b.taken, b.constants = map[string]bool{}, map[constantKey]string{}
	var members []*graph.Node
	for _, n := range b.body.Nodes {
		switch n.Op {
		case "Enter", "RefEnter", "Switch", "RefSwitch", "_SwitchN":
			b.hasFrames = true
		}
		if b.memberOps[n.Op] && b.functions[n.Op] == nil {
			members = append(members, n)
		}
		if strings.Contains(n.Name, "/") {
			b.taken[n.Name] = true
		}
	}
	b.findFamilies(members)
	for i, n := range b.body.Nodes {
		if i%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if b.functions[n.Op] != nil || b.only != nil && !b.only[n] {
			b.nodes = append(b.nodes, n)
			continue
		}
		p, err := b.planFor(n)
		switch {
		case err != nil:
			return err
		case p.refusal != "":
			b.block(n, p.refusal)
			b.nodes = append(b.nodes, n)
			continue
		case p.drafts == nil:
			b.nodes = append(b.nodes, n)
		default:
			first := len(b.nodes)
			b.instantiate(n, p)
			b.record(n, p.rules, b.nodes[first:])
		}
		if p.kept < p.before[0].Len() || b.body.Signature != nil && p.renamesOutputs() {
			b.relaid[n.Name] = p
		}
	}
	b.relink()
	return nil
}
