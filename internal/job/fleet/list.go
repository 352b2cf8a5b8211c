package fleet

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
)

// List is all the models that a run was given, in every shard. Each report has
// the model's Entry in it, because a run that is killed cannot write a last line
// to say so, and a shard that never started writes nothing.
type List struct {
	id     string
	sorted []string
	shards int
}

// Entry is a model's place in a List.
type Entry struct {
	// ID depends neither on the order of the list nor on the folder that holds it all.
	ID     string `json:"id"`
	Models int    `json:"models"`
	// Position counts from 1, among the sorted paths.
	Position int `json:"position"`
	Shards   int `json:"shards,omitempty"`
}

// NewList sorts the paths. Shards is 0 for a run that is not split.
func NewList(models []string, shards int) *List {
	sorted := make([]string, len(models))
	for i, model := range models {
		sorted[i] = cleanPath(model)
	}
	slices.Sort(sorted)
	sorted = slices.Compact(sorted)
	hash, folder := sha256.New(), commonFolder(sorted)
	for _, path := range sorted {
		hash.Write([]byte(path[len(folder):] + "\x00"))
	}
	return &List{fmt.Sprintf("%.8x", hash.Sum(nil)), sorted, shards}
}

// cleanPath gives one name to a path, as find . prints it or not.
func cleanPath(path string) string { return filepath.ToSlash(filepath.Clean(path)) }

func commonFolder(sorted []string) (folder string) {
	if len(sorted) == 0 {
		return ""
	}
	for _, part := range strings.SplitAfter(sorted[0], "/") {
		if !strings.HasSuffix(part, "/") || !strings.HasPrefix(sorted[len(sorted)-1], folder+part) {
			break
		}
		folder += part
	}
	return folder
}

// Entry returns the place of one of the models. It is nil for no List.
func (l *List) Entry(model string) *Entry {
	if l == nil {
		return nil
	}
	at, _ := slices.BinarySearch(l.sorted, cleanPath(model))
	return &Entry{l.id, len(l.sorted), at + 1, l.shards}
}

// Valid reports whether a run could have written the entry. No entry is valid.
func (e *Entry) Valid() bool {
	return e == nil || e.Position >= 1 && e.Position <= e.Models && e.Shards >= 0
}

// attendance is which models of one List have a report.
type attendance struct {
	last Report
	// at has the paths at each position. There are several where two folders hold
	// models of the same names, as their lists then have one ID.
	at     map[int]map[string]bool
	copies int
}

func (a *attendance) missing() int {
	missing := a.copies * a.last.Entry.Models
	for _, paths := range a.at {
		missing -= len(paths)
	}
	return missing
}

// shortShards names the first few shards that lack a report.
func (a *attendance) shortShards() (short []string) {
	const few = 5
	list := a.last.Entry
	for position := 1; list.Shards > 1 && position <= min(list.Models, len(a.at)+few) && len(short) < few; position++ {
		name := fmt.Sprintf("%d/%d", (position-1)%list.Shards+1, list.Shards)
		if len(a.at[position]) < a.copies && !slices.Contains(short, name) {
			short = append(short, name)
		}
	}
	return short
}

// missingFrom counts the models that were given to one command and target, and
// have no report. The error describes the first list that lacks some.
func missingFrom(reports []Report) (missing int, err error) {
	lists, paths := map[string]*attendance{}, []string{}
	for _, m := range reports {
		if paths = append(paths, m.Model); m.Entry == nil {
			continue
		}
		key := fmt.Sprint(m.Entry.ID, " ", m.Entry.Models)
		if lists[key] == nil {
			lists[key] = &attendance{at: map[int]map[string]bool{}}
		}
		a, position := lists[key], m.Entry.Position
		if a.at[position] == nil {
			a.at[position] = map[string]bool{}
		}
		a.at[position][m.Model] = true
		a.last, a.copies = m, max(a.copies, len(a.at[position]))
	}
	// A rerun may have been given only the models that were left.
	together := NewList(paths, 0).id
	for _, key := range slices.Sorted(maps.Keys(lists)) {
		if a := lists[key]; a.missing() > 0 && a.last.Entry.ID != together {
			if missing += a.missing(); err == nil {
				err = a.error()
			}
		}
	}
	return missing, err
}

func (a *attendance) error() error {
	run, cause := a.last.Command, "The run did not end"
	if a.last.Target != "" {
		run += " for " + a.last.Target
	}
	if short := a.shortShards(); short != nil {
		cause = "A shard did not end, or its report is left out: " + strings.Join(short, ", ")
	}
	share := words.Fraction(a.missing(), a.copies*a.last.Entry.Models, "model")
	return inputerr.At(a.last.File, 0, "there is no report on %s that were given to %s", share, run).
		Try("%s. Run it again, with --skip-done if it writes models, and add its report. To sum up only what is here, pass --partial.", cause)
}
