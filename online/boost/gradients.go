package boost

import (
	"math"

	"github.com/pleach/pleach/online"
)

// weighedFraction is the most fraction bits of a gradient that is multiplied by a weight, at a transfer for each.
const weighedFraction = 26

// gradients sets a shard's gradients for one tree.
func (s *Site) gradients(p *online.Party, in OnShard) Pair {
	shard := s.Shards[in.Shard]
	labels := s.Labels.Slice(shard.Span)
	var pair Pair
	if s.Logistic {
		pair = s.classGradients(p, shard, labels, in)
	} else {
		pair = s.squareGradients(p, shard, labels)
	}
	if s.Subsample > 0 {
		kept := p.Keep(0, Sampler{s.Layout, s.Labels.Seed}.shard(s.Place, shard.Rows, in), pair.G, pair.H)
		pair = Pair{kept[0], kept[1]}
	}
	shard.Gradient = pair
	return Pair{p.Drop(pair.G.Sums(shard.Rows), noiseBits), p.Drop(pair.H.Sums(shard.Rows), noiseBits)}
}

// classGradients returns p - y and p·(1 - p), which XGBoost doubles under softmax.
func (s *Site) classGradients(p *online.Party, shard *Shard, labels Labels, in OnShard) Pair {
	logOdds, hit := shard.Margins[0], uint64(1)
	if s.Classes > 0 {
		logOdds, hit = shard.LogOdds[in.Class], uint64(in.Class)
	}
	pair := s.logistic(p, logOdds)
	if in.Round == 0 {
		s.startExactly(pair, in.Class)
	}
	one := uint64(1) << s.Fraction()
	for i, label := range labels.Values {
		pair.G.Words[i] -= one & uint64(int64(label^hit-1)>>63) // where they are equal
	}
	if s.Classes > 0 {
		pair.H = pair.H.Times(2)
	}
	both := online.Concat(pair.G, pair.H)
	defer online.Release(pair.G, pair.H, both)
	if dropped := max(s.Fraction()-weighedFraction, 0); s.Weighted {
		both = p.Scale(append(labels.Weights, labels.Weights...), p.Drop(both, dropped), weightFraction-dropped, s.GradientBits())
	} else {
		both = p.Extend(both, s.GradientBits())
	}
	return Pair{both.Slice(0, shard.Rows), both.Slice(shard.Rows, 2*shard.Rows)}
}

// startExactly replaces the first round's sigmoids by what the label holder knows them to be. Equal gains are
// common there, and the table's error would break those ties at random.
func (s *Site) startExactly(pair Pair, class int) {
	var probability float64
	if margins := s.Labels.Margins; len(margins) > 0 {
		total := float64(2 - min(len(margins), 2)) // with one margin, the other class has 0
		for _, margin := range margins {
			total += math.Exp(float64(margin) * logOddsUnit)
		}
		probability = math.Exp(float64(margins[class])*logOddsUnit) / total
	}
	first, second := uint64(fixed(probability, s.Fraction())), uint64(fixed(probability*(1-probability), s.Fraction()))
	for i := range pair.G.Words {
		pair.G.Words[i], pair.H.Words[i] = first, second
	}
}

// squareGradients returns margin - y and 1.
func (s *Site) squareGradients(p *online.Party, shard *Shard, labels Labels) Pair {
	n, bits, shift := shard.Rows, s.GradientBits(), s.Fraction()-marginFraction
	if !s.Weighted {
		g := shard.Margins[0].Shift(shift).Sub(p.Input(0, labels.Values, n, bits))
		return Pair{g, p.Plus(online.Zeros(n, bits), 1<<s.Fraction())}
	}
	pair := Pair{p.Scale(labels.Weights, shard.Margins[0], weightFraction-shift, bits), online.Zeros(n, bits)}
	for i, word := range labels.Weights {
		weight := float64(word) / (1 << weightFraction)
		pair.G.Words[i] -= uint64(fixed(weight*float64(int64(labels.Values[i])), 0))
		pair.H.Words[i] = uint64(fixed(weight, s.Fraction()))
	}
	return pair
}
