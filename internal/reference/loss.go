package reference

import (
	"math"
	"slices"

	"github.com/pleach/pleach/internal/job"
)

// A pair is a first and a second gradient, or a sum of them.
type pair struct{ g, h float64 }

func (p pair) plus(q pair) pair  { return pair{p.g + q.g, p.h + q.h} }
func (p pair) minus(q pair) pair { return pair{p.g - q.g, p.h - q.h} }

func (p pair) score(s job.Model) float64 { return p.g * p.g / (p.h + s.Lambda) }

func sum(pairs []pair, rows []int) (total pair) {
	for _, row := range rows {
		total = total.plus(pairs[row])
	}
	return total
}

func sigmoid(margin float64) float64 { return 1 / (1 + math.Exp(-margin)) }

// softmax works in place.
func softmax(margins []float64) {
	top, total := slices.Max(margins), 0.0
	for class, margin := range margins {
		margins[class] = math.Exp(margin - top)
		total += margins[class]
	}
	for class := range margins {
		margins[class] /= total
	}
}

// toScores turns margins, row by row and class by class, into probabilities or values, in place.
func toScores(margins []float64, s job.Model) []float64 {
	switch s.Objective {
	case job.Logistic:
		for row, margin := range margins {
			margins[row] = sigmoid(margin)
		}
	case job.Softprob:
		for row := range slices.Chunk(margins, s.NumClass) {
			softmax(row)
		}
	}
	return margins
}

// Target is what training fits.
type Target struct {
	Labels    []float64 // for job.Softprob, indexes of classes
	Weights   []float64 // nil for none; they include any scale_pos_weight
	BaseScore *float64  // nil to start from the labels' weighted mean; job.Softprob takes none
	LeastGain float64   // in place of XGBoost's 1e-6, if not 0
	// Skipped, if set, returns the rows and the columns that a tree leaves out. Either may be nil.
	Skipped func(round, class int) (rows, columns []bool)
}

func weightOf(weights []float64, row int) float64 {
	if weights == nil {
		return 1
	}
	return weights[row]
}

// BaseMargins returns each class's margin before the first tree.
func (t Target) BaseMargins(s job.Model) []float64 {
	if s.Objective == job.Softprob {
		return t.centredLogShares(s.NumClass)
	}
	score := Mean(t.Labels, t.Weights)
	if t.BaseScore != nil {
		score = *t.BaseScore
	}
	if s.Objective != job.Logistic {
		return []float64{score}
	}
	p := min(max(score, 1e-7), 1-1e-7)
	return []float64{math.Log(p / (1 - p))}
}

func (t Target) centredLogShares(classes int) []float64 {
	const absent = 1e-6 // XGBoost adds this to every share, so that a class with no rows has a margin
	margins, total := make([]float64, classes), 0.0
	for row, label := range t.Labels {
		margins[int(label)] += weightOf(t.Weights, row)
		total += weightOf(t.Weights, row)
	}
	for class, held := range margins {
		margins[class] = math.Log(held/total + absent)
	}
	centre := Mean(margins, nil)
	for class := range margins {
		margins[class] -= centre
	}
	return margins
}

// gradients gives one class's pairs from the scores of all classes.
func (t Target) gradients(pairs []pair, scores []float64, class int, s job.Model) {
	for row, label := range t.Labels {
		p, h := scores[row*s.Classes()+class], 1.0
		switch s.Objective {
		case job.Logistic:
			h = p * (1 - p)
		case job.Softprob:
			h, label = 2*p*(1-p), indicator(int(label) == class)
		}
		w := weightOf(t.Weights, row)
		pairs[row] = pair{w * (p - label), w * h}
	}
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func weight(total pair, s job.Model) float64 {
	if total.h+s.Lambda == 0 {
		return 0
	}
	return -s.Eta * total.g / (total.h + s.Lambda)
}

// gain is XGBoost's loss change, or -Inf where a child is empty or lighter
// than min_child_weight × (1 + slack).
func gain(left, total pair, s job.Model, slack float64) float64 {
	right := total.minus(left)
	if lightest := max(s.MinChildWeight*(1+slack), 1e-9); left.h < lightest || right.h < lightest {
		return math.Inf(-1)
	}
	return left.score(s) + right.score(s) - total.score(s)
}
