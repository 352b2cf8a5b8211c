package registry

import (
	"errors"
	"io"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat/internal/inputerr"
)

// opField is the number of OpList.op.
const opField = 1

// parseBinary decodes one op at a time, so that an error can say where it is.
func parseBinary(data []byte) (*opList, error) {
	list := new(opList)
	var decoder Decoder
	for offset := 0; offset < len(data); {
		number, kind, size := protowire.ConsumeField(data[offset:])
		if size < 0 {
			if errors.Is(protowire.ParseError(size), io.ErrUnexpectedEOF) && (len(list.ops) > 0 || data[0] == '\n') {
				return nil, inputerr.At("", 0, "the file is truncated: it ends inside the op at byte %d", offset).
					Try("Copy or download the file again.")
			}
			return nil, undecodable(offset)
		}
		field := data[offset : offset+size]
		if number == opField {
			op, err := decoder.decode(payload(field))
			if kind != protowire.BytesType || err != nil {
				return nil, undecodable(offset)
			}
			list.ops = append(list.ops, op)
		} else {
			list.extra = append(list.extra, field...)
		}
		offset += size
	}
	return list, nil
}

func undecodable(offset int) error {
	return inputerr.At("", 0, "not an op registry, or a damaged one: the data at byte %d is no OpDef", offset).
		Try("Pass an OpList, as text or binary. A binary file that was copied as text must be copied again.")
}
