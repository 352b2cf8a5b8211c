package opcompat_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	link     = regexp.MustCompile(`\]\(([\w./-]*)(#[^)]+)?\)`)
	heading  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInTag = regexp.MustCompile(`[^\w -]`)
)

func TestEveryLinkOfTheManualLeadsSomewhere(t *testing.T) {
	var pages []string
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		found, _ := filepath.Glob(pattern)
		pages = append(pages, found...)
	}
	anchors := func(page string) (all []string) {
		text, _ := os.ReadFile(page)
		for _, h := range heading.FindAllStringSubmatch(string(text), -1) {
			all = append(all, "#"+strings.ReplaceAll(notInTag.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-"))
		}
		return all
	}
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, l := range link.FindAllStringSubmatch(string(text), -1) {
			target := page
			if l[1] != "" {
				target = filepath.Join(filepath.Dir(page), l[1])
			}
			if _, err := os.Stat(target); err != nil || l[2] != "" && !slices.Contains(anchors(target), l[2]) {
				t.Errorf("%s: nothing is at %s%s", page, l[1], l[2])
			}
		}
	}
}
