package table

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pleach/pleach/internal/model"
)

// oneColumn makes a file with ids 0, 1, ... on lines 2, 3, ... from cells separated by "|".
func oneColumn(delimiter, list string) string {
	text := "id" + delimiter + "x\n"
	for row, cell := range strings.Split(list, "|") {
		text += string(rune('0'+row)) + delimiter + `"` + cell + "\"\n"
	}
	return text
}

func TestColumnsAreReadAsAWhole(t *testing.T) {
	for _, c := range []struct {
		delimiter, cells string
		options          Options
		kind             model.Kind
		want             string
	}{
		{",", "5e+05|-1.5E-02|+3|.5|5.|1e3", Options{}, model.Number, "500000|-0.015|3|0.5|5|1000"},
		{";", "1.234e+05|2", Options{}, model.Number, "123400|2"},
		{";", "1.234e5|2", Options{}, model.Number, "123400|2"},
		{",", "1,234|12", Options{}, model.Number, "1234|12"},
		{",", "1,234|0,5", Options{}, model.Number, "1.234|0.5"},
		{";", "1,234|12", Options{Decimal: ","}, model.Number, "1.234|12"},
		{";", "1.234|1.234.567", Options{}, model.Number, "1234|1234567"},
		{";", "1.234|2.5", Options{}, model.Number, "1.234|2.5"},
		{";", "-1.234|7", Options{Decimal: ","}, model.Number, "-1234|7"},
		{"\t", "1,234|7", Options{Decimal: "."}, model.Number, "1234|7"},
		{",", "12,34,567|1 000", Options{}, model.Number, "1234567|1000"},
		{",", "50%|(2)|3-|−4|€ 5", Options{}, model.Number, "0.5|-2|-3|-4|5"},
		{",", "|NA|n/a|NaN|null|?|1", Options{}, model.Number, "||||||1"},
		{",", "TRUE|false|", Options{}, model.Number, "1|0|"},
		{",", "01/02/2024|13/02/2024", Options{}, model.Date, "2024-02-01|2024-02-13"},
		{",", "01/02/2024|02/13/2024", Options{}, model.Date, "2024-01-02|2024-02-13"},
		{",", "01/02/2024", Options{DateOrder: "mdy"}, model.Date, "2024-01-02"},
		{",", "1970-01-02 12:00|1970-01-02T12:00:00+06:00|1969-12-31", Options{}, model.Date, "1.5|1.25|1969-12-31"},
		{",", "2024-02|Mar 2024", Options{}, model.Date, "2024-02-01|2024-03-01"},
		{",", "1|b|a|NA|a", Options{}, model.Text, "1|b|a||a"},
		{",", "may|jun", Options{}, model.Text, "may|jun"},
		{",", "two\nlines|a", Options{}, model.Text, "two\nlines|a"},
		{",", "007|7|4+", Options{Text: []string{"X"}}, model.Text, "007|7|4+"},
	} {
		t.Run(c.cells, func(t *testing.T) {
			c.options.ID = keyed.ID
			column := mustParse(t, oneColumn(c.delimiter, c.cells), c.options).Columns[0]
			assert.Equal(t, c.kind, column.Kind)
			assert.Equal(t, c.want, strings.Join(cells(column), "|"))
		})
	}
}

func TestDoubtfulCellsAreNamed(t *testing.T) {
	for _, c := range []struct{ delimiter, cells, line, want string }{
		{",", "1|2|oops|4", "4", `"oops" is not a number`},
		{",", "oops|2|3|4", "2", `--text "x"`},
		{",", strings.Repeat("unknown|", 13) + "1|2|3|4|5|6|7|8|9|10|11", "2", `"unknown" is not a number (nor are 12 later cells)`},
		{",", "1|2|2024-01-31", "4", "is not a number"},
		{",", "2024-01-31|2024-02-30|2024-03-01", "3", `"2024-02-30" is not a date`},
		{",", "1|inf", "3", "is not within"},
		{",", "1|1e39", "3", "is not within"},
		{",", "1|2|0x10", "4", "is not a number"},
		{",", "1.5|2.5|3,5", "4", `"3,5" is not written like "1.5" (line 2)`},
		{",", "$1|€2", "3", "one currency"},
		{";", "7|1.234", "3", "--decimal"},
		{";", "7|1,234", "3", "may be 1234 or 1.234"},
		{"\t", "1,234", "2", "--decimal"},
		{",", "01/02/2024", "2", "--dates"},
		{",", "13/01/2024|14/01/2024|01/15/2024", "4", "one way"},
		{",", "a|Z\xfcrich", "3", "--encoding"},
	} {
		_, err := parseBytes(oneColumn(c.delimiter, c.cells), keyed)
		require.ErrorContains(t, err, "t.csv, line "+c.line+`, column 2 ("x"): `, c.cells)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestOneColumnSettlesAnother(t *testing.T) {
	table := mustParse(t, "id;a;b;c;d\n1;1.234;0,5;01/02/2024;02/13/2024\n", keyed)
	assert.Equal(t, []string{"1234"}, cells(table.Columns[0]))
	assert.Equal(t, []string{"2024-01-02"}, cells(table.Columns[2]))
}

func TestRareValuesArePooledAndUnseenOnesJoinThem(t *testing.T) {
	column := mustParse(t, oneColumn(",", "d|b|b|b|c|a|a|"), keyed).Columns[0]
	binned, feature := column.Bin(3)
	assert.Equal(t, model.Feature{Name: "x", Kind: model.Text, Categories: []string{"a", "b"}, Pooled: []string{"c", "d"}}, feature)
	assert.Equal(t, []uint16{2, 1, 1, 1, 2, 0, 0, 3}, binned.Bins)
	assert.True(t, binned.Missing && binned.Categorical && binned.Count == 3)

	scored := mustParse(t, oneColumn(",", "new|b|c|7|"), Options{ID: keyed.ID, Features: []model.Feature{feature}})
	assert.Equal(t, []string{Rest, "b", Rest, Rest, ""}, cells(scored.Columns[0]))
}

func TestScoringFindsColumnsByName(t *testing.T) {
	o := Options{ID: keyed.ID, Features: features(mustParse(t, "id,net_pay,day\n1,5,02/13/2024\n", keyed), 32)}
	table := mustParse(t, "Day,junk,junk,ID,Net Pay\n01/02/2024,1,\xff,a,6\n", o)
	require.Len(t, table.Columns, 2)
	assert.Equal(t, Column{Name: "net_pay", Values: []float32{6}}, table.Columns[0])
	assert.Equal(t, []string{"2024-01-02"}, cells(table.Columns[1]), "training's order of day and month holds")

	_, err := parseBytes("id,day\n1,2024-01-01\n", o)
	require.ErrorContains(t, err, `no column "net_pay"; the model was trained on it`)
	_, err = parseBytes("id,day,net_pay\n1,2024-01-01,high\n", o)
	require.ErrorContains(t, err, `line 2, column 3 ("net_pay"): "high" is not a number`)
}

func TestAWholeNumberFindsItsCategoryInAnySpelling(t *testing.T) {
	feature := model.Feature{Name: "x", Kind: model.Text, Categories: []string{"-3", "0", "01000", "2.0", "5", "8"}, Pooled: []string{"05", "08.0"}}
	column := mustParse(t, oneColumn(",", "1000|1000.0|2|-3.0|0.0|3|2.5|5|05|5.0"), Options{ID: keyed.ID, Features: []model.Feature{feature}}).Columns[0]
	assert.Equal(t, []string{"01000", "01000", "2.0", "-3", "0", Rest, Rest, "5", Rest, Rest}, cells(column))
}
