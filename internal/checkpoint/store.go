// Package checkpoint keeps a party's progress beside its model file, so that training can go on after a crash.
//
// Two files take turns. One is overwritten only when the other party has said that it holds
// the newer one, so the parties always have a point in common.
package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/pleach/pleach/internal/link"
	"github.com/pleach/pleach/internal/model"
	"github.com/pleach/pleach/messages"
)

const (
	errChanged = link.Public("its checkpoint was made for another table or job, or with other flags")
	errAlone   = link.Public("only one party has a checkpoint of this run")
	errUnsaved = link.Public("could not save its work")

	maxMessage = 1 << 10
)

// Store is the checkpoints of one model, locked for one attempt at training it.
type Store struct {
	model, dir string
	force      bool
	lock       *flock.Flock
	points     []*point // as found
	damage     error    // of the files that could not be read

	lane   *link.Lane
	latest point
	saving chan error // nil unless a point is on its way to disk
}

// Open locks and reads the checkpoints of the model at path. Unless force is set, it refuses to go on
// if that would replace a finished model, and Resume refuses to discard any work.
func Open(path string, force bool) (_ *Store, err error) {
	if info, err := os.Stat(path); path == "" || err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%q is not a regular file; name a file for the model", path)
	}
	s := &Store{model: path, dir: path + ".checkpoint", force: force}
	if err := os.Mkdir(s.dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("cannot write the model %s: %w", path, errors.Unwrap(err))
	}
	s.lock = flock.New(filepath.Join(s.dir, "lock"))
	if locked, err := s.lock.TryLock(); !locked {
		return nil, errors.Join(fmt.Errorf("another run is training %s", path), err)
	}
	for turn := range 2 {
		body, err := format.Read(s.file(turn))
		var p *point
		if err == nil {
			p, err = messages.Decode[*point](body)
		}
		if p != nil {
			s.points = append(s.points, p)
		} else if !errors.Is(err, fs.ErrNotExist) {
			s.damage = errors.Join(s.damage, err)
		}
	}
	if _, err := os.Stat(path); err == nil && !force && !s.unconfirmed() {
		s.Close()
		return nil, fmt.Errorf("%s exists; name another file, or pass --force to replace it", path)
	}
	return s, nil
}

// unconfirmed reports whether the model was saved by a run that ended before the other party saved its own.
func (s *Store) unconfirmed() bool {
	half, err := model.Load(s.model)
	return err == nil && slices.ContainsFunc(s.points, func(p *point) bool { return p.Model == half.ID })
}

func (s *Store) file(round int) string { return filepath.Join(s.dir, fmt.Sprintf("%d.point", round%2)) }

// Resume returns the last point that both parties hold. binding is a digest of all that the trees depend
// on, and attempt is fresh and the same for both. The store keeps the lane.
func (s *Store) Resume(lane *link.Lane, binding [32]byte, attempt [16]byte) (State, error) {
	var marks []messages.Mark
	furthest := 0
	for _, p := range s.points {
		if p.Binding == binding {
			marks, furthest = append(marks, p.mark()), max(furthest, p.Latest.Rounds)
		} else if !s.force {
			return State{}, fmt.Errorf("%s: %w; put them back as they were, or pass --force to start again", s.model, errChanged)
		}
	}
	theirs, err := link.Ask[[]messages.Mark](lane, marks, maxMessage)
	if err != nil {
		return State{}, err
	}
	s.lane, s.latest = lane, point{Binding: binding, Progress: Progress{Model: attempt}}
	for _, p := range s.points {
		if p.Binding == binding && slices.Contains(theirs, p.mark()) && p.Latest.Rounds > s.latest.Latest.Rounds {
			s.latest = *p
		}
	}
	// A crash can leave one party with the first tree alone. Anything more is a mistake in a path, or damage.
	if s.latest.Latest.Rounds == 0 && !s.force && (furthest > 1 || s.damage != nil || s.unconfirmed()) {
		return State{}, errors.Join(s.damage, fmt.Errorf("%w; check both parties' --model, or pass --force to start again", errAlone))
	}
	s.latest.Attempt = attempt
	return s.latest.state()
}

// Save writes the state after one more round, while the next is grown.
func (s *Store) Save(state State) error {
	if err := s.wait(); err != nil {
		return err
	}
	if s.latest.Latest.Rounds == 0 { // what an abandoned run left would stop this one from being resumed
		if err := os.Remove(s.file(0)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w: %w", errUnsaved, err)
		}
	}
	s.latest.Progress = state.Progress
	for _, tree := range state.Trees[len(s.latest.Trees):] {
		s.latest.Trees = append(s.latest.Trees, messages.Encode(tree))
	}
	s.saving = make(chan error, 1)
	go func() {
		s.saving <- s.confirm(format.Write(s.file(s.latest.Latest.Rounds), messages.Encode(&s.latest)))
	}()
	return nil
}

func (s *Store) wait() (err error) {
	if s.saving != nil {
		err, s.saving = <-s.saving, nil
	}
	return err
}

// confirm tells the other party that a write succeeded, and waits to hear the same.
func (s *Store) confirm(written error) error {
	if written != nil {
		return fmt.Errorf("%w: %w", errUnsaved, written)
	}
	_, err := link.Ask[messages.Mark](s.lane, s.latest.mark(), maxMessage)
	return err
}

// Finish saves the model. It removes the checkpoints once the other party has saved its half too.
func (s *Store) Finish(half *model.Half) error {
	if err := s.wait(); err != nil {
		return err
	}
	if err := s.confirm(half.Save(s.model)); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(s.file(0)), os.RemoveAll(s.file(1)))
}

// Close unlocks the store, and removes its directory if no checkpoint is left. The link must have ended.
func (s *Store) Close() {
	_ = s.wait()
	_, even := os.Stat(s.file(0))
	_, odd := os.Stat(s.file(1))
	_ = s.lock.Close()
	if errors.Is(even, fs.ErrNotExist) && errors.Is(odd, fs.ErrNotExist) {
		_ = os.RemoveAll(s.dir)
	}
}
