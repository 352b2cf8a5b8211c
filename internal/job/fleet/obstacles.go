package fleet

import (
	"cmp"
	"maps"
	"slices"
)

// Mention is what one report says of an obstacle.
type Mention struct {
	ID, Op, Message string
	Nodes           int
}

// obstacleTally gathers mentions by ID and op, or by message if they have neither.
type obstacleTally map[Mention]*obstacleCount

type obstacleCount struct {
	Obstacle
	messages map[string]int
}

func (t obstacleTally) add(model string, mentions []Mention) {
	own := map[*obstacleCount]bool{}
	for _, m := range mentions {
		key := Mention{ID: m.ID, Op: m.Op}
		if key == (Mention{}) {
			key.Message = m.Message
		}
		if t[key] == nil {
			t[key] = &obstacleCount{Obstacle{ID: m.ID, Op: m.Op}, map[string]int{}}
		}
		t[key].Nodes += m.Nodes
		t[key].messages[m.Message]++
		own[t[key]] = true
	}
	for o := range own {
		if o.Models = append(o.Models, model); len(own) == 1 {
			o.Alone++
		}
	}
}

func (t obstacleTally) ranked() []Obstacle {
	ranked := []Obstacle{}
	for _, o := range t {
		o.Message = slices.MaxFunc(slices.Sorted(maps.Keys(o.messages)), func(a, b string) int { return o.messages[a] - o.messages[b] })
		o.Count, o.OtherMessages = len(o.Models), len(o.messages)-1
		ranked = append(ranked, o.Obstacle)
	}
	slices.SortFunc(ranked, func(a, b Obstacle) int {
		return cmp.Or(len(b.Models)-len(a.Models), b.Alone-a.Alone, cmp.Compare(a.Op, b.Op), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Message, b.Message))
	})
	return ranked
}
