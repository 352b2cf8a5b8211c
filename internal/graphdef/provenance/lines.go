package provenance

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/registry"
)

func builtInLines(wanted func(registry.Release) bool) (lines releasename.Lines) {
	for _, r := range history.Releases() {
		if wanted(r) {
			lines = append(lines, releasename.LineOf(r.Version))
		}
	}
	return lines
}

// LinesOfVersion returns the lines with a GraphDef version or, for one from a
// nightly build, the lines with the versions on either side of it.
func LinesOfVersion(version int) releasename.Lines {
	below, above := 0, 0
	for _, r := range history.Releases() {
		if r.GraphDefVersion <= version {
			below = max(below, r.GraphDefVersion)
		}
		if r.GraphDefVersion >= version && (above == 0 || r.GraphDefVersion < above) {
			above = r.GraphDefVersion
		}
	}
	return builtInLines(func(r registry.Release) bool { return r.GraphDefVersion == below || r.GraphDefVersion == above })
}

// linesOfRelease returns the lines that a registry may stand for, or nil if it
// does not say.
func linesOfRelease(r registry.Release) releasename.Lines {
	if line, ok := releasename.ParseLine(r.Version); ok && strings.EqualFold(r.Name, history.TensorFlow) {
		return releasename.Lines{line}
	}
	if r.GraphDefVersion != 0 {
		return LinesOfVersion(r.GraphDefVersion)
	}
	return nil
}

// LineOf returns the line of a target: the newest that it can be.
func LineOf(target registry.Release) releasename.Line {
	lines := linesOfRelease(target)
	if lines == nil {
		lines = builtInLines(func(registry.Release) bool { return true })
	}
	return lines[len(lines)-1]
}

// Lines returns the lines of TensorFlow that can have made the graph. There is
// at least one.
func (s *Source) Lines() releasename.Lines { return s.lines() }

// Stated reports whether the user or the model names the release.
func (s *Source) Stated() bool { return s.statedLines() != nil }

func (s *Source) findLines() releasename.Lines {
	if stated := s.statedLines(); stated != nil {
		return stated
	}
	var lines releasename.Lines
	for _, r := range s.likely() {
		if strings.EqualFold(r.Name, history.TensorFlow) {
			lines = append(lines, linesOfRelease(r.Release)...)
		}
	}
	if s.evidence.Producer == 0 && lines != nil {
		return lines
	} else if s.evidence.Producer == 0 {
		return builtInLines(func(registry.Release) bool { return true })
	}
	// Ops that are newer than the producer show a program that imported an old graph.
	near := LinesOfVersion(s.evidence.Producer)
	if line := s.stampedLine(); slices.Contains(near, line) {
		near = releasename.Lines{line}
	}
	if both := slices.DeleteFunc(slices.Clone(near), func(l releasename.Line) bool { return !slices.Contains(lines, l) }); len(both) > 0 {
		return both
	} else if lines != nil {
		return lines
	}
	return near
}

// StampAttr is a free attr of a graph's first node. It names the line for which
// the graph was migrated, where other lines have the same producer.
const StampAttr = "_opcompat_release"

func (s *Source) stampedLine() releasename.Line {
	if bodies := s.evidence.Bodies; len(bodies) > 0 && len(bodies[0].Nodes) > 0 {
		return releasename.LineOf(bodies[0].Nodes[0].Attrs.Get(StampAttr).Text())
	}
	return 0
}

// fromLines returns what From says. An op library's GraphDef version is only that
// of the TensorFlow under which it was dumped.
func (s *Source) fromLines() releasename.Lines {
	if from := s.evidence.From; from != nil && from.Op("NoOp") != nil {
		return linesOfRelease(from.Release)
	}
	return nil
}

// statedLines returns what From says, or else what a MetaGraph says of its
// writer, or nil.
func (s *Source) statedLines() releasename.Lines {
	e := s.evidence
	if lines := s.fromLines(); lines != nil {
		return lines
	}
	line, ok := releasename.ParseLine(e.Version)
	if !ok || s.rewrittenSince(line) {
		return nil
	}
	return releasename.Lines{line}
}

// rewrittenSince reports whether a tool has moved the model to the release of
// its producer and left the writer's name in it. No release writes a producer
// above its own. One below is written after an import of an old graph, and then
// the op list is still the writer's.
func (s *Source) rewrittenSince(writer releasename.Line) bool {
	e := s.evidence
	near := LinesOfVersion(e.Producer)
	if e.Producer == 0 || slices.Contains(near, writer) {
		return false
	}
	var wrote *registry.Registry
	lists := func(r *registry.Registry) bool {
		return !slices.ContainsFunc(e.Listed.Ops(), func(op *registry.Op) bool {
			return wrote.Op(op.Name) != nil && (r.Op(op.Name) == nil || !r.Op(op.Name).Equal(op.WithoutDocs()))
		})
	}
	known := s.known()
	if at := slices.IndexFunc(known, func(r *registry.Registry) bool { return r.BuiltIn && releasename.LineOf(r.Version) == writer }); at >= 0 {
		wrote = known[at]
	}
	return wrote != nil && (e.Producer > wrote.GraphDefVersion || e.Listed != nil && !lists(wrote) &&
		slices.ContainsFunc(known, func(r *registry.Registry) bool { return r.BuiltIn && r.GraphDefVersion == e.Producer && lists(r) }))
}

// GraphDefVersions returns the lowest and highest GraphDef version that the
// release which made the graph can have had.
func (s *Source) GraphDefVersions() (low, high int) {
	if from := s.evidence.From; s.fromLines() != nil && from.GraphDefVersion != 0 {
		return from.GraphDefVersion, from.GraphDefVersion
	}
	if producer := s.evidence.Producer; producer > 0 && slices.Contains(LinesOfVersion(producer), s.Lines()[0]) {
		return producer, producer
	}
	for _, r := range history.Releases() {
		if slices.Contains(s.Lines(), releasename.LineOf(r.Version)) {
			if high = max(high, r.GraphDefVersion); low == 0 || r.GraphDefVersion < low {
				low = r.GraphDefVersion
			}
		}
	}
	if high == 0 { // a release newer than all that are built in
		return s.evidence.Producer, s.evidence.Producer
	}
	return low, high
}
