package engine

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/pleach/pleach/internal/checkpoint"
	"github.com/pleach/pleach/internal/job"
	"github.com/pleach/pleach/internal/metrics"
	"github.com/pleach/pleach/online/boost"
	"github.com/pleach/pleach/preprocessing"
)

// Train grows the job's trees with the other party, from the last checkpoint that both have.
func (n *Node) Train(ctx context.Context, request Training) (*metrics.Summary, error) {
	var files tables
	var store *checkpoint.Store
	var result *trained
	if n.Monitor == nil { // the report lists what it saw disclosed
		n = new(*n)
		n.Monitor = new(Monitor)
	}
	c := command{name: "train", post: partyPost, final: true}
	if request.Stock != "" {
		c.name, c.mayLack = "train --stock", true
	}
	c.load = func(s *session) (err error) {
		if store, err = checkpoint.Open(request.Model, request.Force); err != nil {
			return err
		}
		s.closers = append(s.closers, store.Close)
		files, err = s.readTables(request)
		return err
	}
	c.run = func(s *session) error {
		t, err := s.prepare(request, &files)
		if err == nil {
			result, err = s.train(t, store, request)
		}
		return err
	}
	summary, err := n.do(ctx, c)
	if err == nil && request.Report != "" {
		err = n.writeReport(request, result, summary)
	}
	return summary, err
}

// Preprocess tops up request.Stock to what the same request to Train needs.
func (n *Node) Preprocess(ctx context.Context, request Training) (*metrics.Summary, error) {
	var files tables
	name := "preprocess" // so that the handshake compares the parties' spare rounds
	if request.Spare != 0 {
		name = fmt.Sprintf("preprocess --spare %d", request.Spare)
	}
	return n.do(ctx, command{name: name, post: partyPost, load: func(s *session) (err error) {
		if request.Stock == "" || request.Spare < 0 || request.Spare > job.MaxRounds {
			return UsageError(fmt.Sprintf("preprocessing needs a directory for its stock, and 0 to %d spare rounds", job.MaxRounds))
		}
		files, err = s.readTables(request)
		return err
	}, run: func(s *session) error {
		t, err := s.prepare(request, &files)
		if err != nil {
			return err
		}
		s.summary.Trees = (t.layout.Trees + request.Spare) * t.layout.Outputs()
		_, err = s.distribute(t, orders{Stock: request.Stock, FillOnly: true}, t.layout.Trees+request.Spare, nil)
		return err
	}})
}

func (s *session) train(t *training, store *checkpoint.Store, request Training) (*trained, error) {
	validation, validDigest, err := t.validation()
	if err != nil {
		return nil, err
	}
	attempt := preprocessing.Seed(s.mesh.Mesh, s.places[0], 0).Derive("attempt")
	binding := digest(t.digest, validDigest, t.labels, t.layout.Settings, t.layout.Lines, s.Job.Model, request.Seed, s.places[0], s.actorTypes())
	state, err := store.Resume(s.lane("checkpoint"), binding, [16]byte(attempt[:16]))
	if err != nil {
		return nil, err
	}
	s.discloseTraining()
	slots := t.layout.Trees - state.Latest.Rounds
	resumed := state.Latest.Rounds
	if resumed > 0 {
		s.log.Info(fmt.Sprintf("going on from the checkpoint after tree %d", len(state.Trees)))
	}
	if s.stopsEarly(state) {
		slots = 0
	}
	t.labels.Seed = request.sampleSeed()
	places, err := s.distribute(t, orders{Stock: request.Stock}, slots, state.Latest.Margins)
	if err != nil {
		return nil, err
	}
	system := s.system(places, s.handlers)
	trainer := boost.Trainer{Site: places[0].site, Runner: system, Seed: t.labels.Seed}
	if trainer.Site.Validation = validation; state.Latest.Rounds == 0 {
		state.Latest = trainer.Start()
	}
	if err := s.boost(trainer, store, &state, slots); err != nil {
		return nil, err
	}
	result, err := s.conclude(t, trainer, state, slots)
	if err != nil {
		return nil, err
	}
	result.resumed = resumed
	s.summary.Online.Rounds, s.summary.SavedTrees = system.Rounds(), len(result.half.Trees)
	return result, store.Finish(result.half)
}

// boost runs rounds until the slots are used up or the loss stops falling.
func (s *session) boost(trainer boost.Trainer, store *checkpoint.Store, state *checkpoint.State, slots int) error {
	var roundTimes metrics.Times
	began, total := time.Now(), trainer.Site.Trees
	s.progress("training", state.Latest.Rounds, total)
	for slot := 0; slot < slots && !s.stopsEarly(*state); slot++ {
		roundBegan := time.Now()
		round, err := trainer.Grow(slot, state.Latest)
		if err != nil {
			return err
		}
		roundTimes.Add(time.Since(roundBegan))
		least := math.Inf(1)
		if len(state.Losses) > 0 {
			least = state.Losses[state.Best.Rounds-1]
		}
		improved, err := s.improved(round.Loss, least)
		if err != nil {
			return err
		}
		state.Add(round, improved || state.Best.Rounds == 0)
		if err := store.Save(*state); err != nil {
			return err
		}
		s.summary.Trees += len(round.Trees)
		s.progress("training", round.Rounds, total)
	}
	s.summary.Online.Seconds, s.summary.Online.TreeMS = time.Since(began).Seconds(), roundTimes.Latency()
	return nil
}

func (s *session) stopsEarly(state checkpoint.State) bool {
	patience := s.Job.Model.EarlyStoppingRounds
	return patience > 0 && state.Latest.Rounds-state.Best.Rounds >= patience
}
