package serve

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/pleach/pleach/internal/link"
	"github.com/pleach/pleach/messages"
)

const (
	// batchIDs is the size at which a batch takes no further request.
	batchIDs      = 256
	maxQueryIDs   = batchIDs + maxList
	maxQueryBytes = maxQueryIDs * (maxKeyBytes + 16)
)

var errDown = errors.New("the partner or another node of the job is down, or does not answer; try again shortly")

// limitError is a request that the partner's rate limit refused.
type limitError struct{ ids, rate int }

// final reports a list that no waiting will let through.
func (e limitError) final() bool { return e.ids > e.rate }

func (e limitError) Error() string {
	if e.final() {
		return fmt.Sprintf("the partner allows %d ids a second, and this list has %d; send shorter lists", e.rate, e.ids)
	}
	return fmt.Sprintf("over the partner's limit of %d ids a second; try again in a second", e.rate)
}

// call is one request on its way through the queue.
type call struct {
	ids    []string
	values [][]float32 // the label holder's, by id

	scores [][]float64 // by id; nil where the partner lacks it
	err    error
	done   chan struct{} // closed once those are set
}

// Queue scores one batch at a time. A batch is the requests that came while the last one ran,
// so a lone request waits for nothing.
type Queue struct {
	observer *Observer
	timeout  time.Duration
	calls    chan *call // unbuffered, so that a caller who gives up leaves nothing behind

	mu   sync.Mutex
	down chan struct{} // closed while there is no service
}

// newQueue returns a queue that is down until Run.
func newQueue(timeout time.Duration, observer *Observer) *Queue {
	q := &Queue{observer: observer, timeout: timeout, calls: make(chan *call), down: make(chan struct{})}
	close(q.down)
	return q
}

// state returns whether there is service now, and a channel that is closed when there is none.
func (q *Queue) state() (up bool, down <-chan struct{}) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.isUp(), q.down
}

func (q *Queue) isUp() bool {
	select {
	case <-q.down:
		return false
	default:
		return true
	}
}

func (q *Queue) setUp(up bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch was := q.isUp(); {
	case up && !was:
		q.down = make(chan struct{})
	case was && !up:
		close(q.down)
	}
}

// score waits for a batch to score the ids.
func (q *Queue) score(ctx context.Context, ids []string, values [][]float32) ([][]float64, error) {
	c := &call{ids: ids, values: values, scores: make([][]float64, len(ids)), done: make(chan struct{})}
	_, down := q.state()
	for calls := q.calls; ; calls = nil {
		select {
		case calls <- c:
		case <-c.done:
			return c.scores, c.err
		case <-down:
			return nil, errDown
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// Run serves over one link, until that fails or ctx ends.
func (q *Queue) Run(ctx context.Context, l Link) error {
	q.setUp(true)
	defer q.setUp(false)
	for {
		select {
		case first := <-q.calls:
			if err := q.runBatch(l, q.gather(first)); err != nil {
				return err
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (q *Queue) gather(first *call) []*call {
	batch := []*call{first}
	for ids := len(first.ids); ids < batchIDs; {
		select {
		case c := <-q.calls:
			batch, ids = append(batch, c), ids+len(c.ids)
		default:
			return batch
		}
	}
	return batch
}

func (q *Queue) runBatch(l Link, batch []*call) error {
	reply, err := q.ask(l.Lane, batch)
	if err != nil {
		return err
	}
	var rows [][]float32
	var targets []*[]float64
	for _, c := range batch {
		for i, outcome := range reply.Outcomes[:len(c.ids)] {
			switch outcome {
			case messages.Known:
				rows, targets = append(rows, c.values[i]), append(targets, &c.scores[i])
			case messages.Limited:
				c.err = limitError{len(c.ids), reply.Rate}
			}
		}
		reply.Outcomes = reply.Outcomes[len(c.ids):]
	}
	for some := range slices.Chunk(rows, l.MaxRows) {
		scores, err := watch(q, func() ([][]float64, error) { return l.Score(some) })
		if err != nil {
			return err
		}
		for i := range some {
			*targets[i] = scores[i]
		}
		targets = targets[len(some):]
	}
	for _, c := range batch {
		close(c.done)
	}
	return nil
}

func (q *Queue) ask(lane *link.Lane, batch []*call) (messages.Reply, error) {
	var query messages.Query
	ids := 0
	for _, c := range batch {
		query.Requests, ids = append(query.Requests, c.ids), ids+len(c.ids)
	}
	reply, err := watch(q, func() (messages.Reply, error) { return link.Ask[messages.Reply](lane, query, maxQueryIDs+64) })
	if err != nil {
		return reply, err
	}
	if len(reply.Outcomes) != ids || slices.Max(reply.Outcomes) > messages.Limited {
		return reply, link.Public("the partner's reply does not fit the query")
	}
	q.observer.replied(reply)
	return reply, nil
}

// watch turns all callers away while a step is overdue. The step goes on, since the
// partner may only be slow: it is for the link to decide that a peer is lost.
func watch[T any](q *Queue, step func() (T, error)) (T, error) {
	overdue := make(chan struct{})
	timer := time.AfterFunc(q.timeout, func() {
		q.setUp(false)
		q.observer.log.Warn("an answer is overdue, so callers get 503 until it comes")
		close(overdue)
	})
	result, err := step()
	if !timer.Stop() {
		<-overdue
		if q.setUp(err == nil); err == nil {
			q.observer.log.Info("the answer came, and serving goes on")
		}
	}
	return result, err
}
