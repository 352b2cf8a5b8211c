package tfrun

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/opcompat/opcompat/registry"
)

// MaxBytes is the most that one reply may hold.
const MaxBytes = 1 << 30

var errTooLarge = errors.New("what it returns is past the limit of 1 GiB")

// A message travels as a line of JSON, and then the numbers of each of its
// tensors as raw bytes. So no number is held twice, or as text.
type header struct {
	*Message
	Tensors []tensorHeader `json:"tensors,omitempty"`
}

type tensorHeader struct {
	Type  registry.DataType `json:"dtype"`
	Shape []int64           `json:"shape"`
	Width int               `json:"width,omitempty"`
	// Floats or Ints is the number of bytes that follow.
	Floats  int      `json:"floats,omitempty"`
	Ints    int      `json:"ints,omitempty"`
	Strings [][]byte `json:"strings,omitempty"`
}

// Write writes the message in the form that runner.py reads and writes.
func (m *Message) Write(w io.Writer) error {
	h := header{Message: m}
	for _, t := range m.Tensors {
		h.Tensors = append(h.Tensors, tensorHeader{t.Type, t.Shape, max(t.Floats.width, t.Ints.width), len(t.Floats.raw), len(t.Ints.raw), t.Strings})
	}
	out := bufio.NewWriter(w) // It keeps its first error.
	if err := json.NewEncoder(out).Encode(h); err != nil {
		return err
	}
	for _, t := range m.Tensors {
		_, _ = out.Write(t.Floats.raw)
		_, _ = out.Write(t.Ints.raw)
	}
	return out.Flush()
}

// ReadMessage decodes the line that starts a message, and reads the rest.
func ReadMessage(line []byte, rest *bufio.Reader) (*Message, error) {
	h := header{Message: new(Message)}
	if err := json.Unmarshal(line, &h); err != nil {
		return nil, fmt.Errorf("the runner's reply cannot be read: %w", err)
	}
	room := MaxBytes
	for _, t := range h.Tensors {
		if min(t.Floats, t.Ints) != 0 || t.Floats > 0 && !slices.Contains([]int{4, 8}, t.Width) || t.Ints > 0 && !slices.Contains([]int{1, 4, 8}, t.Width) {
			return nil, errors.New("the runner's reply cannot be read: a tensor has no known form")
		}
		if room -= t.Floats + t.Ints; room < 0 {
			return nil, errTooLarge
		}
	}
	for _, t := range h.Tensors {
		tensor, data := Tensor{Type: t.Type, Shape: t.Shape, Strings: t.Strings}, numbers{t.Width, make([]byte, t.Floats+t.Ints)}
		if _, err := io.ReadFull(rest, data.raw); err != nil {
			return nil, io.EOF
		}
		if t.Floats > 0 {
			tensor.Floats = Floats(data)
		} else {
			tensor.Ints = Ints(data)
		}
		h.Message.Tensors = append(h.Message.Tensors, tensor)
	}
	return h.Message, nil
}
