package migrate

import (
	"io/fs"
	"regexp"
	"strings"
	"testing"
)

// GraphDef versions are shared and out of order, so they cannot tell kernels apart.
func TestNoBuiltInRuleComparesVersions(t *testing.T) {
	prose := regexp.MustCompile(`(?m)#.*|^ *(- )?(doc|else|warn|caveat|refuse): (>-(\n {6,}.*)*|.*)`)
	version := regexp.MustCompile(`\b(target|source|producer|made_before|stated_before)\b[^_]`)
	names, _ := fs.Glob(ruleFiles, "rules/*.yaml")
	for _, name := range names {
		data, _ := ruleFiles.ReadFile(name)
		for rule := range strings.SplitSeq(prose.ReplaceAllString(string(data), ""), "- id: ") {
			id, body, _ := strings.Cut(rule, "\n")
			// The kernel of a reduction itself reads the graph's producer.
			if found := version.FindString(body); found != "" && id != "reduction-indices" {
				t.Errorf("%s: %s reads %q; name a behaviour", name, id, found)
			}
		}
	}
}
