package report

import (
	"encoding/json"
	"io"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/job/models"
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
}

type releaseVerdictEntry struct {
	seriesRelease
	Loads  bool `json:"loads"`
	Errors int  `json:"errors"`
	// Blockers is given for the nearest releases only.
	Blockers []graphFindingEntry `json:"blockers,omitempty"`
	Runs     bool                `json:"runs"`
	RunsOn   models.Machine      `json:"runs_on"`
	// RunBlockers is given for every release that loads the model.
	RunBlockers []graphFindingEntry `json:"run_blockers,omitempty"`
}

// tensorEntry has null for a dtype or a rank that is not known.
type tensorEntry struct {
	Name   string   `json:"name"`
	DType  *string  `json:"dtype"`
	Shape  []int64  `json:"shape"`
	Values []string `json:"values,omitempty"`
}

type inspectionDocument struct {
	Schema   int                   `json:"schema"`
	Path     string                `json:"path"`
	Kind     graph.Kind            `json:"kind"`
	Encoding graph.Encoding        `json:"encoding"`
	Graphs   []inspectedGraphEntry `json:"graphs"`
	Ops      []opUseEntry          `json:"ops"`
	Releases []releaseVerdictEntry `json:"releases"`
	NotKnown []string              `json:"not_known"`
	Tensors  []tensorEntry         `json:"tensors,omitempty"`
}

// InspectionJSON writes which releases run a model, and what it is.
func InspectionJSON(w io.Writer, in *models.Inspection) error {
	return JSON(w, inspectionDocumentOf(in))
}

// InspectionLine is InspectionJSON on one line, for one of many models. A fault
// is written in place of the inspection.
func InspectionLine(w io.Writer, path string, in *models.Inspection, fault error) error {
	if fault == nil {
		return json.NewEncoder(w).Encode(inspectionDocumentOf(in))
	}
	return json.NewEncoder(w).Encode(struct {
		Schema int    `json:"schema"`
		Path   string `json:"path"`
		Error  string `json:"error"`
	}{schema, path, fault.Error()})
}

func inspectionDocumentOf(in *models.Inspection) inspectionDocument {
	document := inspectionDocument{
		Schema: schema, Path: in.Path, Kind: in.Kind, Encoding: in.Encoding, Ops: []opUseEntry{},
		NotKnown: unknownReleases(in.Releases), Tensors: tensorEntries(in.Tensors),
	}
	for _, g := range in.Graphs {
		document.Graphs = append(document.Graphs, inspectedGraphEntryOf(g))
	}
	for _, use := range in.Ops {
		document.Ops = append(document.Ops, opUseEntry{use.Op, use.Count, use.Deprecation != nil, use.Custom, use.Package})
	}
	for _, r := range in.Releases {
		entry := releaseVerdictEntry{seriesRelease: seriesReleaseOf(r.Release), Loads: r.Loads(), Errors: len(r.Errors), Runs: r.Runs, RunsOn: r.RunsOn}
		if r.Nearest {
			entry.Blockers = graphFindingEntries(r.Errors)
		}
		if r.Loads() {
			entry.RunBlockers = graphFindingEntries(r.RunErrors)
		}
		document.Releases = append(document.Releases, entry)
	}
	return document
}

func tensorEntries(tensors []models.InspectedTensor) (entries []tensorEntry) {
	for _, t := range tensors {
		entry := tensorEntry{Name: t.Name, Shape: t.Shape, Values: t.Values}
		if t.DType != 0 {
			entry.DType = new(t.DType.String())
		}
		entries = append(entries, entry)
	}
	return entries
}

func inspectedGraphEntryOf(g models.InspectedGraph) inspectedGraphEntry {
	entry := inspectedGraphEntry{
		Producer: g.Producer, MinConsumer: g.MinConsumer, BadConsumers: append([]int{}, g.BadConsumers...),
		Source: graphSourceEntryOf(g.Source), TensorFlowVersion: g.TensorFlowVersion, Nodes: g.Nodes, Functions: g.Functions,
		Tags: append([]string{}, g.Tags...), Signatures: []servingSignatureEntry{},
		LikelyInputs: tensorEntries(g.Inputs), LikelyOutputs: tensorEntries(g.Outputs),
	}
	for _, s := range g.Signatures {
		entry.Signatures = append(entry.Signatures, servingSignatureEntry{s.Key, s.Method, servingTensorEntries(s.Inputs), servingTensorEntries(s.Outputs)})
	}
	return entry
}

func graphSourceEntryOf(s models.GraphSource) graphSourceEntry {
	entry := graphSourceEntry{Releases: []string{}}
	for _, r := range s.Releases {
		entry.Releases = append(entry.Releases, r.Version)
	}
	if s.After != nil {
		entry.After = s.After.Version
	}
	if s.Before != nil {
		entry.Before = s.Before.Version
	}
	if s.Earliest != nil {
		entry.Inferred, entry.Earliest = true, s.Earliest.Version
	}
	return entry
}

func servingTensorEntries(tensors []graph.SignatureTensor) []servingTensorEntry {
	entries := make([]servingTensorEntry, len(tensors))
	for i, t := range tensors {
		entries[i] = servingTensorEntry{Key: t.Key, Tensors: append([]string{}, t.Names...)}
		if t.Type != 0 {
			entries[i].DType = t.Type.String()
		}
		if t.Shape.IsSet() {
			entries[i].Shape = t.Shape.String()
		}
	}
	return entries
}
