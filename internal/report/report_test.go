package report

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/pleach/pleach/internal/job"
	"github.com/pleach/pleach/internal/metrics"
	"github.com/pleach/pleach/internal/reference"
	"github.com/pleach/pleach/internal/synth"
	"github.com/pleach/pleach/messages"
)

const hostile = `"><script>alert(1)</script>`

var objectives = []string{job.Logistic, job.SquaredError, job.Softprob}

// sample has every section, from real models judged on the given number of rows.
func sample(objective string, rows int) Report {
	const trained = 1000
	s := job.Default().Model
	s.Objective, s.Rounds, s.MaxDepth = objective, 12, 3
	var classes []string
	if objective == job.Softprob {
		s.NumClass, classes = 4, []string{"bus", "opel", "saab", hostile}
	}
	d := synth.Generate(synth.Options{Rows: trained + rows, Columns: [2]int{3, 3}, Regression: objective == job.SquaredError, Classes: s.NumClass})
	train, valid := d.Slice(0, trained), d.Slice(trained, trained+rows)
	return Report{
		Party: "bank", Peer: "shop", LabelHolder: true, Settings: s, Trust: "dealer", Rows: trained, Trees: 3 * s.Classes(),
		Metric: "logloss", Losses: []float64{0.6, 0.5, 0.45, 0.47}, Labels: valid.Labels, Classes: classes,
		Scores:      reference.Predict(reference.Train(train.Joined(), train.Labels, s), valid.Joined(), rows),
		Alone:       reference.Predict(reference.Train(train.Columns[0], train.Labels, s), valid.Columns[0], rows),
		Importances: []Importance{{"unused", 0}, {hostile, 100}, {"income", 300}},
		Disclosed:   []string{"the ids in common, to both parties"},
		Summary:     &metrics.Summary{Seconds: 2, Online: metrics.Online{Phase: metrics.Phase{Seconds: 1.5, BytesSent: 2_500_000}}},
	}
}

func render(t *testing.T, r Report) string {
	t.Helper()
	var page strings.Builder
	require.NoError(t, Write(&page, r))
	for _, fault := range []string{"NaN", "Inf", "ZgotmplZ"} {
		require.NotContains(t, page.String(), fault)
	}
	return page.String()
}

// words returns what a reader sees, and requires that nothing in the page can run or fetch.
func words(t *testing.T, r Report) string {
	t.Helper()
	root, err := html.Parse(strings.NewReader(render(t, r)))
	require.NoError(t, err)
	var seen []string
	for node := range root.Descendants() {
		if node.Type == html.TextNode {
			seen = append(seen, strings.Fields(node.Data)...)
			continue
		}
		require.NotContains(t, []string{"script", "link", "img", "iframe"}, node.Data)
		for _, attribute := range node.Attr {
			require.NotRegexp(t, "^(src|href|on)", attribute.Key)
		}
	}
	return strings.Join(seen, " ")
}

func TestFiguresOfEachObjective(t *testing.T) {
	for _, c := range []struct {
		settings              job.Model
		labels, scores, alone []float64
		want                  []string
	}{
		{
			job.Model{Objective: job.Logistic}, []float64{1, 0, 1, 0, 1}, []float64{0.9, 0.1, 0.5, 0.5, math.NaN()}, []float64{0.5, 0.5, 0.5, 0.5, 1},
			[]string{"Validation rows: 4.", "AUC 0.5000 0.8750 better by 0.3750", "KS 0.5000", "Log loss 0.6931 0.3993 better by 0.2939", "ROC", "Calibration"},
		},
		{
			job.Model{Objective: job.SquaredError}, []float64{0, 20}, []float64{1, 27}, []float64{1, 21},
			[]string{"RMSE 1.0000 5.0000 worse by 4.0000", "R² 0.7500", "Residuals"},
		},
		{
			job.Model{Objective: job.Softprob, NumClass: 3}, []float64{0, 0, 1}, []float64{0.5, 0.3, 0.2, 0.25, 0.25, 0.5, 0, 1, 0}, nil,
			[]string{"Accuracy 0.6667", "Log loss 0.6931", "Recall 0 1 0 1 50.0% 1 0 1 0 100.0% 2 0 0 0 n/a"},
		},
	} {
		text := words(t, Report{Settings: c.settings, Labels: c.labels, Scores: c.scores, Alone: c.alone})
		for _, want := range c.want {
			assert.Contains(t, text, want)
		}
	}
}

func TestAWeightCountsAsThatManyRows(t *testing.T) {
	for _, objective := range objectives {
		weighted, repeated := sample(objective, 60), sample(objective, 60)
		repeated.Labels, repeated.Scores, repeated.Alone = nil, nil, nil
		for row, width := 0, weighted.Settings.Classes(); row < 60; row++ {
			weighted.Weights = append(weighted.Weights, float64(row%4))
			repeated.Labels = append(repeated.Labels, slices.Repeat(weighted.Labels[row:][:1], row%4)...)
			repeated.Scores = append(repeated.Scores, slices.Repeat(weighted.Scores[row*width:][:width], row%4)...)
			repeated.Alone = append(repeated.Alone, slices.Repeat(weighted.Alone[row*width:][:width], row%4)...)
		}
		got, err := judge(weighted)
		require.NoError(t, err)
		assert.Equal(t, 45, got.Rows)
		for i, want := range repeated.quality().Measures {
			assert.InDeltaSlice(t, []float64{want.Joint, want.Alone}, []float64{got.Measures[i].Joint, got.Measures[i].Alone}, 1e-12, want.Name)
		}
	}
}

func TestAFullPageKeepsNamesAsText(t *testing.T) {
	for _, objective := range objectives {
		r := sample(objective, 200)
		r.Party, r.Peer, r.Metric, r.Disclosed = hostile, hostile, hostile, []string{hostile}
		r.Own, r.Resumed, r.GainUnitHidden = []messages.Setting{{Name: "--label", Value: hostile}}, 2, true
		text := words(t, r)
		assert.Contains(t, text, "income 300.00 75.0% "+hostile+" 100.00 25.0% unused")
		assert.Contains(t, text, "ends at round 3 of 4, where the "+hostile+" is 0.4500")
		assert.Contains(t, text, "Training 1.50 s 2.5 MB 0 B")
		assert.Contains(t, text, "least loss: round 3")
		assert.Contains(t, text, "--label "+hostile)
		assert.Contains(t, text, "leave out rounds 1 to 2")
		assert.NotContains(t, text, "This needs")
	}
}

func TestAbsentSectionsSayHowToGetThem(t *testing.T) {
	text := words(t, Report{LabelHolder: true})
	for _, want := range []string{"validation_scores = true", "validation_loss = true", "importance = true", "--valid FILE"} {
		assert.Contains(t, text, want)
	}
	assert.Contains(t, words(t, Report{Peer: "bank"}), "Only the label holder, bank, has labels and scores")
}

func TestThePageDoesNotGrowWithTheRows(t *testing.T) {
	for _, objective := range objectives {
		assert.Less(t, len(render(t, sample(objective, 40_000))), len(render(t, sample(objective, 2000)))*11/10, objective)
	}
}

func TestFlatAndExtremeDataStillDraw(t *testing.T) {
	for _, objective := range objectives[:2] {
		for _, value := range []float64{0, 1, 3e38, math.NaN()} {
			render(t, Report{
				Settings: job.Model{Objective: objective}, Labels: []float64{1}, Scores: []float64{value}, Alone: []float64{value},
				Losses: []float64{value}, Trees: 1, Importances: []Importance{{"x", 0}},
			})
		}
	}
}

func TestDataThatDoesNotFitIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(*Report){
		"labels do not fit":     func(r *Report) { r.Alone = r.Alone[1:] },
		"index of a class":      func(r *Report) { r.Labels[0] = 4 },
		"3 names for 4 classes": func(r *Report) { r.Classes = r.Classes[1:] },
	} {
		r := sample(job.Softprob, 10)
		spoil(&r)
		assert.ErrorContains(t, Write(new(strings.Builder), r), want)
	}
}

func TestCurves(t *testing.T) {
	r := sample(job.Logistic, 5000)
	area, points := 0.0, rocPoints(r.Scores, r.Labels, nil)
	for i, at := range points[1:] {
		area += (at.x - points[i].x) * (at.y + points[i].y) / 2
	}
	assert.InDelta(t, reference.AUC(r.Scores, r.Labels, nil), area, 1e-4)
	assert.Len(t, calibrationPoints(r.Scores, r.Labels, nil), 10)

	tied := append(slices.Repeat([]float64{0.25}, 4), 0.75)
	assert.Equal(t, []point{{0.25, 0.5}, {0.75, 1}}, calibrationPoints(tied, []float64{0, 0, 1, 1, 1}, nil))
	assert.Equal(t, []tick{{0, "0"}, {25, "0.5k"}, {50, "1k"}, {75, "1.5k"}, {100, "2k"}}, newAxis([]float64{30, 1900}, false, 0, 100).ticks())
}
