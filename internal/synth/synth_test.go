package synth

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pleach/pleach/internal/job"
	"github.com/pleach/pleach/internal/reference"
	"github.com/pleach/pleach/internal/table"
)

func missing(value float32) bool { return math.IsNaN(float64(value)) }

func TestTheSeedDecidesTheRows(t *testing.T) {
	o := Options{Seed: 1, Rows: 50, Columns: [2]int{2, 3}}
	d := Generate(o)
	assert.Equal(t, d, Generate(o))
	o.Seed++
	assert.NotEqual(t, d.Columns, Generate(o).Columns)
}

func TestOptionsShapeTheData(t *testing.T) {
	d := Generate(Options{Rows: 5000, Columns: [2]int{0, 2}, PositiveRate: 0.002, Levels: 7, Missing: 0.2})
	assert.Len(t, slices.DeleteFunc(d.Labels, func(label float64) bool { return label == 0 }), 10)
	present := slices.DeleteFunc(d.Columns[1][0], missing)
	assert.InDelta(t, 4000, len(present), 120)
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(present))), 7)

	scaled := Generate(Options{Rows: 1000, Columns: [2]int{1, 1}, Regression: true, LabelScale: 1e9})
	assert.Greater(t, reference.Deviation(scaled.Labels), 1e9)
}

func TestThePartnersColumnsHelp(t *testing.T) {
	d := Generate(Options{Rows: 3000, Columns: [2]int{3, 3}})
	train, test := d.Slice(0, 2000), d.Slice(2000, 3000)
	auc := func(trained, tested [][]float32) float64 {
		return reference.AUC(reference.Predict(reference.Train(trained, train.Labels, job.Default().Model), tested, 1000), test.Labels, nil)
	}
	alone := auc(train.Columns[0], test.Columns[0])
	assert.Greater(t, alone, 0.6)
	assert.Greater(t, auc(train.Joined(), test.Joined()), alone+0.05)
}

func TestFilesHoldEveryCellExactly(t *testing.T) {
	d := Generate(Options{Rows: 500, Columns: [2]int{2, 3}, Regression: true, Missing: 0.1})
	paths := [2]string{filepath.Join(t.TempDir(), "a.csv"), filepath.Join(t.TempDir(), "b.csv")}
	require.NoError(t, d.Write(paths[0], paths[1]))
	for side, label := range []string{"y", ""} {
		read, err := table.Read(paths[side], table.Options{ID: []string{"id"}, Label: label})
		require.NoError(t, err)
		assert.Equal(t, side == 0, slices.IsSorted(read.IDs), "only the partner's file is shuffled")
		order := make([]int, read.Rows)
		for row := range order {
			order[row] = row
		}
		slices.SortFunc(order, func(a, b int) int { return strings.Compare(read.IDs[a], read.IDs[b]) })
		read = read.Select(order)
		assert.Equal(t, ID(499), read.IDs[499])
		if side == 0 {
			assert.InDeltaSlice(t, d.Labels, read.Labels, 1e-14)
		}
		for i, column := range d.Columns[side] {
			assert.Equal(t, Name(side, i), read.Columns[i].Name)
			assert.Zero(t, slices.Compare(column, read.Columns[i].Values))
		}
	}
}

func TestEveryClassOccursAndCanBeLearnt(t *testing.T) {
	d, s := Generate(Options{Rows: 2000, Columns: [2]int{2, 2}, Classes: 4}), job.Default().Model
	assert.Equal(t, []float64{0, 1, 2, 3}, slices.Compact(slices.Sorted(slices.Values(d.Labels))))
	s.Objective, s.NumClass, s.Rounds = job.Softprob, 4, 5
	train, test := d.Slice(0, 1500), d.Slice(1500, 2000)
	assert.Greater(t, reference.Accuracy(reference.Predict(reference.Train(train.Joined(), train.Labels, s), test.Joined(), 500), test.Labels, nil), 0.5)
}
