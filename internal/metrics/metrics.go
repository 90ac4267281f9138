// Package metrics measures where a run's time and bytes go. It sees public
// names, sizes and times, and never a value.
package metrics

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
)

// Span is one run of one step.
type Span struct {
	Actor, Lane        string
	Level, Slot        int
	Place, Index       int
	Start              int64           // Unix nanoseconds
	Total, Stock, Peer time.Duration   // Stock and Peer are waits; the rest of Total is computing
	Rounds             []time.Duration // each from the end of the round before, so with its computing
	Sent, Received     int64
}

// Latency is a distribution of times, in milliseconds.
type Latency struct {
	P50   float64 `json:"p50"`
	P99   float64 `json:"p99"`
	Worst float64 `json:"worst"`
}

// Phase is the time and frame bytes of one part of a run.
type Phase struct {
	Seconds       float64 `json:"seconds"`
	BytesSent     int64   `json:"bytes_sent"`
	BytesReceived int64   `json:"bytes_received"`
}

// Work adds up the spans of some actors. Actors overlap, so Seconds may exceed the wall time.
type Work struct {
	Phase
	Computing       float64 `json:"computing_seconds"`
	WaitingForPeer  float64 `json:"peer_seconds"`
	WaitingForStock float64 `json:"stock_seconds"`
	Rounds          int     `json:"rounds"`
	RoundMS         Latency `json:"round_ms"`
}

// Level is one actor type's work at one level of the trees; level -1 is its work on whole trees.
type Level struct {
	Actor string `json:"actor"`
	Level int    `json:"level"`
	Work
}

// Online describes the online phase.
type Online struct {
	Phase
	Rounds  int             `json:"rounds"` // the longest chain of one-way trips
	RoundMS Latency         `json:"round_ms"`
	TreeMS  Latency         `json:"tree_ms"`
	Actors  map[string]Work `json:"actors"`
	Levels  []Level         `json:"levels"`
}

// Validation is the loss on the validation rows, which the job has asked to open.
type Validation struct {
	Rows       int       `json:"rows"`
	Metric     string    `json:"metric"`
	Losses     []float64 `json:"losses"` // by round
	Weighted   bool      `json:"weighted"`
	BestRound  int       `json:"best_round"`  // of the least loss, counting from 1
	SavedRound int       `json:"saved_round"` // the saved model's last: the best under early stopping
	Loss       float64   `json:"loss"`        // of the saved model
}

// Name returns the metric's name for people.
func (v *Validation) Name() string {
	if v.Weighted {
		return "weighted " + v.Metric
	}
	return v.Metric
}

// Summary is a run from one node's point of view.
type Summary struct {
	Rows       int         `json:"rows"`
	Trees      int         `json:"trees"`
	SavedTrees int         `json:"saved_trees,omitempty"` // of the model, after any resumption or early stop
	Trust      string      `json:"trust"`
	Reading    float64     `json:"reading_seconds"`
	Binning    float64     `json:"binning_seconds"`
	Seconds    float64     `json:"seconds"` // all that follows matching
	Matching   Phase       `json:"matching"`
	Offline    Phase       `json:"offline"`
	Online     Online      `json:"online"`
	Validation *Validation `json:"validation,omitempty"` // at the label holder
	// Opened counts the values opened without a mask, by their kind and who got them.
	Opened map[string]int `json:"opened,omitempty"`
}

// Times collects a distribution, from a microsecond to a day, to within 1%.
type Times struct{ histogram *hdr.Histogram }

// Add records one time.
func (t *Times) Add(d time.Duration) {
	const longest = 24 * time.Hour
	if t.histogram == nil {
		t.histogram = hdr.New(1, longest.Microseconds(), 2)
	}
	_ = t.histogram.RecordValue(min(max(d, 0), longest).Microseconds()) // in range, so it cannot fail
}

// Latency returns the distribution so far.
func (t *Times) Latency() Latency {
	if t.histogram == nil {
		return Latency{}
	}
	at := func(percent float64) float64 { return float64(t.histogram.ValueAtQuantile(percent)) / 1000 }
	return Latency{at(50), at(99), at(100)}
}

type tally struct {
	Work
	rounds Times
}

func (t *tally) add(s Span) {
	t.Seconds += s.Total.Seconds()
	t.Computing += (s.Total - s.Stock - s.Peer).Seconds()
	t.WaitingForPeer += s.Peer.Seconds()
	t.WaitingForStock += s.Stock.Seconds()
	t.BytesSent += s.Sent
	t.BytesReceived += s.Received
	t.Rounds += len(s.Rounds)
	for _, d := range s.Rounds {
		t.rounds.Add(d)
	}
}

func (t *tally) work() Work {
	t.RoundMS = t.rounds.Latency()
	return t.Work
}

type levelKey struct {
	actor string
	level int
}

// Recorder adds up spans in constant memory. It is safe for concurrent use.
type Recorder struct {
	Trace *Trace // if set, gets every span

	mu     sync.Mutex
	all    tally
	actors map[string]*tally
	levels map[levelKey]*tally
}

// Record adds a span.
func (r *Recorder) Record(s Span) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.all.add(s)
	entry(&r.actors, s.Actor).add(s)
	entry(&r.levels, levelKey{s.Actor, s.Level}).add(s)
	if r.Trace != nil {
		r.Trace.add(s)
	}
}

func entry[K comparable](tallies *map[K]*tally, key K) *tally {
	if *tallies == nil {
		*tallies = map[K]*tally{}
	}
	if (*tallies)[key] == nil {
		(*tallies)[key] = new(tally)
	}
	return (*tallies)[key]
}

// Report fills in the figures that come from spans.
func (r *Recorder) Report(o *Online) {
	r.mu.Lock()
	defer r.mu.Unlock()
	o.RoundMS, o.Actors, o.Levels = r.all.work().RoundMS, map[string]Work{}, nil
	for actor, t := range r.actors {
		o.Actors[actor] = t.work()
	}
	for _, key := range slices.SortedFunc(maps.Keys(r.levels), func(a, b levelKey) int {
		return cmp.Or(cmp.Compare(a.level, b.level), cmp.Compare(a.actor, b.actor))
	}) {
		o.Levels = append(o.Levels, Level{key.actor, key.level, r.levels[key].work()})
	}
}
