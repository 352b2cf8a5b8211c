package graph

import (
	"fmt"
	"slices"
	"sync"

	"github.com/opcompat/opcompat/registry"
)

// The GraphDef versions of the first releases seen to behave in a new way.
const (
	allowsAngleInNames  = 561 // 2.4
	ignoresUnknownAttrs = 808 // 2.6
)

// ValidateOptions adjusts Validate.
type ValidateOptions struct {
	// Known returns the known releases, oldest first. They tell when an op or
	// attr came or went, and what an unknown attr's default is. It may be nil,
	// and is called at most once, only when there is a finding.
	Known func() []*registry.Registry
	// AllNodes lists every node of a finding, not only the first few.
	AllNodes bool
}

// Validate returns every reason that the signatures in target give for
// TensorFlow to refuse the model or to misread it, errors first. It judges the
// model as it is in memory, changes included.
func Validate(m *Model, target *registry.Registry, options ValidateOptions) []Finding {
	v := &validator{
		tallies: tallies{byCause: map[cause]*tally{}, allNodes: options.AllNodes},
		model:   m, target: target, known: func() []*registry.Registry { return nil },
	}
	if options.Known != nil {
		v.known = sync.OnceValue(options.Known)
	}
	for i, g := range m.Graphs {
		c := &graphChecker{validator: v, graph: g, index: i, functions: map[string]*Body{}, forms: map[formKey]*form{}}
		c.check()
	}
	var findings []Finding
	for _, t := range v.sorted() {
		t.Hint = v.hint(t)
		findings = append(findings, t.Finding)
	}
	return findings
}

// SkippedChecks says, a sentence each, what Validate cannot decide for a target.
func SkippedChecks(target registry.Release) []string {
	var skipped []string
	if target.GraphDefVersion == 0 {
		skipped = append(skipped, "The target has no GraphDef version, so min_consumer and bad_consumers were not checked, "+
			"and every unknown attr is an error. Give one with --graph-def-version.")
	}
	if target.DataTypes == nil {
		skipped = append(skipped, "The target's dtypes are not known, so only those that an op restricts were checked.")
	}
	return skipped
}

type validator struct {
	tallies
	model  *Model
	target *registry.Registry
	known  func() []*registry.Registry
}

// graphChecker checks one graph and its functions.
type graphChecker struct {
	*validator
	graph     *Graph
	index     int
	functions map[string]*Body
	forms     map[formKey]*form
}

func (c *graphChecker) check() {
	c.checkVersions()
	c.checkLibrary()
	called := c.calledFunctions()
	c.checkBody(c.graph.Main, false)
	for _, f := range c.graph.Functions {
		if c.functions[f.Name()] == f {
			c.checkBody(f, !called(f))
		}
	}
}

// refuse records an error that lies in no node.
func (c *graphChecker) refuse(rule RuleID, subject, format string, args ...any) {
	c.of(cause{rule: rule, severity: Error, subject: subject, message: fmt.Sprintf(format, args...)})
}

func (c *graphChecker) checkVersions() {
	g, version := c.graph, c.target.GraphDefVersion
	if g.Producer < 0 {
		c.refuse(GraphVersion, "producer", "the graph's producer is %d, below the minimum of 0", g.Producer)
	}
	if version == 0 {
		return
	}
	if g.MinConsumer > version {
		c.refuse(GraphVersion, "min_consumer", "the graph needs a consumer version of at least %d, and the target's is %d", g.MinConsumer, version)
	}
	if slices.Contains(g.BadConsumers, version) {
		c.refuse(GraphVersion, "bad_consumers", "the graph bans consumer version %d, which is the target's", version)
	}
}

func (c *graphChecker) checkLibrary() {
	for _, f := range c.graph.Functions {
		name := f.Name()
		switch first := c.functions[name]; {
		case c.target.Op(name) != nil:
			c.refuse(FunctionNameTaken, name, "function %s has the name of an op", name)
		case first == nil:
			c.functions[name] = f
		case !c.model.sameFunction(first, f):
			c.refuse(FunctionNameTaken, name, "two different functions are named %s", name)
		}
	}
}
