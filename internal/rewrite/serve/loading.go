package serve

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/paths"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
)

// Steps returns how a model is meant to be loaded. A GraphDef is restored only
// from a checkpoint that was named for it.
func Steps(m *graph.Model, l *loader.Model) loader.Steps {
	steps := l.Meant()
	if m.Kind == graph.GraphDef && m.Checkpoint == "" {
		steps.Restore, steps.ByName = "", nil
	}
	return steps
}

// Checkpoint returns the prefix of a model's weights, or else where they would be.
func Checkpoint(m *graph.Model) string {
	if m.Kind == graph.SavedModel {
		return cmp.Or(m.Checkpoint, filepath.Join(filepath.Dir(m.File), "variables", "variables"))
	}
	return cmp.Or(m.Checkpoint, strings.TrimSuffix(m.File, filepath.Ext(m.File)))
}

// WhyUnset says why a variable or table has no value, and what helps.
func WhyUnset(l *loader.Model, creator loader.Place) string {
	switch {
	case creator.State().Kind != loader.Variable && l.Container == loader.SavedModel:
		return "the outputs read this table, and neither loading nor any one node of the graph fills it"
	case creator.State().Kind != loader.Variable:
		return "the outputs read this table, and no one node of the graph fills it; if a freezer dropped that node, start from the checkpoint"
	case l.Container == loader.GraphDef:
		return "a GraphDef holds no value for this variable: name its checkpoint with --checkpoint, or start from the SavedModel or the .meta file"
	}
	return "the model neither restores nor initializes this variable; if Keras 3 exported it, add --repair"
}

// Locate returns where a file that a graph names is, or "" unless it may become a
// part of the output. A graph can name any file, so only one under the model's
// folder or the working directory is taken, and none that is hidden.
func Locate(m *graph.Model, name string) string {
	candidates := []string{name}
	if !filepath.IsAbs(name) {
		candidates = append(candidates, filepath.Join(filepath.Dir(m.File), name))
	}
	for _, path := range candidates {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		for _, folder := range []string{paths.Real(filepath.Dir(m.File)), paths.Real(".")} {
			// Every path starts with a dot or lies under a root, which a container often works in.
			relative, err := filepath.Rel(folder, paths.Real(path))
			if err == nil && folder != filepath.Dir(folder) && !strings.Contains("/"+filepath.ToSlash(relative), "/.") {
				return path
			}
		}
		break // TensorFlow would have read this one.
	}
	return ""
}

// NameTables gives each anonymous table that steps fill, and that the nodes with these
// names use, a name under which a Session keeps it. It returns how many.
func NameTables(l *loader.Model, steps loader.Steps, names []string) (count int) {
	if !slices.ContainsFunc(l.Main.Graph.Scopes(), func(s *ir.Scope) bool { return slices.ContainsFunc(s.Body.Nodes, loader.IsAnonymous) }) {
		return 0
	}
	loaded, needs := l.Run(steps), l.Needs(names, nil)
	made := map[loader.Place]int{}
	for _, a := range l.Everything().Accesses {
		if a.Act == loader.Holds && loader.IsAnonymous(a.By.Node()) && needs.Touches(a.Of.State()) && loaded.Does(a.Of.State(), loader.Sets, loader.Updates) {
			made[a.By]++
		}
	}
	for at, times := range made {
		if times > 1 {
			continue // Its function makes several tables, which one name would merge.
		}
		at.Scope.Edit(at.Value.Node, func(n *ir.Node) {
			n.Op = strings.TrimPrefix(n.Op, "Anonymous") + "V2"
			n.Attrs = attrvalue.With(n.Attrs, "shared_name", attrvalue.Text("anonymous/"+at.Scope.Body.Name()+"/"+n.Name))
			n.Attrs = attrvalue.With(n.Attrs, "use_node_name_sharing", attrvalue.Bool(true))
		})
		count++
	}
	l.Forget()
	return count
}

// Mended counts what Mend did.
type Mended struct{ Restored, Initialized, Named int }

// Mend makes a Session's loader leave the state that tf.saved_model.load does, where
// a signature needs that. With complete it also runs initializers that neither
// does. The caller stores the bindings.
func Mend(l *loader.Model, complete bool) (mended Mended) {
	served := l.Served()
	session := l.Session()
	if l.Run(session).Unset(served) == nil {
		return mended
	}
	var names []string
	for _, id := range served.Nodes {
		names = append(names, l.Main.Name(id))
	}
	steps := l.Python()
	if complete {
		steps = l.Complete(steps, names)
	}
	mended.Named = NameTables(l, steps, names)
	if mended.Restored = len(steps.ByName); steps.ByName != nil {
		newSaver(l).restoreByName(steps.ByName).finish()
	}
	if mended.Initialized = len(steps.Init) - len(session.Init); mended.Initialized > 0 {
		setInit(l, steps.Init)
	}
	return mended
}

// setInit makes the loaders run the nodes with these names.
func setInit(l *loader.Model, names []string) {
	var steps []ir.ID
	for _, name := range names {
		if id := l.Main.Owner(name); id.IsNode() {
			steps = append(steps, id)
		}
	}
	slices.Sort(steps)
	l.SetInit(l.Main.Name(l.Main.Emit("main_op", "NoOp", nil, nil, slices.Compact(steps)...)))
}
