package graph

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/registry"
)

// scramble returns another encoding of a message, at every depth: its fields
// are shuffled, and some messages that are not repeated come in two pieces.
// Fields of one number keep their order, as a list depends on it.
func scramble(random *rand.Rand, message protoreflect.MessageDescriptor, wire []byte) [][]byte {
	var order []protowire.Number
	queues := map[protowire.Number][][]byte{}
	for len(wire) > 0 {
		number, kind, size := protowire.ConsumeField(wire)
		pieces := [][]byte{wire[:size]}
		if field := message.Fields().ByNumber(number); field != nil && field.Message() != nil && kind == protowire.BytesType {
			value, _ := protowire.ConsumeBytes(wire[protowire.SizeTag(number):])
			inner := scramble(random, field.Message(), value)
			piece := func(fields [][]byte) []byte {
				return protowire.AppendBytes(protowire.AppendTag(nil, number, kind), slices.Concat(fields...))
			}
			if cut := random.IntN(len(inner) + 1); field.Cardinality() != protoreflect.Repeated && random.IntN(2) == 0 {
				pieces = [][]byte{piece(inner[:cut]), piece(inner[cut:])}
			} else {
				pieces = [][]byte{piece(inner)}
			}
		}
		for _, piece := range pieces {
			order, queues[number] = append(order, number), append(queues[number], piece)
		}
		wire = wire[size:]
	}
	random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	fields := make([][]byte, len(order))
	for i, number := range order {
		fields[i], queues[number] = queues[number][0], queues[number][1:]
	}
	return fields
}

func TestOrderAndPiecesOfFieldsDoNotMatter(t *testing.T) {
	var targets []*registry.Registry
	for _, version := range []string{"1.10.0", "2.19.1"} {
		target, err := history.Load(version)
		if err != nil {
			t.Fatal(err)
		}
		targets = append(targets, target)
	}
	eachRealModel(t, func(t *testing.T, m *Model, wire []byte) {
		want, got := newMessage(m.Kind), newMessage(m.Kind)
		random := rand.New(rand.NewPCG(1, uint64(len(wire))))
		scrambled := slices.Concat(scramble(random, want.ProtoReflect().Descriptor(), wire)...)
		if proto.Unmarshal(wire, want) != nil || proto.Unmarshal(scrambled, got) != nil || !proto.Equal(got, want) {
			t.Fatal("scrambling changed the message")
		}
		other, err := Read(m.Path, bytes.NewReader(scrambled))
		if err != nil {
			t.Fatal(err)
		}
		if other.Kind != m.Kind {
			t.Fatalf("read as %s, want %s", other.Kind, m.Kind)
		}
		other.Checkpoint, other.folder = m.Checkpoint, m.folder
		if diff := cmp.Diff(ValidateEach(m, targets, ValidateOptions{}), ValidateEach(other, targets, ValidateOptions{})); diff != "" {
			t.Errorf("other findings:\n%.2000s", diff)
		}
		for i, g := range m.Graphs {
			if diff := cmp.Diff(signatureNames(g), signatureNames(other.Graphs[i])); diff != "" {
				t.Errorf("other signatures:\n%.2000s", diff)
			}
		}
		for _, g := range other.Graphs {
			for _, b := range g.Bodies() {
				for i, n := range b.Nodes {
					b.Nodes[i] = new(*n)
				}
			}
		}
		if proto.Unmarshal(written(t, other), got) != nil || !proto.Equal(got, want) {
			t.Error("encoding every node anew changed the model")
		}
	})
}

func signatureNames(g *Graph) (names []string) {
	if g.Meta == nil {
		return nil
	}
	for _, s := range g.Meta.Signatures {
		names = append(names, s.Key, s.Method)
		for _, t := range slices.Concat(s.Inputs, s.Outputs) {
			names = append(append(names, t.Key), t.Names...)
		}
	}
	return names
}
