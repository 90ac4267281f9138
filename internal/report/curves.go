package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/pleach/pleach/internal/reference"
)

// both traces the joint model's scores, and those of the label holder alone if there are any.
func (r Report) both(dots bool, trace func(scores, labels, weights []float64) []point) []series {
	lines := []series{{"joint", joint, trace(r.Scores, r.Labels, r.Weights), dots}}
	if r.Alone != nil {
		lines = append(lines, series{r.Party + " alone", alone, trace(r.Alone, r.Labels, r.Weights), false})
	}
	return lines
}

func (r Report) roc() Chart {
	chance := series{name: "guessing", style: guide, points: []point{{0, 0}, {1, 1}}}
	return plot{title: "ROC", x: "false positive rate", y: "true positive rate"}.draw(append(r.both(false, rocPoints), chance)...)
}

// rocPoints keeps at most about 800 points, and so strays from the whole curve by under a pixel.
func rocPoints(scores, labels, weights []float64) []point {
	const stride = 1.0 / 200
	points, before := []point{{}}, point{}
	for x, y := range reference.ROC(scores, labels, weights) {
		if last := points[len(points)-1]; x+y-last.x-last.y >= stride {
			if x+y-before.x-before.y >= stride && before != last { // a long step starts at a corner
				points = append(points, before)
			}
			points = append(points, point{x, y})
		}
		before = point{x, y}
	}
	return append(points, before)
}

func (r Report) calibration(outcome string) Chart {
	lines := r.both(true, calibrationPoints)
	low, high := math.Inf(1), math.Inf(-1)
	for _, at := range lines[0].points {
		low, high = min(low, at.x, at.y), max(high, at.x, at.y)
	}
	ideal := series{name: "ideal", style: guide, points: []point{{low, low}, {high, high}}}
	return plot{title: "Calibration, by tenths of the rows", x: "mean score", y: outcome}.draw(append(lines, ideal)...)
}

// calibrationPoints gives the mean score and label of each tenth of the rows by score. Equal scores stay together.
func calibrationPoints(scores, labels, weights []float64) (points []point) {
	type weighted struct{ x, y, weight float64 }
	rows := make([]weighted, len(scores))
	for row, score := range scores {
		if rows[row] = (weighted{score, labels[row], 1}); weights != nil {
			rows[row].weight = weights[row]
		}
	}
	slices.SortFunc(rows, func(a, b weighted) int { return cmp.Compare(a.x, b.x) })
	var sum weighted
	start := 0
	for i, row := range rows {
		sum = weighted{sum.x + row.weight*row.x, sum.y + row.weight*row.y, sum.weight + row.weight}
		if next := i + 1; next == len(rows) || rows[next].x != row.x && 10*next/len(rows) > 10*start/len(rows) {
			points, sum, start = append(points, point{sum.x / sum.weight, sum.y / sum.weight}), weighted{}, next
		}
	}
	return points
}

// residuals is a histogram. Its outer bars hold all that lies beyond them, so that an outlier cannot flatten it.
func (r Report) residuals() Chart {
	const bars = 30
	errs := make([]float64, len(r.Labels))
	for row, label := range r.Labels {
		errs[row] = label - r.Scores[row]
	}
	slices.Sort(errs)
	tail := len(errs) / 500
	low := errs[tail]
	width := cmp.Or(errs[len(errs)-1-tail]-low, 1) / bars
	var counts [bars]float64
	for _, e := range errs {
		if bar := min(max((e-low)/width, 0), bars-1); finite(bar) {
			counts[int(bar)]++
		}
	}
	var outline []point
	for bar, rows := range counts {
		from := low + float64(bar)*width
		outline = append(outline, point{from, 0}, point{from, rows}, point{from + width, rows}, point{from + width, 0})
	}
	return plot{title: "Residuals", x: "label minus score", y: "rows", wholeY: true}.draw(series{style: filled, points: outline})
}
