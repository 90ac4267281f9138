package engine_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pleach/pleach/internal/engine"
	"github.com/pleach/pleach/internal/job"
	"github.com/pleach/pleach/internal/model"
	"github.com/pleach/pleach/internal/reference"
	"github.com/pleach/pleach/internal/synth"
	"github.com/pleach/pleach/online/boost"
)

func classes(n int) []string {
	return []string{"objective=" + job.Softprob, fmt.Sprint("num_class=", n)}
}

// weigh writes d with one more column of weights, spread over three orders of size and with some zeros.
func (r *rig) weigh(d *synth.Data, unit float64) []float64 {
	random, column := rand.New(rand.NewPCG(1, 1)), make([]float32, len(d.Labels))
	weights := make([]float64, len(column))
	for row := range column {
		weights[row] = math.Floor(math.Exp2(10*random.Float64())-1) * unit
		column[row] = float32(weights[row])
	}
	r.data[0].Weight, r.settings = synth.Name(0, len(d.Columns[0])), append(r.settings, weighted)
	d.Columns[0] = append(d.Columns[0], column)
	r.write(d)
	d.Columns[0] = d.Columns[0][:len(d.Columns[0])-1]
	return weights
}

func TestClassesAndWeightsPassTheAudit(t *testing.T) {
	cases := map[string]struct {
		setup
		classes    int
		weightUnit float64
		options    engine.Training
	}{
		"2 classes":              {setup: set(classes(2)...), classes: 2},
		"3 classes, two-party":   {setup: setup{twoParty: true, settings: classes(3)}, classes: 3},
		"7 classes, on workers":  {setup: setup{workers: [2]int{2, 0}, settings: classes(7)}, classes: 7},
		"4 classes by indicator": {setup: set(append(classes(4), "method=indicator")...), classes: 4},
		"weighted classes":       {setup: set(classes(3)...), classes: 3, weightUnit: 1},
		"heavy weights":          {setup: set("max_depth=3", "gamma=300", "lambda=500", "min_child_weight=900"), weightUnit: 1},
		"light weights":          {setup: setup{twoParty: true}, weightUnit: 1.0 / 512},
		"weights under lambda":   {setup: set("max_depth=2", "min_child_weight=0", "lambda=5"), weightUnit: 1e-4},
		"weighted regression":    {setup: setup{workers: [2]int{1, 2}, settings: []string{regression, "num_boost_round=3"}}, weightUnit: 1},
		"scale_pos_weight":       {setup: set(weighted), options: engine.Training{ScalePosWeight: new(7.0), BaseScore: new(0.2)}},
		"no weights given":       {setup: set(weighted)},
		"none for regression":    {setup: set(weighted, regression, "min_child_weight=40")},
		"regression from a base": {setup: set(regression), options: engine.Training{BaseScore: new(-1.5)}},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			parallel(t, false)
			d := generate(synth.Options{Rows: 400, Classes: c.classes, Regression: slices.Contains(c.settings, regression)})
			r, target := newRig(t, c.setup).write(d), reference.Target{Labels: d.Labels, BaseScore: c.options.BaseScore}
			if r.options[0] = c.options; c.weightUnit > 0 {
				target.Weights = r.weigh(d, c.weightUnit)
			}
			for _, y := range d.Labels {
				if scale := c.options.ScalePosWeight; scale != nil {
					target.Weights = append(target.Weights, math.Pow(*scale, y))
				}
			}
			r.train()
			m, settings := r.model(), r.job().Model
			findings := target.Audit(m, d.Joined(), settings)
			require.True(t, findings.Passed(), "%v", findings)
			require.Greater(t, findings.Nodes, len(m.Trees), "no tree has a split")
			require.InDeltaSlice(t, target.BaseMargins(settings), m.Base, 1e-4)
			scores, _ := r.predict()
			r.requireScores(scores, d.Joined(), d.Labels)
		})
	}
}

func TestSampledTreesPassTheAudit(t *testing.T) {
	parallel(t, false)
	d := generate(synth.Options{Rows: 600, Columns: [2]int{4, 3}})
	r := newRig(t, setup{workers: [2]int{0, 2}, settings: []string{"subsample=0.6", "colsample_bytree=0.5", "num_boost_round=4"}}).write(d)
	r.options = [2]engine.Training{{Seed: new(uint64(1))}, {Seed: new(uint64(2))}}
	r.train()
	layout := &boost.Layout{Settings: boost.Settings{Subsample: 0.6, ColumnSample: 0.5}, Rows: 600, Columns: [2]int{4, 3}, Cells: 2}
	own, theirs := boost.Sampler{Layout: layout, Seed: engine.SampleSeed(r.options[0])}, boost.Sampler{Layout: layout, Seed: engine.SampleSeed(r.options[1])}
	target := reference.Target{Labels: d.Labels}
	require.False(t, target.Audit(r.model(), d.Joined(), r.job().Model).Passed())
	target.Skipped = func(round, class int) (rows, columns []bool) {
		return own.SkippedRows(round, class), append(own.SkippedColumns(0, round, class), theirs.SkippedColumns(1, round, class)...)
	}
	findings := target.Audit(r.model(), d.Joined(), r.job().Model)
	require.True(t, findings.Passed(), "%v", findings)
}

// A stump that leaves the heavy row out moves it towards the others, and one that samples it must pull it back.
func TestSubsampleWithOneHeavyRow(t *testing.T) {
	parallel(t, false)
	d := generate(synth.Options{Rows: 500, Regression: true})
	d.Labels = append([]float64{0}, slices.Repeat([]float64{10}, 499)...)
	d.Columns[0] = append(d.Columns[0], append([]float32{1e6}, slices.Repeat([]float32{1}, 499)...))
	r := newRig(t, set(regression, weighted, "subsample=0.5", "num_boost_round=10", "max_depth=1", "gamma=1e30")).write(d)
	r.data[0].Weight, r.options[0].Seed = synth.Name(0, len(d.Columns[0])-1), new(uint64(1))
	r.train()
	m, pulls := r.model(), 0
	score := m.Base[0]
	for _, tree := range m.Trees {
		want := 0.3 * (10 - score)
		if tree.Weight < want/2 {
			want, pulls = -0.3*score, pulls+1
		}
		require.InDelta(t, want, tree.Weight, 0.02)
		score += tree.Weight
	}
	require.True(t, 0 < pulls && pulls < len(m.Trees))
}

// With lambda near the number of rows, a stump's leaf is about eta·G/lambda, which shows how many rows counted.
func TestSubsampleCountsAPartOfTheRows(t *testing.T) {
	parallel(t, false)
	d := generate(synth.Options{Rows: 4000, Regression: true})
	base := reference.Mean(d.Labels, nil) - 5
	leaf := func(seed uint64, settings ...string) float64 {
		r := newRig(t, set(append(settings, regression, "num_boost_round=1", "max_depth=1", "gamma=1e9", "lambda=4000", "eta=1")...)).write(d)
		r.options[0] = engine.Training{Seed: &seed, BaseScore: &base}
		r.train()
		return 20 * r.model().Trees[0].Weight
	}
	require.InDelta(t, 50, leaf(1), 0.1)
	quarter := leaf(1, "subsample=0.25")
	assert.InDelta(t, 20, quarter, 1.5)
	assert.InDelta(t, quarter, leaf(1, "subsample=0.25"), 0.02, "a seed repeats its sample")
	assert.Greater(t, math.Abs(quarter-leaf(2, "subsample=0.25")), 0.02)
}

func TestAnEmptySampleAddsNothing(t *testing.T) {
	parallel(t, false)
	r := newRig(t, set("subsample=1e-12", "lambda=0")).write(generate(synth.Options{}))
	r.train()
	for _, tree := range r.model().Trees {
		assert.Equal(t, &model.Branch{}, tree)
	}
}

func TestADistantBaseScoreIsRefused(t *testing.T) {
	r := newRig(t, setup{twoParty: true, settings: []string{regression}}).write(generate(synth.Options{Regression: true}))
	r.options[0].BaseScore = new(1000.0)
	errs := r.tryTraining().errs
	require.ErrorContains(t, errs[holder], "deviations from the labels' mean")
	require.NotContains(t, errs[partner].Error(), "label")
}

func TestColumnSampleGivesEachTreeItsOwnColumns(t *testing.T) {
	parallel(t, false)
	r := newRig(t, set("colsample_bytree=0.25", "num_boost_round=6", "max_depth=3")).write(generate(synth.Options{Columns: [2]int{4, 4}}))
	r.options = [2]engine.Training{{Seed: new(uint64(1))}, {Seed: new(uint64(1))}}
	r.train()
	for _, name := range parties {
		half, err := model.Load(r.path(name, "model"))
		require.NoError(t, err)
		all := map[int]bool{}
		for _, tree := range half.Trees {
			used := map[int]bool{} // by decoys too
			for _, node := range tree.Nodes {
				if node.Rule != nil {
					used[node.Rule.Feature], all[node.Rule.Feature] = true, true
				}
			}
			assert.LessOrEqual(t, len(used), 1)
		}
		assert.Greater(t, len(all), 1)
	}
}

func TestImportanceIsTheGainOfRealSplits(t *testing.T) {
	parallel(t, false)
	d := generate(synth.Options{Regression: true, LabelScale: 10})
	r := newRig(t, set(regression, "importance=true", "num_boost_round=1", "max_depth=3", "gamma=2000")).write(d)
	opened := r.train().summaries[partner].Opened
	assert.Equal(t, 2, opened["importance, to partner"])

	m, columns := r.model(), d.Joined()
	want, splits := make([]float64, len(columns)), 0
	var visit func(b *model.Branch, rows []int) float64
	visit = func(b *model.Branch, rows []int) float64 {
		var sum float64
		var sides [2][]int
		for _, row := range rows {
			sum += m.Base[0] - d.Labels[row]
			if columns[b.Rule.Feature][row] < b.Rule.Threshold {
				sides[0] = append(sides[0], row)
			} else {
				sides[1] = append(sides[1], row)
			}
		}
		score := sum * sum / float64(len(rows)+1)
		if !b.IsLeaf() {
			gain := visit(b.Left, sides[0]) + visit(b.Right, sides[1]) - score
			want[b.Rule.Feature], splits = want[b.Rule.Feature]+gain, splits+1
		}
		return score
	}
	rows := make([]int, len(d.Labels))
	for i := range rows {
		rows[i] = i
	}
	visit(m.Trees[0], rows)
	require.True(t, 1 < splits && splits < 7, "there must be both splits and decoys, not %d splits", splits)
	variance := math.Pow(reference.Deviation(d.Labels), 2)
	for role, unit := range []float64{1, variance} {
		half, err := model.Load(r.path(parties[role], "model"))
		require.NoError(t, err)
		for i, gain := range half.Importance {
			assert.InDelta(t, want[2*role+i], gain*unit, 0.01*variance)
		}
		assert.Len(t, half.Importance, 2)
	}
}
