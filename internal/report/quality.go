package report

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/pleach/pleach/internal/job"
	"github.com/pleach/pleach/internal/reference"
)

// quality is what the validation scores show.
type quality struct {
	Rows      int
	Measures  []measure
	HasAlone  bool
	Charts    []Chart
	Confusion []confusionRow
	Crowded   bool // too many classes for full-size type and names over the columns
}

type measure struct {
	Name, Meaning string
	Joint, Alone  float64
	higherWins    bool
}

// Change says how the partner's columns move the measure.
func (m measure) Change() string {
	change := m.Joint - m.Alone
	switch {
	case !finite(change):
		return undefined
	case change == 0:
		return "none"
	case change > 0 == m.higherWins:
		return "better by " + number(math.Abs(change))
	}
	return "worse by " + number(math.Abs(change))
}

// judge returns nil where no row has a score.
func judge(r Report) (q *quality, err error) {
	if len(r.Scores) > 0 {
		if err := r.check(); err != nil {
			return nil, err
		}
		if r = r.scoredRows(); len(r.Labels) > 0 {
			q = r.quality()
		}
	}
	return q, nil
}

func (r Report) check() error {
	rows, classes := len(r.Labels), max(r.Settings.NumClass, 2)
	notAClass := func(label float64) bool { return label < 0 || label >= float64(classes) || label != math.Floor(label) }
	switch {
	case len(r.Scores) != rows*r.Settings.Classes(), len(r.Alone) > 0 && len(r.Alone) != len(r.Scores), len(r.Weights) > 0 && len(r.Weights) != rows:
		return fmt.Errorf("%d labels do not fit %d scores, %d scores alone and %d weights", rows, len(r.Scores), len(r.Alone), len(r.Weights))
	case r.Settings.Objective != job.SquaredError && slices.ContainsFunc(r.Labels, notAClass):
		return errors.New("a label is not the index of a class")
	case r.Settings.Objective == job.Softprob && len(r.Classes) > 0 && len(r.Classes) != classes:
		return fmt.Errorf("%d names for %d classes", len(r.Classes), classes)
	}
	return nil
}

// scoredRows leaves out the rows with no score or no weight.
func (r Report) scoredRows() Report {
	scores, weights, rows := r.Scores, r.Weights, len(r.Labels)
	for _, values := range []*[]float64{&r.Labels, &r.Weights, &r.Scores, &r.Alone} {
		var kept []float64
		for row, width := 0, len(*values)/rows; row < rows; row++ {
			if finite(scores[row*len(scores)/rows]) && (weights == nil || weights[row] > 0) {
				kept = append(kept, (*values)[row*width:][:width]...)
			}
		}
		*values = kept
	}
	return r
}

func (r Report) quality() *quality {
	q := &quality{Rows: len(r.Labels), HasAlone: r.Alone != nil}
	const higher, lower = true, false
	add := func(name, meaning string, higherWins bool, of func(scores, labels, weights []float64) float64) {
		m := measure{Name: name, Meaning: meaning, Joint: of(r.Scores, r.Labels, r.Weights), higherWins: higherWins}
		if q.HasAlone {
			m.Alone = of(r.Alone, r.Labels, r.Weights)
		}
		q.Measures = append(q.Measures, m)
	}
	const logLoss = "The mean of minus the log of the probability given to the true label. Lower is better."
	switch r.Settings.Objective {
	case job.Logistic:
		add("AUC", "The chance that a positive row outscores a negative one. Guessing gets 0.5.", higher, reference.AUC)
		add("KS", "The widest gap between the two classes' distributions of scores, from 0 to 1.", higher, reference.KS)
		add("Log loss", logLoss, lower, reference.LogLoss)
		q.Charts = []Chart{r.roc(), r.calibration("share of positive rows")}
	case job.Softprob:
		add("Accuracy", "The share of rows whose likeliest class is the true one.", higher, reference.Accuracy)
		add("Log loss", logLoss, lower, reference.MultiLogLoss)
		q.Crowded = r.Settings.NumClass > 8
		q.Confusion = r.confusion(q.Crowded)
	default:
		add("RMSE", "The root of the mean squared error, in the label's units.", lower, reference.RMSE)
		add("R²", "The share of the labels' variance that the scores explain.", higher, explained)
		q.Charts = []Chart{r.residuals(), r.calibration("mean label")}
	}
	return q
}

func explained(scores, labels, weights []float64) float64 {
	mean := slices.Repeat([]float64{reference.Mean(labels, weights)}, len(labels))
	return 1 - math.Pow(reference.RMSE(scores, labels, weights)/reference.RMSE(mean, labels, weights), 2)
}

// A confusionRow counts the rows of one true class by their likeliest class.
type confusionRow struct {
	Name, Head string // Head stands over its column
	Cells      []confusionCell
	Recall     float64
}

type confusionCell struct {
	Count int
	Shade int // from 0 to 100, by its share of the row
	Right bool
}

func (r Report) confusion(crowded bool) []confusionRow {
	classes, names := r.Settings.NumClass, slices.Clone(r.Classes)
	for class := len(names); class < classes; class++ {
		names = append(names, strconv.Itoa(class))
	}
	rows, totals := make([]confusionRow, classes), make([]int, classes)
	for class := range rows {
		rows[class] = confusionRow{Name: names[class], Head: names[class], Cells: make([]confusionCell, classes)}
		if crowded && slices.ContainsFunc(names, func(name string) bool { return len(name) > 3 }) {
			rows[class].Head = "#" + strconv.Itoa(class+1)
			rows[class].Name = rows[class].Head + " " + names[class]
		}
	}
	for row, label := range r.Labels {
		rows[int(label)].Cells[reference.Likeliest(r.Scores[row*classes:][:classes])].Count++
		totals[int(label)]++
	}
	for class, row := range rows {
		for i, cell := range row.Cells {
			row.Cells[i].Shade, row.Cells[i].Right = 100*cell.Count/max(totals[class], 1), i == class
		}
		rows[class].Recall = float64(row.Cells[class].Count) / float64(totals[class])
	}
	return rows
}
