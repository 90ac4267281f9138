package engine

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/pleach/pleach/internal/metrics"
	"github.com/pleach/pleach/internal/output"
	"github.com/pleach/pleach/internal/reference"
	"github.com/pleach/pleach/internal/report"
	"github.com/pleach/pleach/messages"
	"github.com/pleach/pleach/online/boost"
)

// writeReport runs after the link has closed, so that no peer waits for the model that the label holder trains alone.
func (n *Node) writeReport(request Training, result *trained, summary *metrics.Summary) error {
	half := result.half
	page := report.Report{
		Party: half.Parties[half.Role], Peer: half.Parties[1-half.Role], LabelHolder: half.Role == 0, Settings: half.Settings,
		Trust: summary.Trust, Rows: half.Rows, Trees: len(half.Trees), Classes: result.classes, Summary: summary,
		Model: half.ID, Own: request.shaping(), Resumed: result.resumed,
		GainUnitHidden: half.Role == 1 && (!result.layout.Logistic || result.layout.Weighted),
	}
	if v := summary.Validation; v != nil {
		page.Metric, page.Losses = v.Name(), v.Losses
	}
	if len(result.scores) > 0 {
		page.Labels, page.Weights, page.Scores = result.valid.Labels, result.valid.Weights, result.scores
		page.Alone = result.alone(request.BaseScore)
	}
	for i, gain := range half.Importance {
		page.Importances = append(page.Importances, report.Importance{Name: half.Features[i].Name, Gain: gain})
	}
	for _, d := range n.Monitor.Status().Disclosed {
		line := fmt.Sprintf("To %s: %s", d.To, d.What)
		if len(d.Values) > 0 {
			line += fmt.Sprint(" ", d.Values)
		}
		page.Disclosed = append(page.Disclosed, line+".")
	}
	for _, kind := range slices.Sorted(maps.Keys(summary.Opened)) {
		page.Disclosed = append(page.Disclosed, fmt.Sprintf("Opened: %s (%d values).", kind, summary.Opened[kind]))
	}
	var text bytes.Buffer
	err := report.Write(&text, page)
	if err == nil {
		err = output.Write(request.Report, text.Bytes())
	}
	if err != nil {
		return fmt.Errorf("the model is saved, but not the report %s: %w", request.Report, err)
	}
	return nil
}

// alone scores the validation rows by a model on the label holder's columns. It has the joint model's samples and
// floor on gains, so that a partner with nothing to add shows no lift.
func (t *trained) alone(baseScore *float64) []float64 {
	sampler := boost.Sampler{Layout: t.layout, Seed: t.labels.Seed}
	target := reference.Target{
		Labels: t.common.Labels, Weights: t.common.Weights, BaseScore: baseScore, LeastGain: t.labels.LeastGain(t.layout),
		Skipped: func(round, class int) (rows, columns []bool) {
			return sampler.SkippedRows(round, class), sampler.SkippedColumns(0, round, class)
		},
	}
	return target.Alone(t.common.Columns, t.valid, t.half.Settings)
}

// shaping lists the flags that shape the model, but not the seed, which is secret.
func (r Training) shaping() (flags []messages.Setting) {
	number := func(x *float64) string {
		if x == nil {
			return ""
		}
		return fmt.Sprint(*x)
	}
	return slices.DeleteFunc([]messages.Setting{
		{Name: "--label", Value: r.Data.Label}, {Name: "--weight", Value: r.Data.Weight},
		{Name: "--scale-pos-weight", Value: number(r.ScalePosWeight)}, {Name: "--base-score", Value: number(r.BaseScore)},
	}, func(flag messages.Setting) bool { return flag.Value == "" })
}
