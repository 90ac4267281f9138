package table

import (
	"cmp"
	"math"
	"slices"

	"github.com/pleach/pleach/internal/bins"
	"github.com/pleach/pleach/internal/model"
)

// maxPooled bounds the rare values that a model lists for Export, commonest first.
const maxPooled = 50_000

// Bin puts a column into at most maxBin bins. Where text has more values than that, the commonest
// get a bin each and the rest share the last. The result depends only on which values the rows hold.
func (c *Column) Bin(maxBin int) (bins.Column, model.Feature) {
	feature := model.Feature{Name: c.Name, Kind: c.Kind, DateOrder: c.DateOrder}
	if c.Kind != model.Text {
		return bins.Numeric(c.Values, maxBin), feature
	}
	held := c.byFrequency()
	count, named := min(len(held), maxBin), len(held)
	if named > maxBin {
		named = maxBin - 1
	}
	feature.Categories, feature.Pooled = sorted(held[:named]), sorted(held[named:min(len(held), named+maxPooled)])
	codes, anyMissing := make([]uint16, len(c.Values)), false
	for row, code := range c.Encode(feature) {
		if isNaN(code) {
			code, anyMissing = float32(count), true
		}
		codes[row] = uint16(code)
	}
	return bins.Categories(codes, count, anyMissing), feature
}

// Encode returns the values as scoring reads them for a feature: for text, indexes
// into the feature's categories, with the next index for the rest.
func (c *Column) Encode(feature model.Feature) []float32 {
	if c.Kind != model.Text {
		return c.Values
	}
	known, codes := newCategoryCodes(feature), make([]float32, len(c.Categories))
	for i, category := range c.Categories {
		codes[i] = known.of(category)
	}
	return recode(c.Values, codes)
}

func recode(values, codes []float32) []float32 {
	recoded := slices.Clone(values)
	for row, value := range values {
		if !isNaN(value) {
			recoded[row] = codes[int(value)]
		}
	}
	return recoded
}

// byFrequency returns the categories that some row holds: the commonest first, and equals by name.
func (c *Column) byFrequency() []string {
	counts := make([]int, len(c.Categories))
	var held []int
	for _, value := range c.Values {
		if !isNaN(value) {
			if counts[int(value)]++; counts[int(value)] == 1 {
				held = append(held, int(value))
			}
		}
	}
	slices.SortFunc(held, func(a, b int) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(c.Categories[a], c.Categories[b]))
	})
	return gather(c.Categories, held)
}

func sorted(names []string) []string { return slices.Sorted(slices.Values(names)) }

func isNaN(value float32) bool { return math.IsNaN(float64(value)) }
