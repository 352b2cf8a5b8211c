package filekind

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// ofBinary tells TensorFlow's messages apart by the shape of their first
// fields. OpList, GraphDef and MetaGraphDef all start with a message in
// field 1, so the answer lies one level down.
func ofBinary(head []byte) Kind {
	top := fields(head)
	if len(top) == 0 {
		return Unknown
	}
	first := top[0]
	inner := fields(first.value)
	switch {
	case first.is(1, protowire.VarintType):
		if len(top) > 1 && top[1].is(2, protowire.BytesType) && holdsMetaGraph(top[1].value) {
			return SavedModel
		}
		// ModelProto.graph, after ir_version and a few short strings.
		if slices.ContainsFunc(top, func(f field) bool { return f.is(7, protowire.BytesType) }) {
			return ONNX
		}
	case first.is(1, protowire.BytesType):
		return ofLeadingMessages(top)
	case first.is(2, protowire.BytesType) && len(inner) > 0:
		// A SavedModel without its schema version, a MetaGraph without its
		// meta_info_def, or a GraphDef with nothing but functions.
		switch {
		case holdsNodes(first):
			return MetaGraph
		case slices.ContainsFunc(inner, holdsNodes), ofFirstMessage(fields(inner[0].value)) == MetaGraph:
			return SavedModel
		}
		return GraphDef
	case first.is(4, protowire.BytesType): // versions
		return GraphDef
	}
	return Unknown
}

// ofLeadingMessages looks past a first message that does not give itself away,
// such as a node with no op or an empty meta_info_def.
func ofLeadingMessages(top []field) Kind {
	kind := ofFirstMessage(fields(top[0].value))
	for _, f := range top[1:] {
		switch {
		case kind != OpList && kind != Unknown:
		case f.is(1, protowire.BytesType) && ofFirstMessage(fields(f.value)) == GraphDef:
			kind = GraphDef
		case holdsNodes(f):
			kind = MetaGraph
		}
	}
	return kind
}

// holdsNodes recognises MetaGraphDef.graph_def.
func holdsNodes(f field) bool {
	inner := fields(f.value)
	return f.is(2, protowire.BytesType) && len(inner) > 0 && ofFirstMessage(fields(inner[0].value)) == GraphDef
}

func holdsMetaGraph(message []byte) bool {
	inner := fields(message)
	return len(inner) > 0 && (inner[0].is(1, protowire.BytesType) || inner[0].is(2, protowire.BytesType))
}

// ofFirstMessage judges the fields of an OpDef, a NodeDef or a MetaInfoDef.
func ofFirstMessage(inner []field) Kind {
	if len(inner) == 0 {
		return Unknown
	}
	if !inner[0].is(1, protowire.BytesType) {
		if inner[0].is(2, protowire.BytesType) && isName(inner[0].value) {
			return GraphDef
		}
		if inner[0].number >= 2 && inner[0].number <= 8 {
			return MetaGraph
		}
		return Unknown
	}
	for _, f := range inner[1:] {
		switch {
		case f.is(2, protowire.BytesType) && isName(f.value): // NodeDef.op
			return GraphDef
		case f.is(2, protowire.BytesType) && holdsOps(f.value): // MetaInfoDef.stripped_op_list
			return MetaGraph
		case f.is(4, protowire.BytesType) && isName(f.value): // MetaInfoDef.tags
			return MetaGraph
		}
	}
	return OpList
}

// holdsOps tells an OpList, whose first field is a message, from an ArgDef,
// whose first field is a name.
func holdsOps(message []byte) bool {
	inner := fields(message)
	return len(inner) > 0 && len(inner[0].value) > 0 && inner[0].value[0] == '\n'
}

func isName(value []byte) bool {
	for _, c := range value {
		if c < ' ' {
			return false
		}
	}
	return len(value) > 0
}

type field struct {
	number protowire.Number
	kind   protowire.Type
	value  []byte // of a length-delimited field, cut where the head ends
}

func (f field) is(number protowire.Number, kind protowire.Type) bool {
	return f.number == number && f.kind == kind
}

// fields returns the first few fields of a message that may be cut short.
func fields(message []byte) []field {
	var all []field
	for len(message) > 0 && len(all) < 8 {
		number, kind, n := protowire.ConsumeTag(message)
		if n < 0 {
			break
		}
		message = message[n:]
		f := field{number: number, kind: kind}
		if kind == protowire.BytesType {
			size, prefix := protowire.ConsumeVarint(message)
			if prefix < 0 {
				break
			}
			n = prefix + int(min(size, uint64(len(message)-prefix)))
			f.value = message[prefix:n]
		} else if n = protowire.ConsumeFieldValue(number, kind, message); n < 0 {
			break
		}
		all, message = append(all, f), message[n:]
	}
	return all
}
