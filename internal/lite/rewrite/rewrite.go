// Package rewrite makes a TensorFlow Lite model run on another runtime.
//
// It is driven by the judge. An operator of which the judge has something to say is
// given to each rule in turn, and so is each operator that the rule makes, until
// all that are left have a witness that works on the target.
package rewrite

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/lite/form"
	"github.com/opcompat/opcompat/internal/lite/judge"
	"github.com/opcompat/opcompat/internal/lite/runtimes"
	"github.com/opcompat/opcompat/internal/lite/tflite"
)

// Options adjusts a Plan.
type Options struct {
	judge.App
	// Repair mends faults for which no runtime loads the model.
	Repair bool
	Accept finding.Acceptance
}

// Acceptable returns the IDs that Options.Accept can hold.
func Acceptable() []string {
	return []string{string(FloatWeights), string(judge.Unwitnessed), string(judge.FloatAttention)}
}

// Plan is what a migration would do. It has changed nothing yet.
type Plan struct {
	// Rewrites counts, by rule, the operators, tensors or codes that it changes.
	Rewrites map[RuleID]int
	Changes  []Change
	Caveats  []finding.Caveat
	Warnings []string
	// Blockers lists every reason for a refusal.
	Blockers []finding.Blocker
	// NeedsRepair says that Options.Repair would remove a blocker.
	NeedsRepair bool

	model     *tflite.Model
	judge     *judge.Judge
	options   Options
	operators [][]*tflite.Operator // by subgraph
	repairs   []*tflite.Tensor
	versions  map[string]int // by form
}

// Change is one operator and what replaces it.
type Change struct {
	finding.Place
	Before *tflite.Operator
	After  []*tflite.Operator
	Rules  []RuleID
}

// maxDepth is how many rules may follow each other, on one another's results.
const maxDepth = 4

// NewPlan finds the rewrites after which a runtime runs a model.
func NewPlan(m *tflite.Model, target *runtimes.Runtime, options Options) *Plan {
	p := &Plan{Rewrites: map[RuleID]int{}, versions: map[string]int{}, model: m, judge: judge.New(target, options.App), options: options}
	used := map[tflite.Code]bool{}
	for i, g := range m.Subgraphs {
		var operators []*tflite.Operator
		for _, op := range g.Operators {
			place := judge.Place(m, i, op)
			operators, used[op.Code] = append(operators, p.operator(op, place)...), true
			if fault := p.judge.Attention(g, op); fault != nil && options.Accept.Has(string(fault.Rule)) {
				p.caveat(string(fault.Rule), op, place, fault.Message)
			} else if fault != nil {
				p.Blockers = append(p.Blockers, finding.Blocker{Function: place.Function, Node: place.Node, Op: op.Name(), Reason: fault.Message, Accept: string(fault.Rule)})
			}
		}
		p.operators = append(p.operators, operators)
		p.tensors(i, operators)
	}
	for _, code := range m.Codes {
		if !used[code] && code.Op != tflite.Custom && p.judge.Code(code) != nil {
			p.Rewrites[unusedCodes]++
		}
	}
	if m.ByOffset && !target.ReadsOffsets() {
		p.Rewrites[inlineBuffers]++
	}
	return p
}

// operator returns what stands for one of the model's own.
func (p *Plan) operator(op *tflite.Operator, place finding.Place) []*tflite.Operator {
	fault := cmp.Or(p.judge.Code(op.Code), p.judge.Form(op))
	switch {
	case fault == nil:
		return []*tflite.Operator{op}
	case !fault.IsError():
		if warning := fault.Message + ". Check the result with opcompat verify."; !slices.Contains(p.Warnings, warning) {
			p.Warnings = append(p.Warnings, warning)
		}
		return []*tflite.Operator{op}
	case fault.Rule == judge.Unwitnessed && p.options.Accept.Has(string(fault.Rule)):
		p.caveat(string(fault.Rule), op, place, fault.Message)
		return []*tflite.Operator{op}
	}
	// A version that no runtime has stands for something that no form tells.
	known := op.Op == tflite.Custom || slices.ContainsFunc(runtimes.All(), func(r *runtimes.Runtime) bool { return r.Versions(op.Code).Has(op.Version) })
	blocker := finding.Blocker{Function: place.Function, Node: place.Node, Op: op.Name(), Reason: fault.Message}
	if after, applied := p.fit(op, 0, p.options.Accept); after != nil && known {
		p.record(Change{place, op, after, applied})
		return after
	} else if after, _ := p.fit(op, 0, finding.Acceptance{string(FloatWeights)}); after != nil && known {
		blocker.Accept, blocker.Reason = string(FloatWeights), blocker.Reason+". It would run with float weights, but "+floatWeightsCost
	} else if fault.Rule == judge.Unwitnessed {
		blocker.Accept = string(fault.Rule)
	} else if fault.Rule == judge.OpVersion {
		blocker.Reason += ". No rewrite is known for " + form.Of(op).String()
	}
	p.Blockers = append(p.Blockers, blocker)
	return []*tflite.Operator{op}
}

func (p *Plan) record(change Change) {
	if change.Rules == nil {
		change.Rules = []RuleID{opVersion}
	}
	slices.Sort(change.Rules)
	change.Rules = slices.Compact(change.Rules)
	for _, id := range change.Rules {
		if p.Rewrites[id]++; id == FloatWeights {
			p.caveat(string(id), change.Before, change.Place, "now has float weights, and "+floatWeightsCost)
		}
	}
	p.Changes = append(p.Changes, change)
}

func (p *Plan) caveat(id string, op *tflite.Operator, place finding.Place, message string) {
	at := slices.IndexFunc(p.Caveats, func(c finding.Caveat) bool { return c.Op == op.Name() && c.Message == message })
	if at < 0 {
		at, p.Caveats = len(p.Caveats), append(p.Caveats, finding.Caveat{ID: id, Kind: finding.Accepted, Op: op.Name(), Message: message})
	}
	if c := &p.Caveats[at]; c.Count < judge.FewNodes {
		c.Nodes = append(c.Nodes, place)
	}
	p.Caveats[at].Count++
}

// fit returns operators that compute the same and work on the target, or nil.
func (p *Plan) fit(op *tflite.Operator, depth int, accept finding.Acceptance) ([]*tflite.Operator, []RuleID) {
	if op.Op != tflite.Custom && !form.Structural[op.Op] && p.judge.Versions(op.Code).Max > 0 && p.judge.Form(op) == nil {
		numbered := op.Clone()
		numbered.Version = p.versionOf(op)
		return []*tflite.Operator{numbered}, nil
	}
rules:
	for _, r := range rules {
		if depth == maxDepth || r.ID == FloatWeights && !accept.Has(string(r.ID)) {
			continue
		}
		var all []*tflite.Operator
		applied := []RuleID{r.ID}
		for _, made := range r.apply(op) {
			fitted, more := p.fit(made, depth+1, accept)
			if fitted == nil {
				continue rules
			}
			all, applied = append(all, fitted...), append(applied, more...)
		}
		if all != nil {
			return all, applied
		}
	}
	return nil, nil
}

// versionOf numbers an operator by what was seen, as the converter's numbers do not
// tell the truth: it gets the highest version that every runtime which runs it has.
// An operator without quantization or special traits gets the first.
func (p *Plan) versionOf(op *tflite.Operator) int {
	f, first := form.Of(op), p.judge.Versions(op.Code).Min
	if p.versions[f.Key()] == 0 {
		version, plain := math.MaxInt, !f.Quantized() && form.Subset(f.Traits, []form.Trait{form.Broadcast})
		for _, r := range runtimes.All() {
			if verdict, _ := r.Judge(f); verdict == runtimes.Works && r.Versions(op.Code).Max > 0 {
				version = min(version, r.Versions(op.Code).Max)
			} else if r.Versions(op.Code).Max > 0 {
				plain = false
			}
		}
		if p.versions[f.Key()] = version; plain {
			p.versions[f.Key()] = first
		}
	}
	if op.Version >= first {
		return min(op.Version, p.versions[f.Key()])
	}
	return p.versions[f.Key()]
}

// tensors looks at those of a subgraph that will still be in the file.
func (p *Plan) tensors(subgraph int, operators []*tflite.Operator) {
	g, gone := p.model.Subgraphs[subgraph], map[*tflite.Tensor]bool{}
	for i, op := range slices.Concat(g.Operators, operators, []*tflite.Operator{{In: g.Inputs, Out: g.Outputs}}) {
		for _, t := range slices.Concat(op.In, op.Out) {
			gone[t] = i < len(g.Operators)
		}
	}
	for i, t := range g.Tensors {
		switch fault := p.judge.Tensor(t); {
		case fault == nil || gone[t] && fault.Rule != judge.BadScales:
		case judge.HasBiasAxis(t) && p.options.Repair:
			p.repairs = append(p.repairs, t)
			p.Rewrites[BiasAxis]++
		default:
			p.NeedsRepair = p.NeedsRepair || judge.HasBiasAxis(t)
			p.Blockers = append(p.Blockers, finding.Blocker{
				Function: judge.Place(p.model, subgraph, nil).Function, Node: cmp.Or(t.Label(), fmt.Sprint("tensor ", i)), Reason: fault.Message,
			})
		}
	}
}

// Apply changes the model, if the plan has no blockers and any rewrites, and reports whether it did.
func (p *Plan) Apply() bool {
	if len(p.Blockers) > 0 || len(p.Rewrites) == 0 {
		return false
	}
	m := p.model
	for _, t := range p.repairs {
		t.Quantization.QuantizedDimension = 0
	}
	m.Codes, m.ByOffset = nil, m.ByOffset && p.judge.ReadsOffsets()
	for i, g := range m.Subgraphs {
		g.Operators = p.operators[i]
	}
	for _, r := range runtimes.Lite.Runtimes() {
		if finding.Valid(judge.New(r, p.options.App).Model(m, 0)) {
			m.MinRuntime = r.Version + ".0"
			break
		}
	}
	return true
}
