package engine

import (
	"fmt"
	"slices"

	"github.com/pleach/pleach/internal/checkpoint"
	"github.com/pleach/pleach/internal/job"
	"github.com/pleach/pleach/internal/metrics"
	"github.com/pleach/pleach/internal/model"
	"github.com/pleach/pleach/online/boost"
)

// trained is what a party has when training ends.
type trained struct {
	*training
	half    *model.Half
	resumed int       // the rounds that came from a checkpoint
	scores  []float64 // of the validation rows, at the label holder, if the job discloses them
}

// conclude builds the half from the rounds up to the best, and opens what the job asks for of that round.
func (s *session) conclude(t *training, trainer boost.Trainer, state checkpoint.State, slot int) (_ *trained, err error) {
	best := state.Best
	result := &trained{training: t, half: s.half(t, trainer.Site, state.Model, state.Trees[:best.Rounds*t.layout.Outputs()])}
	if best.Rounds < state.Latest.Rounds {
		s.log.Info(fmt.Sprintf("the validation loss was least after round %d of %d, so the model ends there", best.Rounds, state.Latest.Rounds))
	}
	if t.layout.Importance {
		if result.half.Importance, err = trainer.Importance(slot, best.Gains); err != nil {
			return nil, err
		}
	}
	if t.valid != nil && s.self.role == 0 {
		metric := map[string]string{job.Logistic: "logloss", job.Softprob: "mlogloss", job.SquaredError: "rmse"}[s.Job.Model.Objective]
		s.summary.Validation = &metrics.Validation{
			Rows: t.valid.Rows, Metric: metric, Weighted: t.valid.Weights != nil, Losses: state.Losses,
			BestRound: slices.Index(state.Losses, slices.Min(state.Losses)) + 1, SavedRound: best.Rounds, Loss: state.Losses[best.Rounds-1],
		}
	}
	if t.valid != nil && s.Job.Disclose.ValidationScores {
		sums, err := trainer.ValidationSums(slot, best)
		if err != nil {
			return nil, err
		}
		result.scores = scoreRows(result.half, sums)
	}
	return result, nil
}

// half turns the owner's lines into rules on its own columns.
func (s *session) half(t *training, site *boost.Site, id [16]byte, trees []boost.Tree) *model.Half {
	half := &model.Half{
		ID: id, Role: s.self.role, Parties: s.places[0], Settings: s.Job.Model, Features: t.features,
		MarginBits: t.layout.MarginBits(), Base: t.labels.Base, Unit: t.labels.Unit, Rows: t.layout.Rows,
	}
	if t.layout.Classes > 0 {
		half.ClassNames = t.classes
	}
	for _, tree := range trees {
		nodes := make([]model.Node, len(tree.Decisions))
		for i, decision := range tree.Decisions {
			nodes[i] = model.Node{Owner: decision.Owner, Dead: tree.Dead[i]}
			if decision.Owner == s.self.role {
				nodes[i].Rule = t.rule(site, decision.Line)
			}
		}
		half.Trees = append(half.Trees, model.Tree{Nodes: nodes, Leaves: tree.Leaves.Reduced()})
	}
	return half
}

// rule returns the test behind one of this party's lines. Only a decoy can be a line
// of padding, and under a decoy any rule gives the same scores.
func (t *training) rule(site *boost.Site, line int) *model.Rule {
	if _, split, ok := site.Split(line); ok {
		return new(model.RuleFor(t.columns[split.Feature], split))
	}
	return new(model.Rule)
}

// scoreRows turns sums of leaves, by output and row, into scores by row and output.
func scoreRows(half *model.Half, sums []int64) []float64 {
	scores, own := make([]float64, 0, len(sums)), make([]int64, half.Classes())
	rows := len(sums) / len(own)
	for row := range rows {
		for k := range own {
			own[k] = sums[k*rows+row]
		}
		scores = append(scores, half.Scores(own)...)
	}
	return scores
}
