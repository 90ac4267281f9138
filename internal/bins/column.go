// Package bins turns a party's columns into bins, and bins into the 0/1 matrix M that has
// a line for each candidate split, marking the rows that go left.
package bins

import (
	"math"
	"math/bits"
	"slices"
)

// Column is one feature, binned.
type Column struct {
	Bins        []uint16  // for each row; Count means missing
	Count       int       // the bins of values that are present
	Missing     bool      // whether any row is missing
	Cuts        []float32 // numeric only: bin b holds values below Cuts[b], and not below Cuts[b-1]
	Categorical bool
	Occupied    []int // only in a Slice: the bins that hold a row of the whole column
}

// Slice returns some rows, without copying them. It keeps the whole column's candidate splits,
// so that a line means the same wherever the rows are.
func (c Column) Slice(first, rows int) Column {
	c.Occupied, c.Bins = c.occupied(), c.Bins[first:][:rows]
	return c
}

// Categories makes a column whose splits set one category against the rest.
// Codes below count are categories, and count means missing. It keeps codes without copying.
func Categories(codes []uint16, count int, missing bool) Column {
	return Column{Bins: codes, Count: count, Missing: missing, Categorical: true}
}

// Numeric puts values into at most maxBin quantile bins, for maxBin in [2, 1024]. NaN means missing.
// No bin is empty, up to maxBin distinct values get one each, and the order
// of the rows does not matter. A cut is the least value of the next bin. The last lies above
// every finite value, and is +Inf only if the column reaches math.MaxFloat32.
func Numeric(values []float32, maxBin int) Column {
	keys := make([]uint32, 0, len(values))
	for _, value := range values {
		if !isMissing(value) {
			keys = append(keys, orderKey(value))
		}
	}
	column := Column{Bins: make([]uint16, len(values)), Missing: len(keys) < len(values)}
	if len(keys) == 0 {
		return column
	}
	rows := len(keys)
	keys, counts := tally(keys)
	var cuts []uint32
	for _, start := range binStarts(counts, rows, maxBin)[1:] {
		cuts = append(cuts, keys[start])
		column.Cuts = append(column.Cuts, fromKey(keys[start]))
	}
	column.Cuts = append(column.Cuts, above(fromKey(keys[len(keys)-1])))
	column.Count = len(column.Cuts)
	assign(column.Bins, values, cuts)
	return column
}

// assign sets each row's bin to the number of cuts at or below its value. A table over slices of
// the cuts' range gives the bin to within one, except where cuts crowd into a slice.
func assign(bins []uint16, values []float32, cuts []uint32) {
	missing := len(cuts) + 1
	low, high := uint32(0), uint32(0)
	if len(cuts) > 0 {
		low, high = cuts[0], cuts[len(cuts)-1]
	}
	cuts = append(cuts, math.MaxUint32, math.MaxUint32)
	const sliceBits = 14
	shift := max(0, bits.Len32(high-low)-sliceBits) & 31
	var below [1 << sliceBits]uint16 // the cuts below each slice
	for slice, bin := uint32(0), uint16(0); slice <= (high-low)>>shift; slice++ {
		for cuts[bin] < low+slice<<shift {
			bin++
		}
		below[slice] = bin
	}
	for i, value := range values {
		key := orderKey(value)
		bin := int(below[(min(max(key, low), high)-low)>>shift%(1<<sliceBits)])
		bin += 1 + (int(key)-int(cuts[bin]))>>63
		if key >= cuts[bin] {
			bin, _ = slices.BinarySearch(cuts, key+1)
		}
		if isMissing(value) {
			bin = missing
		}
		bins[i] = uint16(bin)
	}
}

// above returns the last cut, about as far above the largest value as XGBoost puts it.
func above(largest float32) float32 {
	if largest >= math.MaxFloat32 {
		return float32(math.Inf(1))
	}
	value := float64(largest)
	return float32(min(value+math.Abs(value)+1e-5, math.MaxFloat32))
}

func isMissing(value float32) bool { return math.Float32bits(value)<<1 > 0xff000000 }

// orderKey maps values to integers in the same order, and both zeros to one.
func orderKey(value float32) uint32 {
	bits := math.Float32bits(value)
	sign := uint32(int32(bits) >> 31)
	return 1<<31 + (bits&^(1<<31) ^ sign) - sign
}

func fromKey(key uint32) float32 {
	if key < 1<<31 {
		return -math.Float32frombits(1<<31 - key)
	}
	return math.Float32frombits(key - 1<<31)
}
