package bins

import "slices"

// tally returns the distinct keys in order, and how often each occurs. It overwrites keys.
func tally(keys []uint32) (distinct, counts []uint32) {
	if distinct, counts, few := tallyFew(keys); few {
		return distinct, counts
	}
	sorted, spare := radixSort(keys)
	last := 0
	spare[0] = 1
	for _, key := range sorted[1:] {
		if key != sorted[last] {
			last++
			sorted[last], spare[last] = key, 0
		}
		spare[last]++
	}
	return sorted[:last+1], spare[:last+1]
}

// tallyFew counts in a hash table that fits the cache, and gives up once a quarter of it is full.
func tallyFew(keys []uint32) (distinct, counts []uint32, few bool) {
	const slotBits = 13
	type slot struct{ key, count uint32 }
	var slots [1 << slotBits]slot
	find := func(key uint32) *slot {
		for i := uint64(key) * 0x9e3779b97f4a7c15 >> (64 - slotBits); ; i++ {
			if s := &slots[i%(1<<slotBits)]; s.key == key || s.count == 0 {
				return s
			}
		}
	}
	for _, key := range keys {
		s := find(key)
		if s.count++; s.count == 1 {
			if s.key, distinct = key, append(distinct, key); len(distinct) > len(slots)/4 {
				return nil, nil, false
			}
		}
	}
	slices.Sort(distinct)
	for _, key := range distinct {
		counts = append(counts, find(key).count)
	}
	return distinct, counts, true
}

// radixSort sorts in three passes of 11 bits, some ten times faster than by comparing.
// It also returns its second buffer.
func radixSort(keys []uint32) (sorted, spare []uint32) {
	const digit, mask = 11, 1<<11 - 1
	var places [3][mask + 1]uint32
	for _, key := range keys {
		places[0][key&mask]++
		places[1][key>>digit&mask]++
		places[2][key>>(2*digit)]++
	}
	spare = make([]uint32, len(keys))
	for pass := range places {
		place, total := &places[pass], uint32(0)
		for d, count := range place {
			place[d], total = total, total+count
		}
		for _, key := range keys {
			d := key >> (pass * digit & 31) & mask
			spare[place[d]] = key
			place[d]++
		}
		keys, spare = spare, keys
	}
	return keys, spare
}

// binStarts returns the index of each bin's first value, for distinct values that occur counts times each.
//
// It cuts as XGBoost does where its sketch is exact: at the value that holds each quantile, or at the next if that
// one is taken. That spends a common value's share of the bins on its neighbours, so a dominant one needs partition.
func binStarts(counts []uint32, rows, bins int) []int {
	if len(counts) <= bins || 4*int(slices.Max(counts)) > rows {
		return partition(nil, counts, 0, bins)
	}
	starts, seen := []int{0}, int(counts[0])
	for i := 1; i < len(counts) && len(starts) < bins; i++ {
		if seen += int(counts[i]); seen*bins > len(starts)*rows {
			starts = append(starts, i)
		}
	}
	return starts
}

// partition divides a run of distinct values, which occur counts times each, into
// min(bins, len(counts)) bins. It appends where each bin starts, counting from first.
//
// A value that fills a fair share of rows gets one bin. The runs between such values divide the
// other bins by their rows; a run that earns none joins a neighbour.
func partition(starts []int, counts []uint32, first, bins int) []int {
	if bins == 0 {
		return starts
	}
	if len(counts) <= bins {
		for i := range counts {
			starts = append(starts, first+i)
		}
		return starts
	}
	rows, even := fairShare(counts, bins)
	if even == bins {
		return quantiles(starts, counts, first, bins, rows)
	}
	before := len(starts)
	run, seen, given := 0, 0, 0
	for i, count := range counts {
		if int(count)*even < rows {
			seen += int(count)
			continue
		}
		earned := (2*seen*even + rows) / (2 * rows)
		starts = append(partition(starts, counts[run:i], first+run, earned-given), first+i)
		run, given = i+1, earned
	}
	starts = partition(starts, counts[run:], first+run, even-given)
	starts[before] = first
	return starts
}

// fairShare returns the rows and bins that are left once every value with at least rows/even
// occurrences has a bin to itself. With more values than bins, some of both are left.
func fairShare(counts []uint32, bins int) (rows, even int) {
	total := 0
	for _, count := range counts {
		total += int(count)
	}
	rows, even = total, bins
	for {
		leftRows, leftBins := total, bins
		for _, count := range counts {
			if int(count)*even >= rows {
				leftRows, leftBins = leftRows-int(count), leftBins-1
			}
		}
		if leftBins == even {
			return rows, even
		}
		rows, even = leftRows, leftBins
	}
}

// quantiles puts each value in the bin that its middle row falls in.
// No value fills a bin's share of the rows, so no bin is skipped.
func quantiles(starts []int, counts []uint32, first, bins, rows int) []int {
	seen, next := 0, 0
	for i, count := range counts {
		if (2*seen+int(count))*bins >= 2*next*rows {
			starts = append(starts, first+i)
			next++
		}
		seen += int(count)
	}
	return starts
}
