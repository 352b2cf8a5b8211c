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
	// yaml.v3 takes the CR of a comment line for a blank line.
	document, err := yamlfile.Parse(name, bytes.NewReader(bytes.ReplaceAll(file, []byte("\r\n"), []byte("\n"))))
	if err != nil {
		return nil, err
	}
	root, place := document.Content[0], yamlfile.Root(name, "a policy", document)
	inherited := false
	err = place.Entries(func(key, v yamlfile.Value) error {
		if word, _ := key.Text(); word == "waivers" {
			inherited = true
			return v.Items(func(yamlfile.Value) error { return nil })
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var list *yaml.Node
	for pair := range slices.Chunk(root.Content, 2) {
		if pair[0].Value == "waivers" {
			list = pair[1]
		}
	}
	switch {
	case root.Kind != yaml.MappingNode || list == nil && inherited || list != nil && list.Kind == yaml.AliasNode:
		return nil, place.Errorf("this file has no plain list to add waivers to").Try("Write them to another file with -o.")
	case list == nil:
		list = new(yaml.Node)
		put(root, "waivers", list)
	}
	list.Kind, list.Tag, list.Value, list.Style = yaml.SequenceNode, "", "", 0
	list.Content = append(list.Content, waiverNodes(waivers)...)
	if bytes.Contains(file, []byte("\r\n")) {
		return encode(name, document, "\r\n")
	}
	return encode(name, document, "\n")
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
		return nil, inputerr.At(name, 0, "with these waivers the policy could not be read back: %s", cause).
			Try("Nothing was written. Cover sets of ops with ignore or overrides, or give a shorter reason.")
	}
	return content, nil
}
