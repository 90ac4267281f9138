package engine

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/pleach/pleach/actors"
	"github.com/pleach/pleach/internal/metrics"
	"github.com/pleach/pleach/internal/model"
	"github.com/pleach/pleach/internal/table"
	"github.com/pleach/pleach/messages"
	"github.com/pleach/pleach/online"
	"github.com/pleach/pleach/online/boost"
	"github.com/pleach/pleach/preprocessing"
)

// Scoring is one party's request to score a table.
type Scoring struct {
	Data  Data
	Model string // this party's half
	Out   string // label holder only: a CSV file to write the scores to, if any
}

// Scores is the result of scoring. Only the label holder's has rows.
type Scores struct {
	Table   *table.Table // its IDs are in the file's order
	Values  []float64    // by row, and within it by class if there are several; NaN where the partner lacks the id
	Classes []string     // under multi:softprob
}

// Predict scores the rows that both parties have, on their main nodes.
func (n *Node) Predict(ctx context.Context, request Scoring) (scores Scores, _ *metrics.Summary, err error) {
	var half *model.Half
	var whole *table.Table
	summary, err := n.do(ctx, command{name: "predict", post: partyPost, load: func(s *session) (err error) {
		if request.Out != "" && s.self.role != 0 {
			return UsageError(fmt.Sprintf("only %s, which the job gives the labels, gets scores and may pass --out", s.places[0][0]))
		}
		if half, err = s.loadHalf(request.Model); err != nil {
			return err
		}
		request.Data.Features = half.Features
		whole, err = s.read(request.Data)
		return err
	}, run: func(s *session) error {
		rows, err := s.match(whole, "", messages.Intent{Model: half.ID}, 1)
		if err != nil {
			return err
		}
		margins, err := s.score(newForest(half, whole.Select(rows)))
		if err != nil || s.self.role != 0 {
			return err
		}
		width, common := half.Classes(), scoreRows(half, margins)
		scores = Scores{whole, slices.Repeat([]float64{math.NaN()}, width*whole.Rows), half.ClassNames}
		for i, row := range rows {
			copy(scores.Values[row*width:], common[i*width:][:width])
		}
		if request.Out == "" {
			return nil
		}
		return refuse("could not write the scores", table.WriteScores(request.Out, whole, half.ClassNames, scores.Values))
	}})
	return scores, summary, err
}

func (s *session) loadHalf(path string) (*model.Half, error) {
	half, err := model.Load(path)
	if err == nil && half.Role != s.self.role {
		return nil, fmt.Errorf("%s is the half of %s, and this node is %s", path, half.Parties[half.Role], s.self.Name)
	}
	return half, err
}

func newForest(half *model.Half, common *table.Table) *boost.Forest {
	values := encode(common, half.Features)
	forest := &boost.Forest{Rows: common.Rows, Outputs: half.Classes(), Trees: len(half.Trees), Depth: half.Settings.MaxDepth, MarginBits: half.MarginBits}
	forest.Route = func(index int, rows boost.Span) boost.Routed {
		tree := half.Trees[index]
		lefts := make([]online.Choice, len(tree.Nodes))
		for i, node := range tree.Nodes {
			lefts[i].Owner = node.Owner
			if rule := node.Rule; rule != nil {
				lefts[i].Flags = rule.Left(half.Features[rule.Feature], values[rule.Feature][rows.First:][:rows.Rows])
			}
		}
		return boost.Routed{Lefts: lefts, Leaves: online.Share{Words: tree.Leaves, Bits: half.MarginBits}}
	}
	return forest
}

func (s *session) score(forest *boost.Forest) ([]int64, error) {
	blank := *forest
	blank.Route = nil
	rehearsal := &actors.Rehearsal{Kinds: s.blankKinds(), Handlers: map[int]boost.Handlers{0: blank.Handlers()}, Shortcut: true}
	if err := blank.RunSlot(rehearsal, 0, online.Zeros(blank.Outputs*blank.Rows, blank.MarginBits)); err != nil {
		return nil, err
	}
	p, err := s.newPlace(orders{Plan: preprocessing.Plan{Items: rehearsal.Items[0], Total: forest.Pieces()}})
	if err != nil {
		return nil, err
	}
	if _, err := s.produce(p, p.Plan); err != nil {
		return nil, err
	}
	defer s.release([]*place{p})
	system, began := s.system([]*place{p}, func(*boost.Site) boost.Handlers { return forest.Handlers() }), time.Now()
	margins, err := forest.Predict(system, func(done, total int) { s.progress("scoring", done, total) })
	s.summary.Trees, s.summary.Online.Seconds, s.summary.Online.Rounds = forest.Trees, time.Since(began).Seconds(), system.Rounds()
	return margins, err
}
