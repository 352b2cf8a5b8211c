package compat

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/builds"
	"github.com/opcompat/opcompat/registry"
)

// C++ source is not one list of kernels but one for each build, and the types of
// some kernels may be unread. So the two sides are compared build by build, and a
// finding says in which builds it holds, and whether it is certain.

// mostBuilds bounds the builds that are tried for one op.
const mostBuilds = 1024

// kernelGap is what one side runs on a device and the other does not.
type kernelGap struct {
	terms []string
	// when is the builds in which that is so, as an #if, or "" for all.
	when string
	// doubtful is true if it rests on types that were not read.
	doubtful bool
}

// kernelTerm is one term of a gap.
type kernelTerm struct {
	text     string
	doubtful bool
}

// kernelGaps returns what the new side has lost on a device, and what it has gained.
func kernelGaps(was, now kernelSide, d registry.Device) (lost, gained []kernelGap) {
	if was.release.KernelsAreSource() || now.release.KernelsAreSource() || !was.isCertain() || !now.isCertain() {
		return sourceGaps(was, now, d)
	}
	if terms := missingKernels(was, now, d); terms != nil {
		lost = []kernelGap{{terms: terms}}
	}
	if terms := missingKernels(now, was, d); terms != nil {
		gained = []kernelGap{{terms: terms}}
	}
	return lost, gained
}

func (s kernelSide) isCertain() bool {
	return !slices.ContainsFunc(s.list, func(k *registry.Kernel) bool { return !k.IsCertain() })
}

func (s kernelSide) with(list []*registry.Kernel) kernelSide {
	s.list, s.kernels = list, registry.NewKernels(map[string][]*registry.Kernel{s.op.Name: list}, true)
	return s
}

func sourceGaps(was, now kernelSide, d registry.Device) (lost, gained []kernelGap) {
	var conditions []builds.Set
	plain, shared := map[*registry.Kernel]*registry.Kernel{}, map[string]*registry.Kernel{}
	for _, k := range slices.Concat(was.list, now.list) {
		if !serves(k, d) {
			continue
		}
		key := fmt.Sprintf("%q %q %d %q", k.Device, k.Label, k.Priority, k.Unread)
		for _, c := range k.Constraints {
			key += fmt.Sprintf(" %s=%s", c.Attr, c.Allowed)
		}
		if shared[key] == nil {
			always := *k
			always.When, shared[key] = nil, &always
		}
		conditions, plain[k] = append(conditions, k.When), shared[key]
	}
	cases := builds.Cases(conditions, mostBuilds)
	if cases == nil {
		return []kernelGap{{terms: []string{untold}}}, []kernelGap{{terms: []string{untold}}}
	}
	losses, gains := make([][]kernelTerm, len(cases)), make([][]kernelTerm, len(cases))
	tried := 0
	for i, build := range cases {
		from, to := was.inBuild(build, plain), now.inBuild(build, plain)
		losses[i], gains[i] = missingInBuild(from, to, d), missingInBuild(to, from, d)
		if tried += len(from.list) + len(to.list); tried > mostCombinations {
			return []kernelGap{{terms: []string{untold}}}, []kernelGap{{terms: []string{untold}}}
		}
	}
	// A dump is of one build. The one that explains it best stands for it.
	if !was.isSource() || !now.isSource() {
		best := 0
		for i := range cases {
			if weight(losses[i])+weight(gains[i]) < weight(losses[best])+weight(gains[best]) {
				best = i
			}
		}
		cases, losses, gains = builds.All(), losses[best:best+1], gains[best:best+1]
	}
	return gapsOf(cases, losses), gapsOf(cases, gains)
}

func (s kernelSide) isSource() bool { return s.release.KernelsAreSource() || !s.isCertain() }

func weight(terms []kernelTerm) int {
	if len(terms) > 0 && terms[0].text == everyNode {
		return mostCombinations
	}
	return len(terms)
}

// inBuild returns the side as one build has it, with kernels that both sides share.
// A kernel under two conditions counts once, since those may exclude each other.
func (s kernelSide) inBuild(build builds.Box, plain map[*registry.Kernel]*registry.Kernel) kernelSide {
	var list []*registry.Kernel
	first := map[*registry.Kernel]*registry.Kernel{}
	for _, k := range s.list {
		p := plain[k]
		if p == nil || k.When != nil && !k.When.Has(build) || first[p] != nil && !first[p].Equal(k) {
			continue
		}
		first[p], list = k, append(list, p)
	}
	return s.with(list)
}

// missingInBuild is missingKernels for kernels that may have unread types. Those
// that are spelt alike on both sides cancel out.
func missingInBuild(has, lacks kernelSide, d registry.Device) (found []kernelTerm) {
	add := func(terms []string, doubtful bool) {
		for _, text := range terms {
			if !slices.ContainsFunc(found, func(t kernelTerm) bool { return t.text == text }) {
				found = append(found, kernelTerm{text, doubtful})
			}
		}
	}
	if slices.Equal(has.list, lacks.list) && sameAttrs(has.op, lacks.op) {
		return nil
	}
	if len(lacks.list) == 0 {
		add(missingKernels(has, lacks, d), false)
		return found
	}
	hasRead, hasUnread := splitUnread(has.list, lacks.list)
	lacksRead, lacksUnread := splitUnread(lacks.list, has.list)
	lacks.partial = len(lacksRead) < len(lacks.list)
	if add(missingKernels(has.with(hasRead), lacks.with(slices.Concat(lacksRead, lacksUnread)), d), false); lacksUnread != nil {
		add(missingKernels(has.with(hasRead), lacks.with(lacksRead), d), true)
	}
	for _, k := range hasUnread {
		if missingKernels(has.with([]*registry.Kernel{k}), lacks.with(lacksRead), d) != nil {
			add([]string{strings.Join(k.Unread, " ")}, true)
		}
	}
	return found
}

// splitUnread returns the kernels that were read whole, and those of the rest that another list lacks.
func splitUnread(list, other []*registry.Kernel) (read, unread []*registry.Kernel) {
	for _, k := range list {
		if k.Unread == nil {
			read = append(read, k)
		} else if !slices.Contains(other, k) {
			unread = append(unread, k)
		}
	}
	return read, unread
}

// gapsOf groups the terms of each case by the builds in which they hold.
func gapsOf(cases []builds.Box, terms [][]kernelTerm) (gaps []kernelGap) {
	holdsIn := map[kernelTerm][]int{}
	for i := range cases {
		for _, t := range terms[i] {
			holdsIn[t] = append(holdsIn[t], i)
		}
	}
	spelt := map[string]string{}
	for _, t := range slices.SortedFunc(maps.Keys(holdsIn), func(a, b kernelTerm) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) }) {
		key := fmt.Sprint(holdsIn[t])
		if _, ok := spelt[key]; !ok && len(holdsIn[t]) < len(cases) {
			var set builds.Set
			for _, i := range holdsIn[t] {
				set = set.Or(builds.Set{cases[i]})
			}
			spelt[key] = set.String()
		}
		alone := t.text == everyNode || t.text == untold
		at := slices.IndexFunc(gaps, func(g kernelGap) bool {
			return !alone && g.when == spelt[key] && g.doubtful == t.doubtful && g.terms[0] != everyNode && g.terms[0] != untold
		})
		if at < 0 {
			at, gaps = len(gaps), append(gaps, kernelGap{when: spelt[key], doubtful: t.doubtful})
		}
		gaps[at].terms = append(gaps[at].terms, t.text)
	}
	return gaps
}
