package registry_test

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/base/filekind"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// agreesWithLibrary requires the ops that the protobuf library alone finds.
func agreesWithLibrary(t *testing.T, content string, want *tfpb.OpList) {
	ops, _, err := registry.ReadVersions("ops", strings.NewReader(content), registry.ReadOptions{})
	if err != nil {
		return
	}
	if len(ops) != len(want.GetOp()) {
		t.Fatalf("got %d ops, want %d", len(ops), len(want.GetOp()))
	}
	for i, op := range ops {
		got := new(tfpb.OpDef)
		if wire, err := op.MarshalBinary(); err != nil || proto.Unmarshal(wire, got) != nil || !proto.Equal(got, want.GetOp()[i]) {
			t.Fatalf("got %v and %v, want %v", err, got, want.GetOp()[i])
		}
	}
}

// survivesWriting requires that what was read can be written and read again.
func survivesWriting(t *testing.T, r *registry.Registry, marshal func() ([]byte, error)) {
	data, err := marshal()
	if err != nil {
		t.Fatal(err)
	}
	back := mustRead(t, data, registry.ReadOptions{})
	if sameOps(t, back, r); string(back.Extra) != string(r.Extra) {
		t.Errorf("got the extra fields %q, want %q", back.Extra, r.Extra)
	}
}

func FuzzText(f *testing.F) {
	f.Add(newerText)
	for _, text := range spellings() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = "# text\n" + text
		r, err := read(text)
		if want := new(tfpb.OpList); prototext.Unmarshal([]byte(text), want) == nil {
			agreesWithLibrary(t, text, want)
		}
		if err == nil && filekind.IsText([]byte(text)) {
			survivesWriting(t, r, r.MarshalText)
		}
	})
}

func FuzzBinary(f *testing.F) {
	f.Add(binaryList(f, twoOps))
	f.Add(field(1, field(1, "A"), field(2, field(1, "x"), "\x18\x4d", field(50, "new"))) + field(9, "next"))
	f.Fuzz(func(t *testing.T, wire string) {
		wire = field(1, field(1, "A"), "\x88\x01\x01") + wire
		if want := new(tfpb.OpList); proto.Unmarshal([]byte(wire), want) == nil {
			agreesWithLibrary(t, wire, want)
		}
		if r, err := read(wire); err == nil {
			survivesWriting(t, r, r.MarshalBinary)
		}
	})
}

// FuzzRecover puts any text between two ops, which must both come through.
func FuzzRecover(f *testing.F) {
	for _, text := range []string{"Some prose.", "| op { |\n| name: 'B' |\n| } |", "op { name: 'B' summary: 'a\\\n\\_b' }", "\u00a0op <name:'B'>"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, between string) {
		r, err := recovered("op {\nname: 'First'\n}\n" + between + "\nop {\nname: 'Last'\n}\n")
		if err == nil && (r.Op("First") == nil || r.Op("Last") == nil) {
			t.Error("an op was lost")
		}
	})
}
