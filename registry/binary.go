package registry

import (
	"errors"
	"io"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat/internal/base/inputerr"
)

// opField is the number of OpList.op.
const opField = 1

// parseBinary decodes one op at a time, so that an error can say where it is.
func parseBinary(data []byte) (*opList, error) {
	list := new(opList)
	decoder := Decoder{builder: builder{list: list}}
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
		if err := list.addField(&decoder, number, kind, field); errors.As(err, new(*inputerr.Error)) {
			return nil, err
		} else if err != nil {
			return nil, undecodable(offset)
		}
		offset += size
	}
	return list, nil
}

func (l *opList) addField(decoder *Decoder, number protowire.Number, kind protowire.Type, field []byte) error {
	switch {
	case number != opField && Extra(field).Fields()[0].NameOnly:
		return errReservedField
	case number != opField:
		l.extra = append(l.extra, field...)
		return l.spendOnUnknown(0, len(field))
	case kind != protowire.BytesType:
		return errors.New("the op is no message")
	}
	op, err := decoder.decode(payload(field))
	if err != nil {
		return err
	}
	return l.add(op)
}

func undecodable(offset int) error {
	return inputerr.At("", 0, "not an op registry, or a damaged one: the data at byte %d is no OpDef", offset).
		Try("Pass an OpList, as text or binary. A binary file that was copied as text must be copied again.")
}
