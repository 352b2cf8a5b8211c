package fleet

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/ops/outside"
)

// Subject tells one obstacle from another. Where it is zero, their messages do.
type Subject struct {
	// ID is that of a caveat or a rule. A blocker that lies in an Op has none.
	ID   string             `json:"id,omitempty"`
	Kind finding.CaveatKind `json:"kind,omitempty"`
	Op   string             `json:"op,omitempty"`
	// Package is where a blocker's op comes from, if not from TensorFlow's core.
	Package string `json:"package,omitempty"`
	// Accept is the ID with which a user can accept a blocker, or "".
	Accept string `json:"accept,omitempty"`
}

// Mention is what one report says of an obstacle.
type Mention struct {
	Subject
	Message string
	Nodes   int
	// packaged is the op, where the Subject is its whole package.
	packaged string
}

// Name is what a list of obstacles calls it.
func (m Mention) Name() string {
	return cmp.Or(strings.TrimSpace(m.Op+" "+m.ID), m.Package, m.Accept, m.Message)
}

// Obstacle is a blocker, a caveat or an error, and the models that have it.
type Obstacle struct {
	Subject
	// Ops are those that block, where the obstacle is a whole package.
	Ops []string `json:"ops,omitempty"`
	// Message is the commonest, and OtherMessages counts the rest.
	Message       string `json:"message"`
	OtherMessages int    `json:"-"`
	// Count counts the Models. Alone counts those in AloneIn, which have no other
	// obstacle of this kind.
	Count   int      `json:"count"`
	Alone   int      `json:"alone"`
	Nodes   int      `json:"nodes"`
	Models  []string `json:"models"`
	AloneIn []string `json:"alone_in,omitempty"`
}

// Name is what a list of obstacles calls it.
func (o Obstacle) Name() string { return Mention{Subject: o.Subject, Message: o.Message}.Name() }

// obstacleTally gathers mentions.
type obstacleTally map[Mention]*obstacleCount

type obstacleCount struct {
	Obstacle
	messages map[string]int
	ops      map[string]bool
}

// add counts one model's mentions, and returns their names.
func (t obstacleTally) add(model string, mentions []Mention) (names []string) {
	own := map[*obstacleCount]bool{}
	for _, m := range mentions {
		key := Mention{Subject: m.Subject}
		if key == (Mention{}) {
			key.Message = m.Message
		}
		if t[key] == nil {
			t[key] = &obstacleCount{Obstacle{Subject: m.Subject}, map[string]int{}, map[string]bool{}}
		}
		o := t[key]
		o.Nodes += m.Nodes
		o.messages[m.Message]++
		if m.packaged != "" {
			o.ops[m.packaged] = true
		}
		if !own[o] {
			own[o], names = true, append(names, m.Name())
		}
	}
	for o := range own {
		if o.Models = append(o.Models, model); len(own) == 1 {
			o.AloneIn = append(o.AloneIn, model)
		}
	}
	return names
}

// ranked puts first what the most models have. The version is that of the
// TensorFlow for which a package would be needed.
func (t obstacleTally) ranked(version string) []Obstacle {
	ranked := []Obstacle{}
	for _, o := range t {
		o.Count, o.Alone, o.Ops = len(o.Models), len(o.AloneIn), slices.Sorted(maps.Keys(o.ops))
		if o.Ops != nil {
			o.Message = outside.Needs(o.Ops, version)[0].Describe(version)
		} else {
			o.Message = slices.MaxFunc(slices.Sorted(maps.Keys(o.messages)), func(a, b string) int { return o.messages[a] - o.messages[b] })
			o.OtherMessages = len(o.messages) - 1
		}
		ranked = append(ranked, o.Obstacle)
	}
	slices.SortFunc(ranked, func(a, b Obstacle) int {
		return cmp.Or(b.Count-a.Count, b.Alone-a.Alone, cmp.Compare(a.Op, b.Op), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Message, b.Message),
			cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Accept, b.Accept), cmp.Compare(a.Package, b.Package))
	})
	return ranked
}

// withPackages returns the blockers twice: each op with its package, and each
// package in place of its ops.
func withPackages(blockers []Mention, version string) (byOp, byPackage []Mention) {
	for _, m := range blockers {
		if from, ok := outside.LookupFor(m.Op, version); ok && !inCore(m.Op) {
			m.Package = from.Name
		}
		byOp = append(byOp, m)
		// What can be accepted is a difference, and not the lack of the package.
		if m.Package != "" && m.Accept == "" {
			m.packaged, m.Op = m.Op, ""
		}
		byPackage = append(byPackage, m)
	}
	return byOp, byPackage
}

// inCore reports whether TensorFlow has since taken an op in, as it did many of tf.contrib's.
func inCore(op string) bool {
	releases := history.Releases()
	latest, err := history.Load(releases[len(releases)-1].Version)
	return err == nil && latest.Op(op) != nil
}
