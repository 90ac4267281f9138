package boost

import "math"

// scaleWeights sets WeightScale and LogLightest for weights of some total. It returns the scale over the largest that fits.
//
// That largest keeps both gradients' sums, with lambda and min_child_weight added, in the range that they have without
// weights. It is then lowered, to a third at most, until the lightest child's weight plus λ is a power of two, so that
// a logarithm's exponent tells whether a child is too light. A bound under four times the noise is rounded up instead.
func (labels *Labels) scaleWeights(l *Layout, total float64) float64 {
	if labels.WeightScale = 1; !l.Weighted {
		return 1
	}
	slack := 2*l.Lambda + l.MinChildWeight
	fit := func(row float64) float64 { return (row*float64(l.Rows) + slack) / (row*total + slack) }
	bound := func(scale float64) float64 { return l.Lambda*scale + l.lightest(scale) }
	largest := min(fit(1), fit(l.heaviestRow()))
	scale, exponent := 0.0, math.Ilogb(bound(largest))
	if math.Ldexp(1, exponent) < 2*l.noise() {
		scale, exponent = largest, exponent+1
	} else {
		for step := largest / 2; scale+step > scale; step /= 2 {
			if math.Ilogb(bound(scale+step)) < exponent {
				scale += step
			}
		}
	}
	labels.WeightScale, labels.LogLightest = scale, exponent+l.SumFraction()
	return scale / largest
}

// TooLight reports weights whose second gradients cannot fill two children.
func (l *Layout) TooLight(weights []float64) bool {
	var total float64
	for _, weight := range weights {
		total += weight
	}
	return weights != nil && l.heaviestRow()*total < 2*l.MinChildWeight
}

// sampledSpread bounds the weighted mean size of residuals where rows are sampled. A tree that leaves a heavy row out
// still moves it, perhaps by many weighted deviations. The bound is Cauchy–Schwarz's, or the labels' range if less.
func sampledSpread(values, weights []float64, total, base float64) float64 {
	var shares, squares float64
	low, high := base, base
	for row, y := range values {
		if share := weights[row] / total; share > 0 {
			shares, squares, low, high = shares+share*share, squares+(y-base)*(y-base), min(low, y), max(high, y)
		}
	}
	return min(math.Sqrt(shares*squares), high-low)
}

// lambda is in the ring of sums. It is right only at the label holder, whose constants alone count.
func (s *Site) lambda() int64 { return fixed(s.Lambda*s.Labels.WeightScale, s.SumFraction()) }

// lightest is the least sum of second gradients that a child may have. A child of exactly
// min_child_weight passes despite rounding, and an empty one fails despite noise.
func (l *Layout) lightest(weightScale float64) float64 {
	if !l.Logistic && !l.Weighted {
		return max(math.Ceil(l.MinChildWeight), 1) - 0.5
	}
	slack := 1e-3 // for the sigmoid's error
	if !l.Logistic {
		slack = 0
	}
	return max(l.MinChildWeight*weightScale*(1-slack)-l.noise(), l.noise())
}
