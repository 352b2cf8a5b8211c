package tflite_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	flatbuffers "github.com/google/flatbuffers/go"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/opcompat/opcompat/internal/lite/schema"
	"github.com/opcompat/opcompat/internal/lite/tflite"
)

func example(t testing.TB, name string) []byte {
	data, err := os.ReadFile("../../../testdata/lite/" + name + ".tflite")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func unpack(data []byte) *schema.ModelT { return schema.GetRootAsModel(data, 0).UnPack() }

func pack(table *schema.ModelT) []byte {
	b := flatbuffers.NewBuilder(0)
	schema.FinishModelBuffer(b, table.Pack(b))
	return b.FinishedBytes()
}

func read(t *testing.T, data []byte) *tflite.Model {
	t.Helper()
	m, err := tflite.Read("m", bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func write(t *testing.T, m *tflite.Model) []byte {
	t.Helper()
	var out bytes.Buffer
	encoded, err := m.Encode()
	if err == nil {
		err = encoded.Write(t.Context(), &out)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestWritingKeepsEveryField(t *testing.T) {
	for _, name := range []string{"dense-dynamic", "dense-int8"} {
		data := example(t, name)
		path := filepath.Join(t.TempDir(), "m")
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		m, err := tflite.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		written := write(t, m)
		if diff := cmp.Diff(unpack(data), unpack(written), cmpopts.EquateEmpty()); diff != "" || m.Close() != nil {
			t.Errorf("%s: %s", name, diff)
		}
		for i, b := range unpack(written).Buffers {
			if start := cap(written) - cap(b.Data); len(b.Data) > 0 && start%16 != 0 {
				t.Errorf("%s: buffer %d starts at %d", name, i, start)
			}
		}
	}
}

func TestLabelsMoveWithTheEndOfTheFile(t *testing.T) {
	m := read(t, example(t, "dense-dynamic"))
	m.Subgraphs[0].Tensors[0].Name += strings.Repeat("x", 1000)
	written := write(t, m)
	archive, err := zip.NewReader(bytes.NewReader(written), int64(len(written)))
	if err != nil {
		t.Fatal(err)
	}
	f, err := archive.Open("labels.txt")
	if err != nil {
		t.Fatal(err)
	}
	if text, _ := io.ReadAll(f); string(text) != "north\neast\nsouth\nwest\n" {
		t.Errorf("the labels are %q", text)
	}
	// The metadata library does not correct for offsets that count from the zip's own start.
	if directory := binary.LittleEndian.Uint32(written[len(written)-6:]); !bytes.HasPrefix(written[directory:], []byte("PK\x01\x02")) {
		t.Errorf("the directory is not at %d", directory)
	}
}

func TestWeightsByOffset(t *testing.T) {
	inline := example(t, "dense-int8")
	m := read(t, inline)
	m.ByOffset = true
	outside := write(t, m)
	if m = read(t, outside); !m.ByOffset || slices.ContainsFunc(unpack(outside).Buffers, func(b *schema.BufferT) bool { return len(b.Data) > 0 }) {
		t.Fatal("the weights are still inside")
	}
	if _, err := tflite.Read("m", bytes.NewReader(outside[:len(outside)-1])); err == nil {
		t.Error("a file that lacks its last byte was read")
	}
	m.ByOffset = false
	if diff := cmp.Diff(unpack(inline), unpack(write(t, m)), cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}

func TestUnknownFieldIsNotDropped(t *testing.T) {
	b := flatbuffers.NewBuilder(0)
	vector := func(table flatbuffers.UOffsetT) flatbuffers.UOffsetT {
		return b.CreateVectorOfTables([]flatbuffers.UOffsetT{table})
	}
	graphs := vector((&schema.SubGraphT{}).Pack(b))
	b.StartObject(41)
	schema.ModelAddVersion(b, 3)
	schema.ModelAddSubgraphs(b, graphs)
	b.PrependInt32Slot(40, 7, 0)
	schema.FinishModelBuffer(b, b.EndObject())
	if _, err := read(t, b.FinishedBytes()).Encode(); err == nil || !strings.Contains(err.Error(), "field 40 of Model") {
		t.Errorf("got %v", err)
	}
}

func TestDamageIsNamed(t *testing.T) {
	for want, damage := range map[string]func(*schema.ModelT){
		"schema version is 2":   func(m *schema.ModelT) { m.Version = 2 },
		"no subgraph":           func(m *schema.ModelT) { m.Subgraphs = nil },
		"is in buffer 99":       func(m *schema.ModelT) { m.Subgraphs[0].Tensors[1].Buffer = 99 },
		"tensor 99 is used":     func(m *schema.ModelT) { m.Subgraphs[0].Operators[0].Inputs[0] = 99 },
		"tensor -1 is used":     func(m *schema.ModelT) { m.Subgraphs[0].Outputs[0] = -1 },
		"has code 99":           func(m *schema.ModelT) { m.Subgraphs[0].Operators[0].OpcodeIndex = 99 },
		"names a tensor":        func(m *schema.ModelT) { m.SignatureDefs[0].Inputs[0].TensorIndex = 99 },
		"and its buffer has 1":  func(m *schema.ModelT) { m.Buffers[m.Subgraphs[0].Tensors[1].Buffer].Data = []byte{0} },
		"bytes from byte 99999": func(m *schema.ModelT) { m.Buffers[1] = &schema.BufferT{Offset: 99999, Size: 1} },
	} {
		table := unpack(example(t, "dense-int8"))
		damage(table)
		if _, err := tflite.Read("m", bytes.NewReader(pack(table))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestEveryCutIsRefused(t *testing.T) {
	data := example(t, "dense-int8")
	for size := range len(data) - 4 { // The last bytes are padding.
		if _, err := tflite.Read("m", bytes.NewReader(data[:size])); err == nil {
			t.Fatalf("the first %d of %d bytes were read as a model", size, len(data))
		}
	}
}

func TestSharedTablesCannotFillTheMemory(t *testing.T) {
	b := flatbuffers.NewBuilder(0)
	many := func(table flatbuffers.UOffsetT) flatbuffers.UOffsetT {
		return b.CreateVectorOfTables(slices.Repeat([]flatbuffers.UOffsetT{table}, 50000))
	}
	tensors := many((&schema.TensorT{}).Pack(b))
	schema.SubGraphStart(b)
	schema.SubGraphAddTensors(b, tensors)
	graphs := many(schema.SubGraphEnd(b))
	schema.ModelStart(b)
	schema.ModelAddSubgraphs(b, graphs)
	schema.FinishModelBuffer(b, schema.ModelEnd(b))
	if _, err := tflite.Read("m", bytes.NewReader(b.FinishedBytes())); err == nil || !strings.Contains(err.Error(), "refer to each other") {
		t.Errorf("got %v", err)
	}
}

// FuzzRead holds that what is read can be written, and read again.
func FuzzRead(f *testing.F) {
	f.Add(example(f, "dense-dynamic"))
	f.Add(example(f, "dense-int8"))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := tflite.Read("m", bytes.NewReader(data))
		if err != nil {
			return
		}
		m.Signatures()
		var out bytes.Buffer
		if encoded, err := m.Encode(); err == nil && encoded.Write(t.Context(), &out) == nil {
			read(t, out.Bytes())
		}
	})
}
