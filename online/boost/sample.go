package boost

import (
	"fmt"
	"math/rand/v2"

	"github.com/pleach/pleach/internal/prg"
	"github.com/pleach/pleach/internal/ring"
	"github.com/pleach/pleach/online"
)

// Sampler draws the rows and columns that count in each tree, from a party's own seed.
type Sampler struct {
	*Layout
	Seed prg.Seed
}

// shard returns the rows of one shard that count.
func (s Sampler) shard(place, rows int, in OnShard) online.PrivateFlags {
	flags := make(online.PrivateFlags, ring.BitWords(rows))
	random := rand.New(s.Seed.Derive(fmt.Sprintf("rows/%d/%d/%d/%d", in.Round, in.Class, place, in.Shard)).Stream())
	for row := range rows {
		if random.Float64() < s.Subsample {
			ring.XorBit(flags, row, 1)
		}
	}
	return flags
}

// SkippedRows returns which rows of the whole table a tree leaves out, or nil for none.
func (s Sampler) SkippedRows(round, class int) (skipped []bool) {
	if s.Subsample == 0 {
		return nil
	}
	for _, place := range s.RowPlaces() {
		for i, span := range s.Shards(place) {
			flags := s.shard(place, span.Rows, OnShard{i, round, class})
			for row := range span.Rows {
				skipped = append(skipped, ring.Bit(flags, row) == 0)
			}
		}
	}
	return skipped
}

// SkippedColumns returns which of a party's columns a tree leaves out, or nil for none.
func (s Sampler) SkippedColumns(role, round, class int) []bool {
	if s.ColumnSample == 0 {
		return nil
	}
	skipped := make([]bool, s.Columns[role])
	random := rand.New(s.Seed.Derive(fmt.Sprintf("columns/%d/%d/%d", role, round, class)).Stream())
	for rank, column := range random.Perm(len(skipped)) {
		skipped[column] = rank >= max(int(s.ColumnSample*float64(len(skipped))+1e-9), 1)
	}
	return skipped
}
