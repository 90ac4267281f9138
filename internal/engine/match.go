package engine

import (
	"fmt"
	"time"

	"github.com/pleach/pleach/internal/link"
	"github.com/pleach/pleach/internal/psi"
	"github.com/pleach/pleach/internal/table"
	"github.com/pleach/pleach/messages"
)

// Data names a party's table, and says how to read it.
type Data struct {
	Path string
	table.Options
}

// smallMessage bounds what the main nodes tell each other outside the protocols.
const smallMessage = 64 << 10

const errOtherRun = link.Public("the two model halves come from different training runs")

func (s *session) read(data Data) (*table.Table, error) {
	began := time.Now()
	t, err := s.readUnlessAbandoned(data)
	s.summary.Reading += time.Since(began).Seconds()
	return t, err
}

// match returns the rows of t that the other party has too, in an order that both share: by id,
// or as they stand if both align by position. It completes the intent from t. where tells a second table's disclosures apart.
func (s *session) match(t *table.Table, where string, mine messages.Intent, least int) ([]int, error) {
	lane := s.lane("match")
	defer lane.Close()
	if mine.ByPosition = t.IDs == nil; mine.ByPosition {
		mine.Rows = t.Rows
	}
	s.discloseRows(where, t.Rows)
	theirs, err := link.Ask[messages.Intent](lane, mine, smallMessage)
	began := time.Now() // from here, neither waits for the other to read its file
	switch {
	case err != nil:
		return nil, err
	case mine.Model != theirs.Model:
		return nil, refusal{errOtherRun, errOtherRun}
	case mine.Validates != theirs.Validates:
		return nil, refusef("only one party passes --valid; both must, or neither")
	case mine.ByPosition != theirs.ByPosition:
		return nil, refusef(`one party matches rows by id and the other by position; both must pass --id "", or neither`)
	case mine.Rows != theirs.Rows:
		return nil, refusef("rows are aligned by position, but %s has %d and %s has %d", s.self.Name, mine.Rows, s.peer(), theirs.Rows)
	}
	rows, peerRows := make([]int, mine.Rows), mine.Rows
	for i := range rows {
		rows[i] = i
	}
	if !mine.ByPosition {
		if rows, peerRows, err = psi.Match(lane, s.self.role, t.IDs); err != nil {
			return nil, err
		}
	}
	s.discloseMatch(where, peerRows, len(rows), mine.ByPosition)
	s.matched, s.summary.Rows = time.Now(), len(rows)
	sent, received := lane.Traffic()
	s.summary.Matching.Seconds += s.matched.Sub(began).Seconds()
	s.summary.Matching.BytesSent += sent
	s.summary.Matching.BytesReceived += received
	s.log.Info(fmt.Sprintf("matched %d of %d rows (%.1f%%); %s has %d", len(rows), t.Rows, 100*float64(len(rows))/float64(t.Rows), s.peer(), peerRows))

	const causes = "check that --id names the same key on both sides, and that both spell it alike " +
		"(leading zeros, letter case, a prefix, or .0 after a number)"
	switch {
	case len(rows) == 0:
		return nil, refusef("the two tables have no id in common; %s", causes)
	case len(rows) < least && mine.ByPosition:
		return nil, refusef("the tables have %d rows, fewer than min_overlap = %d", len(rows), least)
	case len(rows) < least:
		return nil, refusef("the two tables have %d ids in common, fewer than min_overlap = %d; %s", len(rows), least, causes)
	}
	return rows, nil
}
