package report

import (
	"io"
	"time"

	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/registry"
)

// seriesRelease is a release in JSON.
type seriesRelease struct {
	Name            string `json:"name,omitempty"`
	Version         string `json:"version,omitempty"`
	Origin          string `json:"origin"`
	GraphDefVersion int    `json:"graph_def_version,omitempty"`
	BuiltIn         bool   `json:"built_in"`
	Approximate     bool   `json:"approximate"`
	Requested       string `json:"requested,omitempty"`
}

func seriesReleaseOf(r registry.Release) seriesRelease {
	return seriesRelease{r.Name, r.Version, r.Origin, r.GraphDefVersion, r.BuiltIn, r.Approximate, r.Requested}
}

func optionalRelease(r *registry.Release) seriesRelease {
	if r == nil {
		return seriesRelease{}
	}
	return seriesReleaseOf(*r)
}

// name returns what names the release on a command line.
func (r seriesRelease) name() string {
	if r.Name == "" {
		return r.Origin
	}
	return r.Name + "@" + r.Version
}

type snapshotEntry struct {
	seriesRelease
	Ops       int       `json:"ops"`
	DataTypes []string  `json:"data_types,omitempty"`
	Added     time.Time `json:"added,omitzero"`
	Digest    string    `json:"digest,omitempty"`

	Kernels      int    `json:"kernels,omitempty"`
	KernelDigest string `json:"kernel_digest,omitempty"`
}

func snapshotEntryOf(s registries.Snapshot) snapshotEntry {
	return snapshotEntry{seriesReleaseOf(s.Release), s.Ops, each(s.DataTypes, registry.DataType.String), s.Added, s.Digest, s.KernelCount, s.KernelDigest}
}

// SnapshotListJSON writes a list of snapshots.
func SnapshotListJSON(w io.Writer, list []registries.Snapshot) error {
	return JSON(w, struct {
		Schema    int             `json:"schema"`
		Snapshots []snapshotEntry `json:"snapshots"`
	}{schema, each(list, snapshotEntryOf)})
}

// SnapshotJSON writes one snapshot, and what was done with it, if anything.
func SnapshotJSON(w io.Writer, outcome string, s registries.Snapshot) error {
	return JSON(w, struct {
		Schema   int           `json:"schema"`
		Outcome  string        `json:"outcome,omitempty"`
		Snapshot snapshotEntry `json:"snapshot"`
	}{schema, outcome, snapshotEntryOf(s)})
}

// GitImportJSON writes what became of each tag.
func GitImportJSON(w io.Writer, tags []registries.ImportedTag) error {
	type tagEntry struct {
		Tag      string        `json:"tag"`
		Outcome  string        `json:"outcome"`
		Reason   string        `json:"reason,omitempty"`
		Snapshot snapshotEntry `json:"snapshot,omitzero"`
	}
	entries := make([]tagEntry, len(tags))
	for i, t := range tags {
		switch {
		case t.Err != nil:
			entries[i] = tagEntry{Tag: t.Tag, Outcome: "failed", Reason: t.Err.Error()}
		case t.Skipped != "":
			entries[i] = tagEntry{Tag: t.Tag, Outcome: "skipped", Reason: t.Skipped}
		default:
			entries[i] = tagEntry{Tag: t.Tag, Outcome: string(t.Stored.Outcome), Snapshot: snapshotEntryOf(t.Stored.Snapshot)}
		}
	}
	return JSON(w, struct {
		Schema int        `json:"schema"`
		Tags   []tagEntry `json:"tags"`
	}{schema, entries})
}
