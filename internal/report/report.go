// Package report writes one party's view of a training run as a self-contained HTML page.
// The page's size does not grow with the rows.
package report

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/pleach/pleach/internal/job"
	"github.com/pleach/pleach/internal/metrics"
	"github.com/pleach/pleach/messages"
)

// Report is what a run knows. A section whose data is absent says how to get it.
type Report struct {
	Party, Peer string
	LabelHolder bool     // Party holds the labels
	Model       [16]byte // its id
	Settings    job.Model
	Own         []messages.Setting // this party's flags that shape the model
	Trust       string
	Rows, Trees int // trained on, and kept

	Metric string    // names the loss, such as "logloss"
	Losses []float64 // on the validation rows, after each round

	// The validation rows. Scores has Settings.Classes() numbers a row, and a row of NaN is left out.
	Labels, Scores []float64
	Weights        []float64 // nil if the rows count alike
	Alone          []float64 // as Scores, from a model on the label holder's columns alone
	Classes        []string  // by label; nil shows their numbers

	Importances    []Importance
	GainUnitHidden bool // only the label holder knows the importances' unit
	Resumed        int  // the rounds that came from a checkpoint, which Disclosed and Summary do not count
	Disclosed      []string
	Summary        *metrics.Summary
}

// Importance is the gain summed over the splits on one of this party's columns.
type Importance struct {
	Name string
	Gain float64
}

//go:embed page.html
var source string

var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
	"number": number, "count": count, "bytes": byteSize, "seconds": seconds, "percent": percent,
}).Parse(source))

// A page is a report with all that is computed from it.
type page struct {
	Report
	Loss    *lossCurve
	Quality *quality
	Ranking ranking
}

// Write writes the page.
func Write(w io.Writer, r Report) error {
	q, err := judge(r)
	if err != nil {
		return fmt.Errorf("cannot make the report: %w", err)
	}
	return pageTemplate.Execute(w, page{r, newLossCurve(r), q, rank(r.Importances)})
}

type lossCurve struct {
	Chart
	SavedRound int // the saved model's last; 0 if Losses does not reach it
	SavedLoss  float64
}

func newLossCurve(r Report) *lossCurve {
	if len(r.Losses) == 0 {
		return nil
	}
	points := make([]point, len(r.Losses))
	for i, loss := range r.Losses {
		points[i] = point{float64(i + 1), loss}
	}
	lines := []series{{style: joint, points: points, dots: len(points) <= 30}}
	best := max(slices.Index(r.Losses, slices.Min(r.Losses)), 0)
	lines = append(lines, series{name: fmt.Sprint("least loss: round ", best+1), style: marked, points: points[best:][:1], dots: true})
	c := &lossCurve{Chart: plot{title: "Loss by round", x: "round", y: cmp.Or(r.Metric, "loss"), wide: true, wholeX: true}.draw(lines...)}
	if round := r.Trees / r.Settings.Classes(); 0 < round && round <= len(points) {
		c.SavedRound, c.SavedLoss = round, r.Losses[round-1]
	}
	return c
}

const maxRanked = 40

type ranking struct {
	Top  []rankedColumn
	More int
}

type rankedColumn struct {
	Importance
	Share, Width float64 // of all gains, and in percent of the largest
}

func rank(importances []Importance) (r ranking) {
	sorted := slices.SortedStableFunc(slices.Values(importances), func(a, b Importance) int { return cmp.Compare(b.Gain, a.Gain) })
	var total float64
	for _, column := range sorted {
		total += max(column.Gain, 0)
	}
	for _, column := range sorted[:min(len(sorted), maxRanked)] {
		ranked := rankedColumn{Importance: column}
		if column.Gain > 0 {
			ranked.Share, ranked.Width = column.Gain/total, 100*column.Gain/sorted[0].Gain
		}
		r.Top = append(r.Top, ranked)
	}
	r.More = len(sorted) - len(r.Top)
	return r
}
