package boost

import (
	"github.com/pleach/pleach/internal/round"
	"github.com/pleach/pleach/online"
)

// Trainer grows trees, on a party's main node. It sends nothing itself.
type Trainer struct {
	Site   *Site // of place 0
	Runner Runner
	Seed   [32]byte // draws each tree's sample of this party's columns
}

// State is the shares that one boosting round hands to the next.
type State struct {
	Rounds     int
	Margins    []online.Share // by output: a copy of all the sites', or nil before the first round
	Validation []online.Share // by output: the margins of the validation rows
	Gains      Gains          // under Layout.Importance
}

// Round is what a boosting round adds.
type Round struct {
	Trees []Tree  // by output
	Loss  float64 // on the validation rows, at the label holder
	State
}

// Start returns the state before the first round.
func (t Trainer) Start() State {
	columns := t.Site.Columns
	return State{Validation: t.Site.startMargins(t.Site.ValidRows), Gains: Gains{online.Zeros(columns[0], gainBits), online.Zeros(columns[1], gainBits)}}
}

// Grow runs the next round, using the given slot of stock.
func (t Trainer) Grow(slot int, before State) (r Round, err error) {
	r.State = State{Rounds: before.Rounds + 1, Gains: before.Gains}
	err = round.Catch(func() {
		g := grower{Trainer: t, slot: slot, round: before.Rounds}
		if t.Site.Classes > 0 {
			onShards[Done](g, "softmax", NoLevel, g.whole)
		}
		for g.class = range t.Site.Outputs() {
			g.skipped = Sampler{t.Site.Layout, t.Seed}.SkippedColumns(t.Site.Role, g.round, g.class)
			tree, margins := g.grow(&r.Gains)
			r.Trees, r.Margins = append(r.Trees, tree), append(r.Margins, margins)
		}
		if t.Site.ValidRows > 0 {
			r.Validation, r.Loss = g.validate(r.Trees, before.Validation)
		}
	})
	return r, err
}

// ValidationSums opens each validation row's sum of leaves to the label holder, by output and row.
func (t Trainer) ValidationSums(slot int, state State) (sums []int64, err error) {
	leaves := online.Concat(state.Validation...).Sub(online.Concat(t.Start().Validation...))
	err = round.Catch(func() { sums = open(t.Runner, slot, LabelValidationScore, 0, leaves, 0) })
	return sums, err
}
