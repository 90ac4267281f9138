// Package reference is XGBoost's algorithm in the clear and in float64, for tests, the demo and the report.
// Train and Audit share no arithmetic and no binning with the secure trainer, so that they can judge it.
//
// Columns are given by column and row, with NaN for a missing value.
package reference

import (
	"cmp"
	"math"
	"slices"

	"github.com/pleach/pleach/internal/job"
	"github.com/pleach/pleach/internal/model"
)

// minGain is the least gain for which XGBoost splits.
const minGain = 1e-6

// Train boosts trees on numeric columns, with no weights. With no columns, it predicts the mean label.
func Train(columns [][]float32, labels []float64, settings job.Model) *model.Joined {
	return Target{Labels: labels}.Train(columns, settings)
}

// Train boosts trees on numeric columns.
func (t Target) Train(columns [][]float32, settings job.Model) *model.Joined {
	ranks := make([]ranked, len(columns))
	for i, column := range columns {
		ranks[i] = rank(column, settings.MaxBin)
	}
	m := &model.Joined{Settings: settings, Features: make([]model.Feature, len(columns)), Base: t.BaseMargins(settings)}
	g := newGrower(t, ranks, m.Base, settings)
	for tree := range settings.Rounds * settings.Classes() {
		m.Trees = append(m.Trees, g.grow(g.begin(tree), 0))
	}
	return m
}

type grower struct {
	target           Target
	settings         job.Model
	columns, sampled []ranked  // the present tree sees a skipped column as empty
	margins, scores  []float64 // row by row; the scores are from the start of the round
	class            int       // of the present tree
	pairs            []pair
	spare            []int
}

func newGrower(t Target, columns []ranked, base []float64, settings job.Model) *grower {
	rows := len(t.Labels)
	return &grower{target: t, settings: settings, columns: columns, margins: slices.Repeat(base, rows), pairs: make([]pair, rows)}
}

// begin computes a tree's gradients, and returns its root's rows.
func (g *grower) begin(tree int) []int {
	if g.class = tree % g.settings.Classes(); g.class == 0 {
		g.scores = toScores(append(g.scores[:0], g.margins...), g.settings)
	}
	g.target.gradients(g.pairs, g.scores, g.class, g.settings)
	if g.sampled = slices.Clone(g.columns); g.target.Skipped != nil {
		rows, columns := g.target.Skipped(tree/g.settings.Classes(), g.class)
		for row, skipped := range rows {
			if skipped {
				g.pairs[row] = pair{}
			}
		}
		for i, skipped := range columns {
			if skipped {
				g.sampled[i] = ranked{}
			}
		}
	}
	return allRows(len(g.pairs))
}

func (g *grower) addLeaf(rows []int, weight float64) {
	for _, row := range rows {
		g.margins[row*g.settings.Classes()+g.class] += weight
	}
}

func (g *grower) grow(rows []int, depth int) *model.Branch {
	total := sum(g.pairs, rows)
	if depth < g.settings.MaxDepth {
		if best := bestSplit(g.sampled, g.pairs, rows, g.settings, 0); best.gain > cmp.Or(g.target.LeastGain, minGain) && best.gain >= g.settings.Gamma {
			left, right := g.partition(rows, best.rule)
			return &model.Branch{Rule: best.rule, Left: g.grow(left, depth+1), Right: g.grow(right, depth+1)}
		}
	}
	leaf := &model.Branch{Weight: weight(total, g.settings)}
	g.addLeaf(rows, leaf.Weight)
	return leaf
}

// Predict returns a probability or a value for each of rows rows, or row by row each class's probability.
// A text column holds indexes into its feature's categories.
func Predict(m *model.Joined, columns [][]float32, rows int) []float64 {
	margins := slices.Repeat(m.Base, rows)
	for tree, root := range m.Trees {
		addTree(margins, tree%len(m.Base), len(m.Base), root, columns, m.Features)
	}
	return toScores(margins, m.Settings)
}

func addTree(margins []float64, class, classes int, root *model.Branch, columns [][]float32, features []model.Feature) {
	for row := range len(margins) / classes {
		node := root
		for !node.IsLeaf() {
			if feature := node.Rule.Feature; goesLeft(node.Rule, columns[feature][row], features[feature].Kind) {
				node = node.Left
			} else {
				node = node.Right
			}
		}
		margins[row*classes+class] += node.Weight
	}
}

func goesLeft(rule model.Rule, value float32, kind model.Kind) bool {
	switch {
	case math.IsNaN(float64(value)):
		return rule.MissingLeft
	case kind == model.Text:
		return int(value) != rule.Category
	}
	return value < rule.Threshold
}

// partition reorders rows in place. Each side stays in order, which keeps its reads from memory so.
func (g *grower) partition(rows []int, rule model.Rule) (left, right []int) {
	column := g.columns[rule.Feature]
	left, right = rows[:0], g.spare[:0]
	for _, row := range rows {
		if goesLeft(rule, column.values[row], column.kind) {
			left = append(left, row)
		} else {
			right = append(right, row)
		}
	}
	g.spare = right
	copy(rows[len(left):], right)
	return left, rows[len(left):]
}

func allRows(n int) []int {
	rows := make([]int, n)
	for row := range rows {
		rows[row] = row
	}
	return rows
}
