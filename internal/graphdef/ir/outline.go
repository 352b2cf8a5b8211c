package ir

import (
	"encoding/binary"
	"strings"

	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// AppendOutline appends a key that is equal for nodes which no definition of
// their op can tell apart. It leaves out floats, shapes, the elements of tensors
// and the free attrs, in which the nodes of a large graph mostly differ.
func AppendOutline(key []byte, n *Node) []byte {
	key = binary.AppendUvarint(append(append(key, n.Op...), 0), uint64(n.DataInputs()))
	for _, a := range n.Attrs {
		if strings.HasPrefix(a.Name, "_") {
			continue
		}
		key = append(append(key, a.Name...), 0)
		switch v := attrvalue.Outline(a.Value).GetValue().(type) {
		case *tfpb.AttrValue_Type:
			key = binary.AppendUvarint(append(key, 'y'), uint64(v.Type))
		case *tfpb.AttrValue_I:
			key = binary.AppendVarint(append(key, 'i'), v.I)
		case *tfpb.AttrValue_B:
			key = append(key, 'b')
		case *tfpb.AttrValue_F:
			key = append(key, 'f')
		case *tfpb.AttrValue_Shape:
			key = append(key, 'h')
		case *tfpb.AttrValue_Tensor:
			key = binary.AppendUvarint(append(key, 't'), uint64(v.Tensor.GetDtype()))
		case *tfpb.AttrValue_S:
			key = append(binary.AppendUvarint(append(key, 's'), uint64(len(v.S))), v.S...)
		default:
			wire := a.Value.Encode()
			key = append(binary.AppendUvarint(append(key, 'o'), uint64(len(wire))), wire...)
		}
	}
	return key
}
