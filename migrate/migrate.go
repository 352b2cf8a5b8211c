// Package migrate rewrites a model so that another release computes with it
// what its own release did, or refuses.
//
// The target registry drives the work. Each node's meaning is first pinned from
// its source. A node that the target then rejects, deprecates or is known to be
// unable to run is replaced through rules, whose own nodes are treated in the
// same way. So one engine upgrades and downgrades, for any two registries.
package migrate

import (
	"cmp"
	"context"
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/registry"
)

// Options adjusts a migration.
type Options struct {
	// From is the registry for which the model was written. Where it is nil or
	// lacks an op, the model's own op list counts, and then Known.
	From *registry.Registry
	// Known lists the releases among which the source is inferred: those of one
	// name together, oldest first.
	Known []*registry.Registry
	// Rules are tried before the built-in ones.
	Rules []*Rule
	// Modernize moves every family of ref handles to its resource form.
	Modernize bool
	// Changes asks for Report.Changes.
	Changes bool
}

// Migrate rewrites model in memory for target, and validates the result. If the
// report has blockers, or with an error, the model is left as it was.
func Migrate(ctx context.Context, model *graph.Model, target *registry.Registry, options Options) (*Report, error) {
	r := newRun(model, target, options)
	if _, err := r.attempt(ctx); err != nil {
		return nil, err
	}
	if r.report.Refused() {
		r.report.Changes, r.report.Vanished = nil, nil
		var err error
		if r.report.Nearest, err = r.nearest(ctx); err != nil {
			return nil, err
		}
	}
	return r.report, nil
}

// run is one attempt on a model.
type run struct {
	model     *graph.Model
	target    *registry.Registry
	options   Options
	rules     map[string][]*Rule // by op
	memberOps map[string]bool    // the ops that belong to a family
	// only limits a trial to these nodes. It is nil in a real attempt.
	only map[*graph.Node]bool

	report  *Report
	counts  map[*Rule]int
	blocked map[*graph.Node]bool
	edits   []func() // each swaps a part of the model with its replacement
}

func newRun(model *graph.Model, target *registry.Registry, options Options) *run {
	r := &run{
		model: model, target: target, options: options, rules: map[string][]*Rule{}, memberOps: map[string]bool{},
		report: new(Report), counts: map[*Rule]int{}, blocked: map[*graph.Node]bool{},
	}
	for _, rule := range slices.Concat(options.Rules, embeddedRules()) {
		for _, op := range rule.Ops {
			r.rules[op], r.memberOps[op] = append(r.rules[op], rule), r.memberOps[op] || rule.handles != nil
		}
	}
	return r
}

// attempt migrates the model unless something blocks it, and reports which.
func (r *run) attempt(ctx context.Context) (bool, error) {
	for _, g := range r.model.Graphs {
		if err := r.rewrite(ctx, g); err != nil {
			return false, err
		}
	}
	if r.report.Refused() || r.only != nil {
		return !r.report.Refused(), nil
	}
	r.swap()
	if r.validate(); r.report.Refused() {
		r.swap()
		return false, nil
	}
	r.summarise()
	return true, nil
}

// swap applies the edits, or takes them back.
func (r *run) swap() {
	for _, edit := range r.edits {
		edit()
	}
}

func edit[T any](r *run, field *T, replacement T) {
	r.edits = append(r.edits, func() { *field, replacement = replacement, *field })
}

// migration is a run's work on one graph.
type migration struct {
	*run
	graph       *graph.Graph
	sources     *sources
	plans       map[planKey]*plan
	functions   map[string]*registry.Op
	inSignature map[graph.Input]signatureRole
}

type signatureRole int

const (
	fed signatureRole = 1 << iota
	fetched
)

// resultProducer is the producer that the migrated graph will have.
func (m *migration) resultProducer() int { return cmp.Or(m.target.GraphDefVersion, m.graph.Producer) }

func (r *run) rewrite(ctx context.Context, g *graph.Graph) error {
	m := &migration{
		run: r, graph: g, sources: newSources(g, r.target, r.options),
		plans: map[planKey]*plan{}, functions: map[string]*registry.Op{}, inSignature: signatureRoles(g),
	}
	r.report.Source = cmp.Or(r.report.Source, m.sources.String())
	for _, f := range g.Functions {
		m.functions[f.Name()] = f.Signature
	}
	used := map[string]*registry.Op{}
	for _, body := range g.Bodies() {
		b := &bodyRewrite{migration: m, body: body}
		if err := b.run(ctx); err != nil {
			return err
		}
		edit(r, &body.Nodes, b.nodes)
		edit(r, &body.Ret, b.ret)
		for _, n := range b.nodes {
			if g.Meta != nil {
				used[n.Op] = r.target.Op(n.Op)
			}
		}
	}
	edit(r, &g.Producer, m.resultProducer())
	if g.Meta != nil {
		edit(r, &g.Meta.Ops, opList(used, g.Meta.Ops))
		return m.rewriteObjects()
	}
	return nil
}

func signatureRoles(g *graph.Graph) map[graph.Input]signatureRole {
	roles := map[graph.Input]signatureRole{}
	if g.Meta == nil {
		return roles
	}
	add := func(tensors []graph.SignatureTensor, role signatureRole) {
		for _, t := range tensors {
			for _, name := range t.Names {
				in := g.Main.ParseInput(name)
				roles[graph.Input{Node: in.Node, Index: in.Index}] |= role
			}
		}
	}
	for _, signature := range g.Meta.Signatures {
		add(signature.Inputs, fed)
		add(signature.Outputs, fetched)
	}
	return roles
}

// opList returns the op list for a MetaGraph: the current one if it is true.
func opList(used map[string]*registry.Op, current *registry.Registry) *registry.Registry {
	var ops []*registry.Op
	for _, def := range used {
		if def != nil {
			ops = append(ops, def.WithoutDocs())
		}
	}
	list := registry.New(registry.Release{Origin: "the model's op list"}, ops)
	if current != nil && slices.EqualFunc(current.Ops(), list.Ops(), func(a, b *registry.Op) bool { return a.WithoutDocs().Equal(b) }) {
		return current
	}
	return list
}
