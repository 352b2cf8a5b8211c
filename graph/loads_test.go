package graph_test

import (
	"slices"
	"testing"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/sharedtest"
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
	rows := sharedtest.Rows(t, "graphs", "loads.tsv")
	if len(rows) < 416 {
		t.Fatalf("only %d rows", len(rows))
	}
	for _, row := range rows {
		findings := graph.Validate(open(t, sharedtest.Path(t, "graphs", row[0])), release(t, row[1]), withKnown(t))
		agrees := graph.Valid(findings)
		if row[2] == "rejected" {
			agrees = slices.ContainsFunc(findings, func(f graph.Finding) bool { return f.IsError() && slices.Contains(causes[row[3]], f.Rule) })
		}
		if !agrees {
			t.Errorf("%v: got %+v", row, findings)
		}
	}
}
