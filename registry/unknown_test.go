package registry_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat/registry"
)

const newerText = `op {
  name: "A"
  input_arg {
    name: "x"
    type: DT_FLOAT2
    layout { major: 1 tags: "a" tags: "b" }
  }
  attr {
    name: "T"
    type: "type"
    allowed_values {
      list {
        type: DT_FLOAT2
        type: DT_HALF
      }
    }
  }
  is_pure: true
}
producer_name: "next"
`

func TestUnknownNamesAreKeptAsText(t *testing.T) {
	r := parse(t, newerText)
	op := r.Op("A")
	want := []registry.UnknownField{
		{Text: "is_pure: true", NameOnly: true},
		{Member: "x", Text: `layout { major: 1 tags: "a" tags: "b" }`, NameOnly: true},
	}
	if diff := cmp.Diff(want, op.UnknownFields()); diff != "" {
		t.Error(diff)
	}
	if dtype := op.Inputs[0].Type; dtype.String() != "float2" || dtype.Known() || !dtype.NameOnly() {
		t.Errorf("got the dtype %v", dtype)
	}
	if len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "DT_FLOAT2, field layout, field is_pure, field producer_name") {
		t.Errorf("got the warnings %q", r.Warnings)
	}
	if text, err := r.MarshalText(); err != nil || string(text) != newerText {
		t.Errorf("got %v and the text\n%s", err, text)
	}
	_, err := r.MarshalBinary()
	wantError(t, err, "is_pure: true is not known to opcompat and has no number")
	_, err = parse(t, `op { name: "A" input_arg { name: "x" type: DT_FLOAT2 } }`).MarshalBinary()
	wantError(t, err, "DT_FLOAT2 is not known")
	_, err = parse(t, `op { name: "A" } producer_name: "next"`).MarshalBinary()
	wantError(t, err, "producer_name")
}

func TestUnknownNamesAreComparedAsTheyStand(t *testing.T) {
	op := parse(t, newerText).Op("A")
	for _, c := range []struct {
		old, new string
		equal    bool
	}{
		{`layout { major: 1 tags: "a" tags: "b" }`, "layout: <\n major:1, # note\n tags: ['a', \"\\142\"] >", true},
		{"major: 1", "major: 2", false},
		{"is_pure: true", "is_pure: false", false},
		{"is_pure: true", "", false},
		{"DT_FLOAT2", "DT_FLOAT3", false},
	} {
		other := parse(t, strings.ReplaceAll(newerText, c.old, c.new)).Op("A")
		if op.Equal(other) != c.equal || op.WithoutDocs().Equal(other.WithoutDocs()) != c.equal {
			t.Errorf("%s to %s: want equal to be %v", c.old, c.new, c.equal)
		}
	}
}

func TestUnknownNumbersAreKeptAsBytes(t *testing.T) {
	const dtype77, field99is1 = "\x18\x4d", "\x98\x06\x01"
	wire := field(1, field(1, "A"), field(2, field(1, "x"), dtype77, field(50, "new")), field(5, "Docs."), field99is1) + field(9, "next")
	r := parse(t, wire)
	op := r.Op("A")
	want := []registry.UnknownField{{Text: "99: 1"}, {Member: "x", Text: `50: "new"`}}
	for _, op := range []*registry.Op{op, op.WithoutDocs()} {
		if diff := cmp.Diff(want, op.UnknownFields()); diff != "" {
			t.Error(diff)
		}
	}
	if dtype := op.Inputs[0].Type; dtype.String() != "dtype(77)" || dtype.NameOnly() {
		t.Errorf("got the dtype %v", dtype)
	}
	if back, err := r.MarshalBinary(); err != nil || string(back) != wire {
		t.Errorf("got %v and the bytes %q", err, back)
	}
	_, err := r.MarshalText()
	wantError(t, err, "has no name, so text cannot hold it")
	numbered := parse(t, field(1, field(1, "A"), field(2, field(1, "x"), dtype77)))
	text, err := numbered.MarshalText()
	if err != nil {
		t.Fatal(err)
	}
	sameOps(t, parse(t, string(text)), numbered)
}

func TestBinaryCannotPoseAsText(t *testing.T) {
	text := field(protowire.MaxValidNumber, `} op { name: "Smuggled"`)
	for _, wire := range []string{field(1, field(1, "A"), text), field(1, field(1, "A")) + text} {
		_, err := read(wire)
		wantError(t, err, "is no OpDef")
	}
}
