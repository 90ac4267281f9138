// Package engine runs one node's part in a command: it connects, matches rows,
// plans, starts the two actor systems, and keeps the results.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"time"

	"github.com/pleach/pleach/actors"
	"github.com/pleach/pleach/internal/identity"
	"github.com/pleach/pleach/internal/job"
	"github.com/pleach/pleach/internal/link"
	"github.com/pleach/pleach/internal/link/remote"
	"github.com/pleach/pleach/internal/metrics"
	"github.com/pleach/pleach/internal/supervise"
	"github.com/pleach/pleach/preprocessing/dealer"
	"github.com/pleach/pleach/preprocessing/stock"
)

// Node is one process of a job. Its key decides its role. Only Job and Key must be set.
type Node struct {
	Job        *job.Job
	Key        *identity.Key
	Listen     string             // the address to bind, if not the job's
	Wait       time.Duration      // for the other nodes to start; 0 waits until the context ends
	Retries    int                // further attempts after a failure that is not in this node's input
	Extensions []actors.Extension // the same at every node of the job
	// Proxy, if set, gives the HTTP CONNECT proxy for a peer's address, or nil to dial it directly.
	Proxy func(address string) *url.URL

	Log      *slog.Logger                        // never gets a secret
	Progress func(stage string, done, total int) // called by one goroutine at a time
	Trace    io.Writer                           // gets a timeline in the Chrome trace format
	Monitor  *Monitor                            // follows the run, for metrics and records
	// Tap sees every message that this node sends or receives, for audits. It must copy what it keeps.
	Tap func(peer string, plane link.Plane, lane string, sent bool, payload []byte)
}

// UsageError is a request that does not fit the node's role.
type UsageError string

func (e UsageError) Error() string { return string(e) }

// command is what a node does with its peers.
type command struct {
	name    string // which the other main node must run too; empty at a worker or the dealer
	post    post
	mayLack bool                   // the run may need no dealer
	final   bool                   // if run succeeds, both parties have their results, whatever happens next
	load    func(s *session) error // reads this node's files, while it connects
	run     func(s *session) error
}

// session is one attempt at a command.
type session struct {
	*Node
	roster
	self     member
	log      *slog.Logger
	mesh     *remote.Mesh
	recorder metrics.Recorder
	summary  metrics.Summary
	matched  time.Time
	closers  []func() // run once the peers are gone

	abandoned chan struct{} // see awaitLoad
	standby   *standby
}

// retryPause lets the other nodes notice a failure before this one calls them again.
const retryPause = time.Second

func (n *Node) do(ctx context.Context, c command) (_ *metrics.Summary, err error) {
	nodes, self, err := n.locate()
	if err != nil {
		return nil, err
	}
	if self.post != c.post {
		return nil, UsageError(fmt.Sprintf("this command is for %s, but the job lists this key as %s (%s)", c.post, self.post, self.Name))
	}
	var trace *metrics.Trace
	if n.Trace != nil {
		trace = metrics.NewTrace(n.Trace)
		defer func() { err = errors.Join(err, trace.Close()) }()
	}
	log := cmp.Or(n.Log, slog.New(slog.DiscardHandler))
	log.Info("trust model: " + trust(n.Job))
	standby := &standby{own: c.name}
	summary := new(metrics.Summary) // of the last attempt that connected
	for attempt := 0; ; attempt++ {
		s := &session{Node: n, roster: nodes, self: self, log: log, standby: standby, recorder: metrics.Recorder{Trace: trace}}
		err := s.attempt(ctx, c)
		if s.mesh != nil {
			summary = new(s.summary)
		}
		if err == nil || standby.active() && ctx.Err() != nil { // serving ends no other way
			return summary, nil
		}
		if _, ownInput := errors.AsType[refusal](err); ownInput || !standby.resume(s, err) && attempt >= n.Retries || ctx.Err() != nil {
			return nil, err
		}
		log.Warn("trying again", "attempt", attempt+2, "cause", err.Error())
		select {
		case <-time.After(retryPause):
		case <-ctx.Done():
		}
	}
}

func trust(j *job.Job) string {
	if j.Dealer != nil {
		return "semi-honest parties, and a dealer that colludes with neither"
	}
	return "semi-honest parties, and no third party"
}

func (s *session) attempt(parent context.Context, c command) error {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	defer func() {
		for _, release := range s.closers {
			release()
		}
	}()
	defer s.Monitor.attempt()()
	s.abandoned = make(chan struct{})
	loaded := make(chan error, 1)
	go func() {
		var err error
		if c.load != nil {
			err = refuse(ownFault, c.load(s))
		}
		if loaded <- err; err != nil {
			cancel(err) // which tells a peer that is waiting
		}
	}()
	mesh, err := remote.Connect(ctx, s.linkConfig(c))
	if err = cmp.Or(s.awaitLoad(loaded, mesh), err); mesh == nil {
		return err
	}
	if s.mesh, s.matched = mesh, time.Now(); err == nil {
		s.Monitor.connected(s)
		err = c.run(s)
	}
	mesh.Fail(err)
	if cause := mesh.Close(); cause != nil && (err != nil || !c.final) {
		// These say more than the peer's version of the same fault.
		if own, ok := errors.AsType[refusal](err); ok {
			return own
		} else if errors.Is(err, stock.ErrTooLittle) {
			return err
		}
		return cause
	}
	s.finishSummary()
	return err
}

func (s *session) linkConfig(c command) link.Config {
	config := link.Config{
		Self: s.self.Node, Key: s.Key, Listen: s.Listen, Peers: s.peers(s.self),
		Command: c.name, Settings: s.settings(), Wait: s.standby.wait(s.Wait), Greeted: s.standby.greeted,
		Log: s.log, Observe: s.Tap, Proxy: s.Proxy,
	}
	if c.mayLack {
		config.Optional = dealer.Name
	}
	return config
}

// finishSummary takes matching out of the online plane's traffic. The other plane is all preprocessing.
func (s *session) finishSummary() {
	sum := &s.summary
	sum.Trust, sum.Seconds = trust(s.Job), time.Since(s.matched).Seconds()
	sent, received := s.mesh.Traffic(link.Online)
	sum.Online.BytesSent, sum.Online.BytesReceived = sent-sum.Matching.BytesSent, received-sum.Matching.BytesReceived
	sum.Offline.BytesSent, sum.Offline.BytesReceived = s.mesh.Traffic(link.Preprocessing)
	s.recorder.Report(&sum.Online)
}

// peer returns the name of the other party's main node.
func (s *session) peer() string { return s.places[0][1-s.self.role] }

// lane opens a lane between the two main nodes.
func (s *session) lane(name string) *link.Lane { return s.mesh.Lane(link.Online, s.peer(), name) }

func (s *session) supervisor(plane link.Plane) *supervise.Supervisor {
	return &supervise.Supervisor{System: s.mesh.System(plane), Fail: s.mesh.Fail}
}

func (s *session) progress(stage string, done, total int) {
	s.Monitor.progress(stage, done, total)
	if s.Progress != nil {
		s.Progress(stage, done, total)
	}
}

// ownFault is all that a peer hears of a fault in this node's input. Anything more exact could describe the labels.
const ownFault = link.Public("stopped on a fault in its own files or options; see its log")

// refusal is a fault in this node's own input, which another attempt would meet again.
// Its text stays here, and peers get the reason.
type refusal struct {
	error
	reason link.Public
}

func (r refusal) Unwrap() []error { return []error{r.reason, r.error} }

func refuse(reason link.Public, err error) error {
	if err == nil {
		return nil
	}
	return refusal{err, reason}
}

// refusef is a refusal that carries no data, so that peers may read all of it.
func refusef(format string, arguments ...any) error {
	reason := link.Public(fmt.Sprintf(format, arguments...))
	return refusal{reason, reason}
}
