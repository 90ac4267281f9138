package table

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/pleach/pleach/internal/output"
)

// WriteScores is PrintScores to a file, atomically.
func WriteScores(path string, t *Table, classes []string, scores []float64) error {
	return writeFile(path, func(w io.Writer) error { return PrintScores(w, t, classes, scores) })
}

// WriteIDs lists some rows of t under the header id, as PrintScores names them.
func WriteIDs(path string, t *Table, rows []int) error {
	records := [][]string{{"id"}}
	for _, row := range rows {
		records = append(records, []string{t.name(row)})
	}
	return writeFile(path, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(records) })
}

func writeFile(path string, fill func(io.Writer) error) error {
	var text bytes.Buffer
	err := fill(&text)
	if err == nil {
		err = output.Write(path, text.Bytes())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// PrintScores writes id,score for each row of t, or with classes id,score_CLASS,... from scores
// that go row by row. A NaN score is left empty. Rows that were aligned by position are numbered from 1.
func PrintScores(w io.Writer, t *Table, classes []string, scores []float64) error {
	width := max(len(classes), 1)
	if len(scores) != t.Rows*width {
		return fmt.Errorf("%d scores for %d rows of %d", len(scores), t.Rows, width)
	}
	record := make([]string, 1+width)
	record[0], record[1] = "id", "score"
	for i, class := range classes {
		record[1+i] = "score_" + class
	}
	out := csv.NewWriter(w)
	_ = out.Write(record) // the writer keeps its first error
	for row := range t.Rows {
		clear(record)
		record[0] = t.name(row)
		for i, score := range scores[row*width:][:width] {
			if !math.IsNaN(score) {
				record[1+i] = FormatScore(score)
			}
		}
		_ = out.Write(record)
	}
	out.Flush()
	return out.Error()
}

// FormatScore gives 12 digits, or all that there are just under 1, where a log loss needs the distance from 1.
func FormatScore(score float64) string {
	digits := 12
	if 1-1e-6 < score && score < 1 {
		digits = -1
	}
	return strconv.FormatFloat(score, 'g', digits, 64)
}

func (t *Table) name(row int) string {
	if t.IDs == nil {
		return strconv.Itoa(row + 1)
	}
	return inert(t.IDs[row])
}

// inert puts an apostrophe before an id that a spreadsheet would run as a formula.
// A sign before digits, as in a phone number, runs nothing.
func inert(id string) string {
	signedDigits := strings.IndexAny(id, "+-") == 0 && strings.Trim(id[1:], "0123456789. ") == ""
	if strings.IndexAny(id, "=+-@") == 0 && !signedDigits {
		return "'" + id
	}
	return id
}
