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
	// A slot is 0, or holds a node's index plus one in the bits of its own
	// position, and part of the name's hash in the others.
	slots []uint32
}

// newNameIndex also returns the nodes whose name an earlier one has.
func newNameIndex(nodes []*Node) (x nameIndex, repeats []*Node) {
	x = nameIndex{nodes, maphash.MakeSeed(), make([]uint32, 1<<bits.Len(uint(len(nodes)+len(nodes)/2)))}
	var hashes [256]uint64
	for start := 0; start < len(nodes); start += len(hashes) {
		// Hashing first leaves a loop so short that its cache misses overlap.
		batch := nodes[start:min(start+len(hashes), len(nodes))]
		for i, n := range batch {
			hashes[i] = maphash.String(x.seed, n.Name)
		}
		for i, n := range batch {
			if slot := x.slot(hashes[i], &n.Name); *slot == 0 {
				*slot = uint32(hashes[i]>>32)&^x.mask() | uint32(start+i+1)
			} else {
				repeats = append(repeats, n)
			}
		}
	}
	return x, repeats
}

func (x *nameIndex) mask() uint32 { return uint32(len(x.slots) - 1) }

// slot returns the slot of a name, or the empty one where it belongs.
func (x *nameIndex) slot(hash uint64, name *string) *uint32 {
	for at, mask := uint32(hash), x.mask(); ; at++ {
		slot := &x.slots[at&mask]
		if *slot == 0 || (*slot^uint32(hash>>32))&^mask == 0 && x.nodes[*slot&mask-1].Name == *name {
			return slot
		}
	}
}

// find returns the node with a name, or None.
func (x *nameIndex) find(name string) ID {
	return ID(*x.slot(maphash.String(x.seed, name), &name)&x.mask()) - 1
}
