package graph

import "google.golang.org/protobuf/encoding/protowire"

// Mentions reports whether a signature, the saver, a collection or an asset
// of one of the model's graphs holds this exact name, such as "bn:5".
//
// Collections can hold serialized messages of any type, so every string at
// any depth counts. The answer may be a false yes, and is yes if the file
// cannot be read.
func (m *Model) Mentions(g *Graph, name string) bool {
	if g.Meta == nil {
		return false
	}
	if g.Meta.references == nil {
		g.Meta.references = map[string]bool{}
		for _, at := range g.Meta.referrers {
			collectStrings(m.src.bytes(at), g.Meta.references, 0)
		}
	}
	return g.Meta.references[name] || m.src.err != nil
}

func collectStrings(message []byte, found map[string]bool, depth int) {
	const maxDepth, longestName = 32, 4096
	for len(message) > 0 && depth < maxDepth {
		_, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return
		}
		if kind == protowire.BytesType {
			_, _, tag := protowire.ConsumeTag(message)
			value, _ := protowire.ConsumeBytes(message[tag:])
			if len(value) <= longestName {
				found[string(value)] = true
			}
			collectStrings(value, found, depth+1)
		}
		message = message[size:]
	}
}
