package report

import (
	"io"

	"github.com/opcompat/opcompat"
	"github.com/opcompat/opcompat/graph"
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
}

type releaseVerdictEntry struct {
	seriesRelease
	Loads  bool `json:"loads"`
	Errors int  `json:"errors"`
	// Blockers is given for the nearest releases only.
	Blockers []graphFindingEntry `json:"blockers,omitempty"`
}

// InspectionJSON writes what a model is and which releases load it.
func InspectionJSON(w io.Writer, in *opcompat.Inspection) error {
	document := struct {
		Schema   int                   `json:"schema"`
		Path     string                `json:"path"`
		Kind     graph.Kind            `json:"kind"`
		Encoding graph.Encoding        `json:"encoding"`
		Graphs   []inspectedGraphEntry `json:"graphs"`
		Ops      []opUseEntry          `json:"ops"`
		Releases []releaseVerdictEntry `json:"releases"`
		NotKnown []string              `json:"not_known"`
	}{Schema: schema, Path: in.Path, Kind: in.Kind, Encoding: in.Encoding, Ops: []opUseEntry{}, NotKnown: unknownReleases(in.Releases)}
	for _, g := range in.Graphs {
		document.Graphs = append(document.Graphs, inspectedGraphEntryOf(g))
	}
	for _, use := range in.Ops {
		document.Ops = append(document.Ops, opUseEntry{use.Op, use.Count, use.Deprecation != nil, use.Custom})
	}
	for _, r := range in.Releases {
		entry := releaseVerdictEntry{seriesRelease: seriesReleaseOf(r.Release), Loads: r.Loads(), Errors: len(r.Errors)}
		if r.Nearest {
			entry.Blockers = graphFindingEntries(r.Errors)
		}
		document.Releases = append(document.Releases, entry)
	}
	return JSON(w, document)
}

func inspectedGraphEntryOf(g opcompat.InspectedGraph) inspectedGraphEntry {
	entry := inspectedGraphEntry{
		Producer: g.Producer, MinConsumer: g.MinConsumer, BadConsumers: append([]int{}, g.BadConsumers...),
		Source: graphSourceEntryOf(g.Source), TensorFlowVersion: g.TensorFlowVersion, Nodes: g.Nodes, Functions: g.Functions,
		Tags: append([]string{}, g.Tags...), Signatures: []servingSignatureEntry{},
	}
	for _, s := range g.Signatures {
		entry.Signatures = append(entry.Signatures, servingSignatureEntry{s.Key, s.Method, servingTensorEntries(s.Inputs), servingTensorEntries(s.Outputs)})
	}
	return entry
}

func graphSourceEntryOf(s opcompat.GraphSource) graphSourceEntry {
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
