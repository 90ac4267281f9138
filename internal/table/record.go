package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/pleach/pleach/internal/model"
)

// Field is one named cell of a row that comes from no file.
type Field struct {
	Name, Text string
	Number     bool // its decimal mark is the point, whatever the table's is
}

// Key returns the id that Read gives to a row with these cells in its key columns.
func Key(cells []string) (string, error) {
	var keys idList
	for part, cell := range cells {
		if err := keys.addPart([]byte(cell), part, len(cells)); err != nil {
			return "", err
		}
	}
	return keys.text.String(), nil
}

// SplitKey returns the cells of an id of several columns.
func SplitKey(id string) (cells []string) {
	var cell []byte
	for i := 0; i < len(id); i++ {
		if id[i] == '|' {
			cells, cell = append(cells, string(cell)), cell[:0]
			continue
		}
		if id[i] == '\\' && i+1 < len(id) {
			i++
		}
		cell = append(cell, id[i])
	}
	return append(cells, string(cell))
}

// RowReader reads lone rows as a loaded table's own were read. A cell alone shows too little of how it is
// written, so it must follow its column in that table. It is safe for concurrent use.
type RowReader struct {
	features    []model.Feature
	codes       []categoryCodes
	conventions []sense // either, where the table shows none
}

// NewRowReader needs the options that t was read with, which name a model's features.
func NewRowReader(t *Table, o Options) *RowReader {
	r := &RowReader{features: o.Features}
	for i, feature := range o.Features {
		convention := pick(cmp.Or(t.Columns[i].Decimal, t.Source.Decimal), ".", ",")
		if feature.Kind == model.Date {
			convention = pick(cmp.Or(o.DateOrder, t.Columns[i].DateOrder, feature.DateOrder), "dmy", "mdy")
		}
		r.codes, r.conventions = append(r.codes, newCategoryCodes(feature)), append(r.conventions, convention)
	}
	return r
}

// Read returns a row's values by feature, as Encode gives them. The row may hold nothing else.
func (r *RowReader) Read(fields []Field) ([]float32, error) {
	names := make([][]byte, len(fields))
	for i, field := range fields {
		names[i] = []byte(field.Name)
	}
	h, err := newHeader(names)
	if err != nil {
		return nil, err
	}
	indexes, err := pairNames(h, r.features)
	if err != nil {
		return nil, err
	}
	values := make([]float32, len(indexes))
	for i, index := range indexes {
		if values[i], err = r.value(i, fields[index]); err != nil {
			return nil, fmt.Errorf("%s: %w", quote(fields[index].Name), err)
		}
	}
	return values, nil
}

func (r *RowReader) value(feature int, field Field) (float32, error) {
	cell, kind, convention := trim([]byte(field.Text)), r.features[feature].Kind, r.conventions[feature]
	if field.Number {
		convention = first
	}
	wanted, plain := number, "a JSON number"
	if kind == model.Date {
		wanted, plain = date, "a date as 2024-01-31"
	}
	value, isTruth := truth(string(cell))
	switch reading := read(cell); {
	case reading.class == missing:
		return float32(math.NaN()), nil
	case kind == model.Text:
		text, err := normal(cell)
		return r.codes[feature].of(string(text)), err
	case kind == model.Number && isTruth:
		return value, nil
	case kind == model.Number && reading.class == infinite:
		return 0, fmt.Errorf("%s is not within ±3.4e38", quote(cell))
	case reading.class != wanted:
		return 0, fmt.Errorf("%s is not a %s, which the model was trained on here", quote(cell), kind)
	case reading.sense == unsure && convention == either:
		return 0, fmt.Errorf("%s can be read in two ways; send %s", quote(cell), plain)
	case reading.sense < either && convention < either && reading.sense != convention:
		return 0, fmt.Errorf("%s is not written as the table's %ss are; send %s", quote(cell), kind, plain)
	default:
		return float32(reading.values[min(convention, second)]), nil // without a convention, the two are equal
	}
}

// pairNames returns the index of each feature's name, if names and features pair one to one.
func pairNames(h header, features []model.Feature) (indexes []int, absent error) {
	wanted := make([]string, len(features))
	for i, feature := range features {
		wanted[i] = feature.Name
		switch index, err := h.find(feature.Name, ""); {
		case err == nil && !slices.Contains(indexes, index):
			indexes = append(indexes, index)
		case err != nil && h.folded[fold(feature.Name)] != nil:
			return nil, err // named twice
		case absent == nil:
			absent = fmt.Errorf("%s is absent; the model was trained on it, so give it a value or null", quote(feature.Name))
		}
	}
	for i, name := range h.names {
		if !slices.Contains(indexes, i) {
			return nil, fmt.Errorf("%s is not among this party's features in the model, which are: %s", quote(name), list(wanted))
		}
	}
	return indexes, absent
}
