package registries

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/policies"
)

// yamlText writes a string as YAML, in quotes unless it plainly needs none.
func yamlText(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-:"
	if strings.Trim(text, plain) == "" && strings.ContainsAny(text, "./") && !strings.HasSuffix(text, ":") {
		return text
	}
	return strconv.Quote(text)
}

func (p *project) policyText(cc policies.CC) []byte {
	var b bytes.Buffer
	fmt.Fprintf(&b, "# `opcompat check` compares these ops with those at the previous release tag.\nregistry: %s\n", yamlText(p.Registry))
	block := func(key string, lines ...string) {
		if text := strings.Join(lines, ""); text != "" {
			b.WriteString(key + ":\n" + text)
		}
	}
	line := func(key, value string, set bool) string {
		if !set {
			return ""
		}
		return "  " + key + ": " + value + "\n"
	}
	text := func(key, value string) string { return line(key, strconv.Quote(value), value != "") }
	list := func(key string, values []string) string {
		quoted := make([]string, len(values))
		for i, value := range values {
			quoted[i] = strconv.Quote(value)
		}
		return line(key, "["+strings.Join(quoted, ", ")+"]", len(values) > 0)
	}
	after := text("after", p.Tags.After)
	if p.Tags.After == noRelease {
		after = line("after", noRelease+" # Nothing is released yet. Delete this line after the first release.", true)
	}
	block("tags", text("prefix", p.Tags.Prefix), after, line("any_branch", "true", p.Tags.AnyBranch))
	block("cc", text("tensorflow", cc.TensorFlow), list("define", cc.Define), list("undefine", cc.Undefine), list("skip", cc.Skip))
	b.WriteString("# Graphs saved with an earlier release must keep working. The other policies\n# are forward, full, source and strict.\nextends: backward\n")
	return b.Bytes()
}

func (p *project) workflowText(actionVersion string) []byte {
	text := fmt.Appendf(nil, `name: Op compatibility
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the release tags
      - uses: opcompat/opcompat@%s
`, actionVersion)
	if p.Prefix != "" {
		// In a workflow even quoted text is searched for expressions.
		policy := strings.ReplaceAll(p.Prefix+ProjectFile, "${{", "${{ '${{' }}")
		text = fmt.Appendf(text, "        with:\n          policy: %s\n", yamlText(policy))
	}
	return text
}
