package rulelang

import (
	"cmp"
	"io"
	"maps"
	"strings"

	"github.com/opcompat/opcompat/internal/base/filekind"
	"github.com/opcompat/opcompat/internal/base/yamlfile"
)

// format is the newest version of the rule file format.
const format = 1

// Rule is one entry of a rule file. docs/models/rule-files.md describes its keys.
type Rule struct {
	ID, Doc string
	Ops     []string
	File    string
	Line    int

	Trigger, When *Expr
	Requires      []Requirement
	Lets          map[string]*Expr

	// The result is one of Renames (with Attrs), Become, Outputs and Refuses.
	Renames map[string]string
	Attrs   map[string]*Expr
	Become  *Expr
	Outputs []*Expr
	Refuses bool

	Drops, Handles, Settles []string
	Warning, Caveat         string
	MayFail                 string
}

// Requirement is a condition, and the reason to give where it fails.
type Requirement struct {
	That *Expr
	Else string
}

// Open parses a YAML file that holds expressions. What says what the file is.
// The file's library starts with the functions of l, and its own hide those.
func (l *Library) Open(name, what string, r io.Reader) (yamlfile.Value, *Library, error) {
	var text strings.Builder
	document, err := yamlfile.Parse(name, io.TeeReader(filekind.AsUTF8(r), &text))
	if err != nil {
		return yamlfile.Value{}, nil, err
	}
	return yamlfile.Root(name, what, document), &Library{vocabulary: l.vocabulary, macros: maps.Clone(l.macros), lines: strings.Split(text.String(), "\n")}, nil
}

// ReadRules reads a rule file. The name is used in messages.
func (l *Library) ReadRules(name string, r io.Reader) ([]*Rule, error) {
	root, l, err := l.Open(name, "a rule file", r)
	if err != nil {
		return nil, err
	}
	if err := checkFormat(root); err != nil {
		return nil, err
	}
	var list *yamlfile.Value // read last, as its rules may call what is defined below them
	err = root.Fields(yamlfile.Fields{
		"format": func(yamlfile.Value) error { return nil },
		"define": l.Define,
		"rules":  func(v yamlfile.Value) error { list = &v; return nil },
	})
	var rules []*Rule
	if ids := map[string]bool{}; err == nil && list != nil {
		err = list.OneOrMore(func(item yamlfile.Value) error {
			rule := &Rule{File: name, Line: item.Line()}
			if err := l.readRule(item, rule); err != nil {
				return err
			}
			if ids[rule.ID] {
				return item.Errorf("the id %q is used twice", rule.ID).Try("Give each rule its own.")
			}
			ids[rule.ID], rules = true, append(rules, rule)
			return nil
		})
	}
	if err == nil && len(rules) == 0 {
		err = root.Errorf("the file has no rules").Try("List them under rules.")
	}
	return rules, err
}

// checkFormat comes first: a later format may have other keys.
func checkFormat(root yamlfile.Value) error {
	at, version := root, 0
	err := root.Entries(func(key, value yamlfile.Value) error {
		if name, _ := key.Text(); name == "format" {
			at = value
			version, _ = value.Count()
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case version < 1:
		return at.Errorf("the format version is missing").Try("Start the file with format: %d", format)
	case version > format:
		return at.Errorf("format %d is newer than this opcompat reads", version).Try("Upgrade opcompat.")
	}
	return nil
}

// Into returns a reader of a key that stores what read gives.
func Into[T any](to *T, read func(yamlfile.Value) (T, error)) func(yamlfile.Value) error {
	return func(v yamlfile.Value) (err error) {
		*to, err = read(v)
		return err
	}
}

// Onto is Into for a list, or a lone item.
func Onto[T any](to *[]T, read func(yamlfile.Value) (T, error)) func(yamlfile.Value) error {
	return func(v yamlfile.Value) error {
		return v.OneOrMore(func(item yamlfile.Value) error {
			t, err := read(item)
			*to = append(*to, t)
			return err
		})
	}
}

func named[T any](l *Library, read func(yamlfile.Value) (T, error)) func(yamlfile.Value) (map[string]T, error) {
	return func(v yamlfile.Value) (map[string]T, error) {
		all := map[string]T{}
		return all, v.Entries(func(key, value yamlfile.Value) error {
			name, err := l.Text(key)
			if err == nil {
				all[name], err = read(value)
			}
			return err
		})
	}
}

func (l *Library) readRule(item yamlfile.Value, r *Rule) error {
	var rename *yamlfile.Value
	var refusal string
	err := item.Fields(yamlfile.Fields{
		"id": Into(&r.ID, l.Text), "doc": Into(&r.Doc, l.Text), "op": Onto(&r.Ops, l.Text),
		"trigger": Into(&r.Trigger, l.Expr), "when": Into(&r.When, l.Expr), "require": Onto(&r.Requires, l.requirement),
		"let": Into(&r.Lets, named(l, l.Expr)), "attrs": Into(&r.Attrs, named(l, l.Expr)),
		"rename": func(v yamlfile.Value) error { rename = &v; return nil },
		"become": Into(&r.Become, l.Expr), "outputs": Onto(&r.Outputs, l.Expr), "refuse": Into(&refusal, l.Text),
		"drop": Onto(&r.Drops, l.Text), "handles": Onto(&r.Handles, l.Text), "settles": Onto(&r.Settles, l.Text),
		"warn": Into(&r.Warning, l.Text), "caveat": Into(&r.Caveat, l.Text), "may_fail": Into(&r.MayFail, l.Text),
	})
	if err == nil && rename != nil {
		err = l.readRenames(*rename, r)
	}
	r.Doc, r.Refuses = cmp.Or(refusal, r.Doc), refusal != ""
	results := 0
	for _, has := range []bool{r.Renames != nil, r.Become != nil, r.Outputs != nil, r.Refuses} {
		if has {
			results++
		}
	}
	switch {
	case err != nil:
		return err
	case r.ID == "" || strings.ContainsAny(r.ID, " \t\n"):
		return item.Errorf("the rule needs an id of one word").Try("Add one such as id: my-op-v2")
	case len(r.Ops) == 0:
		return item.Errorf("rule %s names no op", r.ID).Try("Add op: NAME")
	case results != 1:
		return item.Errorf("rule %s needs exactly one result", r.ID).Try("Give it one of rename, become, outputs and refuse.")
	case r.Attrs != nil && r.Renames == nil:
		return item.Errorf("attrs goes with rename").Try("Elsewhere, set attrs in the call: Op{name: value}(inputs)")
	case r.Become != nil && !r.Become.IsOpCall():
		err := item.Errorf("become needs a call of an op").Try("For any other expression use outputs.")
		err.Line = r.Become.Line
		return err
	}
	return nil
}

func (l *Library) requirement(v yamlfile.Value) (need Requirement, err error) {
	err = v.Fields(yamlfile.Fields{"that": Into(&need.That, l.Expr), "else": Into(&need.Else, l.Text)}, "that", "else")
	return need, err
}

// readRenames reads `rename: New` for the rule's ops, or `rename: {Old: New}`.
func (l *Library) readRenames(v yamlfile.Value, r *Rule) error {
	r.Renames = map[string]string{}
	if !v.IsMapping() {
		renamed, err := l.Text(v)
		for _, op := range r.Ops {
			r.Renames[op] = renamed
		}
		return err
	}
	if r.Ops != nil {
		return v.Errorf("this rename names its ops itself").Try("Remove op from the rule.")
	}
	return v.Entries(func(key, value yamlfile.Value) error {
		old, err := l.Text(key)
		if err == nil {
			r.Ops = append(r.Ops, old)
			r.Renames[old], err = l.Text(value)
		}
		return err
	})
}
