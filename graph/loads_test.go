package graph_test

import (
	"slices"
	"testing"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/testkit/sharedtest"
)

// TensorFlow stops at a graph's first fault, so its cause must be among ours.
func TestValidateAgreesWithRealReleases(t *testing.T) {
	causes := map[string][]graph.RuleID{
		"AttrValue had value":        {graph.WrongAttrType},
		"Control dependencies must":  {graph.ControlInputOrder},
		"Op type not registered":     {graph.UnknownOp},
		"Unknown input node":         {graph.DanglingInput},
		"consumer version":           {graph.GraphVersion},
		"cycle":                      {graph.Cycle},
		"expected inputs":            {graph.WrongInputCount},
		"incompatible with expected": {graph.EdgeTypeMismatch, graph.RefExpected},
		"invalid characters":         {graph.InvalidNodeName},
		"invalid output":             {graph.UnknownOutput},
		"mentions attr":              {graph.UnknownAttr},
		"missing attr":               {graph.MissingAttr},
		"not available in GraphDef":  {graph.DeprecatedOp},
		"not unique":                 {graph.DuplicateNodeName},
	}
	for _, folder := range []string{"graphs", "graphs/more"} {
		rows := sharedtest.Rows(t, folder, "loads.tsv")
		if len(rows) < 416 {
			t.Fatalf("only %d rows in %s", len(rows), folder)
		}
		for _, row := range rows {
			findings := graph.Validate(open(t, sharedtest.Path(t, folder, row[0])), release(t, row[1]), withKnown(t))
			// The verdicts are on the graphs, and one has no checkpoint.
			findings = slices.DeleteFunc(findings, func(f graph.Finding) bool { return f.Rule == graph.BrokenCheckpoint && row[0] == "bert" })
			// A graph that loads may still compute otherwise than in its own release.
			agrees := graph.Valid(slices.DeleteFunc(slices.Clone(findings), func(f graph.Finding) bool { return f.Rule == graph.KernelBehaviour }))
			if row[2] == "rejected" {
				agrees = slices.ContainsFunc(findings, func(f graph.Finding) bool { return f.IsError() && slices.Contains(causes[row[3]], f.Rule) })
			}
			if !agrees {
				t.Errorf("%s: %v: got %+v", folder, row, findings)
			}
		}
	}
}
