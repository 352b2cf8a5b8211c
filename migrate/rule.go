package migrate

import (
	"bytes"
	"embed"
	"go/ast"
	"io/fs"
	"slices"
	"sync"
)

// Rule is one rewrite, from a rule file.
type Rule struct {
	// ID names the rule in reports.
	ID string
	// Ops are the ops that the rule looks at. It is empty for a rewrite that
	// the engine derives from the registries.
	Ops []string
	// Doc says what the rule does, or why there is no rewrite.
	Doc string
	// Refuses is true for a rule that only explains a refusal.
	Refuses bool

	file    string
	line    int
	builtIn bool

	trigger, when *expression
	requires      []requirement
	lets          map[string]*expression
	macros        map[string]*macro

	// The result is one of renames (with attrs), become and outputs.
	renames map[string]string
	attrs   map[string]*expression
	become  *expression
	outputs []*expression

	// drops names the attrs that may be lost.
	drops []string
	// handles names the args that change from ref to resource in a family.
	handles []string
	warning string
}

type expression struct {
	tree ast.Expr
	line int
}

type requirement struct {
	condition *expression
	otherwise string
}

type macro struct {
	params []string
	body   *expression
}

// The rewrites that need no rule file.
var (
	dropDefault = &Rule{ID: "drop-default-attr",
		Doc: "Drops an attr that the target lacks, if it holds the value that means the behaviour from before the attr."}
	dropInert = &Rule{ID: "drop-inert-attr",
		Doc: "Drops an attr that the target lacks and that has no effect on results, such as debug_name or grad_a."}
	writeDefault = &Rule{ID: "write-default-attr",
		Doc: "Writes out the source's default where the target's differs or is gone, and every default in a function for releases before 1.14."}
	renameOutput = &Rule{ID: "rename-output",
		Doc: "Respells references in a function body to an output that has another name in the target."}
	unknownShape = &Rule{ID: "placeholder-unknown-shape",
		Doc: "Keeps the unknown rank that an empty Placeholder shape means up to producer 21."}
	liftDemand = &Rule{ID: "lift-runtime-demand",
		Doc: "Lifts a demand on how to run a node that the target may not meet: compiling with XLA up to 2.4, and lowering a Case before 2.4."}
	dropCaptured = &Rule{ID: "drop-captured-tensors",
		Doc:     "Empties the Python objects of a SavedModel that only custom gradients use, which the loaders from 2.0 to 2.4 cannot rebuild.",
		warning: "The target does not restore the model's custom gradients."}
	carryHandle = &Rule{ID: "carry-resource-handle",
		Doc: "Changes each Identity, Enter, Switch, Merge, NextIteration and Exit between the ops of a converted family."}
)

//go:embed rules/*.yaml
var ruleFiles embed.FS

var embeddedRules = sync.OnceValue(func() []*Rule {
	var all []*Rule
	names, _ := fs.Glob(ruleFiles, "rules/*.yaml")
	for _, name := range names {
		data, _ := ruleFiles.ReadFile(name)
		rules, err := ReadRules(name, bytes.NewReader(data))
		if err != nil {
			panic(err) // The files are part of the program, and every test reads them.
		}
		for _, rule := range rules {
			rule.builtIn, all = true, append(all, rule)
		}
	}
	return all
})

// BuiltInRules returns every rewrite that opcompat knows. The rules must not
// be modified.
func BuiltInRules() []*Rule {
	return slices.Concat([]*Rule{dropDefault, dropInert, writeDefault, renameOutput, unknownShape, liftDemand, dropCaptured, carryHandle}, embeddedRules())
}
