package ir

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

// newNameIndex also returns the nodes whose name an earlier one has.
func newNameIndex(nodes []*Node) (x nameIndex, repeats []*Node) {
	x = nameIndex{nodes, maphash.MakeSeed(), make([]uint64, 1<<bits.Len(uint(len(nodes)+len(nodes)/2)))}
	// Hashing first leaves a loop so short that its cache misses overlap.
	hashes := make([]uint64, len(nodes))
	for i, n := range nodes {
		hashes[i] = maphash.String(x.seed, n.Name)
	}
	for i, hash := range hashes {
		if slot := x.slot(hash, &nodes[i].Name); *slot == 0 {
			*slot = hash>>32<<32 | uint64(i+1)
		} else {
			repeats = append(repeats, nodes[i])
		}
	}
	return x, repeats
}

// slot returns the slot of a name, or the empty one where it belongs.
func (x *nameIndex) slot(hash uint64, name *string) *uint64 {
	for at := hash; ; at++ {
		slot := &x.slots[at&uint64(len(x.slots)-1)]
		if *slot == 0 || *slot>>32 == hash>>32 && x.nodes[uint32(*slot)-1].Name == *name {
			return slot
		}
	}
}

// find returns the node with a name, or None.
func (x *nameIndex) find(name string) ID {
	return ID(*x.slot(maphash.String(x.seed, name), &name)) - 1
}
