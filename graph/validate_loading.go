package graph

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
	"github.com/opcompat/opcompat/internal/graphdef/provenance"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// loading is what a model asks of its loaders, whatever the target.
type loading struct {
	session, python []loader.Need
	faults          []loadingFault
}

// findLoading ignores damage to the graph's file, which the index has refused already.
func (s *survey) findLoading(m *Model) (found loading) {
	concerned := slices.ContainsFunc(s.ops, loader.Concerns)
	if m.Kind == GraphDef && !concerned {
		return found
	}
	l, err := m.Loading(s.graph, s.bodies[0].scope.Graph)
	if err != nil {
		return found
	}
	if m.Kind != GraphDef {
		found.checkCheckpoint(m, l)
	}
	if m.Kind == SavedModel {
		found.session = loader.SessionNeeds(l.Bindings)
		if wire, objects := first(m.Objects(s.graph)), new(tfpb.SavedObjectGraph); proto.Unmarshal(wire, objects) == nil {
			found.python = loader.PythonNeeds(objects)
		}
		found.checkSteps(l)
		found.checkState(l, slices.Contains(s.graph.Meta.Tags, loader.ServeTag))
		found.checkAssets(m, l)
	}
	if !concerned {
		return found
	}
	if m.Kind != SavedModel {
		for _, table := range l.Run(loader.Steps{}).Unset(l.Everything()) {
			if table.State().Kind == loader.Table {
				found.add(UninitializedTable, table, "the table is read, and no node of the graph initializes it",
					"This is typical of a graph that was frozen without init_all_tables among its outputs. Freeze it again.")
			}
		}
	}
	for _, at := range l.StaticImports() {
		found.add(UninitializedTable, at, at.Node().Op+" cannot fill a table that is not mutable before "+loader.ImportsIntoAnyTable.String(), "").
			before = loader.ImportsIntoAnyTable
	}
	for _, at := range l.ReturnedTables() {
		found.add(LoaderFails, at, "a function returns the mutable table that it makes, on which the importer can crash before "+loader.KeepsReturnedShapes.String(), "").
			before = loader.KeepsReturnedShapes
	}
	for _, file := range first(l.Outside()) {
		found.add(OutsideFile, file.By, file.By.Node().Op+" "+file.Describe(), "").severity = finding.Warning
	}
	return found
}

func (c *graphChecker) checkLoaders() {
	line, found := provenance.LineOf(c.target.Release), c.loading()
	check := func(needs []loader.Need, name string) {
		for _, need := range needs {
			if need.MetBy(line) || c.target.GraphDefVersion == 0 {
				continue
			}
			why := cause{rule: LoaderFails, severity: finding.Error, subject: string(need.Part),
				message: fmt.Sprintf("the SavedModel holds %s, which %s cannot handle in %s", need.What, name, line)}
			if need.Part == loader.OptimizerSlots {
				if why.message += " unless tf_keras is imported first"; c.options.Loader == "" {
					why.severity = finding.Warning
				}
			}
			c.of(why)
		}
	}
	if c.options.Loader != SessionLoader && line >= loader.FirstPython {
		check(found.python, "tf.saved_model.load")
	}
	if c.options.Loader != PythonLoader {
		check(found.session, "a Session's loader")
	}
	for _, f := range found.faults {
		switch {
		case f.only != "" && c.options.Loader != f.only && (c.options.Loader != "" || f.optional),
			f.before != 0 && (line >= f.before || c.target.GraphDefVersion == 0),
			f.rule == OutsideFile && c.options.SignaturesOnly: // migrate has a caveat for it.
			continue
		}
		t := c.of(f.cause)
		if t.Hint = f.hint; f.at.Node() != nil {
			c.count(t, place{c.index, f.at.Scope.Body, f.at.Node()}, "")
		}
	}
}

// checkShapes holds the main graph's _output_shapes against inference, as the importer does.
func (c *graphChecker) checkShapes() {
	line := provenance.LineOf(c.target.Release)
	for _, id := range c.recording() {
		n := c.graph.Main.Nodes[id]
		inferred := func(output int) infer.Shape { return c.unrecorded.Main.Fact(ir.Value{Node: id, Index: output}).Shape }
		if output := behaviour.StaleOutput(n.Op, n.Attrs, line, inferred); output >= 0 {
			why := cause{rule: StaleOutputShapes, severity: finding.Error, op: n.Op, subject: "_output_shapes", message: "_output_shapes contradicts the shape that is inferred"}
			c.count(c.of(why), place{c.index, c.graph.Main, n}, fmt.Sprintf("output %d", output))
		}
	}
}

// findRecording returns the nodes of the main graph that have _output_shapes.
func (s *survey) findRecording() (ids []ir.ID) {
	for id, n := range s.graph.Main.Nodes {
		if n.Attrs.Get("_output_shapes").IsSet() {
			ids = append(ids, ir.ID(id))
		}
	}
	return ids
}
