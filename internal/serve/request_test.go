package serve

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pleach/pleach/internal/model"
	"github.com/pleach/pleach/internal/table"
)

var (
	plain     = table.Options{ID: []string{"id"}, Features: []model.Feature{{Name: "x"}}}
	composite = table.Options{ID: []string{"branch", "id"}, Features: []model.Feature{
		{Name: "Net Income"}, {Name: "city", Kind: model.Text, Categories: []string{"7", "Zürich"}}, {Name: "since", Kind: model.Date, DateOrder: "mdy"},
	}}
)

// compositeTable shows no decimal mark, and no order of day and month.
const compositeTable = "branch;id;Net Income;city;since\nn;1;5;7;2024-01-31\n"

func readRows(t testing.TB, text string, o table.Options) *Rows {
	path := filepath.Join(t.TempDir(), "table.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	whole, err := table.Read(path, o)
	require.NoError(t, err)
	return NewRows(whole, o)
}

func TestAnEntryReadsAsItsRowInAFile(t *testing.T) {
	for _, c := range []struct{ decimal, row, id, income, city, since string }{
		{"", `n;007;0.1;Zürich;2024-03-01`, `["n", " 007 "]`, `0.1`, `"Zu\u0308rich"`, `"2024-03-01"`},
		{"", `a|b\;12345678901234567890123;1e3;7;01/02/2024`, `["a|b\\", 12345678901234567890123]`, `1e3`, `7`, `"01/02/2024"`},
		{"", `a|b;-1;$1,200.50;Bern;25/12/2023`, `"a\\|b|-1"`, `"$1,200.50"`, `"Bern"`, `"25/12/2023"`},
		{"", `é;1;;NA;`, `["e\u0301", 1]`, `null`, `null`, `""`},
		{"", `n;1;TRUE;true;?`, `"n|1"`, `true`, `true`, `"n/a"`},
		{"", "n;1;82.223;7;03/04/2024\nn;2;0,5;7;25/12/2023", `"n|1"`, `"82.223"`, `7.0`, `"03/04/2024"`},
		{",", `n;1;1,234;7;`, `"n|1"`, `1.234`, `"7"`, `null`},
		{",", `n;1;1.234;7;`, `"n|1"`, `"1.234"`, `"7"`, `null`},
	} {
		o := composite
		o.Decimal = c.decimal
		rows := readRows(t, "branch;id;Net Income;city;since\n"+c.row+"\n", o)
		body := fmt.Sprintf(`{"features": {"since": %s, "net_income": %s, "city": %s}, "id": %s}`, c.since, c.income, c.city, c.id)
		got, isList, err := rows.parse([]byte(body))
		require.NoError(t, err, body)
		want, found := rows.find(got[0].id)
		require.True(t, found, body)
		assert.False(t, isList)
		assert.Equal(t, fmt.Sprint(want), fmt.Sprint(got[0].values), body) // as text, so that NaN equals NaN
	}
}

var faults = map[string]string{
	``:                              "not JSON",
	`{"id": "a|1"} x`:               "not JSON",
	"{\"id\": \"\xff\"}":            "not UTF-8",
	`"a|1"`:                         "expected an object",
	`[{"id": "a|1"}, []]`:           "entry 2: expected an object",
	`{}`:                            `"id" is absent`,
	`{"ID": "a|1"}`:                 `"ID" is unknown`,
	`{"id": "a|1", "id": "a|2"}`:    "given twice",
	`{"id": "a"}`:                   "list of 2 strings or integers, for branch, id",
	`{"id": ["a", 1.0]}`:            "list of 2",
	`{"id": ["a", null]}`:           "list of 2",
	`{"id": ["a", 1, 2]}`:           "list of 2",
	`{"id": ["a", " "]}`:            "the id is empty",
	`{"id": "a|1", "features": []}`: "must be an object",

	`{"id": "a|1", "features": {"city": 1, "since": null}}`:                              `"Net Income" is absent`,
	`{"id": "a|1", "features": {"income": 1, "city": 1, "since": null}}`:                 `"income" is not among`,
	`{"id": "a|1", "features": {"city": 1, "city": 2}}`:                                  `both named "city"`,
	`{"id": "a|1", "features": {"city": {}}}`:                                            `"city" must be a number`,
	`{"id": "a|1", "features": {"Net Income": "much", "city": 1, "since": null}}`:        `"much" is not a number`,
	`{"id": "a|1", "features": {"Net Income": 1e99, "city": 1, "since": null}}`:          `not within`,
	`{"id": "a|1", "features": {"Net Income": 1, "city": 1, "since": 20240101.5}}`:       `is not a date`,
	`{"id": "a|1", "features": {"Net Income": "1.234", "city": 1, "since": null}}`:       `two ways`,
	`{"id": "a|1", "features": {"Net Income": 1, "city": 1, "since": "13/03/2022"}}`:     `not written as the table's dates`,
	`{"id": ["a", "` + strings.Repeat("9", table.MaxIDBytes+1) + `"], "features": null}`: "longer than the limit",
}

func TestAStringReadsAsItDoesInTheTable(t *testing.T) {
	got, _, err := readRows(t, "id\tx\na\t1.234\n", plain).parse([]byte(`{"id": "a", "features": {"x": "2.500"}}`))
	require.NoError(t, err)
	assert.Equal(t, []float32{2.5}, got[0].values)
}

func TestAFaultIsNamed(t *testing.T) {
	rows := readRows(t, compositeTable, composite)
	for body, cause := range faults {
		_, _, err := rows.parse([]byte(body))
		assert.ErrorContains(t, err, cause, body)
	}
}

func FuzzParse(f *testing.F) {
	for body := range faults {
		f.Add([]byte(body))
	}
	f.Add([]byte(` [{"id": 7, "features": {"x": "1,5"}}, {"id": "=\"007\""}]`))
	f.Add([]byte(`{"id": ["a", 1], "features": {"Net Income": -2.5, "city": "Zürich", "since": "01/02/2024"}}`))
	tables := []*Rows{readRows(f, "id,x\na,1\n", plain), readRows(f, compositeTable, composite)}
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, rows := range tables {
			applicants, isList, err := rows.parse(body)
			if err != nil {
				continue
			}
			require.True(t, len(applicants) == 1 || isList && len(applicants) <= maxList)
			for _, a := range applicants {
				require.True(t, json.Valid(a.given) && a.id != "" && len(a.id) <= maxKeyBytes)
				require.True(t, a.values == nil || len(a.values) == len(rows.columns))
				for _, value := range a.values {
					require.False(t, math.IsInf(float64(value), 0))
				}
			}
		}
	})
}
