package models

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/filekind"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/internal/lite/judge"
	"github.com/opcompat/opcompat/internal/lite/rewrite"
	"github.com/opcompat/opcompat/internal/lite/runtimes"
	"github.com/opcompat/opcompat/internal/lite/tflite"
)

// LiteKind is the kind of a .tflite file.
const LiteKind graph.Kind = "tflite"

// isLite reports whether a model is a TensorFlow Lite file. For "-" it looks at
// the start of Stdin, and returns Jobs that will read that start again.
func (r Jobs) isLite(name string) (Jobs, bool) {
	if name == "-" && r.Stdin != nil {
		resolver, in := *r.Resolver, bufio.NewReader(r.Stdin)
		resolver.Stdin = in
		head, _ := in.Peek(8) // Whoever reads the model reports an error.
		return Jobs{&resolver}, filekind.Of(head) == filekind.TFLite
	}
	kind := filekind.Unknown
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
		kind, _ = filekind.OfFile(name)
	}
	return r, kind == filekind.TFLite || kind == filekind.Unknown && strings.EqualFold(filepath.Ext(name), ".tflite")
}

// withLite calls use with an open model. If the file changes meanwhile, that is the error.
func (r Jobs) withLite(name string, use func(*tflite.Model, *modelfiles.Watch) error) (err error) {
	watch := modelfiles.WatchGraph(name)
	var m *tflite.Model
	if name == "-" && r.Stdin != nil {
		m, err = tflite.Read(name, r.Stdin)
	} else {
		m, err = tflite.Open(name)
	}
	if err == nil {
		err = cmp.Or(use(m, watch), m.Close())
	}
	return cmp.Or(watch.Check(), err)
}

func (o RunOptions) app() judge.App { return judge.App{CustomOps: o.CustomOps, Flex: o.Flex} }

// given maps a flag to whether its option is set.
type given map[string]bool

// onlyFor refuses the options of the other format, which would else be ignored.
func (g given) onlyFor(format string, more ...given) error {
	var flags []string
	for _, set := range append(more, g) {
		for flag, isSet := range set {
			if isSet {
				flags = append(flags, flag)
			}
		}
	}
	if slices.Sort(flags); flags != nil {
		return fmt.Errorf("%s goes only with %s", flags[0], format)
	}
	return nil
}

const (
	tensorFlowModels = "a TensorFlow model, and not with a TensorFlow Lite one"
	liteTargets      = "a TensorFlow Lite runtime, such as lite@2.11"
)

func (o RunOptions) ofTensorFlow() given {
	return given{"--device": o.Device != "", "--loader": o.Loader != "", "--tags": o.Tags != nil, "--signature": len(o.Signatures) > 0, "--outputs": len(o.Outputs) > 0}
}

func (o RunOptions) ofLite() given {
	return given{"--custom-op": len(o.CustomOps) > 0, "--flex": o.Flex}
}

func ofTarget(o resolve.TargetOptions) given {
	return given{"--extra-ops": len(o.ExtraOps) > 0, "--graph-def-version": o.GraphDefVersion != 0}
}

func checkAccepted(ids []string) error {
	for _, id := range ids {
		if !slices.Contains(rewrite.Acceptable(), id) && id != finding.NonFinite {
			return inputerr.At("--accept "+id, 0, "a TensorFlow Lite model has no such difference").Try("Choose from %s.", strings.Join(rewrite.Acceptable(), ", "))
		}
	}
	return nil
}

func (r Jobs) validateLite(models []string, against string, options ValidateOptions) (*Validation, error) {
	target, err := runtimes.Find(against)
	if err = cmp.Or(err, given{"--from": len(options.From) > 0}.onlyFor(tensorFlowModels, options.ofTensorFlow(), ofTarget(options.TargetOptions))); err != nil {
		return nil, err
	}
	if err := checkAccepted(options.Accept); err != nil {
		return nil, err
	}
	limit := judge.FewNodes
	if options.AllNodes {
		limit = math.MaxInt
	}
	v, j := &Validation{Target: resolve.ReleaseOf(target)}, judge.New(target, options.app())
	if options.Flex {
		v.Notes = append(v.Notes, "The ops that the Flex delegate runs are not checked.")
	}
	for _, name := range models {
		result := ValidatedModel{Path: name, File: name}
		err := r.withLite(name, func(m *tflite.Model, _ *modelfiles.Watch) error {
			result.Kind, result.Graphs, result.Findings = LiteKind, 1, j.Model(m, limit)
			for i, f := range result.Findings {
				if slices.Contains(options.Accept, string(f.Rule)) {
					result.Findings[i].Severity = finding.Warning
				}
			}
			if !finding.Valid(result.Findings) && name != "-" {
				result.Remedy = liteRemedy(m, target, options)
			}
			return nil
		})
		if err != nil {
			result = ValidatedModel{Path: name, File: name, Err: inputerr.Restate(err)}
		}
		v.Models = append(v.Models, result)
	}
	return v, nil
}

// liteRemedy returns the migrate command that makes a model valid, or "".
func liteRemedy(m *tflite.Model, target *runtimes.Runtime, options ValidateOptions) string {
	plan := rewrite.NewPlan(m, target, rewrite.Options{App: options.app(), Repair: true, Accept: options.Accept})
	command := append([]string{"opcompat", "migrate", m.Path, "--to", target.String()}, options.flags()...)
	for _, id := range options.Accept {
		command = append(command, "--accept", id)
	}
	if plan.Rewrites[rewrite.BiasAxis] > 0 {
		command = append(command, "--repair")
	}
	if _, err := encode(m, plan); err != nil {
		return ""
	}
	for i, word := range command {
		command[i] = words.Shell(word)
	}
	return strings.Join(command, " ") + " -o OUTPUT"
}

var errBlocked = errors.New("the plan has blockers")

// encode carries out a plan. It returns nil for a model that needs no change.
func encode(m *tflite.Model, plan *rewrite.Plan) (*tflite.Encoded, error) {
	if len(plan.Blockers) > 0 {
		return nil, errBlocked
	} else if !plan.Apply() {
		return nil, nil
	}
	return m.Encode()
}
