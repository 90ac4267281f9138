package correlation

import (
	"crypto/subtle"

	"github.com/pleach/pleach/internal/kernel"
	"github.com/pleach/pleach/internal/prg"
	"github.com/pleach/pleach/internal/ring"
	"github.com/pleach/pleach/internal/spare"
)

// A digit of k bits multiplies a whole vector y for one correction, where its bits one by one would take k.
//
// The sender has 2^k seeds, the leaves of a tree, and k transfers give the chooser all but the one at its
// digit Δ. Seed x stretches to a vector r[x]. With u = Σ r[x] and v = Σ x·r[x], the sender sends y - u and keeps v.
// Δ·u - v does not depend on r[Δ], so the chooser can work out Δ·y - v.

// seedWords is the length of a pad that serves as a seed.
const seedWords = len(prg.Seed{}) / 8

// seedTree is one level of a tree of seeds. Node i has the children i and i + len.
type seedTree []prg.Seed

// grow returns the next level, and the XOR of each half of it.
func (t seedTree) grow() (next seedTree, sums [2]prg.Seed) {
	next = make(seedTree, 2*len(t))
	for i, node := range t {
		var children [2 * seedWords]uint64
		node.Stream().Fill(children[:])
		for side := range sums {
			next[side*len(t)+i] = seedAt(children[:], side)
			sums[side] = xorSeeds(sums[side], next[side*len(t)+i])
		}
	}
	return next, sums
}

// offerSeeds grows the sender's tree on transfers first to first+bits-1. It returns the leaves,
// and each level's two sums under the two pads of that level's transfer.
func (c Crossing) offerSeeds(first, bits int) (tree seedTree, levels []uint64) {
	pads := [2][]uint64{c.Zero[0], c.One[0]}
	tree, levels = seedTree{seedAt(pads[0], first), seedAt(pads[1], first)}, make([]uint64, 2*seedWords*(bits-1))
	for level := 1; level < bits; level++ {
		var sums [2]prg.Seed
		tree, sums = tree.grow()
		for side, sum := range sums {
			masked := xorSeeds(sum, seedAt(pads[side], first+level))
			copy(ring.Bytes(levels[(2*(level-1)+side)*seedWords:]), masked[:])
		}
	}
	return tree, levels
}

// takeSeeds returns the same leaves at the chooser, but for the one at its digit: the complement of its choices.
func (c Crossing) takeSeeds(first, bits int, levels []uint64) (tree seedTree, digit int) {
	// The node that it lacks starts as a copy of the other. One of its wrong children is repaired at each level.
	known := seedAt(c.Chosen[0], first)
	tree, digit = seedTree{known, known}, int(1-ring.Bit(c.Choices, first))
	for level := 1; level < bits; level++ {
		var sums [2]prg.Seed
		tree, sums = tree.grow()
		side := int(ring.Bit(c.Choices, first+level))
		theirs := xorSeeds(seedAt(levels, 2*(level-1)+side), seedAt(c.Chosen[0], first+level))
		tree[side<<level+digit] = xorSeeds(tree[side<<level+digit], xorSeeds(sums[side], theirs))
		digit += (1 - side) << level
	}
	return tree, digit
}

// offerDigit returns the sender's share of digit·y, and its message: the correction, in y's ring, and the levels.
func (c Crossing) offerDigit(first, bits int, y Part) (share []uint64, message [2]Part) {
	tree, levels := c.offerSeeds(first, bits)
	u, v := tree.sums(len(y.Words))
	kernel.Sub(u, y.Words, u)
	return v, [2]Part{{Words: u, Bits: y.Bits}, {Words: levels, Bits: 64}}
}

// takeDigit returns the chooser's share, from that message.
func (c Crossing) takeDigit(first, bits int, message [2]Part) []uint64 {
	tree, digit := c.takeSeeds(first, bits, message[1].Words)
	u, v := tree.sums(len(message[0].Words))
	defer spare.Release(u)
	kernel.Add(u, u, message[0].Words)
	for i, word := range u {
		v[i] = uint64(digit)*word - v[i]
	}
	return v
}

// sums stretches each seed x to n words r[x], and returns Σ r[x] and Σ x·r[x].
func (t seedTree) sums(n int) (u, v []uint64) {
	u, v = t[len(t)-1].Stream().Words(n), spare.Zeros(n)
	r := spare.Words(n)
	defer spare.Release(r)
	for x := len(t) - 2; x >= 0; x-- {
		kernel.Add(v, v, u)
		t[x].Stream().Fill(r)
		kernel.Add(u, u, r)
	}
	return u, v
}

func seedAt(words []uint64, i int) prg.Seed {
	return prg.Seed(ring.Bytes(words[i*seedWords:][:seedWords]))
}

func xorSeeds(a, b prg.Seed) prg.Seed {
	subtle.XORBytes(a[:], a[:], b[:])
	return a
}
