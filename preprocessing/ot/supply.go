package ot

import (
	"github.com/pleach/pleach/internal/block"
	"github.com/pleach/pleach/internal/prg"
)

const (
	// refillForests is the most forests in a refill: enough to pay for bringing
	// the LPN secret back into the cache, and few enough to fit the spare base.
	refillForests = 32
	// gatherSize is the number of samples whose matrix columns are drawn at once.
	gatherSize = 512
	// gatherBlocks holds those columns, at four picks a block.
	gatherBlocks = gatherSize * block.Picks / 4
)

// supply is one party's end of Ferret: an endless stream of correlated OTs.
// For each, the sender holds a block K with lowest bit 0. The receiver holds
// K ^ b·Δ, whose lowest bit is its choice b, since that of the sender's Δ is 1.
//
// A round turns a few such OTs into many, forest by forest as they are needed.
// Its last outputs are never handed out: they start the next round.
type supply struct {
	ch    Channel
	trees trees
	keys  *prg.Stream // public: AES keys for the trees and the matrix
	err   error

	set   lpnSet
	base  []block.Block // what this round started from: the LPN secret, then the trees' OTs
	paths []block.Block // the trees' OTs that are still unspent
	left  int           // outputs that this round has yet to make for the caller
	spare []block.Block // holds each refill, and at last the next round's base
	ready []block.Block // the unspent end of the last refill

	cipher block.Cipher
	picks  []block.Block
	leaves []block.Block // one forest, which stays in the cache while it grows
}

func newSupply(ch Channel, public prg.Seed, base []block.Block, t trees) *supply {
	s := &supply{ch: ch, trees: t, keys: public.Derive("ferret").Stream()}
	s.picks = make([]block.Block, gatherBlocks+roundUp(block.Lookahead*block.Picks/4, block.Group))
	s.leaves = make([]block.Block, steadySet().forest())
	s.begin(firstSet(), base, nil)
	return s
}

// begin starts a round from base. It reuses spare if that is large enough.
func (s *supply) begin(set lpnSet, base, spare []block.Block) {
	reserve := roundUp(steadySet().consumes(), steadySet().forest())
	if len(spare) < reserve {
		spare = block.NewTable(reserve)
	}
	s.set, s.base, s.spare = set, base, spare
	s.paths, s.left = base[set.lanes*set.secret:], set.yields()-reserve
}

// take spends at least one and at most n correlated OTs, a multiple of 64 if n
// is. They stay valid until the next call.
func (s *supply) take(n int) ([]block.Block, error) {
	if len(s.ready) == 0 && s.err == nil {
		s.err = s.refill()
	}
	if s.err != nil {
		return nil, s.err
	}
	cots := s.ready[:min(n, len(s.ready))]
	s.ready = s.ready[len(cots):]
	return cots, nil
}

func (s *supply) refill() error {
	if s.left == 0 {
		if err := s.extend(s.spare); err != nil {
			return err
		}
		s.begin(steadySet(), s.spare, s.base)
	}
	s.ready = s.spare[:min(s.left, refillForests*s.set.forest())]
	s.left -= len(s.ready)
	return s.extend(s.ready)
}

// extend fills out with the round's next forests, at the cost of one message.
func (s *supply) extend(out []block.Block) error {
	size, nodes := s.set.forest(), s.set.depth*block.Group
	return s.trees.withSums(s.ch, len(out)/size*nodes, func(sums []block.Block) {
		block.Warm(s.secret())
		for ; len(out) > 0; out, sums, s.paths = out[size:], sums[nodes:], s.paths[nodes:] {
			rekey(&s.cipher, s.keys)
			s.trees.grow(&s.cipher, s.leaves[:size], s.paths[:nodes], sums[:nodes])
			s.encode(out[:size], s.leaves[:size])
			s.trees.markNoise(out[:size], s.paths[:nodes])
		}
	})
}

func (s *supply) secret() []block.Block { return s.base[:s.set.lanes*s.set.secret] }

// encode fills out with each leaf plus the secret's entries that a fresh matrix column picks.
func (s *supply) encode(out, leaves []block.Block) {
	rekey(&s.cipher, s.keys)
	secret, step := s.secret(), s.set.lanes*gatherSize
	for i := range len(leaves) / step {
		s.cipher.Count(s.picks, uint64(i*gatherBlocks))
		block.Gather(out[i*step:][:step], leaves[i*step:][:step], secret, s.picks, s.set.lanes)
	}
}

// rekey gives c the stream's next key. A key that serves few blocks gives a
// search for Δ few targets at a time.
func rekey(c *block.Cipher, keys *prg.Stream) { c.SetKey(block.Block{keys.Uint64(), keys.Uint64()}) }

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }
