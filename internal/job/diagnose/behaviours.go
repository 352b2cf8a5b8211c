package diagnose

import (
	"cmp"
	_ "embed" // for the wordings
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
	"github.com/opcompat/opcompat/registry"
)

// The errors of kernels are not listed in this package. They are what the
// witnesses of the behaviours printed, less what belongs to a witness's own data.

// A witness keeps one message for all the releases that fail alike. This file has
// the other ways in which they word it. scripts/sweep writes it with the witnesses.
//
//go:embed wordings.jsonl
var wordingsFile string

// afterCause is what follows the first sentence of a message, and a node's name in it.
var afterCause = pattern(`(?:\s\[\[|\sfor\s'|\.\s).*|\{\{.*?\}\}|^\[_Derived_\]`)

// wordings returns the first sentence of each message in the file, by behaviour.
func wordings() map[string][]string {
	all := map[string][]string{}
	for line := range strings.Lines(wordingsFile) {
		var w struct{ Release, Behaviour, Text string }
		if err := json.Unmarshal([]byte(line), &w); err != nil {
			panic(err) // The file is part of the program, and a test reads it.
		}
		if b := behaviour.ByID(w.Behaviour); b != nil && isSymptom(b, w.Release, w.Text) {
			all[w.Behaviour] = append(all[w.Behaviour], afterCause().ReplaceAllString(w.Text, ""))
		}
	}
	return all
}

// isSymptom reports whether a message with which a release failed on a witness
// tells of its behaviour. It does not in a release that the behaviour spares, nor
// if it says that a node of the optimizer's own making has no one kernel: the general
// finding for that names the op and its dtype.
func isSymptom(b *behaviour.Behaviour, release, text string) bool {
	ofAnotherNode := strings.HasPrefix(text, "No registered '") || strings.HasPrefix(text, "Value for attr '") ||
		b.Pattern != nil && strings.HasPrefix(text, "Multiple OpKernel")
	return b.SideOf(releasename.LineOf(release)) == b.Fails && !ofAnotherNode
}

// otherWordings has what a behaviour says for another op or graph than its witness has.
var otherWordings = map[string][]string{
	"convolution-channels-first": {
		"Depthwise convolution on CPU is only supported for NHWC format", "CPU implementation of Conv3D currently only supports the NHWC tensor format",
	},
	"convolution-groups": {
		"The Conv2D op currently does not support grouped convolutions", "Generic conv implementation does not support grouped convolutions",
	},
	"onednn-transposed-activation": {"Fusion is not implemented: [BiasAdd,Tanh]"},
	"batch-norm-channels-first":    {"The CPU implementation of FusedBatchNorm only supports NHWC tensor format"},
	"pooling-channels-first":       {"Default Pooling3DOp only supports NDHWC"},
}

// runsOf returns the ways in which the releases of an outcome ran a witness.
func runsOf(o behaviour.Outcome) []behaviour.Outcome {
	return slices.Compact([]behaviour.Outcome{o, o.WithOneDNN()})
}

func messagesOf(b *behaviour.Behaviour, o behaviour.Outcome) (messages []string) {
	for _, run := range runsOf(o) {
		if run.Ending == behaviour.Fails && isSymptom(b, o.First, run.Shown) {
			messages = append(messages, run.Shown)
		}
	}
	return messages
}

// failing returns the outcomes in which a behaviour's witness did not run, though the release knew its ops.
func failing(b *behaviour.Behaviour) []behaviour.Outcome {
	return slices.DeleteFunc(slices.Clone(b.Witnessed().Outcomes), func(o behaviour.Outcome) bool {
		return b.SideOf(releasename.LineOf(o.Last)) != b.Fails ||
			!slices.ContainsFunc(runsOf(o), func(r behaviour.Outcome) bool { return r.Ending == behaviour.Fails || r.Ending == behaviour.Crashes })
	})
}

func covers(o behaviour.Outcome, r *registry.Registry) bool {
	line, ok := releasename.ParseLine(r.Version)
	first, _ := releasename.ParseLine(o.First)
	last, _ := releasename.ParseLine(o.Last)
	return ok && first <= line && line <= last
}

// worksIn reports whether a release ran a behaviour's witness in every way that was tried.
func worksIn(b *behaviour.Behaviour, r *registry.Registry) bool {
	return slices.ContainsFunc(b.Witnessed().Outcomes, func(o behaviour.Outcome) bool {
		return covers(o, r) && !slices.ContainsFunc(runsOf(o), func(r behaviour.Outcome) bool { return r.Ending != behaviour.Runs })
	})
}

var kernelForms = sync.OnceValue(func() (forms []form) {
	recorded := wordings()
	for _, b := range behaviour.All() {
		if len(failing(b)) == 0 {
			continue
		}
		texts := recorded[b.ID]
		for _, o := range b.Witnessed().Outcomes {
			texts = append(texts, messagesOf(b, o)...)
		}
		slices.Sort(texts)
		for _, text := range slices.Compact(texts) {
			forms = append(forms, formsOf(b, text)...)
		}
		for _, text := range otherWordings[b.ID] {
			forms = append(forms, slices.DeleteFunc(formsOf(b, text), func(f form) bool { return !f.symptom.whole })...)
		}
	}
	// A kernel can also say that it lacks a case for which there is no behaviour.
	for _, words := range []string{`only support`, `not support`, `not yet support`} {
		forms = append(forms, form{graph.KernelBehaviour, pattern(words + `[^{]{0,200}?(?:\[\[(?:\{\{|[Nn]ode)|\[Op:)`), &symptom{}})
	}
	return forms
})

var (
	// ownData is where a message starts to print a value or a node, and goes on to its end.
	ownData = pattern(`(?:\s'[^']*\s=\s.*|:\s(?:[^A-Z\s]\S*|\w+_\d+|Tensor<.*)|\[[^\])]*|\W*)$`)
	// anyShape starts what shape inference says of any op.
	anyShape = pattern(`^(?:Shape|Dimension)s?\s`)
	token    = pattern(`'[^'\s]*'|\[[^\])]*[\])]|-?\b\d+\b|\w+|\S`)
)

// distinctive is the number of words from which a message needs no op to confirm it.
const distinctive = 6

// formsOf returns a message as a form, and then the end of it, which a release
// that rewords a message tends to keep.
func formsOf(b *behaviour.Behaviour, text string) (forms []form) {
	if strings.HasPrefix(text, "Fusion is not implemented") { // Its list of ops is no data of the witness's.
		return []form{{graph.KernelBehaviour, pattern(regexp.QuoteMeta(text)), &symptom{b, distinctive, true, false}}}
	}
	ops := slices.SortedFunc(slices.Values(b.Ops), func(x, y string) int { return len(y) - len(x) })
	type part struct {
		source          string
		literal, isWord bool
	}
	var parts []part
	for _, t := range token().FindAllString(ownData().ReplaceAllString(text, ""), -1) {
		_, isDType := registry.ParseDataType(t)
		op := slices.IndexFunc(ops, func(op string) bool { return strings.HasPrefix(t, op) })
		switch {
		case len(t) > 1 && t[0] == '\'':
			parts = append(parts, part{source: `'[^']{0,300}'`})
		case len(t) > 1 && t[0] == '[':
			parts = append(parts, part{source: `\[[^\])]{0,200}[\])]`})
		case strings.Trim(t, "-0123456789") == "" && t != "-":
			parts = append(parts, part{source: `-?\d+`})
		case isDType && strings.ContainsAny(t, "0123456789"):
			parts = append(parts, part{source: `[a-z0-9]{1,20}?`})
		case op >= 0:
			parts = append(parts, part{`(?P<op>` + strings.Join(ops, "|") + `)` + t[len(ops[op]):], true, true})
		default:
			parts = append(parts, part{regexp.QuoteMeta(t), true, len(t) > 1 || t == "a"})
		}
	}
	// A kernel that crashes in one release may fail with any words in the next.
	common := anyShape().MatchString(text) || slices.ContainsFunc(failing(b), func(o behaviour.Outcome) bool { return o.Ending == behaviour.Crashes })
	words := 0
	for start := len(parts) - 1; start >= 0; start-- {
		if !parts[start].isWord {
			continue
		}
		words++
		whole := !slices.ContainsFunc(parts[:start], func(p part) bool { return p.isWord })
		if !whole && words != distinctive+1 {
			continue
		}
		source, kept := "", ""
		for _, p := range parts[start:] {
			if source += p.source; p.literal {
				kept = source
			}
		}
		forms = append(forms, form{graph.KernelBehaviour, pattern(kept), &symptom{b, words, whole, common || words < distinctive}})
	}
	return forms
}

// symptom ties a form to a behaviour, or with nil to any limit of a kernel.
type symptom struct {
	*behaviour.Behaviour
	words int
	// whole marks all of a message, and common one that other ops may print too.
	whole, common bool
}

// opIn returns the behaviour's op that a name holds, as _FusedConv2D and model/conv2d_1 do, or "".
func (s *symptom) opIn(name string) (found string) {
	plain := strings.ToLower(strings.ReplaceAll(name[strings.LastIndexByte(name, '/')+1:], "_", ""))
	ops := s.Ops
	if s.Pattern != nil { // A fused node is named for any of its parts.
		s.Pattern.Walk(func(part *rulelang.Pattern) { ops = slices.Concat(ops, part.Ops) })
	}
	for _, op := range ops {
		if len(op) > len(found) && strings.Contains(plain, strings.ToLower(op)) {
			found = op
		}
	}
	return found
}

// settle picks the behaviour that best fits the message's op and the releases
// that may have printed it. It reports false if none does: many kernels share words.
func (m *message) settle(runtime Releases) bool {
	named, best := firstGroup(opAfter, m.rest), 0
	for _, s := range m.symptoms {
		if s.Behaviour == nil {
			if best == 0 {
				best, m.settledOp = 1, named
			}
			continue
		}
		op := cmp.Or(m.op, s.opIn(m.node))
		if named != "" {
			if op = s.opIn(named); op != named && named[0] != '_' || op == "" {
				continue
			}
		}
		if op == "" && s.common || len(runtime) > 0 && !slices.ContainsFunc(runtime, func(r *registry.Registry) bool { return !worksIn(s.Behaviour, r) }) {
			continue
		}
		score := s.words
		for _, sure := range []bool{s.whole, op != ""} {
			if sure {
				score += 100
			}
		}
		if score > best || score == best && len(op) > len(m.settledOp) {
			if best, m.behaviour, m.settledOp = score, s.Behaviour, op; op == "" && len(s.Ops) == 1 {
				m.settledOp = s.Ops[0]
			}
		}
	}
	return best > 0
}

// describeBehaviour fills in a finding about a kernel.
func (e *explainer) describeBehaviour() {
	b := e.message.behaviour
	if b == nil {
		e.Op, e.Problem, e.Remedy = e.message.settledOp, "meets a case that its kernel does not support", onCPU
		return
	}
	line, _ := releasename.ParseLine(failing(b)[0].Last)
	text := strings.TrimSuffix(b.Text(b.SideOf(line)), ".")
	e.Op, e.Behaviour, e.Problem = e.message.settledOp, b.ID, "runs into "+b.ID+": it "+strings.ToLower(text[:1])+text[1:]
	if strings.HasSuffix(b.ID, "channels-first") {
		e.Attr = "data_format"
	}
	// The releases after those that fail or, if there are none, the ones before.
	works := e.known.where(func(r *registry.Registry) bool { return worksIn(b, r) })
	last := failing(b)[len(failing(b))-1].Last
	e.Have, e.thing = works.narrowed(func(r *registry.Registry) bool { return releasename.Compare(r.Version, last) > 0 }), "a kernel that does not fail here"
	if b.Device == registry.CPU {
		e.Remedy = onCPU
	}
}

func (e *explainer) explainBehaviour() {
	b := e.message.behaviour
	if b == nil {
		e.say("The message says which. Another release, a GPU, or the other setting of TF_ENABLE_ONEDNN_OPTS may run it, and migrate may have a rewrite.")
		return
	}
	if b.Device == registry.CPU {
		e.say("The runtime's CPU kernel lacks this case. Run the model on a GPU, or have it rewritten for a CPU.")
	} else {
		e.say("The runtime's kernel lacks this case. Use another release, or have the model rewritten for this one.")
	}
	if b.Inputs != "" {
		e.say("It takes certain data: %s If the model is not meant for such data, the fault is in its input.", strings.ToLower(b.Inputs[:1])+b.Inputs[1:])
	}
	e.say("opcompat explain %s shows what each release does.", b.ID)
}
