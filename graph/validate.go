package graph

import (
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/graphdef/provenance"
	"github.com/opcompat/opcompat/registry"
)

// The GraphDef versions of the first releases seen to behave in a new way.
const (
	allowsAngleInNames  = 561 // 2.4
	ignoresUnknownAttrs = 716 // 2.5
)

// ValidateOptions adjusts Validate.
type ValidateOptions struct {
	// Known returns the known releases, oldest first. They tell when an op or
	// attr came or went, and what an unknown attr's default is. It may be nil,
	// and is called at most once: for a finding, or to tell which release made
	// a node whose kernel has changed.
	Known func() []*registry.Registry
	// AllNodes lists every node of a finding, not only the first few.
	AllNodes bool
	// MaxPerRule, unless 0, is how many errors, and how many warnings, of one
	// rule are kept for a target. It changes no verdict.
	MaxPerRule int
	// Device is the machine that will run the model: CPU, or GPU for one with
	// both. With "", only what no device can run is an error.
	Device registry.Device
	// Loader is what will load a SavedModel, or "" for either.
	Loader Loader
	// From is the registry for which the model was written, or nil to infer it.
	From *registry.Registry
	// Accept lists the IDs of differences that are to be warnings, and no errors.
	Accept []string
	// SignaturesOnly leaves out shapes, kernels, placements and what kernels compute.
	SignaturesOnly bool
}

// Validate returns every reason that target gives for TensorFlow to refuse
// the model, to fail on it or to misread it, errors first. It judges the
// model as it is in memory, changes included.
func Validate(m *Model, target *registry.Registry, options ValidateOptions) []Finding {
	return ValidateEach(m, []*registry.Registry{target}, options)[0]
}

// ValidateEach is Validate for several targets, in little more time than one takes.
func ValidateEach(m *Model, targets []*registry.Registry, options ValidateOptions) [][]Finding {
	known := func() []*registry.Registry { return nil }
	if options.Known != nil {
		known = sync.OnceValue(options.Known)
	}
	sources := make([]*provenance.Source, len(m.Graphs))
	for i, g := range m.Graphs {
		sources[i] = g.Source(options.From, known)
	}
	// A marked function needs kernels in a release that ignores the mark, and only there.
	marked, surveyed := hasMarks(m), map[bool][]*survey{}
	// The walk over all edges is the slow part, and most releases agree on all
	// that it depends on.
	walked := map[string]*tallies{}
	results := make([][]Finding, len(targets))
	for i, target := range targets {
		v := &validator{tallies: newTallies(options), model: m, target: target, known: known, options: options}
		compiles := marked && obeysMarks(target)
		for j := len(surveyed[compiles]); j < len(sources); j++ {
			surveyed[compiles] = append(surveyed[compiles], newSurvey(m, j, sources[j], targets, options.Loader, compiles))
		}
		checkers, layout := make([]*graphChecker, len(sources)), strconv.AppendBool(nil, compiles)
		for j, s := range surveyed[compiles] {
			checkers[j] = &graphChecker{validator: v, survey: s}
			checkers[j].checkAgainstOps()
			if len(targets) > 1 {
				layout = checkers[j].appendLayout(layout)
			}
		}
		structure := walked[string(layout)]
		if structure == nil {
			structure = newTallies(options)
			for _, c := range checkers {
				c.checkStructure(structure)
			}
			walked[string(layout)] = structure
		}
		for _, t := range sorted(v.tallies, structure) {
			found := t.Finding
			found.Hint = v.hint(t)
			results[i] = append(results[i], found)
		}
	}
	return results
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
	if !target.HasKernels() {
		skipped = append(skipped, "The target's kernels are not known, so a node that has none was not found.")
	}
	return skipped
}

type validator struct {
	*tallies
	model   *Model
	target  *registry.Registry
	known   func() []*registry.Registry
	options ValidateOptions
}

// graphChecker checks one graph and its functions.
type graphChecker struct {
	*validator
	*survey
	forms []form // for each sample
}

// checkAgainstOps checks all that does not depend on how nodes are connected.
func (c *graphChecker) checkAgainstOps() {
	c.checkVersions()
	c.checkLibrary()
	c.forms = make([]form, len(c.samples))
	for i, s := range c.samples {
		(&formChecker{c, &c.forms[i], s}).check()
	}
	for _, b := range c.bodies {
		for i, at := range b.sampleOf {
			for _, t := range c.forms[at].faults {
				c.count(t, place{c.index, b.Body, b.Nodes[i]}, "")
			}
		}
	}
	c.checkLoaders()
	if !c.options.SignaturesOnly {
		c.checkShapes()
		c.checkPlacements()
		c.checkBehaviours()
		c.checkCompiled()
	}
}

func (c *graphChecker) allowsAngle() bool {
	return c.target.GraphDefVersion == 0 || c.target.GraphDefVersion >= allowsAngleInNames
}

// appendLayout appends all that checkStructure takes from the target.
func (c *graphChecker) appendLayout(layout []byte) []byte {
	layout = strconv.AppendBool(layout, c.allowsAngle())
	for i := range c.forms {
		if f := &c.forms[i]; f.op != nil {
			layout = f.outputs.appendLayout(f.inputs.appendLayout(layout, f.op.Inputs), f.op.Outputs)
			layout = fmt.Append(layout, f.placeholders)
		}
		layout = append(layout, '\n')
	}
	return layout
}

// refuse records an error that lies in no node.
func (c *graphChecker) refuse(rule RuleID, subject, format string, args ...any) {
	c.of(cause{rule: rule, severity: finding.Error, subject: subject, message: fmt.Sprintf(format, args...)})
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
