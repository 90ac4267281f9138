package reference

import (
	"math"
	"slices"

	"github.com/pleach/pleach/internal/bins"
	"github.com/pleach/pleach/internal/job"
	"github.com/pleach/pleach/internal/model"
	"github.com/pleach/pleach/internal/table"
)

// Alone returns the scores for other rows of a model trained on one party's columns, which
// is what that party could do with no partner. Both tables have the same columns in one order,
// whether they come from one file or the other was read with Options.Features.
//
// It trains as Train does, but with the secure trainer's bins, so that only the columns differ.
// With early_stopping_rounds it keeps its own best round on the other rows, as the joint model does.
func (t Target) Alone(columns []table.Column, other *table.Table, settings job.Model) []float64 {
	ranks, features, values := make([]ranked, len(columns)), make([]model.Feature, len(columns)), make([][]float32, len(columns))
	inParallel(len(columns), len(t.Labels), func(i int) {
		binned, feature := columns[i].Bin(settings.MaxBin)
		ranks[i] = fromBins(binned, columns[i].Encode(feature), feature.Kind)
		features[i], values[i] = feature, other.Columns[i].Encode(feature)
	})
	base := t.BaseMargins(settings)
	g := newGrower(t, ranks, base, settings)
	margins := slices.Repeat(base, other.Rows)
	var best []float64
	bestLoss, bestRound, patience := math.Inf(1), 0, settings.EarlyStoppingRounds
	for round := 0; round < settings.Rounds && (patience == 0 || round <= bestRound+patience); round++ {
		for class := range base {
			addTree(margins, class, len(base), g.grow(g.begin(round*len(base)+class), 0), values, features)
		}
		if patience > 0 {
			scores := toScores(slices.Clone(margins), settings)
			if loss := Loss(scores, other.Labels, other.Weights, settings); loss < bestLoss {
				best, bestLoss, bestRound = scores, loss, round
			}
		}
	}
	if best == nil {
		return toScores(margins, settings)
	}
	return best
}

func fromBins(column bins.Column, values []float32, kind model.Kind) ranked {
	r := ranked{values: values, kind: kind, starts: make([]float32, column.Count), bins: make([]int32, len(values))}
	for bin := range r.starts {
		if kind == model.Text {
			r.starts[bin] = float32(bin)
		} else if bin > 0 {
			r.starts[bin] = column.Cuts[bin-1]
		}
	}
	for row, bin := range column.Bins {
		if int(bin) < column.Count {
			r.bins[row] = int32(bin) + 1
		}
	}
	return r
}
