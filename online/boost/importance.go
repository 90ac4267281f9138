package boost

import (
	"math"
	"slices"

	"github.com/pleach/pleach/internal/ring"
	"github.com/pleach/pleach/internal/round"
	"github.com/pleach/pleach/online"
)

// A sum of gains has gainBits, gainFraction of them after the point.
const (
	gainBits     = 49
	gainFraction = 12
	// scoreCentre is the middle of the range of log₂ G²/(H + λ), on the integers that stand for the sums.
	scoreCentre = 20
)

// CreditInput describes a grown tree.
type CreditInput struct {
	Nodes     Pair   // the sums of every node and leaf, in heap order
	Dead      []bool // XOR shares
	Decisions []Decision
}

// Gains holds a sum of gains for each column of each party.
type Gains [2]online.Share

// newScoreTable is G²/(H + λ), from its logarithm.
func (l *Layout) newScoreTable() *online.Table {
	return newPowerTable(math.Ldexp(1, scoreCentre-l.SumFraction()+gainFraction), 1<<(gainBits-4))
}

// credit returns the gain of a tree's splits by column, in about 30 rounds. A decoy gains nothing,
// and only a split's owner knows its column.
func (s *Site) credit(p *online.Party, in CreditInput) (gains Gains) {
	n, splits := in.Nodes.G.Len(), len(in.Decisions)
	logs, _ := p.Log2Abs(online.Concat(in.Nodes.G, p.Plus(in.Nodes.H, s.lambda())), 0)
	exponents := p.Plus(logs.Slice(0, n).Times(2).Sub(logs.Slice(n, 2*n)), -scoreCentre<<online.LogFraction)
	scores := power(p, s.score(), exponents, gainBits).Words
	byNode := online.Zeros(splits, gainBits)
	for i := range splits {
		byNode.Words[i] = scores[2*i+1] + scores[2*i+2] - scores[i]
	}
	byNode = p.Select(p.Not(packFlags(in.Dead)), byNode)[0]

	share := func(owner int) func(*online.Party) {
		return func(p *online.Party) {
			columns := s.Columns[owner]
			if gains[owner] = online.Zeros(0, gainBits); columns == 0 {
				return
			}
			flags := make(online.PrivateFlags, ring.BitWords(columns*splits))
			for i, d := range in.Decisions {
				if _, split, ok := s.Split(d.Line); ok && d.Owner == s.Role && owner == s.Role {
					ring.XorBit(flags, split.Feature*splits+i, 1)
				}
			}
			gains[owner] = p.Keep(owner, flags, online.Share{Words: slices.Repeat(byNode.Words, columns), Bits: gainBits})[0].Sums(splits)
		}
	}
	p.Together(share(0), share(1))
	return gains
}

// Importance opens each column's gain to its owner. The partner's stay in gainUnit, which only the label holder knows.
func (t Trainer) Importance(slot int, gains Gains) (importance []float64, err error) {
	unit := math.Ldexp(1, -gainFraction)
	if site := t.Site; site.Role == 0 {
		unit *= site.Labels.gainUnit(site.Layout)
	}
	err = round.Catch(func() {
		for owner, sums := range gains {
			for _, sum := range open(t.Runner, slot, LabelImportance, owner, sums, 0) {
				importance = append(importance, max(float64(sum), 0)*unit)
			}
		}
	})
	return importance, err
}
