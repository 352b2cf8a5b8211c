package registry

import (
	"fmt"
	"slices"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
)

// withoutRepeats returns the ops that count, for New, and warnings.
func withoutRepeats(name string, list *opList, options ReadOptions) (ops []*Op, warnings []string, err error) {
	all, repeats := list.ops, 0
	seen := make(map[string]*Op, len(all))
	bare := map[string]*Op{} // those of seen that were repeated, without their documentation
	for i, op := range all {
		earlier := seen[op.Name]
		if earlier != nil && bare[op.Name] == nil {
			bare[op.Name] = earlier.WithoutDocs()
		}
		switch {
		case earlier == nil:
		case bare[op.Name].Equal(op.WithoutDocs()):
			repeats++
			continue
		case list.spliced(i) && all[i-1].Name != op.Name:
			warnings = append(warnings, fmt.Sprintf(
				"%s:%d: skipped a repeat of %s that runs into another op at a broken string; line %d counts",
				name, op.Line, op.Name, earlier.Line))
			continue
		case misnamed(earlier, op, len(all)):
			warnings = append(warnings, fmt.Sprintf(
				"%s:%d: the op %q has the name %s, as has the op %q; the later one counts, as in TensorFlow's checker",
				name, op.Line, op.Summary, op.Name, earlier.Summary))
		default:
			return nil, nil, conflict(name, all, earlier, op, options)
		}
		seen[op.Name] = op
		delete(bare, op.Name)
		ops = append(ops, op)
	}
	if repeats > 0 {
		warnings = append(warnings, fmt.Sprintf("%s: skipped %s with the signature of an earlier one", name, words.Count(repeats, "repeated op")))
	}
	return ops, warnings, nil
}

// spliced reports whether the op at index i holds a string that recovery
// joined. A page can lose any amount of text at such a break, so what follows
// it may be the end of another op.
func (l *opList) spliced(i int) bool {
	next, _ := slices.BinarySearch(l.joined, l.ops[i].Line)
	return next < len(l.joined) && (i+1 == len(l.ops) || l.joined[next] < l.ops[i+1].Line)
}

// misnamed reports whether two definitions are different ops under one name,
// in a file the size of a whole release. TensorFlow shipped such a slip in the
// ops.pbtxt of 0.10 and of 1.1, and those files must stay usable. Two versions
// of one op share their summary, or have none.
func misnamed(a, b *Op, opsInFile int) bool {
	const smallestRelease = 200
	return opsInFile >= smallestRelease && a.Summary != "" && b.Summary != "" && a.Summary != b.Summary
}

func conflict(name string, all []*Op, earlier, op *Op, options ReadOptions) error {
	err := inputerr.At(name, op.Line, "op %s is defined twice, with different signatures", op.Name)
	if earlier.Line > 0 {
		err.Cause += fmt.Sprintf(" (first on line %d)", earlier.Line)
	}
	flag := ""
	if options.Recover {
		flag = " --recover"
	}
	// A history keeps each op's versions together.
	names := make([]string, len(all))
	for i, op := range all {
		names[i] = op.Name
	}
	runs := len(slices.Compact(slices.Clone(names)))
	slices.Sort(names)
	switch len(slices.Compact(names)) {
	case 1:
		return err.Try("This looks like an op history. To compare its first and last versions: opcompat check%s %s %s",
			flag, words.Shell(name+"#1"), words.Shell(fmt.Sprintf("%s#%d", name, len(all))))
	case runs:
		return err.Try("This looks like an op history. To see an op's versions: opcompat history show%s %s --in %s",
			flag, words.Shell(op.Name), words.Shell(name))
	}
	return err.Try("Remove one of the two definitions.")
}
