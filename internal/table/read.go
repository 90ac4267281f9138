package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pleach/pleach/internal/model"
)

// A reader turns one file into a Table.
type reader struct {
	path    string
	options Options
	*stream
	*plan

	rows      int
	positions []uint32 // of each row, for errors about ids
	keys      idList
	classes   *classList // for a label of classes
	builders  []*builder // the features, then any regression label and weight
}

func parse(path string, file *io.SectionReader, o Options) (*Table, error) {
	r := &reader{path: path, options: o}
	if err := r.pass(file, r.prepare, r.addRow); err != nil {
		return nil, err
	}
	if r.rows == 0 {
		return nil, fmt.Errorf("%s: there are no rows under the header", path)
	}
	t := &Table{Rows: r.rows, Source: Source{Path: path, Format: r.format, ID: gather(r.names, r.ids), Notes: r.notes}}
	if err := errors.Join(r.finishIDs(t), r.finishClasses(t), r.finishColumns(t, file)); err != nil {
		return nil, err
	}
	if o.Features != nil || o.KnownClasses != nil { // rows to judge a model on may all have one label
		return t, t.CheckWeights()
	}
	return t, t.CheckLabels()
}

// errorAt places an error at a line or row, and at a column unless that is negative.
func (r *reader) errorAt(at, column int, format string, args ...any) error {
	where := r.path
	if at > 0 {
		where += fmt.Sprintf(", %s %d", r.unit, at)
	}
	if column >= 0 {
		where += fmt.Sprintf(", column %d (%s)", column+1, quote(r.names[column]))
	}
	return fmt.Errorf("%s: %w", where, fmt.Errorf(format, args...))
}

// pass reads the file once.
func (r *reader) pass(file *io.SectionReader, onHeader func([][]byte) error, onRow func([][]byte, int) error) (err error) {
	if r.stream, err = open(file, r.options); err != nil {
		return fmt.Errorf("%s: %w", r.path, err)
	}
	defer r.close()
	record, err := r.next()
	if errors.Is(err, io.EOF) || err == nil && filled(record) == 0 {
		return fmt.Errorf("%s: the file is empty, or has no header", r.path)
	}
	if err == nil {
		err = onHeader(record)
	}
	if err != nil {
		return r.errorAt(r.position(), -1, "%w", err)
	}
	// With no id or label to tell them apart, a row of empty cells before other rows is a row.
	blanksCount, blanks := len(r.ids) == 0 && r.label < 0, 0
	for {
		record, err := r.next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return r.errorAt(r.position(), -1, "%w", damaged(err))
		case len(trim(record[0])) == 0 && filled(record) == 0 && r.delimiter != 0:
			if blanksCount && len(record) == len(r.names) {
				blanks++
			}
			continue
		}
		for ; blanks > 0; blanks-- {
			if err := onRow(make([][]byte, len(r.names)), r.position()); err != nil {
				return err
			}
		}
		if record, err = r.fit(record); err == nil {
			err = onRow(record, r.position())
		}
		if err != nil {
			return err
		}
	}
}

// fit gives a record the header's width, forgiving only empty cells at its end.
func (r *reader) fit(record [][]byte) ([][]byte, error) {
	cells, width := len(record), len(r.names)
	for len(record) < width && r.names[len(record)] == "" {
		record = append(record, nil)
	}
	switch {
	case len(record) < width:
		return nil, r.errorAt(r.position(), -1, "the row has %d of the header's %d cells, and starts with %s; complete it or remove it", cells, width, quote(record[0]))
	case filled(record[width:]) > 0:
		return nil, r.errorAt(r.position(), -1, "the row has %d cells and the header %d; put quotes around any cell that holds %q", cells, width, r.delimiter)
	}
	return record, nil
}

// prepare plans the columns from the header.
func (r *reader) prepare(record [][]byte) error {
	h, err := newHeader(record)
	if err != nil {
		return err
	}
	if r.plan, err = newPlan(h, r.options); err != nil {
		return err
	}
	if at := r.position(); at > 1 {
		r.notes = append(r.notes, fmt.Sprintf("the header is on line %d", at))
	}
	var text []int
	for _, name := range r.options.Text {
		i, err := h.find(name, "check --text")
		if err != nil && r.options.Features == nil {
			return err
		}
		text = append(text, i)
	}
	if err := checkSize(r.knownRows, len(r.features)); err != nil {
		return err
	}
	room := r.rowsHint + r.rowsHint/32
	r.positions = make([]uint32, 0, room)
	if len(r.ids) > 0 {
		r.keys.ends = make([]int, 0, room)
	}
	for i, index := range r.features {
		b := &builder{index: index, forced: slices.Contains(text, index), values: make([]float32, 0, min(room, maxPresized/len(r.features)))}
		if r.options.Features != nil {
			b.feature, b.forced = &r.options.Features[i], r.options.Features[i].Kind == model.Text
		}
		if b.forced {
			b.codes = map[string]int32{}
		}
		r.builders = append(r.builders, b)
	}
	if o := r.options; r.label >= 0 && (o.Binary || o.Classes > 0 || o.KnownClasses != nil) {
		r.classes = newClassList(o, r.unit, room)
	} else if r.label >= 0 {
		r.builders = append(r.builders, &builder{index: r.label, use: asLabel})
	}
	if r.weight >= 0 {
		r.builders = append(r.builders, &builder{index: r.weight, use: asWeight})
	}
	return nil
}

// maxPresized is the most cells to make room for on a guess.
const maxPresized = 1 << 28

func (r *reader) addRow(record [][]byte, at int) error {
	r.rows++
	if err := checkSize(r.rows, len(r.features)); err != nil {
		return r.errorAt(at, -1, "%w", err)
	}
	r.positions = append(r.positions, uint32(at))
	for part, i := range r.ids {
		if err := r.keys.addPart(record[i], part, len(r.ids)); err != nil {
			return r.errorAt(at, i, "%w", err)
		}
	}
	for _, i := range r.unnamed {
		if len(trim(record[i])) > 0 {
			return r.errorAt(at, i, "%s stands in a column with no name; name the column or remove it", quote(record[i]))
		}
	}
	if r.classes != nil {
		if err := r.classes.add(record[r.label], at); err != nil {
			return r.errorAt(at, r.label, "%w", err)
		}
	}
	return r.addCells(r.builders, record, at)
}

func (r *reader) addCells(builders []*builder, record [][]byte, at int) error {
	for _, b := range builders {
		if err := b.add(record[b.index], at); err != nil {
			return r.errorAt(at, b.index, "%w", err)
		}
	}
	return nil
}

func (r *reader) finishIDs(t *Table) error {
	if len(r.ids) == 0 {
		return nil
	}
	t.IDs = r.keys.strings()
	count, earlier, later := repeats(t.IDs)
	if count == 0 {
		return nil
	}
	id, advice := t.IDs[later], "keep one row for each id, or make a key of several columns, as in --id a,b"
	if strings.Contains(id, "E+") {
		advice = "a spreadsheet seems to have rounded long ids, so export them again as text"
	}
	return r.errorAt(int(r.positions[later]), r.ids[0], "the id %s is also on %s %d (repeats in all: %d); %s",
		quote(id), r.unit, r.positions[earlier], count, advice)
}

func (r *reader) finishClasses(t *Table) (err error) {
	if r.label >= 0 {
		t.Source.Label = r.names[r.label]
	}
	if r.classes == nil {
		return nil
	}
	t.Source.Binary = r.options.Binary
	if t.Labels, t.Source.Classes, err = r.classes.finish(); err != nil {
		return r.errorAt(r.classes.classes[0].at, r.label, "%w", err)
	}
	return nil
}

// maxFaults is how many columns' errors are reported at once.
const maxFaults = 10

// decideAll returns the columns with no values yet, and the builders that need a second pass.
func (r *reader) decideAll() (columns []Column, stale []*builder, err error) {
	var faults []error
	for _, b := range r.builders {
		column, again, err := r.decide(b)
		if err != nil && len(faults) < maxFaults {
			faults = append(faults, err)
		}
		if columns = append(columns, column); again {
			stale = append(stale, b)
		}
	}
	return columns, stale, errors.Join(faults...)
}

func (r *reader) finishColumns(t *Table, file *io.SectionReader) error {
	columns, stale, err := r.decideAll()
	if err == nil && len(stale) > 0 {
		if err = r.reread(file, stale); err == nil {
			columns, _, err = r.decideAll() // only now are a text column's distinct values known
		}
	}
	if err != nil {
		return err
	}
	t.Source.Decimal = r.fileMark()
	for i, b := range r.builders {
		switch b.use {
		case asLabel:
			t.Labels = b.exact
		case asWeight:
			t.Weights, t.Source.Weight = b.exact, r.names[b.index]
		case asFeature:
			if columns[i].Values = b.values; columns[i].Kind == model.Text {
				b.finishText(&columns[i])
			}
			t.Columns, r.builders[i] = append(t.Columns, columns[i]), nil
		}
	}
	if row := slices.IndexFunc(t.Weights, func(weight float64) bool { return weight < 0 }); row >= 0 {
		return r.errorAt(int(r.positions[row]), r.weight, "the weight %g is negative; a weight must be 0 or more", t.Weights[row])
	}
	return nil
}

func (r *reader) reread(file *io.SectionReader, stale []*builder) error {
	for _, b := range stale {
		b.restart()
	}
	rows := 0
	err := r.pass(file, func([][]byte) error { return nil }, func(record [][]byte, at int) error {
		rows++
		return r.addCells(stale, record, at)
	})
	if err == nil && rows != r.rows {
		return fmt.Errorf("%s changed while it was being read", r.path)
	}
	return err
}
