//go:build unix

package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pleach/pleach/internal/cluster"
	"github.com/pleach/pleach/internal/synth"
)

// awaitAnswer posts until the answer has the given status.
func awaitAnswer(t *testing.T, url, body string, status int) string {
	t.Helper()
	for began := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		var answer []byte
		response, err := http.Post(url+"/score", "application/json", strings.NewReader(body))
		if err == nil {
			answer, err = io.ReadAll(response.Body)
			response.Body.Close()
			if err == nil && response.StatusCode == status {
				return strings.TrimSpace(string(answer))
			}
		}
		require.Less(t, time.Since(began), time.Minute, "no %d for %s: %v %s", status, body, err, answer)
	}
}

func TestServeAsProcesses(t *testing.T) {
	if testing.Short() {
		t.Skip("not in a short run")
	}
	t.Parallel()
	ctx, dir := t.Context(), t.TempDir()
	binary, err := cluster.Build(ctx, dir)
	require.NoError(t, err)
	c, err := cluster.New(cluster.Options{Binary: binary, Dir: dir, Dealer: true, Settings: []string{"num_boost_round=8", "max_depth=4", "max_bin=8"}})
	require.NoError(t, err)
	tables := cluster.Tables{Paths: [2]string{filepath.Join(dir, "a.csv"), filepath.Join(dir, "b.csv")}, Label: "y"}
	data := synth.Generate(synth.Options{Rows: 200, Columns: [2]int{2, 2}})
	require.NoError(t, data.Write(tables.Paths[0], tables.Paths[1]))
	for _, command := range []cluster.Command{c.Train(tables), c.Predict(tables, c.Path("scores.csv"))} {
		_, err = c.Run(ctx, command)
		require.NoError(t, err)
	}
	scores, err := os.ReadFile(c.Path("scores.csv"))
	require.NoError(t, err)
	id, score, _ := strings.Cut(strings.Fields(string(scores))[1], ",")
	known, want := fmt.Sprintf(`{"id":%q}`, id), fmt.Sprintf(`{"id":%q,"score":%s}`, id, score)
	features := fmt.Sprintf(`"features":{"a0":%v,"a1":%v}`, data.Columns[0][0][0], data.Columns[0][1][0])

	command, url, err := c.Serve(tables, c.Model)
	require.NoError(t, err)
	command = command.With(cluster.Partner, "--rate", "3").With(cluster.Holder, "--timeout", "500ms")
	startAlone := func(name string, flags ...string) *cluster.Process {
		alone := cluster.Command{Name: command.Name, Flags: map[string][]string{name: command.Flags[name]}}
		running, err := c.Start(ctx, alone.With(name, flags...))
		require.NoError(t, err)
		t.Cleanup(running.Kill)
		return running[0]
	}
	misused := startAlone(cluster.Holder, "--rate", "5").Wait()
	assert.Equal(t, 2, misused.Exit, misused.Stderr)

	holder, partner, dealer := startAlone(cluster.Holder), startAlone(cluster.Partner), startAlone(cluster.Dealer)
	assert.Equal(t, want, awaitAnswer(t, url, known, http.StatusOK))
	assert.Equal(t, want, awaitAnswer(t, url, fmt.Sprintf(`{"id":%q,%s}`, id, features), http.StatusOK))
	assert.Contains(t, awaitAnswer(t, url, `{"id":"stranger",`+features+`}`, http.StatusNotFound), "the partner lacks")
	awaitAnswer(t, url, known, http.StatusTooManyRequests)

	require.NoError(t, partner.Signal(syscall.SIGSTOP))
	awaitAnswer(t, url, known, http.StatusServiceUnavailable)
	require.NoError(t, partner.Signal(syscall.SIGCONT))
	assert.Equal(t, want, awaitAnswer(t, url, known, http.StatusOK))

	for _, lost := range []**cluster.Process{&partner, &dealer} {
		cluster.Running{*lost}.Kill()
		awaitAnswer(t, url, known, http.StatusServiceUnavailable)
		*lost = startAlone((*lost).Name)
		assert.Equal(t, want, awaitAnswer(t, url, known, http.StatusOK))
	}

	for _, process := range []*cluster.Process{holder, partner, dealer} {
		require.NoError(t, process.Signal(syscall.SIGTERM))
		assert.NoError(t, process.Wait().Err)
	}
	summary, err := os.ReadFile(c.Path("partner.summary.json"))
	require.NoError(t, err)
	assert.Regexp(t, `"trees": ?8`, string(summary), "the partner was waiting for the label holder to come back")
	log, err := os.ReadFile(c.Model(cluster.Partner) + ".ids.jsonl")
	require.NoError(t, err)
	assert.Contains(t, string(log), `"id":"stranger","outcome":"unknown"`)
}
