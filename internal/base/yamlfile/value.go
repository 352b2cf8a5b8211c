package yamlfile

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
)

// Value is a node of a parsed file. Its errors name the file, line and key.
type Value struct {
	file string
	key  string
	node *yaml.Node
}

// Root returns the top value of a document from Parse. What says what the
// file is: "a policy".
func Root(file, what string, document *yaml.Node) Value {
	return Value{file: file}.child(what, document.Content[0])
}

func (v Value) child(key string, n *yaml.Node) Value {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	return Value{v.file, key, n}
}

// Line returns the line on which the value starts.
func (v Value) Line() int { return v.node.Line }

// Column returns the column, in characters, at which the value starts.
func (v Value) Column() int { return v.node.Column }

// IsMapping reports whether the value holds keys and values.
func (v Value) IsMapping() bool { return v.node.Kind == yaml.MappingNode }

// IsNull reports whether the value was left out.
func (v Value) IsNull() bool { return isNull(v.node) }

// Errorf returns an error at the value's line.
func (v Value) Errorf(format string, args ...any) *inputerr.Error {
	return inputerr.At(v.file, v.node.Line, format, args...)
}

// Entries visits a mapping, merged ones (<<) included. Null is an empty one.
func (v Value) Entries(visit func(key, value Value) error) error {
	return v.entries(map[string]bool{}, visit)
}

func (v Value) entries(visited map[string]bool, visit func(key, value Value) error) error {
	if v.node.Kind != yaml.MappingNode && !v.IsNull() {
		return v.Errorf("%s must hold keys and values", v.key).Try("Write each as `key: value` on its own line, with a space after the colon.")
	}
	var merged []Value
	lines := map[string]int{}
	for pair := range slices.Chunk(v.node.Content, 2) {
		key := v.child("a key", pair[0])
		name := key.node.Value
		value := v.child(name, pair[1])
		if first := lines[name]; first != 0 {
			return key.Errorf("the key %.60q is given twice (first on line %d)", name, first).Try("Join the two.")
		}
		lines[name] = key.Line()
		switch {
		case key.node.ShortTag() == "!!merge" && value.node.Kind == yaml.SequenceNode:
			for _, n := range value.node.Content {
				merged = append(merged, v.child(name, n))
			}
		case key.node.ShortTag() == "!!merge":
			merged = append(merged, value)
		case !visited[name]:
			visited[name] = true
			if err := visit(key, value); err != nil {
				return err
			}
		}
	}
	for _, m := range merged {
		if err := m.entries(visited, visit); err != nil {
			return err
		}
	}
	return nil
}

// Fields maps each key that a mapping may have to the function that reads it.
type Fields map[string]func(Value) error

// Fields reads a mapping, and refuses an unknown key or a missing required one.
func (v Value) Fields(fields Fields, required ...string) error {
	seen := map[string]bool{}
	err := v.entries(seen, func(key, value Value) error {
		if read := fields[key.node.Value]; read != nil {
			return read(value)
		}
		return key.unknown("key", slices.Sorted(maps.Keys(fields)))
	})
	for _, name := range required {
		if err == nil && !seen[name] {
			err = v.Errorf("%s has no %s", v.key, name).Try("It needs: %s.", strings.Join(required, ", "))
		}
	}
	return err
}

// Items visits a list. Null is an empty one.
func (v Value) Items(visit func(Value) error) error {
	if v.node.Kind != yaml.SequenceNode && !v.IsNull() {
		return v.Errorf("%s must be a list", v.key).Try("Write it as [a, b], or start each entry's line with a dash and a space.")
	}
	for _, n := range v.node.Content {
		if err := visit(v.child("an entry of "+v.key, n)); err != nil {
			return err
		}
	}
	return nil
}

// OneOrMore visits a list, or a lone value as a list of one.
func (v Value) OneOrMore(visit func(Value) error) error {
	if v.node.Kind == yaml.SequenceNode {
		return v.Items(visit)
	}
	return visit(v)
}

// Text returns a single value as it was written, so 1.10 stays 1.10.
func (v Value) Text() (string, error) {
	switch {
	case v.IsNull():
		return "", v.Errorf("%s has no value", v.key).Try("Give it one, or remove it.")
	case v.node.Kind != yaml.ScalarNode:
		return "", v.Errorf("%s must be a single value", v.key).Try("Put quotes around text that holds a colon or starts with a bracket.")
	case v.node.ShortTag() == "!!binary":
		var text string
		if v.node.Decode(&text) != nil {
			return "", v.Errorf("%s is not valid base64", v.key)
		}
		return text, nil
	}
	return v.node.Value, nil
}

// Bool returns true or false.
func (v Value) Bool() (bool, error) {
	var b bool
	if v.IsNull() || v.node.Decode(&b) != nil {
		return false, v.Errorf("%s must be true or false", v.key)
	}
	return b, nil
}

// Count returns a whole number that is not negative.
func (v Value) Count() (int, error) {
	n, err := strconv.Atoi(v.node.Value)
	if err != nil || n < 0 {
		return 0, v.Errorf("%s must be a whole number, 0 or more", v.key)
	}
	return n, nil
}

// OneOf returns the choice that v spells, in any letter case.
func OneOf[T ~string](v Value, what string, choices []T) (T, error) {
	text, err := v.Text()
	if err != nil {
		return "", err
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		if names[i] = string(choice); strings.EqualFold(names[i], strings.TrimSpace(text)) {
			return choice, nil
		}
	}
	return "", v.unknown(what, names)
}

func (v Value) unknown(what string, valid []string) error {
	word := v.node.Value
	err := v.Errorf("unknown %s %.60q", what, word)
	near := words.Nearest(word, valid, 1)
	// A shortened word, such as warn, is far from the whole one by edit distance.
	if i := slices.IndexFunc(valid, func(s string) bool { return len(word) > 2 && strings.Contains(s, strings.ToLower(word)) }); near == nil && i >= 0 {
		near = valid[i:]
	}
	if near != nil {
		return err.Try("Did you mean %s?", near[0])
	}
	return err.Try("Choose from: %s.", words.Few(valid, 12))
}
