// Package table reads one party's file: CSV or TSV as people save it, or Parquet.
// Where a file could mean two things, it stops and says which option settles it.
package table

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pleach/pleach/internal/model"
)

// Limits on a file.
const (
	MaxRows      = 16_000_000
	MaxColumns   = 10_000
	MaxCells     = 2_000_000_000 // of features, which take four bytes each
	MaxLineBytes = 1 << 20       // of one row, with any line breaks in its quoted cells
	MaxIDBytes   = 512           // of one key cell
)

var (
	errManyRows  = fmt.Errorf("the table has more than %d rows, which is the limit", MaxRows)
	errManyCells = fmt.Errorf("the table has more than %d cells, which is the limit; leave columns out with --drop", MaxCells)
)

func checkSize(rows, features int) error {
	switch {
	case rows > MaxRows:
		return errManyRows
	case int64(rows)*int64(features) > MaxCells:
		return errManyCells
	}
	return nil
}

// Options says how to read a file. Errors name each option by the flag given here.
type Options struct {
	ID        []string // --id: the key columns; none aligns rows by position
	Label     string   // --label
	Binary    bool     // the labels are two classes
	Positive  string   // --positive: the class that counts as 1
	Classes   int      // 2 or more: the labels name at most this many classes
	Weight    string   // --weight: the column of the rows' weights
	Drop      []string // --drop
	Text      []string // --text: columns that are categories, whatever they look like
	Encoding  string   // --encoding: a WHATWG label; a byte-order mark overrides it
	Decimal   string   // --decimal: "." or ","; empty lets the file decide
	DateOrder string   // --dates: "dmy" or "mdy"; empty lets each column decide

	// Features, if not nil, are the only columns to read: in this order, and as training read them.
	Features []model.Feature
	// KnownClasses, if not nil, are training's Source.Classes. Every label must be one of them.
	KnownClasses []string
}

// Table is a file's rows, by column.
type Table struct {
	Rows    int
	IDs     []string  // as matched; nil when rows are aligned by position
	Labels  []float64 // nil without Options.Label; for classes, indexes into Source.Classes
	Weights []float64 // nil without Options.Weight
	Columns []Column
	Source  Source
}

// Source records how a file was read.
type Source struct {
	Path    string
	Format  string   // such as "text separated by semicolons, gzip"
	ID      []string // the key columns, as the header spells them
	Label   string
	Classes []string // the labels read as 0, 1 and so on; nil for regression
	Binary  bool     // the second class is the positive one
	Weight  string
	Decimal string   // the mark that an option, the columns or the separator show, if any
	Notes   []string // lines and columns that were passed over
}

// Column is one feature.
type Column struct {
	Name       string
	Kind       model.Kind
	Values     []float32 // NaN is missing; for text, an index into Categories
	Categories []string  // sorted; under Options.Features, the feature's own and then Rest
	DateOrder  string    // see model.Feature
	Decimal    string    // the mark of a column of numbers, if any of its cells has one
	Note       string    // how its cells are spelled, where that is not plain
}

// Rest names the category of pooled and unseen values.
const Rest = "(the rest)"

// Select returns a copy with the given rows, in the given order.
func (t *Table) Select(rows []int) *Table {
	selected := &Table{len(rows), gather(t.IDs, rows), gather(t.Labels, rows), gather(t.Weights, rows), slices.Clone(t.Columns), t.Source}
	for i, column := range t.Columns {
		selected.Columns[i].Values = gather(column.Values, rows)
	}
	return selected
}

func gather[T any](values []T, rows []int) []T {
	if values == nil {
		return nil
	}
	gathered := make([]T, len(rows))
	for i, row := range rows {
		gathered[i] = values[row]
	}
	return gathered
}

// CheckLabels reports labels that are all the same, or weights that are all zero.
// Read checks this for training, but Select can bring it about.
func (t *Table) CheckLabels() error {
	if err := t.CheckWeights(); err != nil {
		return err
	}
	if len(t.Labels) == 0 || slices.ContainsFunc(t.Labels, func(label float64) bool { return label != t.Labels[0] }) {
		return nil
	}
	return fmt.Errorf("%s: column %q has the same label in all %d rows, so there is nothing to learn",
		t.Source.Path, t.Source.Label, t.Rows)
}

// CheckWeights reports weights that are all zero, as XGBoost's 32-bit floats would hold them.
func (t *Table) CheckWeights() error {
	if len(t.Weights) == 0 || slices.Max(t.Weights) >= math.SmallestNonzeroFloat32 {
		return nil
	}
	return fmt.Errorf("%s: column %q gives all %d rows a weight of 0; check --weight", t.Source.Path, t.Source.Weight, t.Rows)
}

// Validate checks the options that need no file.
func (o Options) Validate() error {
	switch {
	case !slices.Contains([]string{"", ".", ","}, o.Decimal):
		return fmt.Errorf(`--decimal must be "." or ",", not %q`, o.Decimal)
	case !slices.Contains([]string{"", "dmy", "mdy"}, o.DateOrder):
		return fmt.Errorf("--dates must be dmy or mdy, not %q", o.DateOrder)
	case o.Positive != "" && (o.Label == "" || !o.Binary):
		return errors.New("--positive needs --label and the objective binary:logistic")
	case o.Weight != "" && o.Label == "":
		return errors.New("--weight needs --label: only the label holder weighs rows")
	case o.Classes != 0 && (o.Classes < 2 || o.Binary):
		return errors.New("num_class must be 2 or more, and needs the objective multi:softprob")
	}
	_, err := findEncoding(o.Encoding)
	return err
}
