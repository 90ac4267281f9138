package engine

import (
	"maps"
	"slices"
	"sync"

	"github.com/pleach/pleach/internal/link"
	"github.com/pleach/pleach/internal/metrics"
	"github.com/pleach/pleach/internal/serve"
)

// Monitor follows a node over all its attempts, failed ones too. It holds names, sizes and
// counts, and nothing of a table's contents. It is safe for concurrent use, and a nil one does nothing.
type Monitor struct {
	mu     sync.Mutex
	status Status   // its traffic and rounds leave out the live attempt
	live   *session // connected, or nil
	served *serve.Observer
}

// Status is a node's state so far.
type Status struct {
	Stage          string // connecting, connected, preprocessing, training, scoring, serving, pinging or ended
	Done, Total    int    // of the last stage that counts: trees in training
	Trees          int    // that the model has so far, with any from a checkpoint
	Attempts       int
	Rounds         int // summed over the actors, which work side by side
	Sent, Received [link.Planes]int64
	Opened         map[string]int // as in the summary
	Disclosed      []Disclosure
	Served         serve.Counts
}

// Disclosure is something that the protocol tells by design, apart from the values that it opens.
type Disclosure struct {
	What   string `json:"what"`
	To     string `json:"to"`
	Values []int  `json:"values,omitempty"`
}

// Status returns a copy of the state.
func (m *Monitor) Status() (status Status) {
	m.update(func(s *Status) {
		status = *s
		status.Opened, status.Disclosed = maps.Clone(s.Opened), slices.Clone(s.Disclosed)
		status.add(m.live)
		if m.served != nil {
			status.Served = m.served.Counts()
		}
	})
	return status
}

func (s *Status) add(live *session) {
	if live == nil {
		return
	}
	for plane := range link.Plane(link.Planes) {
		sent, received := live.mesh.Traffic(plane)
		s.Sent[plane], s.Received[plane] = s.Sent[plane]+sent, s.Received[plane]+received
	}
	var online metrics.Online
	live.recorder.Report(&online)
	for _, work := range online.Actors {
		s.Rounds += work.Rounds
	}
}

func (m *Monitor) update(change func(*Status)) {
	if m != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		change(&m.status)
	}
}

func (m *Monitor) enter(stage string) { m.update(func(s *Status) { s.Stage = stage }) }

// attempt starts one, and returns the function that ends it.
func (m *Monitor) attempt() func() {
	m.update(func(s *Status) { s.Stage, s.Attempts = "connecting", s.Attempts+1 })
	return func() {
		m.update(func(s *Status) {
			s.add(m.live)
			s.Stage, m.live = "ended", nil
		})
	}
}

func (m *Monitor) connected(live *session) {
	m.update(func(s *Status) { s.Stage, m.live = "connected", live })
}

func (m *Monitor) serving(observer *serve.Observer) { m.update(func(*Status) { m.served = observer }) }

func (m *Monitor) progress(stage string, done, total int) {
	m.update(func(s *Status) {
		if s.Stage, s.Done, s.Total = stage, done, total; stage == "training" {
			s.Trees = done
		}
	})
}

func (m *Monitor) open(kind string, count int) {
	m.update(func(s *Status) {
		if s.Opened == nil {
			s.Opened = map[string]int{}
		}
		s.Opened[kind] += count
	})
}

// disclose notes a disclosure once, however many attempts or places make it.
func (m *Monitor) disclose(what, to string, values ...int) {
	m.update(func(s *Status) {
		same := func(d Disclosure) bool { return d.What == what && d.To == to && slices.Equal(d.Values, values) }
		if !slices.ContainsFunc(s.Disclosed, same) {
			s.Disclosed = append(s.Disclosed, Disclosure{what, to, values})
		}
	})
}
