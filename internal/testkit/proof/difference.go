package proof

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// spelledLines is the length past which a section gives a digest for each
// further subgraph of an op that it has already shown one for.
const spelledLines = 150

// spell indents its lines, so that no name can pass for a heading.
func spell(entries []entry) string {
	var text strings.Builder
	for _, e := range entries {
		fmt.Fprintln(&text, strings.TrimRight(" "+e.name+" = "+e.text, " "))
	}
	return text.String()
}

// difference returns the lines of after that before lacks, each with the node
// of before under whose name it lies, and then the names that are gone.
func difference(before, after []entry) string {
	old := map[string]string{}
	for _, e := range before {
		old[e.name] = e.text
	}
	gone := maps.Clone(old)
	var owners []string
	groups := map[string][]entry{}
	for _, e := range after {
		delete(gone, e.name)
		if text, ok := old[e.name]; ok && text == e.text {
			continue
		}
		owner := ownerOf(e.name, old)
		if groups[owner] == nil {
			owners = append(owners, owner)
		}
		groups[owner] = append(groups[owner], e)
	}
	var text strings.Builder
	shown, lines := map[string]bool{}, 0
	for _, owner := range owners {
		group := groups[owner]
		op, _, _ := strings.Cut(old[owner], "(")
		switch spelt := spell(group); {
		case len(group) == 1:
			text.WriteString(spelt)
		case lines > spelledLines && shown[op]:
			fmt.Fprintf(&text, " %s: %d nodes #%.6x\n", owner, len(group), sha256.Sum256([]byte(spelt)))
		default:
			short := strings.NewReplacer(" "+owner+"/", " ~/", "("+owner+"/", "(~/")
			fmt.Fprintf(&text, " %s:\n", owner)
			for line := range strings.Lines(spelt) {
				text.WriteString("  " + short.Replace(line))
			}
			shown[op], lines = true, lines+len(group)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(gone)) {
		fmt.Fprintf(&text, " %s is gone\n", name)
	}
	return text.String()
}

// ownerOf returns the longest of the names that is name or a scope of it, and
// else name.
func ownerOf(name string, names map[string]string) string {
	for scope := name; scope != ""; scope = scope[:max(strings.LastIndex(scope, "/"), 0)] {
		if _, ok := names[scope]; ok {
			return scope
		}
	}
	return name
}
