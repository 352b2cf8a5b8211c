package graph

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/opcompat/opcompat/internal/base/filekind"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/checkpoint"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
)

// This file has the findings about what loading leaves: variables, tables and files.

// loadingFault is a finding about what loading leaves.
type loadingFault struct {
	cause
	hint string
	// before, unless 0, is the first line without the fault.
	before releasename.Line
	// only is the one loader that has the fault, or "".
	only Loader
	// optional says that it counts only where that loader is asked for by name.
	optional bool
	at       loader.Place
}

func (l *loading) add(rule RuleID, at loader.Place, message, hint string) *loadingFault {
	why := cause{rule: rule, severity: finding.Error, message: message}
	if n := at.Node(); n != nil {
		why.op = n.Op
	}
	l.faults = append(l.faults, loadingFault{cause: why, hint: hint, at: at})
	return &l.faults[len(l.faults)-1]
}

func first[T any](value T, _ error) T { return value }

// checkSteps finds what stops both loaders before they run anything.
func (l *loading) checkSteps(m *loader.Model) {
	steps := m.Session()
	if len(steps.Init) > 1 {
		l.add(LoaderFails, loader.Place{}, fmt.Sprintf("the SavedModel lists %d init ops, and its loaders take only one", len(steps.Init)), "")
	}
	for _, name := range steps.Names() {
		if name != "" && !m.Main.Owner(name).IsNode() {
			l.add(LoaderFails, loader.Place{}, fmt.Sprintf("loading runs or feeds %q, and the graph has no such node", name), "")
		}
	}
}

// checkState finds the variables and tables that a signature reads and loading
// leaves empty. Serving takes only a graph with its tag.
func (l *loading) checkState(m *loader.Model, served bool) {
	signatures := m.Served()
	unset := m.Run(m.Session()).Unset(signatures)
	if unset == nil {
		return
	}
	inPython := map[loader.Place]bool{}
	if !m.HasObjects {
		for _, at := range m.Run(m.Python()).Unset(signatures) {
			inPython[at] = true
		}
	}
	for _, at := range unset {
		var f *loadingFault
		switch {
		case loader.IsAnonymous(at.Node()):
			f = l.add(UninitializedTable, at, "a signature reads an anonymous table, which a Session makes anew for each run", "")
		case at.State().Kind != loader.Variable:
			f = l.add(UninitializedTable, at, "a signature reads a table that nothing initializes under a Session", "")
		case m.HasObjects:
			f = l.add(UnrestoredVariable, at, "a signature reads a variable that a Session never restores",
				"This is typical of a Keras 3 model that was saved with tf.saved_model.save.")
		default:
			f = l.add(UnrestoredVariable, at, "a signature reads a variable that a Session never restores", "")
		}
		if !inPython[at] {
			f.only, f.optional = SessionLoader, !served
		}
	}
}

func (l *loading) checkCheckpoint(m *Model, model *loader.Model) {
	// A .meta file is often kept apart from its checkpoints.
	if m.Checkpoint == "" || m.Kind == MetaGraph && m.Checkpoint == withSuffix(m.File, "") && modelfiles.CheckpointAt(m.Checkpoint) == nil {
		return
	}
	wanted, err := model.Wanted(model.Meant())
	if len(wanted) == 0 && err == nil {
		return
	}
	var saved *checkpoint.Reader
	if err == nil {
		saved, err = loader.Check(m.Checkpoint, wanted)
	}
	if known := new(inputerr.Error); errors.As(err, &known) {
		l.add(BrokenCheckpoint, loader.Place{}, words.Printable(known.File)+": "+known.Cause, known.Remedy)
	} else if err != nil {
		l.add(BrokenCheckpoint, loader.Place{}, err.Error(), "")
	} else if saved.IsV1() && m.Kind == SavedModel && m.files.extract == nil {
		l.add(BrokenCheckpoint, loader.Place{}, "the checkpoint is of format V1, which Serving passes over as if there were none", "").only = SessionLoader
	}
}

func (l *loading) checkAssets(m *Model, model *loader.Model) {
	for _, asset := range model.Session().Assets {
		name := filepath.Join("assets", asset.GetFilename())
		added := slices.ContainsFunc(m.files.edits, func(e FileEdit) bool { return e.Name == name })
		if m.folder == "" || added {
			continue
		}
		path := filepath.Join(m.folder, name)
		if info, err := os.Stat(path); err != nil {
			l.add(MissingAsset, loader.Place{}, words.Printable(path)+": this asset of the model is missing", "Copy the SavedModel's whole folder.")
		} else if info.Mode().IsRegular() && first(filekind.OfFile(path)) == filekind.LFSPointer {
			l.add(MissingAsset, loader.Place{}, words.Printable(path)+": this asset is a Git LFS pointer", "Run git lfs pull to fetch the real file.")
		}
	}
}
