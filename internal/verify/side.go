package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
	"github.com/opcompat/opcompat/registry"
)

// side is one of the two models, and the TensorFlow that runs it.
type side struct {
	*tfrun.Runner
	isOld bool
	model *graph.Model
	// graph is the one that is being compared, and main a view of it.
	graph *graph.Graph
	main  *ir.Scope
	// checkpoint is the prefix of a MetaGraph's weights, or "".
	checkpoint string
	// ops has the registered ones among those that the model uses.
	ops *registry.Registry
	// sent is the model as the runner has it.
	sent tfrun.Model
}

func (s *side) open(name string) (err error) {
	if s.model, err = graph.Open(name); err != nil {
		return err
	}
	if info, err := os.Stat(s.model.File); err != nil || !info.Mode().IsRegular() {
		return inputerr.At(name, 0, "verify reads a model twice, which a pipe does not allow").Try("Save it to a file.")
	}
	if prefix, ok := strings.CutSuffix(s.model.File, ".meta"); ok && checkpointFiles(prefix) != nil {
		s.checkpoint = prefix
	}
	return nil
}

// choose makes one of the model's graphs the one that is loaded and called.
func (s *side) choose(g *graph.Graph) {
	s.graph, s.sent.SoftPlacement = g, false
	if s.main = s.view().Main; s.model.Kind == graph.SavedModel {
		// TensorFlow Hub initializes the tables of a module, which has no tag of Serving's.
		// For the old model, so does whatever program it has worked in.
		_, err := os.Stat(filepath.Join(filepath.Dir(s.model.File), "tfhub_module.pb"))
		s.sent.Tags, s.sent.Tables = g.Meta.Tags, s.isOld || !slices.Contains(g.Meta.Tags, "serve") && (err == nil || len(g.Meta.Tags) == 0)
	}
}

// view returns a new view of a copy of the graph, with the functions that it calls.
func (s *side) view() *ir.Graph {
	main, functions := *s.graph.Main, s.graph.Functions
	view := ir.New(&main, &functions, ir.Env{Producer: s.graph.Producer, Define: func(n *ir.Node) []*registry.Op {
		if op := s.ops.Op(n.Op); op != nil {
			return []*registry.Op{op}
		}
		return nil
	}})
	view.Exported = nil // Only its signatures are called.
	view.KeepFunctions(view.Called())
	return view
}

// node returns a node of the main graph, or nil.
func (s *side) node(name string) *ir.Node { return s.main.Node(s.main.Find(name)) }

// initializers returns what fills the tables of a bare graph. Nothing there says
// so but the name that TensorFlow gives the op, or with guess, the ops themselves.
func (s *side) initializers(guess bool) (names []string) {
	if s.node("init_all_tables") != nil {
		return []string{"init_all_tables"}
	}
	var unrunnable []ir.ID
	for id, n := range s.graph.Main.Nodes {
		if strings.HasPrefix(n.Op, "Restore") || n.Op == "Placeholder" {
			unrunnable = append(unrunnable, ir.ID(id))
		} else if guess && (strings.HasPrefix(n.Op, "InitializeTable") || strings.HasPrefix(n.Op, "LookupTableImport")) {
			names = append(names, n.Name)
		}
	}
	if names == nil {
		return nil
	}
	after := s.main.Downstream(unrunnable)
	return slices.DeleteFunc(names, func(name string) bool { return after[s.main.Find(name)] })
}

func (s *side) close() {
	if s.Runner != nil {
		s.Close()
	}
	if s.model != nil {
		_ = s.model.Close()
	}
}

// checkpointFiles lists the files of a checkpoint, each as what follows the prefix.
func checkpointFiles(prefix string) []string {
	if prefix == "" {
		return nil
	}
	return modelfiles.Checkpoint(prefix + ".meta")
}

// start runs the Python, and gives it the model and the ops that it needs.
func (s *side) start(ctx context.Context, options Options) (warnings []string, err error) {
	flag, python := "--new-python", options.NewPython
	if s.isOld {
		flag, python = "--old-python", options.OldPython
	}
	if s.Runner, err = tfrun.Start(ctx, python, options.Timeout); err != nil {
		return nil, errors.Join(ctx.Err(), inputerr.At(flag+" "+words.Shell(python), 0, "TensorFlow cannot be started: %v", err).
			Try("Give a command that starts a Python with TensorFlow and passes its standard input on, as docker run -i does."))
	}
	for _, name := range options.Imports {
		// A migration may have rid the model of the ops, and the target of the module.
		if err := s.Require(ctx, name); isRefusal(err) {
			warnings = append(warnings, fmt.Sprintf("TensorFlow %s cannot import %s: %v", s.TensorFlow, name, err))
		} else if err != nil {
			return nil, err
		}
	}
	used := map[string]bool{}
	for _, g := range s.model.Graphs {
		for _, body := range g.Bodies() {
			for _, n := range body.Nodes {
				used[n.Op] = true
			}
		}
		for _, f := range g.Functions {
			delete(used, f.Name())
		}
	}
	names := slices.Sorted(maps.Keys(used))
	if s.ops, err = s.Ops(ctx, names); err != nil {
		return nil, err
	}
	// The new model gets only what the user says that its program imports.
	if s.isOld && len(s.ops.Ops()) < len(names) && strings.HasPrefix(s.TensorFlow, "1.") && s.Require(ctx, contrib) == nil {
		if s.ops, err = s.Ops(ctx, names); err != nil {
			return nil, err
		}
	}
	return warnings, s.send(ctx)
}

const contrib = "tensorflow.contrib"

func isRefusal(err error) bool {
	var failure *tfrun.Failure
	return errors.As(err, &failure) && failure.Cause == tfrun.Raised
}

func (s *side) send(ctx context.Context) error {
	s.sent = tfrun.Model{Path: "model", Kind: s.model.Kind, Text: s.model.Encoding == graph.Text}
	switch s.model.Kind {
	case graph.SavedModel:
		folder, name := filepath.Dir(s.model.File), "saved_model.pb"
		if s.sent.Text {
			name = "saved_model.pbtxt"
		}
		return errors.Join(s.sendPath(ctx, "model/"+name, s.model.File),
			s.sendPath(ctx, "model/variables", filepath.Join(folder, "variables")), s.sendPath(ctx, "model/assets", s.assets()))
	case graph.MetaGraph:
		suffixes := checkpointFiles(s.checkpoint)
		for _, suffix := range suffixes {
			// A Saver takes the shards of a V1 checkpoint by a pattern.
			if s.sent.Checkpoint = "weights"; suffix != "" && !slices.Contains(suffixes, "") && !slices.Contains(suffixes, ".index") {
				s.sent.Checkpoint += "-?????" + suffix[max(0, strings.Index(suffix, "-of-")):]
			}
			if err := s.sendPath(ctx, "weights"+suffix, s.checkpoint+suffix); err != nil {
				return err
			}
		}
	}
	return s.sendPath(ctx, "model", s.model.File)
}

// assets returns the folder of a SavedModel's assets, or "".
func (s *side) assets() string {
	if s.model.Kind != graph.SavedModel {
		return ""
	}
	return filepath.Join(filepath.Dir(s.model.File), "assets")
}

// sendPath sends a file or a folder, if there is one. It follows links, of
// which the system allows only so many in a path.
func (s *side) sendPath(ctx context.Context, to, from string) error {
	info, err := os.Stat(from)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.IsDir():
		entries, err := os.ReadDir(from)
		for _, entry := range entries {
			if err := s.sendPath(ctx, path.Join(to, entry.Name()), filepath.Join(from, entry.Name())); err != nil {
				return err
			}
		}
		return err
	case !info.Mode().IsRegular():
		return inputerr.At(from, 0, "this is a device, pipe or socket").Try("Give a file.")
	}
	f, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	return s.Put(ctx, to, f)
}

// loadWith loads the model with other nodes in its main graph.
func (s *side) loadWith(ctx context.Context, nodes []*graph.Node) error {
	original := s.graph.Main.Nodes
	defer func() { s.graph.Main.Nodes = original }()
	s.graph.Main.Nodes, s.sent.Text = nodes, false
	to := "model"
	if s.model.Kind == graph.SavedModel {
		to = "model/saved_model.pb"
	}
	r, w := io.Pipe()
	written := make(chan struct{})
	go func() {
		w.CloseWithError(s.model.Write(ctx, w, graph.Binary))
		close(written)
	}()
	err := s.Put(ctx, to, r)
	_ = r.Close()
	<-written
	if err != nil {
		return err
	}
	return s.loadAnywhere(ctx)
}

// load loads the model afresh.
func (s *side) load(ctx context.Context, loader graph.Loader) error {
	model := s.sent
	model.Loader = loader
	return s.Load(ctx, model)
}

// loadAnywhere loads the model in a Session, if need be on other devices than
// it asks for.
func (s *side) loadAnywhere(ctx context.Context) error {
	err := s.load(ctx, graph.SessionLoader)
	if lacksDevice(err) && !s.sent.SoftPlacement {
		s.sent.SoftPlacement = true
		return s.load(ctx, graph.SessionLoader)
	}
	return err
}

func lacksDevice(err error) bool {
	return isRefusal(err) && strings.Contains(err.Error(), "Cannot assign a device")
}
