package boost

import (
	"cmp"
	"math"

	"github.com/pleach/pleach/online"
)

const (
	// gainFloor is the least gain worth a split, over the mean weight and any variance of the labels. It lies above the noise.
	gainFloor = 1e-5
	// weightFraction is the fraction bits of a row's weight.
	weightFraction = 28
	// leastShare stands for the share of a class that has no rows or no weight.
	leastShare = 1e-6
)

// Labels is what only the label holder knows. Its zero value serves the partner.
type Labels struct {
	Values  online.Private // by row: the class, or the scaled label with Layout.Fraction fraction bits
	Weights online.Private // by row, if Layout.Weighted
	Seed    [32]byte       // draws each tree's sample of rows
	Margins []int64        // by output: every row's first margin
	// A row's score, before any link function, is Base + Unit·(the sum of its leaves).
	Base []float64
	Unit float64
	// WeightScale is what the weights were multiplied by, and with them lambda, gamma and min_child_weight.
	WeightScale float64
	// LogLightest is log₂ of the least that a child's weight plus λ may be, in the ring of sums, if Layout.Weighted.
	LogLightest int
	// LogGamma is log₂ of the least gain, which for regression depends on the labels' deviation.
	LogGamma float64
}

// NewLabels encodes labels: class numbers, or any numbers for squared error. It scales those and the
// weights, which may be nil, so that no sum of gradients exceeds the number of rows. A nil
// baseScore starts from the labels' mean.
func NewLabels(l *Layout, values, weights []float64, baseScore *float64) Labels {
	weight, total := func(int) float64 { return 1 }, float64(len(values))
	if weights != nil {
		weight, total = func(row int) float64 { return weights[row] }, 0
		for _, w := range weights {
			total += w
		}
	}
	mean := func(f func(y float64) float64) (sum float64) {
		for row, y := range values {
			sum += f(y) * (weight(row) / total)
		}
		return sum
	}
	labels := Labels{Unit: l.marginUnit()}
	leastGain := gainFloor * labels.scaleWeights(l, total)
	for row := 0; row < len(values) && l.Weighted; row++ {
		labels.Weights = append(labels.Weights, uint64(fixed(weight(row)*labels.WeightScale, weightFraction)))
	}
	base, deviation := mean(func(y float64) float64 { return y }), 1.0
	if baseScore != nil {
		base = *baseScore
	}
	switch {
	case l.Classes > 0:
		logs, centre := make([]float64, l.Classes), 0.0
		for class := range logs {
			logs[class] = math.Log(max(mean(func(y float64) float64 { return max(1-math.Abs(y-float64(class)), 0) }), leastShare))
			centre += logs[class] / float64(l.Classes)
		}
		for _, log := range logs {
			labels.startAt(log - centre)
		}
	case l.Logistic:
		labels.startAt(math.Log(max(base, leastShare) / max(1-base, leastShare)))
	default:
		base = float64(float32(base)) // as XGBoost will read it
		deviation = math.Sqrt(mean(func(y float64) float64 { return (y - base) * (y - base) }))
		if weights != nil && l.Subsample > 0 {
			deviation = max(deviation, sampledSpread(values, weights, total, base))
		}
		deviation = cmp.Or(deviation, 1)
		labels.Margins, labels.Base, labels.Unit = []int64{0}, []float64{base}, labels.Unit*deviation
	}
	labels.Values = labels.Encode(l, values, l.Fraction())
	labels.LogGamma = math.Log2(min(max(l.Gamma*labels.WeightScale/(deviation*deviation), leastGain), 1<<50))
	return labels
}

func (labels *Labels) startAt(logOdds float64) {
	margin := math.Round(logOdds / labels.Unit)
	labels.Margins, labels.Base = append(labels.Margins, int64(margin)), append(labels.Base, margin*labels.Unit)
}

// Encode returns class numbers as they are, and other labels in deviations from the base, with the given fraction bits.
func (labels *Labels) Encode(l *Layout, values []float64, fraction int) online.Private {
	words := make(online.Private, len(values))
	for i, y := range values {
		if words[i] = uint64(y); !l.Logistic {
			words[i] = uint64(fixed((y-labels.Base[0])/labels.Deviation(), fraction))
		}
	}
	return words
}

// Deviation returns what a label of 1 stands for under squared error.
func (labels *Labels) Deviation() float64 { return math.Ldexp(labels.Unit, marginFraction) }

// gainUnit is what a gain of 1 on the scaled labels and weights stands for.
func (labels *Labels) gainUnit(l *Layout) float64 {
	if l.Logistic {
		return 1 / labels.WeightScale
	}
	return labels.Deviation() * labels.Deviation() / labels.WeightScale
}

// LeastGain returns the gain that a split must exceed: gamma, or the floor if that is more.
func (labels *Labels) LeastGain(l *Layout) float64 {
	return math.Exp2(labels.LogGamma) * labels.gainUnit(l)
}

// Slice returns the labels of some rows, without copying.
func (labels Labels) Slice(rows Span) Labels {
	labels.Values, labels.Weights = rows.of(labels.Values), rows.of(labels.Weights)
	return labels
}

// startMargins returns shares of n rows' first margins, by output.
func (s *Site) startMargins(n int) []online.Share {
	margins := make([]online.Share, s.Outputs())
	for k := range margins {
		margins[k] = online.Zeros(n, s.MarginBits())
		for i := 0; i < n && k < len(s.Labels.Margins); i++ {
			margins[k].Words[i] = uint64(s.Labels.Margins[k])
		}
	}
	return margins
}

func fixed(x float64, fraction int) int64 { return int64(math.Round(math.Ldexp(x, fraction))) }
