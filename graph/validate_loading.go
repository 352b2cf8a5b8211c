package graph

import (
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
	"github.com/opcompat/opcompat/internal/graphdef/provenance"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// loading is what a SavedModel asks of its loaders, whatever the target.
type loading struct {
	session, python []loader.Need
	lost            []loader.Twins
}

// findLoading ignores damage, which the index has refused already.
func (s *survey) findLoading(m *Model) (found loading) {
	if m.Kind != SavedModel {
		return found
	}
	bindings, objects := new(tfpb.MetaGraphDef), new(tfpb.SavedObjectGraph)
	if wire, err := m.Bindings(s.graph); err == nil && proto.Unmarshal(wire, bindings) == nil {
		found.session, found.lost = loader.SessionNeeds(bindings), loader.LostVariables(s.bodies[0].scope, bindings)
	}
	if wire, err := m.Objects(s.graph); err == nil && proto.Unmarshal(wire, objects) == nil {
		found.python = loader.PythonNeeds(objects)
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
	if c.options.Loader == PythonLoader {
		return
	}
	check(found.session, "a Session's loader")
	for _, twins := range found.lost {
		why := cause{rule: UnrestoredVariable, severity: finding.Error, op: "VarHandleOp", message: "a signature reads a variable that a Session never restores"}
		c.count(c.of(why), place{c.index, c.graph.Main, c.graph.Main.Nodes[twins.Lost]}, "")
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
