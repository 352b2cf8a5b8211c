package diagnose

import (
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
)

var (
	OtherWordings = otherWordings
	MessagesOf    = messagesOf
	IsSymptom     = isSymptom
	Failing       = failing
)

// FailAlike reports whether two behaviours share an op and a message.
func FailAlike(a, b *behaviour.Behaviour) bool {
	formsOf := func(of *behaviour.Behaviour) (sources []string) {
		for _, f := range kernelForms() {
			if f.symptom.Behaviour == of {
				sources = append(sources, f.expression().String())
			}
		}
		return sources
	}
	share := func(x, y []string) bool {
		return slices.ContainsFunc(x, func(s string) bool { return slices.Contains(y, s) })
	}
	return b != nil && share(a.Ops, b.Ops) && share(formsOf(a), formsOf(b))
}
