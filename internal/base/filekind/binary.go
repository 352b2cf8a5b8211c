package filekind

import "google.golang.org/protobuf/encoding/protowire"

// Protobuf fields come in any order, and a message may come in pieces, so a
// file's first bytes prove nothing. What does is where its nodes are. Each
// container keeps the next in field 2: a SavedModel a MetaGraph, that a
// GraphDef, and that its library. So the number of steps through field 2 to a
// node, or to a function, tells the kind.
var containers = []Kind{GraphDef, MetaGraph, SavedModel}

func (s *scanner) kind() Kind {
	if kind := s.byNodes(whole, 0); kind != Unknown {
		return kind
	}
	return s.withoutNodes()
}

func (s *scanner) byNodes(message span, depth int) Kind {
	for f := range s.fields(message) {
		switch {
		case f.holds(1) && depth < len(containers) && s.hasName(f.value, 2): // NodeDef.op
			return containers[depth]
		case f.holds(1) && depth > 0 && s.hasNameIn(f.value, 1): // FunctionDef.signature
			return containers[depth-1]
		case f.holds(2) && depth < len(containers):
			if kind := s.byNodes(f.value, depth+1); kind != Unknown {
				return kind
			}
		}
	}
	return Unknown
}

// withoutNodes judges a registry, a foreign model, or a model that is empty or
// cut short before its first node.
func (s *scanner) withoutNodes() Kind {
	s.budget = maxFields
	var versioned, nested, objects, metaPart, versions, op bool
	for f := range s.fields(whole) {
		switch {
		case f.number == 1 && f.kind == protowire.VarintType:
			versioned = true
		case f.holds(1):
			metaPart = metaPart || s.isMetaInfo(f.value)
			op = op || s.has(f.value, func(f field) bool { return f.holds(1) })
		case f.holds(2):
			nested = nested || s.isMessage(f.value)
		case f.holds(7): // MetaGraphDef.object_graph_def, or ONNX's ModelProto.graph
			objects = objects || s.isMessage(f.value)
		case f.holds(3), f.holds(4), f.holds(5), f.holds(6):
			// A saver, a collection or a signature has a name, and a VersionDef none.
			named := s.hasName(f.value, 1)
			metaPart, versions = metaPart || named, versions || f.number == 4 && !named
		}
	}
	switch {
	case versioned && objects:
		return ONNX
	case versioned && nested:
		return SavedModel
	case versioned:
		return Unknown
	case metaPart || objects:
		return MetaGraph
	case op && !versions:
		return OpList
	case nested || versions:
		return GraphDef
	}
	return Unknown
}

// isMetaInfo tells a MetaInfoDef from an OpDef, by its tags or its op list.
func (s *scanner) isMetaInfo(message span) bool {
	return s.hasName(message, 4) || s.has(message, func(f field) bool { return f.holds(2) && s.hasNameIn(f.value, 1) })
}

// isMessage reports whether a value starts as a message of a model would.
func (s *scanner) isMessage(value span) bool {
	for f := range s.fields(value) {
		return f.kind == protowire.BytesType && f.number <= 7 && !s.isName(value)
	}
	return false
}

func (s *scanner) has(message span, wanted func(field) bool) bool {
	for f := range s.fields(message) {
		if wanted(f) {
			return true
		}
	}
	return false
}

func (s *scanner) hasName(message span, number protowire.Number) bool {
	return s.has(message, func(f field) bool { return f.holds(number) && s.isName(f.value) })
}

// hasNameIn reports whether a field holds a message with a name in field 1.
func (s *scanner) hasNameIn(message span, number protowire.Number) bool {
	return s.has(message, func(f field) bool { return f.holds(number) && s.hasName(f.value, 1) })
}

// isName tells a string from a message, whose tags and lengths soon include a
// control character.
func (s *scanner) isName(value span) bool {
	text := s.peek(value, windowSize)
	for _, c := range text {
		if c < ' ' {
			return false
		}
	}
	return len(text) > 0
}
