package boost

import (
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/pleach/pleach/internal/bins"
	"github.com/pleach/pleach/internal/ring"
	"github.com/pleach/pleach/internal/round"
	"github.com/pleach/pleach/online"
)

// Validation is a party's rows for judging the model, on its main node. Its zero value serves a rehearsal.
type Validation struct {
	// Left returns the rows that one of this party's splits sends left.
	Left func(split bins.Split, rows Span) online.PrivateFlags
	// These are from EncodeValidation, at the label holder. A row's factor is its weight over the mean
	// weight, or the root of that under squared error, if Layout.Weighted.
	Labels, Factors online.Private
}

// mostLoss is -ln(1e-16), at which XGBoost bounds a row's log loss.
const mostLoss = 16 * math.Ln10

// EncodeValidation encodes the validation rows' labels and weights, which may be nil.
func (labels *Labels) EncodeValidation(l *Layout, values, weights []float64) (encoded, factors online.Private, err error) {
	if weights == nil {
		weights = slices.Repeat([]float64{1}, len(values))
	}
	var mean, squares float64
	for _, weight := range weights {
		mean += weight / float64(len(weights))
	}
	values = slices.Clone(values)
	for row, weight := range weights {
		factor := weight / mean
		if !l.Logistic {
			if weight == 0 { // such a row may hold any placeholder
				values[row] = labels.Base[0]
			}
			squares += max(factor, 1) * math.Pow((values[row]-labels.Base[0])/labels.Deviation(), 2)
			factor = math.Sqrt(factor)
		}
		factors = append(factors, uint64(fixed(factor, weightFraction)))
	}
	if squares > 1<<32 || math.Sqrt(squares) > math.Ldexp(1, l.MarginBits()-3-marginFraction) {
		return nil, nil, errors.New("the validation labels lie thousands of deviations from the training labels; check their unit")
	}
	return labels.Encode(l, values, marginFraction), factors, nil
}

// ValidateInput asks for a round's trees to be added to some validation rows.
type ValidateInput struct {
	Span
	Trees   []Tree
	Margins []online.Share // by output
}

// Validated is those rows' new margins, and the sum of their losses modulo 2^64.
type Validated struct {
	Margins []online.Share
	Loss    online.Share
}

// validate computes the loss on shares: a row's own loss would give away the other party's splits.
func (s *Site) validate(p *online.Party, in ValidateInput) (out Validated) {
	for k, tree := range in.Trees {
		lefts := make([]online.Choice, len(tree.Decisions))
		for i, d := range tree.Decisions {
			lefts[i] = online.Choice{Owner: d.Owner, Flags: make(online.PrivateFlags, ring.BitWords(in.Rows))}
			if _, split, ok := s.Split(d.Line); ok && d.Owner == s.Role {
				lefts[i].Flags = s.Validation.Left(split, in.Span)
			}
		}
		out.Margins = append(out.Margins, in.Margins[k].Add(sumLeaves(p, []Routed{{lefts, tree.Leaves}}, in.Rows)))
	}
	labels := in.of(s.Validation.Labels)
	own := func(class int, margin online.Share) online.Share {
		flags := make(online.PrivateFlags, ring.BitWords(in.Rows))
		for i, label := range labels {
			if label == uint64(class) {
				ring.XorBit(flags, i, 1)
			}
		}
		return p.Keep(0, flags, margin)[0]
	}
	var losses online.Share
	switch {
	case s.Classes > 0:
		losses = sumUp(p, out.Margins, 1)[1]
		for class, margin := range out.Margins {
			losses = losses.Sub(own(class, margin))
		}
	case s.Logistic:
		losses = ramp(p, out.Margins[0]).Sub(own(1, out.Margins[0]))
	default:
		losses = out.Margins[0].Sub(p.Input(0, labels, in.Rows, 64))
	}
	if s.Logistic {
		losses = p.Max(losses.Times(-1), p.Plus(online.Zeros(in.Rows, losses.Bits), -fixed(mostLoss/logOddsUnit, 0))).Times(-1)
	}
	if s.Weighted {
		losses = p.Scale(in.of(s.Validation.Factors), losses, weightFraction, 64)
	} else {
		losses = p.Extend(losses, 64)
	}
	if !s.Logistic {
		losses = p.Square(losses)
	}
	out.Loss = losses.Sums(in.Rows)
	return out
}

// validate adds a round to the validation margins. It returns the log loss or the RMSE, to the label holder.
func (g grower) validate(trees []Tree, margins []online.Share) ([]online.Share, float64) {
	var parts batch[Validated]
	for i, span := range shards(g.Site.ValidRows) {
		in := &ValidateInput{Span: span, Trees: trees}
		for _, margin := range margins {
			in.Margins = append(in.Margins, margin.Slice(span.First, span.First+span.Rows))
		}
		task := g.task("validate", NoLevel)
		task.Index, task.Size = i, Size{Rows: span.Rows}
		parts.start(g.Runner, task, in)
	}
	total, pieces := online.Zeros(1, 64), make([][]online.Share, len(margins))
	for _, part := range parts.results() {
		total = total.Add(part.Loss)
		for k, margin := range part.Margins {
			pieces[k] = append(pieces[k], margin)
		}
	}
	margins = make([]online.Share, len(pieces))
	for k := range margins {
		margins[k] = online.Concat(pieces[k]...)
	}
	// The mean is opened to about 1e-5 in log loss, or 1e-7 of the labels' variance, and no finer.
	dropped := max(bits.Len(uint(g.Site.ValidRows))-4, 0)
	if !g.Site.Logistic {
		dropped += 6
	}
	sum := open(g.Runner, g.slot, LabelLoss, 0, total, dropped)
	if len(sum) == 0 {
		return margins, 0
	}
	if sum[0] < -1<<12 { // far past any rounding, so the sum has wrapped
		round.Check(errors.New("the validation scores lie too many deviations from their labels to add up; look for outliers among the labels and weights"))
	}
	mean := math.Ldexp(max(float64(sum[0]), 0), dropped) / float64(g.Site.ValidRows)
	if !g.Site.Logistic {
		mean = math.Sqrt(mean)
	}
	return margins, mean * g.Site.Labels.Unit
}
