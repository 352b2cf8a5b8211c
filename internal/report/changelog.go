package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/registries"
)

// Changelog writes release notes as Markdown.
func Changelog(w io.Writer, log *registries.Changelog) error {
	var b strings.Builder
	fmt.Fprintf(&b, "# Changes to the ops of %s\n", markdownText(log.Name))
	for _, release := range log.Releases {
		fmt.Fprintf(&b, "\n## %s\n\n%s\n", markdownText(cmp.Or(release.Version, "Unreleased")), releaseLead(release))
		var section registries.ChangelogSection
		for _, same := range sameEntries(release.Entries) {
			if same[0].Section != section {
				section = same[0].Section
				fmt.Fprintf(&b, "\n### %s%s\n\n", strings.ToUpper(string(section[:1])), section[1:])
			}
			b.WriteString(changelogItem(same))
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// releaseLead says in a line whether users can simply upgrade.
func releaseLead(release registries.ReleaseNotes) string {
	var breaks compat.Directions
	for _, entry := range release.Entries {
		breaks |= entry.Breaks
	}
	previous := markdownText(release.Previous)
	lead := fmt.Sprintf("Graphs saved with %s still load.", previous)
	switch {
	case release.Previous == "":
		lead = "The first release."
	case len(release.Entries) == 0:
		lead = fmt.Sprintf("No op has another signature than in %s.", previous)
	case breaks.Has(compat.Backward):
		lead = fmt.Sprintf("Graphs saved with %s may stop loading or change their results: see the entries marked **Breaking**.", previous)
	case breaks.Has(compat.Forward):
		lead += " Graphs that use what is new do not load there."
	}
	if release.Approximate {
		lead += " These notes come from a source tree's list of ops, which can lag its release."
	}
	return lead
}

// sameEntries groups the entries that read the same but for their op.
func sameEntries(entries []registries.ChangelogEntry) [][]registries.ChangelogEntry {
	var groups [][]registries.ChangelogEntry
	at := map[registries.ChangelogEntry]int{}
	for _, entry := range entries {
		key := entry
		key.Op = ""
		if _, ok := at[key]; !ok {
			at[key], groups = len(groups), append(groups, nil)
		}
		groups[at[key]] = append(groups[at[key]], entry)
	}
	return groups
}

func changelogItem(same []registries.ChangelogEntry) string {
	names := make([]string, len(same))
	for i, entry := range same {
		names[i] = markdownCode(words.Printable(entry.Op))
	}
	item := "- "
	if same[0].Breaks.Has(compat.Backward) {
		item += "**Breaking:** "
	}
	if item += strings.Join(names, ", "); same[0].Text != "" {
		item += ": " + markdownText(strings.TrimSuffix(same[0].Text, ".")) + "."
	}
	if same[0].Advice != "" {
		item += "\n  - What to do: " + markdownText(same[0].Advice)
	}
	return item + "\n"
}

type changelogDocument struct {
	Schema   int                `json:"schema"`
	Name     string             `json:"name"`
	Releases []releaseNotesJSON `json:"releases"`
}

type releaseNotesJSON struct {
	Version     string               `json:"version,omitempty"`
	Previous    string               `json:"previous,omitempty"`
	Approximate bool                 `json:"approximate,omitempty"`
	Entries     []changelogEntryJSON `json:"entries"`
}

type changelogEntryJSON struct {
	Section registries.ChangelogSection `json:"section"`
	Op      string                      `json:"op"`
	Rule    compat.RuleID               `json:"rule"`
	Breaks  compat.Directions           `json:"breaks"`
	Text    string                      `json:"text,omitempty"`
	Advice  string                      `json:"advice,omitempty"`
}

// ChangelogJSON writes release notes as JSON.
func ChangelogJSON(w io.Writer, log *registries.Changelog) error {
	document := changelogDocument{schema, log.Name, make([]releaseNotesJSON, len(log.Releases))}
	for i, release := range log.Releases {
		document.Releases[i] = releaseNotesJSON{release.Version, release.Previous, release.Approximate, make([]changelogEntryJSON, len(release.Entries))}
		for n, entry := range release.Entries {
			document.Releases[i].Entries[n] = changelogEntryJSON(entry)
		}
	}
	return JSON(w, document)
}
