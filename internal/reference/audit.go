package reference

import (
	"fmt"
	"math"

	"github.com/pleach/pleach/internal/job"
	"github.com/pleach/pleach/internal/model"
)

// The most that a model may differ from exact greedy training.
const (
	MaxRegret    = 2e-3
	MaxLeafError = 5e-4
)

const (
	negligibleGain  = 1e-2 // of the labels' variance: a smaller gain ties with zero
	negligibleScore = 1e-3 // of the node's score: a smaller gain is lost in the subtraction
	logisticSlack   = 5e-3 // a child this near min_child_weight may count as on either side of it
)

// Findings are the worst faults over all nodes of a model.
type Findings struct {
	Nodes int
	// Regret is the gain that a node gave up, as a part of the best gain open to it.
	Regret float64
	// LeafError is |w - w*| / (unit + |w*|) for the exact weight w*.
	// The unit is 1, or for regression the labels' deviation.
	LeafError float64
	// Where the worst of each was found: the tree, then turns from its root, as in "3/LR".
	RegretAt, LeafErrorAt string
}

// Passed reports whether the model is within both tolerances.
func (f Findings) Passed() bool {
	return f.Nodes > 0 && f.Regret <= MaxRegret && f.LeafError <= MaxLeafError
}

func (f Findings) String() string {
	return fmt.Sprintf("%d nodes; regret %.2e at %q (limit %g); leaf error %.2e at %q (limit %g)",
		f.Nodes, f.Regret, f.RegretAt, MaxRegret, f.LeafError, f.LeafErrorAt, MaxLeafError)
}

// Audit replays a model on its training rows, and holds each node against the best split given the
// model's own earlier trees, so that one near tie does not condemn all that follows it.
// The columns are in the order of m.Features. Every distinct value counts as a candidate,
// so a column must have no more of them than max_bin.
func Audit(m *model.Joined, columns [][]float32, labels []float64, settings job.Model) Findings {
	return Target{Labels: labels}.Audit(m, columns, settings)
}

// Audit is the function of that name, with weights. It takes the base margins from the model.
func (t Target) Audit(m *model.Joined, columns [][]float32, settings job.Model) Findings {
	a := auditor{grower: newGrower(t, nil, m.Base, settings), unit: 1, slack: logisticSlack}
	if settings.Objective == job.SquaredError {
		a.unit, a.slack = Deviation(t.Labels), 0
	}
	for i, values := range columns {
		column := rank(values, math.MaxInt)
		column.kind = m.Features[i].Kind
		a.columns = append(a.columns, column)
	}
	for i, root := range m.Trees {
		a.visit(root, a.begin(i), 0, fmt.Sprintf("%d/", i))
	}
	return a.Findings
}

type auditor struct {
	*grower
	Findings
	unit, slack float64
}

func (a *auditor) visit(node *model.Branch, rows []int, depth int, path string) {
	a.Nodes++
	s, total := a.settings, sum(a.pairs, rows)
	best, taken := s.Gamma, s.Gamma // stopping is worth gamma
	if depth < s.MaxDepth {
		best = max(best, bestSplit(a.sampled, a.pairs, rows, s, a.slack).gain)
	}
	if node.IsLeaf() {
		exact := weight(total, s)
		keepWorst(&a.LeafError, &a.LeafErrorAt, math.Abs(node.Weight-exact)/(a.unit+math.Abs(exact)), path)
		a.addLeaf(rows, node.Weight)
	} else {
		left, right := a.partition(rows, node.Rule)
		taken = math.Inf(-1)
		if depth < s.MaxDepth {
			taken = gain(sum(a.pairs, left), total, s, -a.slack)
		}
		a.visit(node.Left, left, depth+1, path+"L")
		a.visit(node.Right, right, depth+1, path+"R")
	}
	floor := negligibleGain * a.unit * a.unit
	if total.h+s.Lambda > 0 {
		floor += negligibleScore * total.score(s)
	}
	keepWorst(&a.Regret, &a.RegretAt, (best-taken-floor*MaxRegret)/max(best, floor), path)
}

// keepWorst counts NaN as the worst of all.
func keepWorst(worst *float64, where *string, fault float64, path string) {
	if math.IsNaN(fault) {
		fault = math.Inf(1)
	}
	if fault > *worst {
		*worst, *where = fault, path
	}
}
