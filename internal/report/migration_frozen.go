package report

import (
	"strings"

	"github.com/opcompat/opcompat/migrate"
)

type frozenEntry struct {
	Inputs      []servingTensorEntry `json:"inputs"`
	Outputs     []servingTensorEntry `json:"outputs"`
	Initializer string               `json:"initializer,omitempty"`
}

func frozenEntryOf(f *migrate.Frozen) *frozenEntry {
	if f == nil {
		return nil
	}
	return &frozenEntry{servingTensorEntries(f.Inputs), servingTensorEntries(f.Outputs), f.Initializer}
}

func writeFrozen(b *lineBuilder, f *migrate.Frozen) {
	if f == nil {
		return
	}
	for _, t := range f.Inputs {
		b.linef("input    %s", strings.TrimPrefix(tensorText(t), ": "))
	}
	for _, t := range f.Outputs {
		b.linef("output   %s", strings.TrimPrefix(tensorText(t), ": "))
	}
	if f.Initializer != "" {
		b.linef("Run the node %s once, before any output. It fills the tables.", f.Initializer)
	}
}

func servedEntries(served migrate.Served) (entries []servingSignatureEntry) {
	for _, s := range served {
		entries = append(entries, servingSignatureEntry{s.Key, s.Method, servingTensorEntries(s.Inputs), servingTensorEntries(s.Outputs)})
	}
	return entries
}

func writeServed(b *lineBuilder, served migrate.Served) {
	for _, s := range served {
		b.linef("signature  %s", s.Key)
		for _, t := range s.Inputs {
			b.linef("  input    %s", tensorText(t))
		}
		for _, t := range s.Outputs {
			b.linef("  output   %s", tensorText(t))
		}
	}
}
