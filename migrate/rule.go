package migrate

import (
	"bytes"
	"embed"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/yamlfile"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
	"github.com/opcompat/opcompat/internal/ops/outside"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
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

	text    *rulelang.Rule // nil for a rewrite of the engine's
	builtIn bool
	warning string
	// mends lists the behaviours in the trigger. They and those that the rule
	// settles do not count for the nodes that it makes.
	mends, settles []string
	// reads holds the names that the outputs, or the attrs of a rename, read.
	reads map[string]bool
}

func (r *Rule) file() string {
	if r.text == nil {
		return ""
	}
	return r.text.File
}

// caveats returns what the rule gives up.
func (r *Rule) caveats() []caveat {
	all := []caveat{{id: r.ID, message: r.text.Caveat}, {id: r.ID, message: r.text.MayFail, kind: finding.MayFail}}
	for i := range all {
		all[i].message, all[i].ofResults = strings.TrimSuffix(all[i].message, "."), true
	}
	return slices.DeleteFunc(all, func(c caveat) bool { return c.message == "" })
}

// marksAFault reports whether a node that triggers the rule must not stay. For
// a behaviour the table says that, not the rule.
func (r *Rule) marksAFault() bool { return r.text.Trigger != nil && (r.mends == nil || r.Refuses) }

// ReadRules reads a rule file. The name is used in messages.
func ReadRules(name string, r io.Reader) ([]*Rule, error) {
	return readRules(rulelang.NewLibrary(vocabulary()), name, r)
}

func readRules(library *rulelang.Library, name string, r io.Reader) ([]*Rule, error) {
	texts, err := library.ReadRules(name, r)
	if err != nil {
		return nil, err
	}
	rules := make([]*Rule, len(texts))
	for i, t := range texts {
		mends := rulelang.Asked("differs", t.Lets, t.Trigger)
		rules[i] = &Rule{
			ID: t.ID, Ops: t.Ops, Doc: t.Doc, Refuses: t.Refuses, text: t, warning: t.Warning,
			mends: mends, settles: slices.Concat(mends, t.Settles),
			reads: rulelang.Reads(t.Lets, slices.AppendSeq(slices.Clone(t.Outputs), maps.Values(t.Attrs))...),
		}
	}
	return rules, nil
}

// CheckRules looks for each op, input, attr or behaviour that the rules name and
// that none of the registries or known packages has. Such a rule may be meant for
// another run, which is worth a warning. A near miss of a known name is an error,
// since a misspelt rule is off.
func CheckRules(rules []*Rule, registries []*registry.Registry) (warnings []error, err error) {
	catalogue := rulelang.Catalogue{Elsewhere: func(op string) *registry.Op {
		from, _ := outside.Lookup(op)
		return from.Op()
	}}
	for _, r := range registries {
		catalogue.Add(r.Ops())
	}
	for _, rule := range rules {
		if rule.text == nil {
			continue
		}
		for _, fault := range slices.Concat(catalogue.Check(rule.text), rule.unknownBehaviours()) {
			if rulelang.IsNearMiss(fault) {
				return nil, fault
			}
			warnings = append(warnings, fault)
		}
	}
	return warnings, nil
}

func (r *Rule) unknownBehaviours() (faults []*inputerr.Error) {
	var known []string
	for _, b := range behaviour.All() {
		known = append(known, b.ID)
	}
	for _, id := range r.settles {
		if !slices.Contains(known, id) {
			faults = append(faults, inputerr.At(r.file(), r.text.Line, "rule %s: there is no behaviour %s", r.ID, id).
				Try("%s", rulelang.Suggest(id, known, "For the list, run: opcompat explain")))
		}
	}
	return faults
}

//go:embed rules/*.yaml
var ruleFiles embed.FS

// commonFile holds no rules, only functions for all the other files.
const commonFile = "rules/common.yaml"

var embeddedRules = sync.OnceValue(func() []*Rule {
	rules, err := readEmbedded()
	if err != nil {
		panic(err) // The files are part of the program, and every test reads them.
	}
	return rules
})

func readEmbedded() (all []*Rule, _ error) {
	open := func(name string) io.Reader {
		data, _ := ruleFiles.ReadFile(name)
		return bytes.NewReader(data)
	}
	root, common, err := rulelang.NewLibrary(vocabulary()).Open(commonFile, "a rule file", open(commonFile))
	if err == nil {
		err = root.Fields(yamlfile.Fields{"define": common.Define})
	}
	names, _ := fs.Glob(ruleFiles, "rules/*.yaml")
	for _, name := range names {
		if err != nil || name == commonFile {
			continue
		}
		var rules []*Rule
		rules, err = readRules(common, name, open(name))
		for _, rule := range rules {
			rule.builtIn, all = true, append(all, rule)
		}
	}
	return all, err
}

// BuiltInRules returns every rewrite that opcompat knows. The rules must not
// be modified.
func BuiltInRules() []*Rule { return slices.Concat(engineRules, embeddedRules()) }

// ruleSet holds rules by op: the user's, and then the built-in ones.
type ruleSet map[string][]*Rule

var builtInSet = sync.OnceValue(func() ruleSet { return ruleSetOf(embeddedRules()) })

func newRuleSet(own []*Rule) ruleSet {
	if len(own) == 0 {
		return builtInSet()
	}
	return ruleSetOf(slices.Concat(own, embeddedRules()))
}

func ruleSetOf(rules []*Rule) ruleSet {
	set := ruleSet{}
	for _, rule := range rules {
		for _, op := range rule.Ops {
			set[op] = append(set[op], rule)
		}
	}
	return set
}

// isMember reports whether an op belongs to a family of handles.
func (s ruleSet) isMember(op string) bool {
	return slices.ContainsFunc(s[op], func(r *Rule) bool { return r.text.Handles != nil })
}

func (s ruleSet) isHandle(op string, arg *registry.Arg) bool {
	return arg.Type == registry.DataType(tfpb.DataType_DT_STRING) &&
		slices.ContainsFunc(s[op], func(r *Rule) bool { return slices.Contains(r.text.Handles, arg.Name) })
}
