package engine_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pleach/pleach/internal/engine"
	"github.com/pleach/pleach/internal/model"
	"github.com/pleach/pleach/internal/synth"
	"github.com/pleach/pleach/internal/table/tabletest"
	"github.com/pleach/pleach/messages"
)

var protocols = map[string]setup{
	"dealer":    {},
	"two-party": {twoParty: true},
	"indicator": set("method=indicator"),
	"workers":   {workers: [2]int{0, 2}, settings: []string{regression}},
}

// constant returns tables of the usual public shape that hold as little as training allows.
func constant(rows int) *synth.Data {
	d := &synth.Data{Labels: make([]float64, rows)}
	d.Labels[0] = 1
	d.Columns[0], d.Columns[1] = [][]float32{make([]float32, rows)}, [][]float32{make([]float32, rows)}
	return d
}

// One pair of tables grows full trees. The other has no split, so its nodes are all decoys.
func TestMessagesShowNothingOfTheTables(t *testing.T) {
	const rows = 512
	for name, s := range protocols {
		t.Run(name, func(t *testing.T) {
			parallel(t, false)
			ordinary := generate(synth.Options{Rows: rows, Missing: 0.1, Regression: slices.Contains(s.settings, regression)})
			var sizes []map[route][]int
			for _, d := range []*synth.Data{ordinary, constant(rows)} {
				r := newRig(t, s).write(d)
				w := r.watch()
				trained := r.train()
				_, scored := r.predict()
				// Each of two trees has three nodes. A party that does not own a node's split is opened a zero.
				for _, party := range parties {
					assert.Equal(t, map[string]int{"split, to holder": 6, "split, to partner": 6}, trained.summaries[party].Opened)
					assert.Equal(t, map[string]int{"score, to holder": rows}, scored.summaries[party].Opened)
				}
				for node, summary := range trained.summaries {
					assert.True(t, node == holder || node == partner || len(summary.Opened) == 0, "%s opened %v", node, summary.Opened)
				}
				w.forgetOwnWorkers()
				w.requireUniform(t)
				sizes = append(sizes, w.sizes())
			}
			require.Len(t, sizes[1], len(sizes[0]))
			for at, want := range sizes[0] {
				require.Equal(t, want, sizes[1][at], "%+v", at)
			}
		})
	}
}

func TestMessagesShowNothingOfTheHoldersFlags(t *testing.T) {
	for _, name := range []string{"dealer", "two-party"} {
		t.Run(name, func(t *testing.T) {
			parallel(t, false)
			s := protocols[name]
			s.settings = []string{weighted, "subsample=0.5", "valid_fraction=0.25"}
			d := generate(synth.Options{})
			plain, flagged := newRig(t, s).write(d), newRig(t, s)
			flagged.weigh(d, 1)
			flagged.options[0] = engine.Training{ScalePosWeight: new(9.0), BaseScore: new(0.1), Seed: new(uint64(1))}
			var sizes []map[route][]int
			for _, r := range []*rig{plain, flagged} {
				w := r.watch()
				r.train()
				w.requireUniform(t)
				sizes = append(sizes, w.sizes())
			}
			require.Equal(t, sizes[0], sizes[1])
		})
	}
}

// owner returns the party of a main node or a worker, or else the dealer.
func owner(node string) string {
	return strings.FieldsFunc(node, func(r rune) bool { return r == '-' || r == '/' })[0]
}

// forgetOwnWorkers drops what stays within a party.
func (w *witness) forgetOwnWorkers() {
	for at := range w.received {
		if owner(at.from) == owner(at.to) {
			delete(w.received, at)
		}
	}
}

var (
	// publicLane carries sizes, counts of trees and ids of runs. Any other lane must look uniform.
	publicLane = regexp.MustCompile(`^(shape|checkpoint|place/\d+/plan)$`)
	number     = regexp.MustCompile(`\d+`)
)

// requireUniform tests the bytes that each node gets from each other, step by step, and that no message repeats.
func (w *witness) requireUniform(t *testing.T) {
	steps, seen := map[route][]byte{}, map[string]route{}
	for at, payloads := range w.received {
		step := at
		step.lane = number.ReplaceAllString(at.lane, "N")
		for _, payload := range payloads {
			// Matching's short messages are counts, and the places of the common ids in a random order.
			if publicLane.MatchString(at.lane) || at.lane == "match" && len(payload) <= 4096 {
				continue
			}
			steps[step] = append(steps[step], payload...)
			if earlier, repeated := seen[string(payload)]; repeated && len(payload) >= 16 {
				t.Errorf("%+v repeats a message of %+v", at, earlier)
			}
			seen[string(payload)] = at
		}
	}
	require.Greater(t, len(steps), 20)
	for step, data := range steps {
		assert.True(t, looksUniform(data), "%d bytes on %+v", len(data), step)
	}
}

// looksUniform is a chi-squared test on bytes, or on nibbles where those are few.
// Uniform data fails it less than once in ten million times.
func looksUniform(data []byte) bool {
	counts, limit := make([]float64, 256), 410.0
	if len(data) < 4096 {
		counts, limit = counts[:16], 75
	}
	total := 0.0
	for _, b := range data {
		if total++; len(counts) == 16 {
			counts[b>>4]++
			total++
		}
		counts[int(b)%len(counts)]++
	}
	chi, expected := 0.0, total/float64(len(counts))
	for _, count := range counts {
		chi += (count - expected) * (count - expected) / expected
	}
	return len(data) == 0 || chi < limit
}

// plant returns tables full of markers, and each party's markers as text and as numbers in memory.
// The markers bear on the label, so the trees split on them.
func plant() (s sheets, markers map[string][][]byte) {
	const rows, common = 150, 120
	markers = map[string][][]byte{}
	for role, party := range parties {
		mark := func(format string, n int) string {
			text := fmt.Sprintf("zq%d"+format, role, n)
			markers[party] = append(markers[party], []byte(text))
			return text
		}
		ids, labels := tabletest.Column{Name: "id"}, tabletest.Column{Name: "y"}
		words, values := tabletest.Column{Name: mark("name%04d", 0)}, tabletest.Column{Name: mark("name%04d", 1)}
		for row := range rows {
			id, level := synth.ID(row), row/(1+4*role)%4
			if row >= common {
				id = mark("id%06d", row)
			}
			value := -float32(7_654_321 + 1111*level + 100_000*role) // no time or size is negative
			text := strconv.Itoa(int(value))
			markers[party] = append(markers[party], []byte(text), binary.LittleEndian.AppendUint64(nil, math.Float64bits(float64(value))),
				binary.BigEndian.AppendUint64(nil, math.Float64bits(float64(value))))
			ids.Cells, values.Cells = append(ids.Cells, id), append(values.Cells, text)
			words.Cells = append(words.Cells, mark("word%04d", row%3))
			labels.Cells = append(labels.Cells, strconv.Itoa((row%4+row/5%4+row%3)/5))
		}
		if s[role] = (tabletest.Sheet{ids, words, values}); role == 0 {
			s[role] = append(s[role], labels)
		}
		slices.SortFunc(markers[party], bytes.Compare)
		markers[party] = slices.CompactFunc(markers[party], bytes.Equal)
	}
	return s, markers
}

// collect adds the files that each node has stored so far to what it has written.
func (w *witness) collect(r *rig) {
	require.NoError(r.t, filepath.WalkDir(r.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name := strings.TrimPrefix(path, r.dir+string(filepath.Separator))
		if node, kind, _ := strings.Cut(name, "."); kind != "table" {
			data, err := os.ReadFile(path)
			if half, err := model.Load(path); err == nil { // its file is compressed
				data = messages.Encode(half)
			}
			w.written[node] = append(append(w.written[node], name...), data...)
			return err
		}
		return nil
	}))
}

// found returns the markers that are in all that a party's nodes, or the dealer, have received, logged or stored.
func (w *witness) found(by string, markers [][]byte) (found []string) {
	var all [][]byte
	for node, data := range w.written {
		if owner(node) == by {
			all = append(all, data)
		}
	}
	for at, payloads := range w.received {
		if owner(at.to) == by {
			all = append(append(all, []byte(at.lane)), payloads...)
		}
	}
	everything := bytes.Join(all, nil)
	for _, marker := range markers {
		if bytes.Contains(everything, marker) {
			found = append(found, string(marker))
		}
	}
	return found
}

func TestMarkersStayWithTheirOwner(t *testing.T) {
	for _, name := range []string{"workers", "two-party"} {
		t.Run(name, func(t *testing.T) {
			parallel(t, false)
			s, markers := plant()
			r := newRig(t, protocols[name]).writeSheets(s)
			w := r.watch()
			keep := func(o outcome) {
				w.collect(r)
				for node, err := range o.errs {
					w.written[node] = fmt.Appendf(w.written[node], "%v %+v", err, o.summaries[node])
				}
			}
			keep(r.preprocess())
			keep(r.interrupt(1)) // leaves checkpoints
			r.stock = false
			keep(r.train())
			_, scored := r.predict()
			keep(scored)

			for _, party := range parties {
				assert.NotEmpty(t, w.found(party, markers[party]), "%s's own half holds its columns' names", party)
				for _, other := range []string{holder, partner, dealer} {
					if other != party {
						assert.Empty(t, w.found(other, markers[party]), "%s has markers of %s", other, party)
					}
				}
			}
		})
	}
}
