package registries

import (
	"fmt"
	"strings"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/registry"
)

// changelogEntry words a change, and reports whether users could notice it. A
// rule's own advice will not do: that tells the op's author how to avoid it.
func changelogEntry(c compat.Change, before, after *registry.Op) (ChangelogEntry, bool) {
	entry := ChangelogEntry{Section: SectionChanged, Op: c.Op, Rule: c.Rule, Breaks: c.Breaks, Text: c.Message, Advice: adviceFor(c, before)}
	switch c.Rule {
	case "op-added":
		if entry.Section, entry.Text = SectionAdded, summaryOf(after); after.Deprecation != nil {
			entry.Advice = strings.TrimSpace("It is already deprecated. " + sentence(after.Deprecation.Explanation))
		}
	case "op-removed":
		entry.Section, entry.Text = SectionRemoved, ""
	case "op-deprecated":
		entry.Section, entry.Text = SectionDeprecated, fmt.Sprintf("rejected in graphs of GraphDef version %d and later", after.Deprecation.Version)
		if entry.Advice = sentence(after.Deprecation.Explanation); entry.Advice == "" {
			entry.Advice = "Stop using it in new graphs."
		}
	case "deprecation-moved", "deprecation-backdated":
		entry.Section = SectionDeprecated
	case "docs-changed", "attr-values-reordered", "attrs-reordered", "full-type-changed", "handle-data-changed", "op-revived":
		if !c.Breaks.Has(compat.Backward | compat.Source) {
			return entry, false
		}
	}
	return entry, c.Op != "" && !strings.HasPrefix(c.Op, "_")
}

func sentence(text string) string {
	if text = strings.TrimSpace(text); text == "" || strings.ContainsAny(text[len(text)-1:], ".!?") {
		return text
	}
	return text + "."
}

func adviceFor(c compat.Change, before *registry.Op) string {
	const exportAgain = "export your graphs again."
	if !c.Breaks.Has(compat.Backward | compat.Source) {
		return ""
	}
	switch c.Rule {
	case "op-removed":
		switch {
		case before.Deprecation != nil && strings.TrimSpace(before.Deprecation.Explanation) != "":
			return sentence(before.Deprecation.Explanation) + " Then " + exportAgain
		case c.Successor != "":
			return fmt.Sprintf("Its likely successor is %s. Replace it, and %s", c.Successor, exportAgain)
		}
		return "Stop using it, and " + exportAgain
	case "attr-default-changed":
		return fmt.Sprintf("To keep your results, set %s to %.100s wherever you left it out.", c.Subject, before.Attr(c.Subject).Default)
	case "attr-default-removed":
		return fmt.Sprintf("Set %s to %.100s wherever you left it out, and %s", c.Subject, before.Attr(c.Subject).Default, exportAgain)
	case "attr-added-without-default":
		return fmt.Sprintf("Give %s a value, and %s", c.Subject, exportAgain)
	case "attr-removed":
		return fmt.Sprintf("Stop setting %s, and %s", c.Subject, exportAgain)
	case "attr-values-removed", "attr-values-restricted":
		if before.Attr(c.Subject).Type.Element() == registry.TypeAttr {
			return "If you used a dtype that is gone, cast to one that is allowed, and " + exportAgain
		}
		return "If you used a value that is gone, choose one that is allowed, and " + exportAgain
	case "attr-minimum-raised":
		return fmt.Sprintf("Where %s is below the minimum, raise it, and %s", c.Subject, exportAgain)
	case "kernel-removed":
		return fmt.Sprintf("If you ran that on a %s, move it to another device, dtype or op, and %s", c.Subject, exportAgain)
	case "deprecation-backdated":
		return "Saved graphs that hold the op no longer load. Replace it, and " + exportAgain
	case "deprecation-moved":
		return "Replace the op before you reach that version."
	case "input-renamed":
		return "Update the calls that pass it by name. Saved graphs still load."
	}
	if c.Breaks.Has(compat.Backward) {
		return "Update your calls, and " + exportAgain
	}
	return "Check your calls, and pass attrs by name. Saved graphs still load."
}
