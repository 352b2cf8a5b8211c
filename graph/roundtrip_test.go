package graph

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/testkit/sharedtest"
)

// eachRealModel runs test on every model file of the shared data.
func eachRealModel(t *testing.T, test func(t *testing.T, m *Model, wire []byte)) {
	count := 0
	for _, folder := range []string{"graphs", "models"} {
		root := sharedtest.Path(t, folder)
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !slices.Contains([]string{".pb", ".pbtxt", ".meta"}, filepath.Ext(path)) || filepath.Base(path) == "fingerprint.pb" {
				return err
			}
			count++
			t.Run(path[len(root)+1:], func(t *testing.T) {
				m, err := Open(path)
				if err != nil {
					t.Fatal(err)
				}
				defer func() { _ = m.Close() }()
				wire, err := os.ReadFile(path)
				if err == nil && m.Encoding == Text {
					wire, err = parseText(newMessage(m.Kind), wire, 0)
				}
				if err != nil {
					t.Fatal(err)
				}
				test(t, m, wire)
			})
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if count < 100 {
		t.Errorf("found only %d models", count)
	}
}

// written returns the model as Write gives it, turned into binary.
func written(t *testing.T, m *Model) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := m.Write(t.Context(), &out, m.Encoding); err != nil {
		t.Fatal(err)
	}
	if m.Encoding == Binary {
		return out.Bytes()
	}
	wire, err := parseText(newMessage(m.Kind), out.Bytes(), 0)
	if err != nil {
		t.Fatal(err)
	}
	return wire
}

func TestRealModelsSurviveReadAndWrite(t *testing.T) {
	eachRealModel(t, func(t *testing.T, m *Model, wire []byte) {
		if !bytes.Equal(written(t, m), wire) {
			t.Error("the model was not written back as it was read")
		}
	})
}

func TestRealModelsSurviveEncodingEveryNode(t *testing.T) {
	eachRealModel(t, func(t *testing.T, m *Model, wire []byte) {
		for _, g := range m.Graphs {
			for _, b := range g.Bodies() {
				for i, n := range b.Nodes {
					b.Nodes[i] = new(*n)
				}
			}
		}
		got, want := newMessage(m.Kind), newMessage(m.Kind)
		if proto.Unmarshal(written(t, m), got) != nil || proto.Unmarshal(wire, want) != nil || !proto.Equal(got, want) {
			t.Error("the model changed")
		}
	})
}
