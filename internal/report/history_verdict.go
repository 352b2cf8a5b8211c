package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/opcompat/opcompat"
	"github.com/opcompat/opcompat/internal/words"
)

// HistoryVerdict writes the result of history verify, or with update set, of
// history update.
func HistoryVerdict(w io.Writer, style Style, check *opcompat.HistoryCheck, update bool) error {
	var b strings.Builder
	say := func(format string, args ...any) { b.WriteString(words.Printable(fmt.Sprintf(format, args...)) + "\n") }
	var broken []string
	for _, found := range check.Breaks {
		label := style.paint(yellow, "accepted")
		if !found.Accepted {
			label, broken = style.paint(red, "error"), append(broken, found.Op)
		}
		b.WriteString(label)
		say("  %s  %s  [%s]", found.Op, found.Message, found.Rule)
		place := found.Location.File
		if found.Location.Line > 0 {
			place += fmt.Sprintf(":%d", found.Location.Line)
		}
		say("       Breaks graphs written for version #%d.  %s", found.Version, place)
	}
	if len(check.Breaks) > 0 {
		b.WriteString("\n")
	}
	subject := check.Registry.String()
	if check.Registry.Name != "" {
		subject += " (" + check.Registry.Origin + ")"
	}
	counts := fmt.Sprintf("%s added, %d changed, %d removed, %d unchanged",
		words.Count(len(check.Added), "op"), len(check.Changed), len(check.Removed), check.Unchanged)
	switch broken = slices.Compact(broken); {
	case len(broken) > 0:
		say("Failed: %s breaks %s in %s.", subject, words.Count(len(broken), "op"), check.History)
		if update {
			say("Nothing was written. To record a break that is on purpose, pass --accept %s.", words.Shell(broken[0]))
		}
	case check.UpToDate():
		say("%s is up to date with %s: %s.", check.History, subject, words.Count(check.Unchanged, "op"))
	case update:
		say("Updated %s from %s: %s.", check.History, subject, counts)
	default:
		say("%s is compatible with %s: %s.", subject, check.History, counts)
		if behind := slices.Concat(check.Changed, check.Added); len(behind) > 0 {
			say("The history is behind on %s. Run opcompat history update.", words.Few(behind, 5))
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}
