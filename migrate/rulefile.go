package migrate

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"

	"github.com/opcompat/opcompat/internal/inputerr"
	"github.com/opcompat/opcompat/internal/words"
)

const (
	// ruleFormat is the newest version of the rule file format.
	ruleFormat      = 1
	maxRuleFileSize = 1 << 20
)

// ReadRules reads a rule file. The name is used in messages.
func ReadRules(name string, r io.Reader) ([]*Rule, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxRuleFileSize+1))
	if err != nil {
		return nil, inputerr.At(name, 0, "%v", err)
	}
	if len(data) > maxRuleFileSize {
		return nil, inputerr.At(name, 0, "larger than the limit of 1 MiB for a rule file").Try("Split it, and pass --rules for each part.")
	}
	return parseRules(name, data)
}

// ruleParser walks the YAML tree itself, because every expression needs its
// line. The first error sticks.
type ruleParser struct {
	file   string
	macros map[string]*macro
	err    error
}

func parseRules(name string, data []byte) ([]*Rule, error) {
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	err := decoder.Decode(&document)
	if errors.Is(err, io.EOF) {
		return nil, inputerr.At(name, 0, "the rule file is empty").Try("Start it with format: %d and a list under rules.", ruleFormat)
	}
	if err != nil {
		return nil, yamlError(name, err)
	}
	p := &ruleParser{file: name, macros: map[string]*macro{}}
	if err := decoder.Decode(&second); err == nil {
		p.fail(&second, "a second YAML document starts here").Try("Put all rules into one list.")
	} else if !errors.Is(err, io.EOF) {
		return nil, yamlError(name, err)
	}
	rules := p.document(document.Content[0])
	return rules, p.err
}

func yamlError(name string, err error) error {
	place := inputerr.At(name, 0, "%v", err)
	if m := regexp.MustCompile(`^yaml: line (\d+): (.*)`).FindStringSubmatch(err.Error()); m != nil {
		place.Line, _ = strconv.Atoi(m[1])
		place.Cause = m[2]
	}
	return place.Try(`Correct the YAML. An expression that holds ": " or starts with ! must be quoted, or follow >-.`)
}

func (p *ruleParser) fail(at *yaml.Node, format string, args ...any) *inputerr.Error {
	err := inputerr.At(p.file, at.Line, format, args...)
	if p.err == nil {
		p.err = err
	}
	return err
}

func (p *ruleParser) document(root *yaml.Node) []*Rule {
	// The version comes first: a later format may have other keys.
	format := root
	for key, value := range p.pairs(root) {
		if key.Value == "format" {
			format = value
		}
	}
	if version, err := strconv.Atoi(format.Value); err != nil || version < 1 {
		p.fail(format, "the format version is missing").Try("Start the file with format: %d", ruleFormat)
	} else if version > ruleFormat {
		p.fail(format, "format %d is newer than this opcompat reads", version).Try("Upgrade opcompat.")
	}
	top := p.fields(root, "format", "define", "rules")
	p.defineMacros(top["define"])
	var rules []*Rule
	ids := map[string]bool{}
	for _, item := range p.items(top["rules"]) {
		rule := p.rule(item)
		if ids[rule.ID] {
			p.fail(item, "the id %q is used twice", rule.ID).Try("Give each rule its own.")
		}
		ids[rule.ID], rules = true, append(rules, rule)
	}
	if len(rules) == 0 {
		p.fail(root, "the file has no rules").Try("List them under rules.")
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
		handles: p.texts(f["handles"]), warning: p.text(f["warn"]), accounted: map[string]bool{},
	}
	for _, need := range p.items(f["require"]) {
		parts := p.fields(need, "that", "else")
		if parts["that"] == nil || parts["else"] == nil {
			p.fail(need, "a requirement needs a condition and a reason").Try("Write them under that and else.")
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
		p.fail(item, "the rule needs an id of one word").Try("Add one such as id: my-op-v2")
	case len(r.Ops) == 0:
		p.fail(item, "rule %s names no op", r.ID).Try("Add op: NAME")
	case results != 1:
		p.fail(item, "rule %s needs exactly one result", r.ID).Try("Give it one of rename, become, outputs and refuse.")
	case r.attrs != nil && r.renames == nil:
		p.fail(f["attrs"], "attrs goes with rename").Try("Elsewhere, set attrs in the call: Op{name: value}(inputs)")
	case r.become != nil && !isOpCall(r.become.tree):
		p.fail(f["become"], "become needs a call of an op").Try("For any other expression use outputs.")
	}
	for _, name := range p.texts(f["drop"]) {
		r.accounted[name] = true
	}
	for _, e := range slices.Concat(r.outputs, []*expression{r.become}, slices.Collect(maps.Values(r.attrs))) {
		e.mentions(r.lets, r.accounted)
	}
	return r
}

// renames reads `rename: New` for the rule's ops, or `rename: {Old: New}`.
func (p *ruleParser) renames(r *Rule, n *yaml.Node) {
	if n == nil {
		return
	}
	r.renames = map[string]string{}
	if n.Kind != yaml.MappingNode {
		for _, op := range r.Ops {
			r.renames[op] = p.text(n)
		}
		return
	}
	if r.Ops != nil {
		p.fail(n, "this rename names its ops itself").Try("Remove op from the rule.")
	}
	for old, renamed := range p.pairs(n) {
		r.Ops, r.renames[old.Value] = append(r.Ops, old.Value), p.text(renamed)
	}
}

// plain refuses aliases, with which a small file can stand for a huge one.
func (p *ruleParser) plain(n *yaml.Node) bool {
	if n != nil && n.Kind == yaml.AliasNode {
		p.fail(n, "rule files cannot use YAML aliases").Try("Share expressions through define.")
	}
	return n != nil && p.err == nil
}

func (p *ruleParser) pairs(n *yaml.Node) func(func(key, value *yaml.Node) bool) {
	return func(yield func(key, value *yaml.Node) bool) {
		if !p.plain(n) {
			return
		}
		if n.Kind != yaml.MappingNode {
			p.fail(n, "expected keys and values here").Try("See docs/rule-files.md for the format.")
			return
		}
		seen := map[string]bool{}
		for pair := range slices.Chunk(n.Content, 2) {
			key := p.text(pair[0])
			if seen[key] {
				p.fail(pair[0], "the key %q appears twice", key).Try("Remove one.")
			}
			if seen[key] = true; p.err != nil || !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

func (p *ruleParser) fields(n *yaml.Node, allowed ...string) map[string]*yaml.Node {
	fields := map[string]*yaml.Node{}
	for key, value := range p.pairs(n) {
		if !slices.Contains(allowed, key.Value) {
			p.fail(key, "unknown key %q", key.Value).Try("%s", suggest(key.Value, allowed))
		}
		fields[key.Value] = value
	}
	return fields
}

func suggest(word string, valid []string) string {
	if near := words.Nearest(word, valid, 1); len(near) > 0 {
		return "Did you mean " + near[0] + "?"
	}
	return "Choose from " + words.Few(valid, 30) + "."
}

// items returns the items of a list, or a lone item as a list of one.
func (p *ruleParser) items(n *yaml.Node) []*yaml.Node {
	switch {
	case !p.plain(n):
		return nil
	case n.Kind == yaml.SequenceNode:
		return n.Content
	}
	return []*yaml.Node{n}
}

func (p *ruleParser) text(n *yaml.Node) string {
	if !p.plain(n) {
		return ""
	}
	switch {
	case n.Kind == yaml.ScalarNode && strings.HasPrefix(n.Tag, "!") && !strings.HasPrefix(n.Tag, "!!"), n.Style&yaml.TaggedStyle != 0:
		p.fail(n, "YAML reads a leading ! as a tag").Try("Quote the expression.")
	case n.Kind != yaml.ScalarNode || strings.TrimSpace(n.Value) == "":
		p.fail(n, "expected text here").Try(`An expression that holds ": " must be quoted, or follow >-.`)
	}
	return strings.TrimSpace(n.Value)
}

func (p *ruleParser) texts(n *yaml.Node) []string {
	var all []string
	for _, item := range p.items(n) {
		all = append(all, p.text(item))
	}
	return all
}
