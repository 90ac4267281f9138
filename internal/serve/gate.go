package serve

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/pleach/pleach/internal/link"
	"github.com/pleach/pleach/messages"
)

// DefaultRate is the ids a second that a partner answers for.
const DefaultRate = 1000

// ErrLog is behind a failure to write the log of ids.
var ErrLog = errors.New("cannot write the log of ids")

// Gate is the partner's side. It limits the ids that it answers for, and logs them.
type Gate struct {
	rows     *Rows
	observer *Observer
	limiter  *rate.Limiter
	log      *os.File

	// Refused ids are logged at the same rate, and beyond it only counted, so that no caller can fill the disk faster.
	refusals *rate.Limiter
	unlisted int
}

// OpenGate appends to the log at path. It allows perSecond ids a second, and that many at once.
func OpenGate(rows *Rows, perSecond int, path string, observer *Observer) (*Gate, error) {
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("%w: %w; name another file with --id-log", ErrLog, err)
	}
	limiter := func() *rate.Limiter { return rate.NewLimiter(rate.Limit(perSecond), perSecond) }
	return &Gate{rows: rows, observer: observer, limiter: limiter(), log: log, refusals: limiter()}, nil
}

// Close closes the log.
func (g *Gate) Close() error { return errors.Join(g.write(nil, time.Now()), g.log.Close()) }

// Run answers queries until the link or the log fails.
func (g *Gate) Run(l Link) error {
	for {
		query, err := link.Hear[messages.Query](l.Lane, maxQueryBytes)
		if err != nil {
			return err
		}
		reply, rows, err := g.admit(query, time.Now())
		if err != nil {
			return err
		}
		g.observer.replied(reply)
		if err := link.Tell(l.Lane, reply); err != nil {
			return err
		}
		for some := range slices.Chunk(rows, l.MaxRows) {
			if _, err := l.Score(some); err != nil {
				return err
			}
		}
	}
}

// logEntry is one line of the log. As JSON, no id can forge another line.
type logEntry struct {
	Time    string `json:"time"`
	ID      string `json:"id,omitempty"`
	Outcome string `json:"outcome"`
	Count   int    `json:"count,omitempty"` // of ids that have no line of their own
}

// admit returns the values of the ids to score. It has logged every id that it answers for by then.
// Unknown ids count towards the limit, since the answer tells who is not a customer.
func (g *Gate) admit(query messages.Query, now time.Time) (reply messages.Reply, rows [][]float32, err error) {
	var entries []logEntry
	reply.Rate = g.limiter.Burst()
	for _, ids := range query.Requests {
		if len(reply.Outcomes)+len(ids) > maxQueryIDs {
			return reply, nil, link.Public("the label holder asked about too many ids at once")
		}
		allowed := g.limiter.AllowN(now, len(ids))
		for _, id := range ids {
			outcome := messages.Unknown
			if !allowed {
				outcome = messages.Limited
			} else if values, found := g.rows.find(id); found {
				outcome, rows = messages.Known, append(rows, values)
			}
			reply.Outcomes = append(reply.Outcomes, outcome)
			if allowed || g.refusals.AllowN(now, 1) {
				entries = append(entries, logEntry{ID: id, Outcome: outcomeNames[outcome]})
			} else {
				g.unlisted++
			}
		}
	}
	if len(entries) > 0 {
		err = g.write(entries, now)
	}
	return reply, rows, err
}

// write logs the entries, and then the count of the ids that were passed over.
func (g *Gate) write(entries []logEntry, now time.Time) error {
	if g.unlisted > 0 {
		entries, g.unlisted = append(entries, logEntry{Outcome: outcomeNames[messages.Limited], Count: g.unlisted}), 0
	}
	var lines bytes.Buffer
	encoder, stamp := json.NewEncoder(&lines), now.UTC().Format("2006-01-02T15:04:05.000Z")
	for _, entry := range entries {
		entry.Time = stamp
		_ = encoder.Encode(entry) // strings into memory cannot fail
	}
	if _, err := lines.WriteTo(g.log); err != nil {
		return fmt.Errorf("%w: %w", ErrLog, err)
	}
	return nil
}
