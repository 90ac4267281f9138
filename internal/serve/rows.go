// Package serve answers requests for scores, around a protocol that its caller supplies.
//
//	caller --HTTP--> Server -> Queue ---- ids ----> Gate: rate limit, log
//	                                 <- outcomes --
//	                                 <== scoring =>
//
// The Server and its Queue are the label holder's, and the Gate is the partner's.
// All three outlive any one connection between the parties.
package serve

import (
	"github.com/pleach/pleach/internal/link"
	"github.com/pleach/pleach/internal/table"
)

// Rows is a party's table, by id.
type Rows struct {
	key     []string // its columns
	reader  *table.RowReader
	index   map[string]int32
	columns [][]float32
}

// NewRows indexes a table that was read with these options, which name a key and a model's features.
func NewRows(t *table.Table, options table.Options) *Rows {
	r := &Rows{key: options.ID, reader: table.NewRowReader(t, options), index: make(map[string]int32, t.Rows)}
	for row, id := range t.IDs {
		r.index[id] = int32(row)
	}
	for i, feature := range options.Features {
		r.columns = append(r.columns, t.Columns[i].Encode(feature))
	}
	return r
}

// find returns an id's values, by feature.
func (r *Rows) find(id string) (values []float32, found bool) {
	row, found := r.index[id]
	if !found {
		return nil, false
	}
	values = make([]float32, len(r.columns))
	for i, column := range r.columns {
		values[i] = column[row]
	}
	return values, true
}

// Link is one connection to the other party.
type Link struct {
	Lane    *link.Lane // for queries and replies
	MaxRows int        // in one call of Score; the same at both parties
	// Score runs the protocol on this party's values. The label holder gets each row's scores.
	Score func(rows [][]float32) ([][]float64, error)
}
