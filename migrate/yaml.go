package migrate

import (
	"iter"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/opcompat/opcompat/internal/words"
)

// resolve replaces an alias by what it stands for, and reports whether there is
// a value to go on with.
func (p *ruleParser) resolve(n *yaml.Node) bool {
	if n != nil && n.Kind == yaml.AliasNode {
		*n = *n.Alias
	}
	return n != nil && p.err == nil
}

func (p *ruleParser) pairs(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if !p.resolve(n) {
			return
		}
		if n.Kind != yaml.MappingNode {
			p.fail(n, "expected keys and values here").try("See docs/rule-files.md for the format.")
			return
		}
		seen := map[string]bool{}
		for pair := range slices.Chunk(n.Content, 2) {
			key := p.text(pair[0])
			if seen[key] {
				p.fail(pair[0], "the key %q appears twice", key).try("Remove one.")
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
			p.fail(key, "unknown key %q", key.Value).try("%s", suggest(key.Value, allowed))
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
	case !p.resolve(n):
		return nil
	case n.Kind == yaml.SequenceNode:
		return n.Content
	}
	return []*yaml.Node{n}
}

func (p *ruleParser) text(n *yaml.Node) string {
	if !p.resolve(n) {
		return ""
	}
	switch {
	case p.startsWithTag(n):
		p.fail(n, "YAML reads a leading ! as a tag").try("Quote the expression.")
	case n.Kind != yaml.ScalarNode || strings.TrimSpace(n.Value) == "":
		p.fail(n, "expected text here").try(`An expression that holds ": " must be quoted, or follow >-.`)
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

// startsWithTag finds `when: ! flag`, from which YAML would silently take the
// "!" and so invert the condition. The tree keeps no trace of that.
func (p *ruleParser) startsWithTag(n *yaml.Node) bool {
	if n.Line < 1 || n.Line > len(p.lines) {
		return false
	}
	column := 0
	for _, r := range p.lines[n.Line-1] {
		if column++; column == n.Column {
			return r == '!'
		}
	}
	return false
}
