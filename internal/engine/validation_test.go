package engine_test

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pleach/pleach/internal/engine"
	"github.com/pleach/pleach/internal/reference"
	"github.com/pleach/pleach/internal/synth"
)

func TestValidationDescribesTheSavedModel(t *testing.T) {
	cases := map[string]struct {
		setup
		table synth.Options
		stock bool
	}{
		"logistic, from stock":  {stock: true},
		"regression, two-party": {setup: setup{twoParty: true, settings: []string{regression}}, table: synth.Options{Regression: true, LabelScale: 1e6}},
		"classes, on workers":   {setup: setup{workers: [2]int{2, 1}, settings: classes(3)}, table: synth.Options{Classes: 3}},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			parallel(t, c.stock)
			c.table.Rows, c.settings = 300, append(c.settings, "num_boost_round=16", "eta=0.9", "max_depth=3", "early_stopping_rounds=2")
			d := generate(c.table)
			known, held := d.Slice(0, 150), d.Slice(150, 300)
			r := newRig(t, c.setup).write(known)
			r.options[0].Valid, r.options[1].Valid = r.path(holder, "valid"), r.path(partner, "valid")
			require.NoError(t, held.Write(r.options[0].Valid, r.options[1].Valid))
			if c.stock {
				r.preprocess()
			}
			summaries, settings := r.train().summaries, r.job().Model
			v := summaries[holder].Validation
			require.Nil(t, summaries[partner].Validation)
			require.Len(t, v.Losses, v.BestRound+2)
			require.Less(t, len(v.Losses), settings.Rounds, "it did not stop early")
			require.Equal(t, slices.Min(v.Losses), v.Loss)
			require.Equal(t, v.BestRound, v.SavedRound)
			require.Len(t, r.model().Trees, v.SavedRound*settings.Classes())
			require.Equal(t, len(v.Losses), summaries[partner].Opened["validation loss, to holder"])
			require.Zero(t, summaries[partner].Opened["validation score, to holder"])

			scores, _ := r.write(held).predict()
			require.InEpsilon(t, reference.Loss(scores, held.Labels, nil, settings), v.Loss, 1e-4)
		})
	}
}

func TestValidationNeedsTheJobsLeave(t *testing.T) {
	r := newRig(t, setup{twoParty: true}).write(generate(synth.Options{}))
	r.options[0].Valid, r.options[1].Valid = r.data[0].Path, r.data[1].Path
	require.ErrorContains(t, r.tryTraining().errs[partner], "validation_loss = true")
}

func TestAFractionIsHeldOut(t *testing.T) {
	parallel(t, false)
	few := newRig(t, set("valid_fraction=0.01")).write(generate(synth.Options{Rows: 400}))
	require.ErrorContains(t, few.tryTraining().errs[holder], "min_overlap")
	r := newRig(t, set("valid_fraction=0.25", "validation_scores=true")).write(generate(synth.Options{Rows: 400}))
	summary := r.train().summaries[holder]
	assert.Equal(t, []int{300, 100, 100}, []int{summary.Rows, summary.Validation.Rows, summary.Opened["validation score, to holder"]})
}

func TestWeightedLossOfTheListedRows(t *testing.T) {
	cases := map[string]struct {
		setup
		table   synth.Options
		options engine.Training
	}{
		"scale_pos_weight is for training alone": {options: engine.Training{ScalePosWeight: new(5.0)}},
		"saturated scores":                       {setup: set("eta=1", "lambda=0"), options: engine.Training{BaseScore: new(0.001)}},
		"classes":                                {setup: set(classes(3)...), table: synth.Options{Classes: 3}},
		"regression, two-party":                  {setup: setup{twoParty: true, settings: []string{regression}}, table: synth.Options{Regression: true}},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			parallel(t, false)
			c.table.Rows, c.settings = 500, append(c.settings, "valid_fraction=0.4")
			d, r := generate(c.table), newRig(t, c.setup)
			weights := r.weigh(d, 1)
			for row, weight := range weights {
				if weight == 0 && c.table.Regression {
					d.Labels[row] = -1e9 // a placeholder
				}
			}
			r.weigh(d, 1)
			r.options[0] = c.options
			r.options[0].HeldOut = r.path(holder, "held")
			v := r.train().summaries[holder].Validation
			listed, err := os.ReadFile(r.options[0].HeldOut)
			require.NoError(t, err)
			ids := strings.Fields(string(listed))
			require.Len(t, ids, 1+200)
			for row := range weights {
				if !slices.Contains(ids, synth.ID(row)) {
					weights[row] = 0
				}
			}
			scores, _ := r.predict()
			assert.True(t, v.Weighted)
			assert.InEpsilon(t, reference.Loss(scores, d.Labels, weights, r.job().Model), v.Loss, 1e-4)
		})
	}
}

// The label holder's model alone must then be the joint one, whatever is sampled and however small the labels are.
func TestAPartnerWithNothingShowsNoLift(t *testing.T) {
	parallel(t, false)
	d := generate(synth.Options{Rows: 2000, Columns: [2]int{4, 1}, Regression: true, LabelScale: 1e-5})
	clear(d.Columns[1][0])
	r := newRig(t, setup{workers: [2]int{2, 0}, settings: []string{
		regression, "num_boost_round=4", "subsample=0.5", "colsample_bytree=0.5", "valid_fraction=0.3", "validation_scores=true",
	}}).write(d)
	r.options[0] = engine.Training{Report: r.path(holder, "html"), Seed: new(uint64(1))}
	r.train()
	page, err := os.ReadFile(r.options[0].Report)
	require.NoError(t, err)
	cells := regexp.MustCompile(`R²</th><td>([\d.]+)</td><td>([\d.]+)</td>`).FindStringSubmatch(string(page))
	require.Len(t, cells, 3)
	alone, _ := strconv.ParseFloat(cells[1], 64)
	joint, _ := strconv.ParseFloat(cells[2], 64)
	assert.Greater(t, joint, 0.05)
	assert.InDelta(t, joint, alone, 2e-4)
}
