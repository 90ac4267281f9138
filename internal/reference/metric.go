package reference

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/pleach/pleach/internal/job"
)

// Every measure here takes weights, which may be nil.

// ROC yields the false and the true positive rate as the threshold falls past each distinct score.
// The curve starts from (0, 0), which it does not yield. A rate is NaN where its class is absent.
func ROC(scores, labels, weights []float64) iter.Seq2[float64, float64] {
	return func(yield func(float64, float64) bool) {
		rows := allRows(len(scores))
		slices.SortFunc(rows, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
		var all, passed [2]float64 // by label
		for _, row := range rows {
			all[int(labels[row])] += weightOf(weights, row)
		}
		for i, row := range rows {
			passed[int(labels[row])] += weightOf(weights, row)
			tied := i+1 < len(rows) && cmp.Compare(scores[rows[i+1]], scores[row]) == 0
			if !tied && !yield(passed[0]/all[0], passed[1]/all[1]) {
				return
			}
		}
	}
}

// AUC returns the chance that a row labelled 1 outscores a row labelled 0, with a tie as a half.
// It is NaN where a class is absent.
func AUC(scores, labels, weights []float64) (area float64) {
	var lastX, lastY float64
	for x, y := range ROC(scores, labels, weights) {
		area, lastX, lastY = area+(x-lastX)*(y+lastY)/2, x, y
	}
	return area
}

// KS returns the widest gap between the two classes' distributions of scores.
// It is NaN where a class is absent.
func KS(scores, labels, weights []float64) (gap float64) {
	for x, y := range ROC(scores, labels, weights) {
		gap = max(gap, math.Abs(y-x))
	}
	return gap
}

// Loss returns XGBoost's default metric for the objective: logloss, mlogloss or rmse.
func Loss(scores, labels, weights []float64, s job.Model) float64 {
	switch s.Objective {
	case job.Logistic:
		return LogLoss(scores, labels, weights)
	case job.Softprob:
		return MultiLogLoss(scores, labels, weights)
	}
	return RMSE(scores, labels, weights)
}

// surprise is bounded as in XGBoost, so that one certain and wrong score leaves a mean finite.
func surprise(probability float64) float64 { return -math.Log(max(probability, 1e-16)) }

// LogLoss returns the mean negative log likelihood of labels of 0 and 1.
func LogLoss(scores, labels, weights []float64) float64 {
	return meanOf(labels, weights, func(row int, label float64) float64 {
		return label*surprise(scores[row]) + (1-label)*surprise(1-scores[row])
	})
}

// MultiLogLoss is LogLoss for scores that give, row by row, each class's probability.
func MultiLogLoss(scores, labels, weights []float64) float64 {
	return meanOf(labels, weights, func(row int, label float64) float64 {
		return surprise(scores[row*(len(scores)/len(labels))+int(label)])
	})
}

// Likeliest returns the class that one row's scores favour. A lone score is the probability of class 1.
func Likeliest(scores []float64) int {
	if len(scores) == 1 {
		return int(indicator(scores[0] > 0.5))
	}
	return max(slices.Index(scores, slices.Max(scores)), 0)
}

// Accuracy returns the share of rows whose likeliest class is their label.
func Accuracy(scores, labels, weights []float64) float64 {
	return meanOf(labels, weights, func(row int, label float64) float64 {
		classes := len(scores) / len(labels)
		return indicator(Likeliest(scores[row*classes:][:classes]) == int(label))
	})
}

// RMSE returns the root of the mean squared error.
func RMSE(scores, labels, weights []float64) float64 {
	return math.Sqrt(meanOf(labels, weights, func(row int, label float64) float64 { return (scores[row] - label) * (scores[row] - label) }))
}

// Deviation returns the standard deviation of a whole population.
func Deviation(values []float64) float64 {
	return RMSE(slices.Repeat([]float64{Mean(values, nil)}, len(values)), values, nil)
}

// Mean returns the weighted mean. Nil weights are equal.
func Mean(values, weights []float64) float64 {
	return meanOf(values, weights, func(_ int, value float64) float64 { return value })
}

func meanOf(values, weights []float64, term func(row int, value float64) float64) float64 {
	var total, weight float64
	for row, value := range values {
		total, weight = total+term(row, value)*weightOf(weights, row), weight+weightOf(weights, row)
	}
	return total / weight
}
