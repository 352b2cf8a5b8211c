package tfrun

import (
	"encoding/binary"
	"encoding/json"

	"github.com/opcompat/opcompat/registry"
)

// Tensor is a value with its numbers widened to 64 bits. Its elements are in
// one of the three lists, in row-major order.
type Tensor struct {
	Type  registry.DataType `json:"dtype"`
	Shape []int64           `json:"shape"`
	// Floats has two for each complex number.
	Floats Numbers[float64] `json:"floats,omitempty"`
	// Ints also holds bools and quantized values.
	Ints    Numbers[int64] `json:"ints,omitempty"`
	Strings [][]byte       `json:"strings,omitempty"`
}

// Numbers travel as little-endian bytes, as JSON has no NaN.
type Numbers[T float64 | int64] []T

// MarshalJSON writes the bytes in base64.
func (n Numbers[T]) MarshalJSON() ([]byte, error) {
	data, err := binary.Append(nil, binary.LittleEndian, []T(n))
	if err != nil {
		return nil, err
	}
	return json.Marshal(data)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (n *Numbers[T]) UnmarshalJSON(text []byte) error {
	var data []byte
	if err := json.Unmarshal(text, &data); err != nil {
		return err
	}
	*n = make([]T, len(data)/8)
	_, err := binary.Decode(data, binary.LittleEndian, []T(*n))
	return err
}
