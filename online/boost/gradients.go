package boost

import (
	"math"

	"github.com/pleach/pleach/internal/kernel"
	"github.com/pleach/pleach/internal/ring"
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
		sample := make(online.PrivateFlags, ring.BitWords(shard.Rows))
		if s.Role == 0 {
			sample = Sampler{s.Layout, s.Labels.Seed}.shard(s.Place, shard.Rows, in)
		}
		kept := p.Keep(0, sample, pair.G, pair.H)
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
	defer online.Release(pair.G, pair.H)
	var wide Pair
	p.Together(
		func(p *online.Party) { wide.G = s.widen(p, pair.G, labels.Weights, 0) },
		func(p *online.Party) { wide.H = s.widen(p, pair.H, labels.Weights, 2) },
	)
	one := uint64(1) << s.Fraction()
	for i, label := range labels.Values {
		wide.G.Words[i] -= weighed(one, labels.Weights, i) & uint64(int64(label^hit-1)>>63) // where they are equal
	}
	if s.Classes > 0 {
		kernel.Add(wide.H.Words, wide.H.Words, wide.H.Words)
	}
	return wide
}

// widen returns x times any weights, in the ring of gradients. x lies from 0 to 2^-small, give or take the sigmoid's error.
func (s *Site) widen(p *online.Party, x online.Share, weights online.Private, small int) online.Share {
	if !s.Weighted {
		return p.Extend(x, s.GradientBits())
	}
	// Each bit of the product's operand costs a transfer, so it is centred on 0 in as few as hold it.
	dropped := max(s.Fraction()-weighedFraction, 0)
	centre := uint64(1) << (s.Fraction() - small - 1)
	centred := p.Plus(x, -int64(centre)).Narrow(max(s.Fraction()-small+2, weightFraction))
	z := p.Scale(weights, p.Drop(centred, dropped), weightFraction-dropped, s.GradientBits())
	for i := range weights {
		z.Words[i] += weighed(centre, weights, i)
	}
	return z
}

// weighed returns x times a row's weight, if there are weights.
func weighed(x uint64, weights online.Private, row int) uint64 {
	if len(weights) == 0 {
		return x
	}
	return ring.Wide{Low: weights[row]}.Mul(ring.Wide{Low: x}).Round(weightFraction)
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
	one := uint64(1) << s.Fraction()
	for i, word := range labels.Weights {
		weight := float64(word) / (1 << weightFraction)
		pair.G.Words[i] -= uint64(fixed(weight*float64(int64(labels.Values[i])), 0))
		pair.H.Words[i] = weighed(one, labels.Weights, i)
	}
	return pair
}
