package registry_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// twoOps is a registry as TensorFlow prints it.
const twoOps = `op {
  name: "Blend"
  input_arg {
    name: "images"
    type_attr: "T"
    number_attr: "N"
  }
  output_arg {
    name: "mix"
    type_attr: "T"
  }
  attr {
    name: "T"
    type: "type"
    allowed_values {
      list {
        type: DT_FLOAT
        type: DT_HALF
      }
    }
  }
  attr {
    name: "N"
    type: "int"
    has_minimum: true
    minimum: 2
  }
  attr {
    name: "mode"
    type: "string"
    default_value {
      s: "a{b#c"
    }
  }
  summary: "Blends images."
  is_commutative: true
}
op {
  name: "Tint"
  attr {
    name: "shift"
    type: "float"
    default_value {
      f: -0.5
    }
  }
  description: "Tints by a shift."
  deprecation {
    version: 16
    explanation: "Use Blend"
  }
}
`

func read(text string) (*registry.Registry, error) {
	return registry.Read("ops", strings.NewReader(text), registry.ReadOptions{})
}

func mustRead(t testing.TB, data []byte, options registry.ReadOptions) *registry.Registry {
	t.Helper()
	r, err := registry.Read("ops", bytes.NewReader(data), options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func parse(t testing.TB, text string) *registry.Registry {
	t.Helper()
	return mustRead(t, []byte(text), registry.ReadOptions{})
}

func sameOps(t testing.TB, got, want *registry.Registry) {
	t.Helper()
	if len(got.Ops()) != len(want.Ops()) {
		t.Fatalf("got %d ops, want %d", len(got.Ops()), len(want.Ops()))
	}
	for i, op := range got.Ops() {
		if !op.Equal(want.Ops()[i]) {
			t.Errorf("op %s differs", op.Name)
		}
	}
}

func withoutDocs(r *registry.Registry) *registry.Registry {
	var ops []*registry.Op
	for _, op := range r.Ops() {
		ops = append(ops, op.WithoutDocs())
	}
	return registry.New(r.Release, ops)
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %.300v, want one with %q", err, part)
		}
	}
}

// toBinary encodes text with the protobuf library alone.
func toBinary(t testing.TB, text string, m proto.Message) string {
	t.Helper()
	if err := prototext.Unmarshal([]byte(text), m); err != nil {
		t.Fatal(err)
	}
	wire, err := proto.Marshal(m)
	if err != nil {
		t.Fatal(err)
	}
	return string(wire)
}

func binaryList(t testing.TB, text string) string { return toBinary(t, text, new(tfpb.OpList)) }

// field returns a length-delimited field.
func field(number protowire.Number, content ...string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), strings.Join(content, "")))
}

func value(t testing.TB, text string) registry.Value {
	t.Helper()
	v, err := registry.DecodeValue([]byte(toBinary(t, text, new(tfpb.AttrValue))))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func gzipped(text string) string {
	var b strings.Builder
	w, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return b.String()
}

// tfcheck returns what TensorFlow's own checker prints for text registries,
// and its exit code. It skips the test where the checker is not on the path.
func tfcheck(t *testing.T, registries ...string) (string, int) {
	t.Helper()
	if _, err := exec.LookPath("tfcheck"); err != nil {
		t.Skip("skipped: needs tfcheck on the path")
	}
	var paths []string
	for _, text := range registries {
		paths = append(paths, filepath.Join(t.TempDir(), "ops.pbtxt"))
		if err := os.WriteFile(paths[len(paths)-1], []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.Command("tfcheck", paths...)
	out, err := cmd.Output()
	if err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}
