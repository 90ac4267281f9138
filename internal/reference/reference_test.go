package reference

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pleach/pleach/internal/job"
	"github.com/pleach/pleach/internal/model"
	"github.com/pleach/pleach/internal/synth"
)

func coarse(objective string) ([][]float32, []float64, job.Model) {
	classes := map[string]int{job.Softprob: 3}[objective]
	d := synth.Generate(synth.Options{
		Seed: 1, Rows: 2000, Columns: [2]int{3, 3}, Levels: 12, Missing: 0.1, Regression: objective == job.SquaredError, Classes: classes,
	})
	return d.Joined(), d.Labels, job.Model{
		Objective: objective, NumClass: classes, Rounds: 20, MaxDepth: 3, MaxBin: 32, Eta: 0.3, Lambda: 3, Gamma: 2, MinChildWeight: 5,
	}
}

// The figures are those of XGBoost 3.4.2, trained on the same table with the same settings.
func TestTrainAgreesWithXGBoost(t *testing.T) {
	for objective, want := range map[string]struct {
		first []float64
		rmse  float64
	}{
		job.Logistic:     {[]float64{0.6835668, 0.7306267, 0.6775743, 0.1508336}, 0.3780517},
		job.SquaredError: {[]float64{5.0641174, 4.7612014, 2.4466853, 1.9971194}, 0.9339195},
	} {
		columns, labels, settings := coarse(objective)
		scores := Predict(Train(columns, labels, settings), columns, len(labels))
		assert.InDeltaSlice(t, want.first, scores[:4], 5e-6, objective)
		assert.InDelta(t, want.rmse, RMSE(scores, labels, nil), 1e-6, objective)
	}
}

func unevenWeights(rows int) []float64 {
	return slices.Repeat([]float64{0.25, 0.75, 1.25, 1.75, 2.25}, rows/5)
}

// These figures too are those of XGBoost 3.4.2.
func TestWeightsAndClassesAgreeWithXGBoost(t *testing.T) {
	for _, c := range []struct {
		objective    string
		spareClasses int
		baseScore    *float64
		first        []float64
		loss         float64
	}{
		{job.Logistic, 0, nil, []float64{0.5614216, 0.7452172, 0.4329044, 0.1095516}, 0.4295705},
		{job.Logistic, 0, new(0.2), []float64{0.5197206, 0.7143221, 0.5506818, 0.2176341}, 0.4250871},
		{job.SquaredError, 0, nil, []float64{4.9406900, 5.1363592, 2.2408824, 1.9707395}, 0.9335781},
		{job.Softprob, 0, nil, []float64{0.5713168, 0.3077984, 0.1208847, 0.5423815}, 0.6155924},
		{job.Softprob, 1, nil, []float64{0.5713166, 0.3077982, 0.1208845, 0.0000006}, 0.6155932},
	} {
		columns, labels, settings := coarse(c.objective)
		settings.NumClass += c.spareClasses
		target := Target{Labels: labels, Weights: unevenWeights(len(labels)), BaseScore: c.baseScore}
		m := target.Train(columns, settings)
		scores := Predict(m, columns, len(labels))
		assert.InDeltaSlice(t, c.first, scores[:4], 5e-6, c)
		assert.InDelta(t, c.loss, Loss(scores, labels, target.Weights, settings), 1e-6, c)
		assert.True(t, target.Audit(m, columns, settings).Passed(), c)
		assert.False(t, Audit(m, columns, labels, settings).Passed(), "audited without its weights")
	}
}

func TestAuditPassesExactTrainingAndNothingElse(t *testing.T) {
	for _, objective := range []string{job.Logistic, job.SquaredError, job.Softprob} {
		columns, labels, settings := coarse(objective)
		settings.Rounds = 3
		findings := Audit(Train(columns, labels, settings), columns, labels, settings)
		require.True(t, findings.Passed(), findings)

		for name, spoil := range map[string]func(root *model.Branch){
			"a leaf a little off": func(root *model.Branch) { root.Left.Left.Left.Weight += 0.003 },
			"a leaf of NaN":       func(root *model.Branch) { root.Left.Left.Left.Weight = math.NaN() },
			"another threshold":   func(root *model.Branch) { root.Rule.Threshold += 0.3 },
			"the other direction": func(root *model.Branch) { root.Rule.MissingLeft = !root.Rule.MissingLeft },
		} {
			m := Train(columns, labels, settings)
			spoil(m.Trees[2])
			assert.False(t, Audit(m, columns, labels, settings).Passed(), "%s, %s", objective, name)
		}
		for name, change := range map[string]func(*job.Model){
			"too shallow": func(s *job.Model) { s.MaxDepth-- },
			"too deep":    func(s *job.Model) { s.MaxDepth++ },
			"few bins":    func(s *job.Model) { s.MaxBin = 3 },
		} {
			other := settings
			change(&other)
			findings := Audit(Train(columns, labels, other), columns, labels, settings)
			assert.Greater(t, findings.Regret, MaxRegret, "%s, %s", objective, name)
			assert.Less(t, findings.LeafError, 1e-12, "only the splits are at fault")
		}
		assert.False(t, Audit(&model.Joined{}, nil, labels, settings).Passed(), "no trees")
	}
}

func TestAuditTakesTextAsOneAgainstTheRest(t *testing.T) {
	columns, labels := [][]float32{{0, 1, 2}}, []float64{0, 3, 0}
	settings := job.Model{Objective: job.SquaredError, MaxDepth: 1, Eta: 1}
	root := &model.Branch{Rule: model.Rule{Category: 1}, Left: &model.Branch{Weight: -1}, Right: &model.Branch{Weight: 2}}
	m := &model.Joined{Settings: settings, Features: []model.Feature{{Kind: model.Text}}, Base: []float64{1}, Trees: []*model.Branch{root}}
	assert.Equal(t, labels, Predict(m, columns, 3))
	assert.True(t, Audit(m, columns, labels, settings).Passed())
	root.Rule.Category = 0
	assert.InDelta(t, 0.75, Audit(m, columns, labels, settings).Regret, 1e-3)
}

func TestMetrics(t *testing.T) {
	assert.InDelta(t, 0.875, AUC([]float64{0.9, 0.1, 0.5, 0.5}, []float64{1, 0, 1, 0}, nil), 1e-15)
	assert.True(t, math.IsNaN(AUC([]float64{1, 2}, []float64{1, 1}, nil)))
	assert.InDelta(t, 5, RMSE([]float64{1, 7}, []float64{0, 0}, nil), 1e-15)
	assert.InDelta(t, 0.5, KS([]float64{0.9, 0.1, 0.5, 0.5}, []float64{1, 0, 1, 0}, nil), 1e-15)
	assert.InDelta(t, 2.0/3, Accuracy([]float64{0.9, 0.1, 0.4}, []float64{1, 0, 1}, nil), 1e-15)
	assert.InDelta(t, 0.5, Accuracy([]float64{0.2, 0.3, 0.5, 0.2, 0.3, 0.5}, []float64{2, 1}, nil), 1e-15)
	assert.InDelta(t, 36.84, LogLoss([]float64{0}, []float64{1}, nil), 0.01)
	assert.InDelta(t, 3, Deviation([]float64{1, 7}), 1e-15)
}
