package models

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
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
	key := func(path string) string { return filepath.ToSlash(filepath.Clean(path)) }
	sorted := make([]string, len(models))
	for i, model := range models {
		sorted[i] = key(model)
	}
	slices.Sort(sorted)
	sorted = slices.Compact(sorted)
	return slices.DeleteFunc(slices.Clone(models), func(model string) bool {
		at, _ := slices.BinarySearch(sorted, key(model))
		return (at+1)%s.Count != s.Index%s.Count
	})
}
