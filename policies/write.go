package policies

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/yamlfile"
)

// NewFile returns a policy file that extends another and holds these waivers.
func NewFile(extends string, waivers []Waiver) ([]byte, error) {
	root := &yaml.Node{Kind: yaml.MappingNode}
	put(root, "version", &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.Itoa(formatVersion)})
	put(root, "extends", text(extends))
	put(root, "waivers", &yaml.Node{Kind: yaml.SequenceNode, Content: waiverNodes(waivers)})
	return encode("", root, "\n")
}

// AddWaivers returns a policy file with more waivers after its own. Comments,
// anchors and line ends stay; indentation and blank lines may not. The name is
// used in errors.
func AddWaivers(name string, file []byte, waivers []Waiver) ([]byte, error) {
	return edit(name, file, "waivers", "Write them to another file with -o.", func(own yamlfile.Value) error {
		return own.Items(func(yamlfile.Value) error { return nil })
	}, func(list *yaml.Node) {
		list.Kind, list.Tag, list.Value, list.Style = yaml.SequenceNode, "", "", 0
		list.Content = append(list.Content, waiverNodes(waivers)...)
	})
}

// AddCC is AddWaivers for settings that are laid over the file's own.
func AddCC(name string, file []byte, more CC) ([]byte, error) {
	var cc CC
	return edit(name, file, "cc", "Add the settings by hand.", cc.read, func(block *yaml.Node) {
		block.Kind, block.Tag, block.Value = yaml.MappingNode, "", ""
		if cc = cc.With(more); cc.TensorFlow != "" {
			version := valueOf(block, "tensorflow")
			version.Kind, version.Tag, version.Value, version.Style = yaml.ScalarNode, "", cc.TensorFlow, yaml.DoubleQuotedStyle
		}
		setTexts(block, "define", cc.Define)
		setTexts(block, "undefine", cc.Undefine)
		setTexts(block, "skip", cc.Skip)
	})
}

// setTexts sets a list of strings. Those that it had keep their comments.
func setTexts(mapping *yaml.Node, key string, texts []string) {
	if len(texts) == 0 && find(mapping, key) == nil {
		return
	}
	list := valueOf(mapping, key)
	had := list.Content
	if list.Kind != yaml.SequenceNode {
		list.Kind, list.Tag, list.Value, list.Style = yaml.SequenceNode, "", "", yaml.FlowStyle
	}
	list.Content = nil
	for _, s := range texts {
		item := text(s)
		if at := slices.IndexFunc(had, func(n *yaml.Node) bool { return n.Value == s }); at >= 0 {
			item = had[at]
		}
		list.Content = append(list.Content, item)
	}
}

// edit reads the value of one key of a file, if it has it, and then changes it.
func edit(name string, file []byte, key, remedy string, read func(yamlfile.Value) error, change func(*yaml.Node)) ([]byte, error) {
	// yaml.v3 takes the CR of a comment line for a blank line.
	document, err := yamlfile.Parse(name, bytes.NewReader(bytes.ReplaceAll(file, []byte("\r\n"), []byte("\n"))))
	if err != nil {
		return nil, err
	}
	root, place := document.Content[0], yamlfile.Root(name, "a policy", document)
	hasKey := false
	err = place.Entries(func(k, v yamlfile.Value) error {
		if word, _ := k.Text(); word == key {
			hasKey = true
			return read(v)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if own := find(root, key); root.Kind != yaml.MappingNode || own == nil && hasKey || own != nil && own.Kind == yaml.AliasNode {
		return nil, place.Errorf("this file has no plain %s to add to", key).Try("%s", remedy)
	}
	if change(valueOf(root, key)); bytes.Contains(file, []byte("\r\n")) {
		return encode(name, document, "\r\n")
	}
	return encode(name, document, "\n")
}

func find(mapping *yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if len(pair) == 2 && pair[0].Value == key {
			return pair[1]
		}
	}
	return nil
}

// valueOf is find, but adds the key if it is absent.
func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	if find(mapping, key) == nil {
		put(mapping, key, new(yaml.Node))
	}
	return find(mapping, key)
}

func waiverNodes(waivers []Waiver) []*yaml.Node {
	nodes := make([]*yaml.Node, len(waivers))
	for i, w := range waivers {
		n := &yaml.Node{Kind: yaml.MappingNode}
		put(n, "op", text(w.Op))
		put(n, "rule", text(string(w.Rule)))
		if w.Subject != nil {
			put(n, "subject", text(*w.Subject))
		}
		if w.Values != nil {
			values := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
			for _, v := range w.Values {
				values.Content = append(values.Content, text(v))
			}
			put(n, "values", values)
		}
		put(n, "reason", text(w.Reason))
		if !w.Expires.IsZero() {
			put(n, "expires", &yaml.Node{Kind: yaml.ScalarNode, Value: w.Expires.Format(time.DateOnly)})
		}
		nodes[i] = n
	}
	return nodes
}

func text(s string) *yaml.Node {
	n := new(yaml.Node)
	if n.SetString(s); n.Style == yaml.LiteralStyle {
		n.Style = yaml.DoubleQuotedStyle // a block cannot hold every string
	}
	return n
}

func put(mapping *yaml.Node, key string, value *yaml.Node) {
	mapping.Content = append(mapping.Content, text(key), value)
}

// encode fails rather than return a file that Load would refuse as too large.
func encode(name string, n *yaml.Node, lineEnd string) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(n); err != nil {
		return nil, err
	}
	if err := encoder.Close(); err != nil {
		return nil, err
	}
	content := bytes.ReplaceAll(out.Bytes(), []byte("\n"), []byte(lineEnd))
	if _, err := yamlfile.Parse("", bytes.NewReader(content)); err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return nil, inputerr.At(name, 0, "with this change the policy could not be read back: %s", cause).
			Try("Nothing was written. Cover sets of ops with ignore or overrides, or give a shorter reason.")
	}
	return content, nil
}
