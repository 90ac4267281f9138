// Package boost trains and applies XGBoost's trees on shared gradients.
//
// The work is cut into Steps, each one protocol between two counterparts.
// Trainer says which step runs when, and a Runner says where.
package boost

import (
	"math"
	"math/bits"

	"github.com/pleach/pleach/online"
	"github.com/pleach/pleach/preprocessing/lwe"
)

const (
	// GroupColumns is the most columns in one feature group.
	GroupColumns = 32
	// MaxLines is the most candidate splits that one party may have: 1 GiB of blinded lines.
	MaxLines = 1 << 16
	// MaxCells is the most ranges of rows that workers may hold.
	MaxCells = 16

	// shardRows keeps a step's vectors in cache, and lets computing overlap sending.
	shardRows = 8 * lwe.Degree
	// noiseBits of a histogram sum are below the noise of its masks, and are dropped.
	noiseBits = 6
	// leafBits bounds a leaf weight, in margin units: 4,608 in log-odds, or 4,096 deviations.
	leafBits = 26
	// marginFraction is the fraction bits of a regression margin, in deviations of the labels.
	marginFraction = 14
)

// Settings are the job's training parameters, with XGBoost's meanings.
type Settings struct {
	Logistic                           bool // the labels are classes; otherwise the loss is squared error
	Classes                            int  // 2 or more under softmax, and otherwise 0
	Trees, Depth                       int  // Trees counts rounds, each with a tree for every output
	Eta, Lambda, Gamma, MinChildWeight float64
	Subsample, ColumnSample            float64 // the part of the rows, and of each party's columns, in a tree; 0 is all
	Importance                         bool    // sum the gains by column
}

// Outputs returns the number of margins that a row has.
func (s Settings) Outputs() int { return max(s.Classes, 1) }

// Layout is all that is public about a run. Every frame's size follows from it.
type Layout struct {
	Settings
	Rows, ValidRows int
	Weighted        bool // each row has a private weight, which may be 1
	Columns         [2]int
	Lines           [2][]int // each party's feature groups, by their padded numbers of candidate splits
	// Cells is the number of equal ranges of rows that workers hold, as places 1 to Cells.
	// With none, all rows are at place 0, which is the two parties' main nodes.
	Cells int
}

// Group names one feature group.
type Group struct{ Owner, Index int }

// Groups returns the label holder's groups, then its partner's.
func (l *Layout) Groups() (groups []Group) {
	for owner, lines := range l.Lines {
		for index := range lines {
			groups = append(groups, Group{owner, index})
		}
	}
	return groups
}

// LinesOf returns a group's number of lines.
func (l *Layout) LinesOf(g Group) int { return l.Lines[g.Owner][g.Index] }

// FirstLine returns the number of a group's first line among all of its owner's.
func (l *Layout) FirstLine(g Group) (first int) {
	for _, lines := range l.Lines[g.Owner][:g.Index] {
		first += lines
	}
	return first
}

// AllLines returns the number of lines that a party owns.
func (l *Layout) AllLines(owner int) int { return l.FirstLine(Group{owner, len(l.Lines[owner])}) }

// Span is a range of rows.
type Span struct{ First, Rows int }

// of returns the span's part of a vector over rows, unless this party does not know it.
func (s Span) of(words online.Private) online.Private {
	if len(words) == 0 {
		return nil
	}
	return words[s.First : s.First+s.Rows : s.First+s.Rows]
}

// SpanOf returns the rows that a place holds.
func (l *Layout) SpanOf(place int) Span {
	switch {
	case l.Cells == 0:
		return Span{0, l.Rows}
	case place == 0:
		return Span{}
	}
	first := l.Rows * (place - 1) / l.Cells
	return Span{first, l.Rows*place/l.Cells - first}
}

// Shards returns a place's shards, counting from its own first row.
func (l *Layout) Shards(place int) []Span { return shards(l.SpanOf(place).Rows) }

func shards(rows int) (spans []Span) {
	for first := 0; first < rows; first += shardRows {
		spans = append(spans, Span{first, min(shardRows, rows-first)})
	}
	return spans
}

// RowPlaces returns the places that hold rows.
func (l *Layout) RowPlaces() (places []int) {
	for place := range l.Cells + 1 {
		if l.SpanOf(place).Rows > 0 {
			places = append(places, place)
		}
	}
	return places
}

// rangeBits bounds every sum of gradients, with lambda or min_child_weight added.
func (l *Layout) rangeBits() int {
	return bits.Len(uint(float64(l.Rows) + 2*l.Lambda + l.MinChildWeight + 2))
}

// GradientBits is the ring of gradients and their sums: a sum's range, 26 fraction
// bits or more, a sign, and a spare bit for widening.
func (l *Layout) GradientBits() int { return min(max(l.rangeBits()+28, lwe.MinBits), lwe.MaxBits) }

// Fraction is the fraction bits of a gradient.
func (l *Layout) Fraction() int { return l.GradientBits() - 2 - l.rangeBits() }

// SumBits and SumFraction describe a sum once its noise is dropped.
func (l *Layout) SumBits() int { return l.GradientBits() - noiseBits }

// SumFraction is the fraction bits of a sum.
func (l *Layout) SumFraction() int { return l.Fraction() - noiseBits }

// wideBits holds a signed product of two sums.
func (l *Layout) wideBits() int { return 2*(l.SumBits()-2) + 1 }

// MarginBits is the ring of margins and leaves, in which no sum of leaves can wrap.
func (l *Layout) MarginBits() int {
	room := leafBits + 1 + bits.Len(uint(l.Trees))
	if l.Classes > 0 || l.ValidRows > 0 || l.Weighted && !l.Logistic {
		room += 2 // for a difference of margins, and a spare bit to widen it
	}
	if l.Logistic {
		return room
	}
	return max(room, l.rangeBits()+2+marginFraction)
}

// marginUnit is what 1 in a margin stands for.
func (l *Layout) marginUnit() float64 {
	if l.Logistic {
		return logOddsUnit
	}
	return 1.0 / (1 << marginFraction)
}

// noise bounds the error of a node's sum: six deviations, over all the sums that it was derived from.
func (l *Layout) noise() float64 {
	cells := l.Cells
	if l.Weighted { // their scale follows from this bound, and must outlast a change of workers
		cells = MaxCells
	}
	deviation := math.Hypot(lwe.Noise(l.Rows), lwe.Noise(0)*math.Sqrt(float64(cells)))
	return math.Ldexp(6*deviation*math.Sqrt(float64(2*l.Depth)), -l.Fraction())
}
