package models

import (
	"cmp"
	"maps"
	"slices"
)

// mention is what one report says of an obstacle.
type mention struct {
	id, op, message string
	nodes           int
}

// obstacleTally gathers mentions by ID and op, or by message if they have neither.
type obstacleTally map[mention]*obstacleCount

type obstacleCount struct {
	Obstacle
	messages map[string]int
}

func (t obstacleTally) add(model string, mentions []mention) {
	own := map[*obstacleCount]bool{}
	for _, m := range mentions {
		key := mention{id: m.id, op: m.op}
		if key == (mention{}) {
			key.message = m.message
		}
		if t[key] == nil {
			t[key] = &obstacleCount{Obstacle{ID: m.id, Op: m.op}, map[string]int{}}
		}
		t[key].Nodes += m.nodes
		t[key].messages[m.message]++
		own[t[key]] = true
	}
	for o := range own {
		if o.Models = append(o.Models, model); len(own) == 1 {
			o.Alone++
		}
	}
}

func (t obstacleTally) ranked() []Obstacle {
	var ranked []Obstacle
	for _, o := range t {
		o.Message = slices.MaxFunc(slices.Sorted(maps.Keys(o.messages)), func(a, b string) int { return o.messages[a] - o.messages[b] })
		o.OtherMessages = len(o.messages) - 1
		ranked = append(ranked, o.Obstacle)
	}
	slices.SortFunc(ranked, func(a, b Obstacle) int {
		return cmp.Or(len(b.Models)-len(a.Models), b.Alone-a.Alone, cmp.Compare(a.Op, b.Op), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Message, b.Message))
	})
	return ranked
}
