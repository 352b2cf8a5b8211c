package graph

import (
	"hash/maphash"
	"math/bits"
)

// nameIndex finds a body's nodes by name. A Go map of a million names is three
// times the size, and waiting for it took most of the time of a validation.
type nameIndex struct {
	nodes []*Node
	seed  maphash.Seed
	// A slot holds half of a name's hash and the node's index plus one, or 0.
	slots []uint64
}

func newNameIndex(nodes []*Node) nameIndex {
	return nameIndex{nodes, maphash.MakeSeed(), make([]uint64, 1<<bits.Len(uint(len(nodes)+len(nodes)/2)))}
}

// slot returns the slot of a name, or the empty one where it belongs.
func (x *nameIndex) slot(name string) (slot *uint64, tag uint64) {
	hash := maphash.String(x.seed, name)
	for at := hash; ; at++ {
		slot = &x.slots[at&uint64(len(x.slots)-1)]
		if *slot == 0 || *slot>>32 == hash>>32 && x.nodes[uint32(*slot)-1].Name == name {
			return slot, hash >> 32 << 32
		}
	}
}

// add indexes a node, and reports false if its name is taken.
func (x *nameIndex) add(index int) bool {
	slot, tag := x.slot(x.nodes[index].Name)
	if *slot != 0 {
		return false
	}
	*slot = tag | uint64(index+1)
	return true
}

func (x *nameIndex) find(name string) (int32, bool) {
	slot, _ := x.slot(name)
	return int32(*slot) - 1, *slot != 0
}

// validName reports whether TensorFlow accepts the name of a node.
func validName(name string, inFunction, allowAngle bool) bool {
	for i := range len(name) {
		switch b := name[i]; {
		case 'a' <= b && b <= 'z', 'A' <= b && b <= 'Z', '0' <= b && b <= '9', b == '.':
		case b == '_' && (i > 0 || inFunction):
		case i > 0 && (b == '/' || b == '-' || b == '>' && allowAngle):
		default:
			return false
		}
	}
	return name != ""
}
