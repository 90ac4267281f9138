package serve

import (
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/pleach/pleach/messages"
)

const (
	// suspiciousIDs is how many ids may be unknown, with none known, before the keys seem not to match.
	suspiciousIDs = 20
	// warningPause is the least time between two warnings of the rate limit.
	warningPause = time.Minute
)

var outcomeNames = [...]string{messages.Unknown: "unknown", messages.Known: "known", messages.Limited: "limited"}

// Counts is what a party has served so far.
type Counts struct {
	IDs       map[string]int // that the partner was asked about, by outcome
	Responses map[int]int    // to POST /score at the label holder, by status
	Time      time.Duration  // that those took in all
}

// Observer counts a party's work, and warns its operator of trouble that only callers would see. It never logs an id.
type Observer struct {
	log                 *slog.Logger
	limited, mismatched rate.Sometimes

	mu     sync.Mutex
	counts Counts
}

// NewObserver returns one that has counted nothing.
func NewObserver(log *slog.Logger) *Observer {
	o := &Observer{log: log, limited: rate.Sometimes{Interval: warningPause}, counts: Counts{IDs: map[string]int{}, Responses: map[int]int{}}}
	for _, name := range outcomeNames {
		o.counts.IDs[name] = 0
	}
	return o
}

// Counts returns a copy.
func (o *Observer) Counts() Counts {
	o.mu.Lock()
	defer o.mu.Unlock()
	return Counts{maps.Clone(o.counts.IDs), maps.Clone(o.counts.Responses), o.counts.Time}
}

func (o *Observer) responded(status int, took time.Duration) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.counts.Responses[status]++
	o.counts.Time += took
}

func (o *Observer) replied(reply messages.Reply) {
	o.mu.Lock()
	defer o.mu.Unlock()
	ids := o.counts.IDs
	for _, outcome := range reply.Outcomes {
		ids[outcomeNames[outcome]]++
	}
	if slices.Contains(reply.Outcomes, messages.Limited) {
		o.limited.Do(func() {
			o.log.Warn("requests are being refused at the partner's rate limit", "ids_a_second", reply.Rate)
		})
	}
	if ids[outcomeNames[messages.Known]] == 0 && ids[outcomeNames[messages.Unknown]] >= suspiciousIDs {
		o.mismatched.Do(func() {
			o.log.Warn("the partner has none of the ids asked about so far; check that --id names the same key on both sides, and that both spell it alike")
		})
	}
}
