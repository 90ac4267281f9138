package reference

import (
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/pleach/pleach/internal/job"
	"github.com/pleach/pleach/internal/model"
)

// A ranked column knows each row's bin.
type ranked struct {
	values []float32
	starts []float32  // the least value of each bin
	bins   []int32    // from 1; 0 is a missing value
	kind   model.Kind // text splits one bin against the rest
}

// rank gives each distinct value a bin, or cuts at quantiles where there are over maxBin of them.
func rank(values []float32, maxBin int) ranked {
	missing := func(v float32) bool { return math.IsNaN(float64(v)) }
	sorted := slices.DeleteFunc(slices.Clone(values), missing)
	slices.Sort(sorted)
	starts := slices.Compact(slices.Clone(sorted))
	if len(starts) > maxBin {
		starts = starts[:0]
		for next := 0; next < len(sorted); {
			starts = append(starts, sorted[next])
			share := (len(sorted)-next-1)/(maxBin-len(starts)+1) + 1
			next += share
			for next < len(sorted) && sorted[next] == sorted[next-1] {
				next++
			}
		}
	}
	r := ranked{values: values, starts: starts, bins: make([]int32, len(values))}
	for row, value := range values {
		if !missing(value) {
			bin, exact := slices.BinarySearch(starts, value)
			if exact {
				bin++
			}
			r.bins[row] = int32(bin)
		}
	}
	return r
}

func histograms(columns []ranked, pairs []pair, rows []int) [][]pair {
	all, gathered := make([][]pair, len(columns)), make([]pair, len(rows))
	for i, row := range rows {
		gathered[i] = pairs[row]
	}
	inParallel(len(columns), len(rows), func(feature int) {
		bins, histogram := columns[feature].bins, make([]pair, len(columns[feature].starts)+1)
		for i, row := range rows[:min(len(rows), len(bins))] { // none of a skipped column
			cell := &histogram[bins[row]]
			*cell = cell.plus(gathered[i])
		}
		all[feature] = histogram
	})
	return all
}

// inParallel works on each column, on all cores where there are rows enough to pay for that.
func inParallel(columns, rows int, work func(column int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for column := range columns {
		if rows < 10_000 {
			work(column)
		} else {
			group.Go(func() error { work(column); return nil })
		}
	}
	_ = group.Wait() // no work fails
}

type split struct {
	gain float64
	rule model.Rule
}

// bestSplit tries every boundary or category, with missing values on either side and on their own.
// The first of equal gains wins.
func bestSplit(columns []ranked, pairs []pair, rows []int, s job.Model, slack float64) split {
	best, total := split{gain: math.Inf(-1)}, sum(pairs, rows)
	for feature, histogram := range histograms(columns, pairs, rows) {
		column, missing := columns[feature], histogram[0]
		try := func(left pair, rule model.Rule) {
			for _, left := range [2]pair{left, left.plus(missing)} {
				if gain := gain(left, total, s, slack); gain > best.gain {
					best = split{gain, rule}
				}
				rule.MissingLeft = true
			}
		}
		var below pair
		for bin, start := range column.starts {
			if column.kind == model.Text {
				try(total.minus(missing).minus(histogram[bin+1]), model.Rule{Feature: feature, Category: int(start)})
			} else if bin > 0 {
				try(below, model.Rule{Feature: feature, Threshold: start})
			}
			below = below.plus(histogram[bin+1])
		}
		try(below, model.Rule{Feature: feature, Threshold: float32(math.Inf(1)), Category: model.NoCategory})
	}
	return best
}
