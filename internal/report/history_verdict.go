package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/registries"
)

// HistoryVerdict writes the result of history verify, or with update set, of
// history update.
func HistoryVerdict(w io.Writer, style Style, check *registries.HistoryCheck, update bool) error {
	var b lineBuilder
	var broken []string
	for _, found := range check.Breaks {
		label := style.paint(yellow, "accepted")
		if !found.Accepted {
			label, broken = style.paint(red, "error"), append(broken, found.Op)
		}
		b.WriteString(label)
		b.linef("  %s  %s  [%s]", found.Op, found.Message, found.Rule)
		place := found.Location.File
		if found.Location.Line > 0 {
			place += fmt.Sprintf(":%d", found.Location.Line)
		}
		b.linef("       Breaks graphs written for version #%d.  %s", found.Version, place)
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
		b.linef("Failed: %s breaks %s in %s.", subject, words.Count(len(broken), "op"), check.History)
		if update {
			b.linef("Nothing was written. To record a break that is on purpose, pass --accept %s.", words.Shell(broken[0]))
		}
	case check.UpToDate():
		b.linef("%s is up to date with %s: %s.", check.History, subject, words.Count(check.Unchanged, "op"))
	case update:
		b.linef("Updated %s from %s: %s.", check.History, subject, counts)
	default:
		b.linef("%s is compatible with %s: %s.", subject, check.History, counts)
		if behind := slices.Concat(check.Changed, check.Added); len(behind) > 0 {
			b.linef("The history is behind on %s. Run opcompat history update.", words.Few(behind, 5))
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}
