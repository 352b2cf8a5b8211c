package registries

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/lite/form"
	"github.com/opcompat/opcompat/internal/lite/runtimes"
	"github.com/opcompat/opcompat/internal/lite/tflite"
)

// LiteStep is what differs between two TensorFlow Lite runtimes.
type LiteStep struct {
	// Old is "" for the first of a series.
	Old string         `json:"old"`
	New string         `json:"new"`
	Ops []LiteOpChange `json:"ops"`
}

// LiteOpChange is how one op differs.
type LiteOpChange struct {
	Op tflite.Op `json:"op"`
	// Old and New are nil where the runtime lacks the op.
	Old *runtimes.Versions `json:"old"`
	New *runtimes.Versions `json:"new"`
	// Mended has the forms that go wrong in the old runtime and work in the new one,
	// and Broken the reverse. A form stands for those with more traits too.
	Mended []string `json:"mended"`
	Broken []string `json:"broken"`
}

// DiffLite compares two TensorFlow Lite runtimes, in some ops or in all.
func DiffLite(oldName, newName string, names []string) (LiteStep, error) {
	before, oldErr := runtimes.Find(oldName)
	after, newErr := runtimes.Find(newName)
	ops, err := liteOps(names...)
	if err = cmp.Or(oldErr, newErr, err); err != nil {
		return LiteStep{}, err
	}
	return liteStep(before, after, ops), nil
}

// IsLite reports whether a query is about TensorFlow Lite: by its series, or by
// an op that TensorFlow does not have.
func (q HistoryQuery) IsLite() bool {
	if _, named := runtimes.SeriesOf(q.In); named || q.In != "" || !slices.Contains(allLiteOps(), tflite.Op(q.Op)) {
		return named
	}
	releases := history.Releases()
	newest, err := history.Load(releases[len(releases)-1].Version)
	return err == nil && newest.Op(q.Op) == nil
}

// LiteHistory lists the runtimes in which an op, or any, changed. With a Part,
// which is a version, it has only those that brought it.
func LiteHistory(q HistoryQuery) ([]LiteStep, error) {
	ops, err := liteOps(slices.DeleteFunc([]string{q.Op}, func(op string) bool { return op == "" })...)
	if err != nil {
		return nil, err
	}
	version, err := strconv.Atoi(cmp.Or(q.Part, "1"))
	if err != nil || version < 1 {
		return nil, inputerr.At("", 0, "%.40q is no version of an op", q.Part).Try("Write it like this: opcompat history show FULLY_CONNECTED 12")
	}
	steps, only := []LiteStep{}, runtimes.Series("")
	if series, named := runtimes.SeriesOf(q.In); named {
		only = series
	}
	var before *runtimes.Runtime
	for _, r := range runtimes.All() {
		if before != nil && before.Series != r.Series {
			before = nil
		}
		code := tflite.Code{Op: ops[0]}
		brings := q.Part == "" || r.Versions(code).Has(version) && (before == nil || !before.Versions(code).Has(version))
		if step := liteStep(before, r, ops); len(step.Ops) > 0 && brings && r.Series == cmp.Or(only, r.Series) {
			steps = append(steps, step)
		}
		before = r
	}
	if len(steps) == 0 {
		return nil, inputerr.At("", 0, "no known runtime has version %d of %s", version, q.Op).Try("To see the versions, run: opcompat history show %s", q.Op)
	}
	return steps, nil
}

func allLiteOps() []tflite.Op {
	var ops []tflite.Op
	for _, r := range runtimes.All() {
		ops = append(ops, r.Ops()...)
	}
	slices.Sort(ops)
	return slices.Compact(ops)
}

// liteOps returns the named ops, or for none all.
func liteOps(names ...string) (ops []tflite.Op, _ error) {
	all := allLiteOps()
	for _, name := range names {
		if ops = append(ops, tflite.Op(name)); slices.Contains(all, tflite.Op(name)) {
			continue
		}
		var known []string
		for _, op := range all {
			known = append(known, string(op))
		}
		err := inputerr.At("", 0, "no TensorFlow Lite runtime has an op named %.100q", name)
		if near := words.Nearest(name, known, 3); near != nil {
			return nil, err.Try("Did you mean %s?", words.Few(near, 3))
		}
		return nil, err
	}
	if ops == nil {
		return all, nil
	}
	return ops, nil
}

// liteStep takes nil for the runtime before the first.
func liteStep(before, after *runtimes.Runtime, ops []tflite.Op) LiteStep {
	step := LiteStep{New: after.String(), Ops: []LiteOpChange{}}
	if before != nil {
		step.Old = before.String()
	}
	versions := func(r *runtimes.Runtime, op tflite.Op) *runtimes.Versions {
		if r == nil || r.Versions(tflite.Code{Op: op}).Max == 0 {
			return nil
		}
		return new(r.Versions(tflite.Code{Op: op}))
	}
	for _, op := range ops {
		c := LiteOpChange{op, versions(before, op), versions(after, op), []string{}, []string{}}
		differs := c.Old != c.New
		if c.Old != nil && c.New != nil {
			c.Mended, c.Broken = mended(op, before, after), mended(op, after, before)
			differs = *c.Old != *c.New || len(c.Mended)+len(c.Broken) > 0
		}
		if differs {
			step.Ops = append(step.Ops, c)
		}
	}
	return step
}

func mended(op tflite.Op, before, after *runtimes.Runtime) []string {
	changed := slices.DeleteFunc(runtimes.Behaviours(op), func(b runtimes.Behaviour) bool {
		return b.On(after) != runtimes.Works || b.On(before) == runtimes.Works || b.On(before) == runtimes.Unwitnessed
	})
	forms := []string{}
	for _, b := range changed {
		if !slices.ContainsFunc(changed, func(other runtimes.Behaviour) bool {
			return other.Types == b.Types && len(other.Traits) < len(b.Traits) && form.Subset(other.Traits, b.Traits)
		}) {
			forms = append(forms, b.String())
		}
	}
	return forms
}
