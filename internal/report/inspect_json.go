package report

import (
	"io"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/job/fleet"
	"github.com/opcompat/opcompat/internal/job/models"
	"github.com/opcompat/opcompat/registry"
)

type inspectedGraphEntry struct {
	Producer          int                     `json:"producer"`
	MinConsumer       int                     `json:"min_consumer"`
	BadConsumers      []int                   `json:"bad_consumers"`
	Source            graphSourceEntry        `json:"source"`
	TensorFlowVersion string                  `json:"tensorflow_version,omitempty"`
	Nodes             int                     `json:"nodes"`
	Functions         int                     `json:"functions"`
	Tags              []string                `json:"tags"`
	Signatures        []servingSignatureEntry `json:"signatures"`
	LikelyInputs      []tensorEntry           `json:"likely_inputs,omitempty"`
	LikelyOutputs     []tensorEntry           `json:"likely_outputs,omitempty"`
}

// graphSourceEntry holds versions of TensorFlow.
type graphSourceEntry struct {
	Inferred bool     `json:"inferred"`
	Releases []string `json:"releases"`
	After    string   `json:"after,omitempty"`
	Before   string   `json:"before,omitempty"`
	Earliest string   `json:"earliest,omitempty"`
}

type servingSignatureEntry struct {
	Key     string               `json:"key"`
	Method  string               `json:"method,omitempty"`
	Inputs  []servingTensorEntry `json:"inputs"`
	Outputs []servingTensorEntry `json:"outputs"`
}

type servingTensorEntry struct {
	Key     string   `json:"key"`
	Tensors []string `json:"tensors"`
	DType   string   `json:"dtype,omitempty"`
	Shape   string   `json:"shape,omitempty"`
}

type opUseEntry struct {
	Op         string `json:"op"`
	Count      int    `json:"count"`
	Deprecated bool   `json:"deprecated"`
	Custom     bool   `json:"custom"`
	Package    string `json:"package,omitempty"`
	Version    int    `json:"version,omitempty"`
}

type releaseVerdictEntry struct {
	seriesRelease
	Loads  bool `json:"loads"`
	Errors int  `json:"errors"`
	// Blockers is given for the nearest releases only.
	Blockers []finding.Finding `json:"blockers,omitempty"`
	Runs     bool              `json:"runs"`
	RunsOn   models.Machine    `json:"runs_on"`
	// RunBlockers is given for every release that loads the model.
	RunBlockers []finding.Finding `json:"run_blockers,omitempty"`
}

// tensorEntry has null for a dtype or a rank that is not known.
type tensorEntry struct {
	Name   string   `json:"name"`
	DType  *string  `json:"dtype"`
	Shape  []int64  `json:"shape"`
	Values []string `json:"values,omitempty"`
}

// inspectionDocument has only Path and Error for a model that cannot be read.
type inspectionDocument struct {
	Schema   int                   `json:"schema"`
	Path     string                `json:"path"`
	Error    string                `json:"error,omitempty"`
	Kind     graph.Kind            `json:"kind,omitzero"`
	Encoding graph.Encoding        `json:"encoding,omitzero"`
	Graphs   []inspectedGraphEntry `json:"graphs,omitzero"`
	Ops      []opUseEntry          `json:"ops,omitzero"`
	Releases []releaseVerdictEntry `json:"releases,omitzero"`
	NotKnown []string              `json:"not_known,omitzero"`
	Tensors  []tensorEntry         `json:"tensors,omitempty"`
	Lite     *models.LiteFacts     `json:"lite,omitempty"`
	List     *fleet.Entry          `json:"list,omitempty"`
}

// InspectionJSON writes which releases run a model, and what it is.
func InspectionJSON(w io.Writer, in *models.Inspection) error {
	return JSON(w, inspectionDocumentOf(in))
}

// InspectionLine is InspectionJSON on one line, for one of many models. A fault
// is written in place of the inspection.
func InspectionLine(w io.Writer, path string, list *fleet.List, in *models.Inspection, fault error) error {
	document := inspectionDocument{Schema: schema, Path: path, Error: errorText(fault)}
	if fault == nil {
		document = inspectionDocumentOf(in)
	}
	document.List = list.Entry(path)
	return jsonLine(w, document)
}

func inspectionDocumentOf(in *models.Inspection) inspectionDocument {
	return inspectionDocument{
		Schema: schema, Path: in.Path, Kind: in.Kind, Encoding: in.Encoding, Lite: in.Lite, Graphs: each(in.Graphs, inspectedGraphEntryOf),
		Ops: each(in.Ops, func(use models.OpUse) opUseEntry {
			return opUseEntry{use.Op, use.Count, use.Deprecation != nil, use.Custom, use.Package, use.Version}
		}),
		Releases: each(in.Releases, releaseVerdictEntryOf), NotKnown: unknownReleases(in.Releases), Tensors: each(in.Tensors, tensorEntryOf),
	}
}

func releaseVerdictEntryOf(r models.ReleaseVerdict) releaseVerdictEntry {
	entry := releaseVerdictEntry{seriesRelease: seriesReleaseOf(r.Release), Loads: r.Loads(), Errors: len(r.Errors), Runs: r.Runs, RunsOn: r.RunsOn}
	if r.Nearest {
		entry.Blockers = each(r.Errors, findingEntry)
	}
	if r.Loads() {
		entry.RunBlockers = each(r.RunErrors, findingEntry)
	}
	return entry
}

func tensorEntryOf(t models.InspectedTensor) tensorEntry {
	entry := tensorEntry{Name: t.Name, Shape: t.Shape, Values: t.Values}
	if t.DType != 0 {
		entry.DType = new(t.DType.String())
	}
	return entry
}

func inspectedGraphEntryOf(g models.InspectedGraph) inspectedGraphEntry {
	return inspectedGraphEntry{
		Producer: g.Producer, MinConsumer: g.MinConsumer, BadConsumers: orEmpty(g.BadConsumers),
		Source: graphSourceEntryOf(g.Source), TensorFlowVersion: g.TensorFlowVersion, Nodes: g.Nodes, Functions: g.Functions,
		Tags: orEmpty(g.Tags), LikelyInputs: each(g.Inputs, tensorEntryOf), LikelyOutputs: each(g.Outputs, tensorEntryOf),
		Signatures: each(g.Signatures, func(s graph.Signature) servingSignatureEntry {
			return servingSignatureEntry{s.Key, s.Method, servingTensorEntries(s.Inputs), servingTensorEntries(s.Outputs)}
		}),
	}
}

func graphSourceEntryOf(s models.GraphSource) graphSourceEntry {
	return graphSourceEntry{
		Inferred: s.Earliest != nil, Releases: each(s.Releases, func(r registry.Release) string { return r.Version }),
		After: optionalRelease(s.After).Version, Before: optionalRelease(s.Before).Version, Earliest: optionalRelease(s.Earliest).Version,
	}
}

func servingTensorEntries(tensors []graph.SignatureTensor) []servingTensorEntry {
	return each(tensors, func(t graph.SignatureTensor) servingTensorEntry {
		entry := servingTensorEntry{Key: t.Key, Tensors: orEmpty(t.Names)}
		if t.Type != 0 {
			entry.DType = t.Type.String()
		}
		if t.Shape.IsSet() {
			entry.Shape = t.Shape.String()
		}
		return entry
	})
}
