// Package diagnose finds TensorFlow's errors in a log, and explains them from
// what the known releases have.
package diagnose

import (
	"slices"
	"strings"
	"unicode"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/ops/outside"
	"github.com/opcompat/opcompat/registry"
)

// Finding is one error, however often the log repeats it.
type Finding struct {
	Rule graph.RuleID
	// Op, Attr and Node are "" where the message does not tell.
	Op, Attr, Node string
	// Behaviour is the ID of the one that fails so, or "".
	Behaviour string
	Line      int
	// Problem says in a phrase what is wrong.
	Problem string
	// Have is the releases that have the op, attr, value or kernel.
	Have Releases
	// Explanation says what that means and what helps, in sentences.
	Explanation []string
	Remedy      Remedy
}

// Diagnosis is what a log shows.
type Diagnosis struct {
	Findings []Finding
	// Runtime is the releases that can have printed it, and Writer those that can
	// have written the model. Each is empty where the log does not tell.
	Runtime, Writer Releases
}

// Read explains a log. Runtime is the release that printed it, or nil.
func Read(text string, known Releases, runtime *registry.Registry) Diagnosis {
	log := squeeze(text)
	stated := known.stated(log)
	if runtime != nil {
		stated = Releases{runtime}
	}
	type key struct {
		rule            graph.RuleID
		op, attr, value string
		behaviour       *behaviour.Behaviour
	}
	var cases []*explainer
	seen := map[key]bool{}
	running, writers := known, known
	if len(stated) > 0 {
		running = stated
	}
	for _, m := range find(log) {
		if m.symptoms != nil && !m.settle(stated) {
			continue
		}
		if k := (key{m.rule, m.op, m.attr, m.value, m.behaviour}); !seen[k] {
			seen[k] = true
			e := newExplainer(m, known)
			if m.value == "KeyError" && !e.isImportersKey(log) {
				continue
			}
			cases = append(cases, e)
			running = running.narrowed(e.mayPrint)
			if e.showsWriter {
				writers = writers.narrowed(e.Have.has)
			}
		}
	}
	var d Diagnosis
	if len(running) < len(known) {
		d.Runtime = running
	}
	if d.Writer = known.withGraphVersion(writerGraphVersion, log); len(d.Writer) == 0 && len(writers) < len(known) {
		d.Writer = writers
	}
	for _, e := range cases {
		e.explain(d.Runtime)
		// A log often has an error twice, once cut short.
		if at := slices.IndexFunc(d.Findings, e.repeats); at < 0 {
			d.Findings = append(d.Findings, e.Finding)
		} else if d.Findings[at].Op == "" && e.Op != "" {
			d.Findings[at] = e.Finding
		}
	}
	return d
}

// isImportersKey tells an op that Python's importer lacks from any other
// KeyError: by the line that raises it, or by a name that only an op would have.
func (e *explainer) isImportersKey(log squeezed) bool {
	_, elsewhere := outside.Lookup(e.Op)
	severalWords := strings.ContainsFunc(e.Op[1:], unicode.IsUpper)
	return strings.Contains(log.text[max(0, e.message.start-200):e.message.start], "op_dict[node.op]") ||
		severalWords && (elsewhere || len(e.Have) > 0 && len(e.Have) < len(e.known))
}

func (e *explainer) repeats(f Finding) bool {
	return f.Rule == e.Rule && f.Attr == e.Attr && f.Problem == e.Problem && (f.Op == e.Op || e.Rule != graph.UnknownOp && (f.Op == "" || e.Op == ""))
}
