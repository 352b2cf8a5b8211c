package behaviour

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/provenance"
	"github.com/opcompat/opcompat/registry"
)

// Route is where a model comes from, and where it is to run.
type Route struct {
	Source releasename.Lines
	Target releasename.Line
	// Device is the machine, or "" for any.
	Device registry.Device
	// Guessed says that neither a name nor a producer tells the source.
	Guessed bool
	// MayBeHome says that the producer is the target's own, so that the model
	// may have been made there, or already been migrated.
	MayBeHome bool
}

// RouteOf returns the route of a graph with a producer to a target.
func RouteOf(source *provenance.Source, producer int, target registry.Release, device registry.Device) Route {
	r := Route{Source: source.Lines(), Target: provenance.LineOf(target), Device: device}
	r.Guessed = producer == 0 && !source.Stated()
	r.MayBeHome = producer != 0 && producer == target.GraphDefVersion && slices.Contains(r.Source, r.Target)
	return r
}

// Crossing reports whether some, and whether all, of the possible sources are
// on the other side from the target.
func (b *Behaviour) Crossing(r Route) (some, all bool) {
	side, count := b.SideOf(r.Target), 0
	for _, line := range r.Source {
		if b.SideOf(line) != side {
			count++
		}
	}
	return count > 0, count == len(r.Source)
}

// Concerns reports whether any node can be affected on a route. It costs less
// than asking a node.
func (b *Behaviour) Concerns(r Route) bool {
	if b.Fails == "" {
		some, _ := b.Crossing(r)
		return some
	}
	return b.SideOf(r.Target) == b.Fails && (b.Device == "" || r.Device != registry.GPU)
}

// Verdict is what a behaviour means for one node on one route.
type Verdict struct {
	// Mend says that a rule should rewrite the node, if one can.
	Mend bool
	// Unless one does, the node will go wrong if Fatal, and else may if Caveat.
	Fatal, Caveat bool
	// Unclear says that it depends on which release made the model.
	Unclear bool
}

// Judge returns the verdict on a node with an exposure. Made says that a rule
// made the node, so that nothing shows that it ever ran.
func (b *Behaviour) Judge(r Route, exposure Exposure, made bool) Verdict {
	if exposure == Safe || !b.Concerns(r) {
		return Verdict{}
	}
	v := b.judge(r, exposure == Certain, made)
	// A rule takes the condition for granted: the mend of an integer Mean is wrong for a $T that is float.
	v.Mend = v.Mend && exposure != Undecided
	return v
}

func (b *Behaviour) judge(r Route, certain, made bool) Verdict {
	some, all := b.Crossing(r)
	if b.Fails == "" {
		// A rewrite to one source's values would be wrong for the other's.
		return Verdict{Mend: all, Fatal: certain && (all || r.Guessed), Caveat: true, Unclear: !all}
	}
	maybeGPU := b.Device != "" && r.Device == ""
	switch {
	case certain && maybeGPU:
		return Verdict{Mend: made || all, Caveat: true}
	case certain:
		return Verdict{Mend: true, Fatal: true}
	case made || some:
		return Verdict{Mend: made || !r.MayBeHome, Caveat: true, Unclear: !made && r.MayBeHome}
	}
	return Verdict{} // The data that fails in the target failed in the source too.
}

// Message says what is wrong with a node that no rule mended.
func (b *Behaviour) Message(r Route, v Verdict) string {
	side, other := b.SideOf(r.Target), Before
	if side == Before {
		other = After
	}
	where := "in " + r.Target.String()
	if b.Device != "" {
		where += ", on a CPU"
	}
	parts := []string{fmt.Sprintf("%s: %s", where, b.Text(side))}
	if some, all := b.Crossing(r); all {
		parts = append(parts, fmt.Sprintf("In %s: %s", r.Source, b.Text(other)))
	} else if some {
		differing := slices.DeleteFunc(slices.Clone(r.Source), func(l releasename.Line) bool { return b.SideOf(l) == side })
		parts = append(parts, fmt.Sprintf("In %s: %s", differing, b.Text(other)))
	}
	if b.Inputs != "" {
		parts = append(parts, "Inputs that differ: "+b.Inputs)
	}
	if v.Unclear {
		parts = append(parts, fmt.Sprintf("Any release from %s can have made the model; say which with --from.", r.Source))
	}
	return strings.TrimSuffix(strings.Join(parts, " "), ".")
}
