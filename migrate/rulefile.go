package migrate

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/opcompat/opcompat/internal/filekind"
	"github.com/opcompat/opcompat/internal/inputerr"
	"github.com/opcompat/opcompat/internal/yamlfile"
)

// ruleFormat is the newest version of the rule file format.
const ruleFormat = 1

// ReadRules reads a rule file. The name is used in messages.
func ReadRules(name string, r io.Reader) ([]*Rule, error) {
	var text strings.Builder
	document, err := yamlfile.Parse(name, io.TeeReader(filekind.AsUTF8(r), &text))
	if err != nil {
		return nil, err
	}
	p := &ruleParser{file: name, lines: strings.Split(text.String(), "\n"), macros: map[string]*macro{}}
	rules := p.document(document.Content[0])
	if p.err != nil {
		return nil, p.err
	}
	return rules, nil
}

// ruleParser walks the YAML tree of a rule file. The first error sticks.
type ruleParser struct {
	file   string
	lines  []string
	macros map[string]*macro
	err    error
}

func (p *ruleParser) fail(at *yaml.Node, format string, args ...any) fault {
	err := inputerr.At(p.file, at.Line, format, args...)
	if p.err == nil {
		p.err = err
	}
	return fault{err}
}

// fault is an error that has been recorded, and still lacks its remedy.
type fault struct{ err *inputerr.Error }

func (f fault) try(format string, args ...any) { f.err.Remedy = fmt.Sprintf(format, args...) }

func (p *ruleParser) document(root *yaml.Node) []*Rule {
	// The version comes first: a later format may have other keys.
	format := root
	for key, value := range p.pairs(root) {
		if key.Value == "format" {
			format = value
		}
	}
	if version, err := strconv.Atoi(format.Value); err != nil || version < 1 {
		p.fail(format, "the format version is missing").try("Start the file with format: %d", ruleFormat)
	} else if version > ruleFormat {
		p.fail(format, "format %d is newer than this opcompat reads", version).try("Upgrade opcompat.")
	}
	top := p.fields(root, "format", "define", "rules")
	p.defineMacros(top["define"])
	var rules []*Rule
	ids := map[string]bool{}
	for _, item := range p.items(top["rules"]) {
		rule := p.rule(item)
		if ids[rule.ID] {
			p.fail(item, "the id %q is used twice", rule.ID).try("Give each rule its own.")
		}
		ids[rule.ID], rules = true, append(rules, rule)
	}
	if len(rules) == 0 {
		p.fail(root, "the file has no rules").try("List them under rules.")
	}
	return rules
}

func (p *ruleParser) rule(item *yaml.Node) *Rule {
	f := p.fields(item, "id", "doc", "op", "trigger", "when", "require", "let",
		"rename", "attrs", "become", "outputs", "refuse", "drop", "handles", "warn")
	r := &Rule{
		ID: p.text(f["id"]), Doc: p.text(f["doc"]), Ops: p.texts(f["op"]), file: p.file, line: item.Line, macros: p.macros,
		trigger: p.expression(f["trigger"]), when: p.expression(f["when"]), lets: p.expressions(f["let"]),
		attrs: p.expressions(f["attrs"]), become: p.expression(f["become"]),
		handles: p.texts(f["handles"]), warning: p.text(f["warn"]), drops: p.texts(f["drop"]),
	}
	for _, need := range p.items(f["require"]) {
		parts := p.fields(need, "that", "else")
		if parts["that"] == nil || parts["else"] == nil {
			p.fail(need, "a requirement needs a condition and a reason").try("Write them under that and else.")
		}
		r.requires = append(r.requires, requirement{p.expression(parts["that"]), p.text(parts["else"])})
	}
	for _, output := range p.items(f["outputs"]) {
		r.outputs = append(r.outputs, p.expression(output))
	}
	if f["refuse"] != nil {
		r.Doc, r.Refuses = p.text(f["refuse"]), true
	}
	p.renames(r, f["rename"])

	results := 0
	for _, has := range []bool{r.renames != nil, r.become != nil, r.outputs != nil, r.Refuses} {
		if has {
			results++
		}
	}
	switch {
	case r.ID == "" || strings.ContainsAny(r.ID, " \t\n"):
		p.fail(item, "the rule needs an id of one word").try("Add one such as id: my-op-v2")
	case len(r.Ops) == 0:
		p.fail(item, "rule %s names no op", r.ID).try("Add op: NAME")
	case results != 1:
		p.fail(item, "rule %s needs exactly one result", r.ID).try("Give it one of rename, become, outputs and refuse.")
	case r.attrs != nil && r.renames == nil:
		p.fail(f["attrs"], "attrs goes with rename").try("Elsewhere, set attrs in the call: Op{name: value}(inputs)")
	case r.become != nil && !isOpCall(r.become.tree):
		p.fail(f["become"], "become needs a call of an op").try("For any other expression use outputs.")
	}
	return r
}

// renames reads `rename: New` for the rule's ops, or `rename: {Old: New}`.
func (p *ruleParser) renames(r *Rule, n *yaml.Node) {
	if n == nil {
		return
	}
	r.renames = map[string]string{}
	if p.resolve(n); n.Kind != yaml.MappingNode {
		for _, op := range r.Ops {
			r.renames[op] = p.text(n)
		}
		return
	}
	if r.Ops != nil {
		p.fail(n, "this rename names its ops itself").try("Remove op from the rule.")
	}
	for old, renamed := range p.pairs(n) {
		r.Ops, r.renames[old.Value] = append(r.Ops, old.Value), p.text(renamed)
	}
}
