package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pleach/pleach/internal/link"
	"github.com/pleach/pleach/internal/metrics"
	"github.com/pleach/pleach/internal/model"
	"github.com/pleach/pleach/internal/serve"
	"github.com/pleach/pleach/messages"
	"github.com/pleach/pleach/online"
	"github.com/pleach/pleach/online/boost"
)

const serveCommand = "serve"

// Serving is one party's request to score ids as they are asked for.
type Serving struct {
	Data  Data
	Model string // this party's half

	HTTP      serve.Options    // label holder only
	Listening func(url string) // if set, hears where the label holder listens

	Rate  int    // partner only: ids a second; 0 means serve.DefaultRate
	IDLog string // partner only; empty means Model + ".ids.jsonl"
}

// service is what a serving party keeps over all its attempts.
type service struct {
	Serving
	half   *model.Half // nil until all is loaded
	gate   *serve.Gate
	server *serve.Server
	loaded chan *serve.Server // gets server, at the label holder
}

// Serve scores on request, on the parties' main nodes, until ctx ends. It then returns the
// summary of the last connection. After losing a node it waits for that node to come back.
func (n *Node) Serve(ctx context.Context, request Serving) (*metrics.Summary, error) {
	v := &service{Serving: request, loaded: make(chan *serve.Server, 1)}
	front, stopFront := context.WithCancel(ctx)
	defer stopFront()
	// The link outlives the HTTP side, so that requests under way get their scores.
	linked, hangUp := context.WithCancelCause(context.WithoutCancel(ctx))
	frontErr := make(chan error, 1)
	go func() {
		err := v.answer(front)
		hangUp(context.Cause(ctx))
		frontErr <- err
	}()
	summary, err := n.do(linked, command{name: serveCommand, post: partyPost, load: v.load, run: v.run})
	stopFront()
	if v.gate != nil {
		err = errors.Join(err, v.gate.Close())
	}
	return summary, errors.Join(err, <-frontErr)
}

// answer runs any HTTP side until ctx ends.
func (v *service) answer(ctx context.Context) error {
	select {
	case server := <-v.loaded:
		return server.Serve(ctx)
	case <-ctx.Done():
		return nil
	}
}

func (v *service) checkRole(s *session) error {
	http := v.HTTP
	http.Token = "" // which may come from an environment that both parties share
	switch {
	case len(v.Data.ID) == 0:
		return UsageError("serve finds rows by id, so --id must name the key column")
	case s.self.role == 0 && (v.Rate != 0 || v.IDLog != ""):
		return UsageError(fmt.Sprintf("only the partner, %s, may pass --rate and --id-log", s.peer()))
	case s.self.role == 1 && http != serve.Options{}:
		return UsageError(fmt.Sprintf("only %s, which the job gives the labels, answers callers and may pass --http, --timeout and the TLS flags", s.peer()))
	}
	return nil
}

func (v *service) load(s *session) error {
	if v.half != nil {
		return nil
	}
	if err := v.checkRole(s); err != nil {
		return err
	}
	half, err := s.loadHalf(v.Model)
	if err != nil {
		return err
	}
	v.Data.Features = half.Features
	whole, err := s.read(v.Data)
	if err != nil {
		return err
	}
	rows, observer := serve.NewRows(whole, v.Data.Options), serve.NewObserver(s.log)
	s.Monitor.serving(observer)
	if s.self.role == 1 {
		v.gate, err = serve.OpenGate(rows, cmp.Or(v.Rate, serve.DefaultRate), cmp.Or(v.IDLog, v.Model+".ids.jsonl"), observer)
	} else if v.server, err = serve.Listen(v.HTTP, rows, half.ClassNames, observer); err == nil {
		if v.loaded <- v.server; v.Listening != nil {
			v.Listening(v.server.URL)
		}
	}
	if err == nil {
		v.half = half
	}
	return err
}

func (v *service) run(s *session) error {
	lane := s.lane("serve")
	defer lane.Close()
	theirs, err := link.Ask[messages.Intent](lane, messages.Intent{Model: v.half.ID}, smallMessage)
	switch {
	case err != nil:
		return err
	case theirs.Model != v.half.ID: // a party that has served waits for the right half
		return errOtherRun
	}
	l := serve.Link{Lane: lane}
	if l.Score, l.MaxRows, err = s.rowScoring(v.half); err != nil {
		return err
	}
	s.standby.served = true
	s.Monitor.enter("serving")
	s.Monitor.disclose("the ids that are asked about", s.places[0][1])
	s.Monitor.disclose("whether the partner has each id that is asked about", s.places[0][0])
	s.log.Info("serving with " + s.peer())
	defer s.finishSummary()
	if v.server != nil {
		return v.server.Queue.Run(s.mesh.Context(), l)
	}
	if err = v.gate.Run(l); errors.Is(err, serve.ErrLog) {
		return refuse("cannot write its log of ids", err)
	}
	return err
}

// rowScoring returns the function that scores up to maxRows rows of this party's values.
func (s *session) rowScoring(half *model.Half) (score func([][]float32) ([][]float64, error), maxRows int, err error) {
	scorer := &boost.RowScorer{Trees: len(half.Trees), Depth: half.Settings.MaxDepth, Classes: half.Classes(), Leaves: online.Share{Bits: half.MarginBits}}
	for _, tree := range half.Trees {
		scorer.Leaves.Words = append(scorer.Leaves.Words, tree.Leaves...)
	}
	system, err := s.openReserve(scorer)
	s.summary.Trees = scorer.Trees
	spent := 0
	return func(rows [][]float32) (scores [][]float64, err error) {
		turns := make([]boost.Turns, len(rows))
		for i, values := range rows {
			turns[i] = scorer.Turns(func(tree, node int) uint64 {
				rule := half.Trees[tree].Nodes[node].Rule
				if rule == nil {
					return 0
				}
				return rule.Left(half.Features[rule.Feature], values[rule.Feature:][:1])[0]
			})
		}
		sums, err := scorer.Score(system, spent, turns)
		spent += len(rows)
		s.summary.Rows, s.summary.Online.Rounds = spent, system.Rounds()
		for row := range slices.Chunk(sums, scorer.Classes) {
			scores = append(scores, half.Scores(row))
		}
		return scores, err
	}, scorer.MaxRows(), err
}
