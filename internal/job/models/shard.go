package models

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/job/fleet"
)

// Shard is one of Count parts of a list of models. Part 0 is part Count, so
// workers can be numbered from 0 or from 1. The zero Shard is the whole list.
type Shard struct{ Index, Count int }

// ParseShard reads "I/N".
func ParseShard(text string) (Shard, error) {
	i, n, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(i)
	count, countErr := strconv.Atoi(n)
	if indexErr != nil || countErr != nil || count < 1 || index < 0 || index > count {
		return Shard{}, errors.New("a shard is I/N, such as 2/4, where I is at most N")
	}
	return Shard{index, count}, nil
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Pick returns this part of the models, in their order. The sorted paths are
// dealt out in turn, so the parts are even, and depend neither on the order in
// which a machine lists its files nor on where it has mounted them.
func (s Shard) Pick(models []string) []string {
	if s.Count <= 1 {
		return models
	}
	list := fleet.NewList(models, s.Count)
	return slices.DeleteFunc(slices.Clone(models), func(model string) bool { return list.Entry(model).Position%s.Count != s.Index%s.Count })
}
