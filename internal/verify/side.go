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
	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
	"github.com/opcompat/opcompat/internal/verify/tfrun"
	"github.com/opcompat/opcompat/registry"
)

// side is one of the two models, and the TensorFlow that runs it.
type side struct {
	*tfrun.Runner
	// flag is the one that gave the Python.
	flag, python string
	model        *graph.Model
	graph        *graph.Graph
	nodes        map[string]*graph.Node
	// checkpoint is the prefix of a MetaGraph's weights, or "".
	checkpoint string
	// ops has the registered ones among those that the graph uses.
	ops *registry.Registry
	// sent is the model as the runner has it.
	sent tfrun.Model
}

// open reads the model, and picks the graph with these tags or else the one that serves.
func (s *side) open(name string, tags []string) (err error) {
	if s.model, err = graph.Open(name); err != nil {
		return err
	}
	if info, err := os.Stat(s.model.File); err != nil || !info.Mode().IsRegular() {
		return inputerr.At(name, 0, "verify reads a model twice, which a pipe does not allow").Try("Save it to a file.")
	}
	s.graph = s.model.Graphs[0]
	if s.model.Kind == graph.SavedModel {
		wanted := slices.Sorted(slices.Values(tags))
		if tags == nil {
			wanted = []string{"serve"}
		}
		at := slices.IndexFunc(s.model.Graphs, func(g *graph.Graph) bool { return slices.Equal(slices.Sorted(slices.Values(g.Meta.Tags)), wanted) })
		if at < 0 && tags != nil {
			return inputerr.At(name, 0, "no graph has the tags %s", strings.Join(tags, ",")).Try("opcompat inspect lists its tags.")
		}
		s.graph = s.model.Graphs[max(at, 0)]
	}
	s.nodes = map[string]*graph.Node{}
	for _, n := range s.graph.Main.Nodes {
		s.nodes[n.Name] = n
	}
	if prefix, ok := strings.CutSuffix(s.model.File, ".meta"); ok && checkpointFiles(prefix) != nil {
		s.checkpoint = prefix
	}
	return nil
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
	if s.Runner, err = tfrun.Start(ctx, s.python, options.Timeout); err != nil {
		return nil, errors.Join(ctx.Err(), inputerr.At(s.flag+" "+words.Shell(s.python), 0, "TensorFlow cannot be started: %v", err).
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
	for _, body := range s.graph.Bodies() {
		for _, n := range body.Nodes {
			used[n.Op] = true
		}
	}
	for _, f := range s.graph.Functions {
		delete(used, f.Name())
	}
	names := slices.Sorted(maps.Keys(used))
	if s.ops, err = s.Ops(ctx, names); err != nil {
		return nil, err
	}
	if had := len(s.ops.Ops()); had < len(names) && strings.HasPrefix(s.TensorFlow, "1.") && s.Require(ctx, "tensorflow.contrib") == nil {
		if s.ops, err = s.Ops(ctx, names); err != nil {
			return nil, err
		}
		if len(s.ops.Ops()) > had {
			warnings = append(warnings, fmt.Sprintf("%s loads in TensorFlow %s only once tf.contrib is imported.", s.model.Path, s.TensorFlow))
		}
	}
	return warnings, s.send(ctx)
}

func isRefusal(err error) bool {
	var failure *tfrun.Failure
	return errors.As(err, &failure) && failure.Cause == tfrun.Raised
}

func (s *side) send(ctx context.Context) error {
	s.sent = tfrun.Model{Path: "model", Kind: s.model.Kind, Text: s.model.Encoding == graph.Text}
	switch s.model.Kind {
	case graph.SavedModel:
		s.sent.Tags = s.graph.Meta.Tags
		folder, name := filepath.Dir(s.model.File), "saved_model.pb"
		if s.sent.Text {
			name = "saved_model.pbtxt"
		}
		return errors.Join(s.sendPath(ctx, "model/"+name, s.model.File),
			s.sendPath(ctx, "model/variables", filepath.Join(folder, "variables")), s.sendPath(ctx, "model/assets", s.assets()))
	case graph.MetaGraph:
		for _, suffix := range checkpointFiles(s.checkpoint) {
			s.sent.Checkpoint = "weights"
			if err := s.sendPath(ctx, "weights"+suffix, s.checkpoint+suffix); err != nil {
				return err
			}
		}
	}
	if s.model.Kind == graph.GraphDef && s.nodes["init_all_tables"] != nil {
		s.sent.Setup = []string{"init_all_tables"}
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

// replaceGraph gives the runner the model with another main graph.
func (s *side) replaceGraph(ctx context.Context, nodes []*graph.Node) error {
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
	return err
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
	if isRefusal(err) && strings.Contains(err.Error(), "Cannot assign a device") && !s.sent.SoftPlacement {
		s.sent.SoftPlacement = true
		return s.load(ctx, graph.SessionLoader)
	}
	return err
}
