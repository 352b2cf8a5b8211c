package runtimes

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/opcompat/opcompat/internal/lite/form"
	"github.com/opcompat/opcompat/internal/lite/tflite"
)

// Verdict is what a runtime did with the witnesses of a form. The worst of them counts.
type Verdict byte

// The verdicts, as witnessed.tsv spells them. A run "without XNNPACK" is one with
// the builtin kernels alone, where the runtime's default run was right.
const (
	Unwitnessed           Verdict = '?'
	Works                 Verdict = '.'
	Fails                 Verdict = 'F'
	Differs               Verdict = 'W'
	FailsWithoutXNNPACK   Verdict = 'f'
	DiffersWithoutXNNPACK Verdict = 'w'
	// FailsOnNewest was not tried elsewhere, as there is no answer to compare with.
	FailsOnNewest Verdict = 'n'
)

// Behaviour is a row of the table: a form, and what each runtime did with it.
type Behaviour struct {
	form.Form
	// Witness names a case of the sweep.
	Witness  string
	verdicts string
}

// On returns what a runtime did.
func (b Behaviour) On(r *Runtime) Verdict { return Verdict(b.verdicts[r.column]) }

// witnessedTable is sorted, and has a verdict for each column of opsTable.
//
//go:embed witnessed.tsv
var witnessedTable string

// parsed has the rows of the ops that were asked for.
var parsed sync.Map

func behaviours(op tflite.Op) []Behaviour {
	if rows, known := parsed.Load(op); known {
		return rows.([]Behaviour)
	}
	var rows []Behaviour
	for row := range strings.Lines(witnessedTable[strings.Index(witnessedTable, "\n"+string(op)+"\t")+1:]) {
		cells := strings.Split(strings.TrimSpace(row), "\t")
		if cells[0] != string(op) {
			break
		}
		b := Behaviour{form.Form{Op: op, Types: cells[1]}, cells[4], cells[3]}
		for trait := range strings.FieldsFuncSeq(cells[2], func(r rune) bool { return r == ',' }) {
			b.Traits = append(b.Traits, form.Trait(trait))
		}
		rows = append(rows, b)
	}
	parsed.Store(op, rows)
	return rows
}

// Behaviours returns the rows of an op.
func Behaviours(op tflite.Op) []Behaviour { return slices.Clone(behaviours(op)) }

// Judge says what the runtime does with a form, and by which witness.
//
// No sweep has every mix of traits. A mix without a witness is held to go wrong if
// it shares traits with one that did, and no witness that works has all of those.
// It works if each of its traits is in a witness that works.
func (r *Runtime) Judge(f form.Form) (_ Verdict, witness string) {
	var good, bad []Behaviour
	for _, b := range behaviours(f.Op) {
		switch {
		case b.Types != f.Types || b.On(r) == Unwitnessed:
		case slices.Equal(b.Traits, f.Traits):
			return b.On(r), b.Witness
		case b.On(r) == Works:
			good = append(good, b)
		default:
			bad = append(bad, b)
		}
	}
	slices.SortStableFunc(bad, func(a, b Behaviour) int {
		return len(form.Without(a.Traits, f.Traits)) - len(form.Without(b.Traits, f.Traits))
	})
	for _, b := range bad {
		shared, whole := form.Without(b.Traits, form.Without(b.Traits, f.Traits)), form.Subset(b.Traits, f.Traits)
		// Where the form has all that went wrong, only a trait of its own can be the cure.
		if !slices.ContainsFunc(good, func(g Behaviour) bool {
			return form.Subset(shared, g.Traits) && (!whole || form.Subset(g.Traits, f.Traits))
		}) {
			return b.On(r), b.Witness
		}
	}
	unseen := f.Traits
	for _, g := range good {
		unseen = form.Without(unseen, g.Traits)
	}
	if len(good) == 0 || len(unseen) > 0 {
		return Unwitnessed, ""
	}
	return Works, ""
}
