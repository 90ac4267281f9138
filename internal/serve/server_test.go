package serve

import (
	"bytes"
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pleach/pleach/internal/link"
	"github.com/pleach/pleach/messages"
)

const token = "0123456789abcdef"

// pair is both sides in memory. In place of the protocol, a row's score is the sum of the two sides' x.
type pair struct {
	*Server
	gate    *Gate
	log     string
	said    bytes.Buffer // the label holder's own log
	batches []int
	thaw    chan struct{} // if set, the partner scores nothing until it is closed
}

func quiet() *Observer { return NewObserver(slog.New(slog.DiscardHandler)) }

func newPair(t *testing.T, perSecond int) *pair {
	p := &pair{log: filepath.Join(t.TempDir(), "ids")}
	p.Server = &Server{Queue: newQueue(DefaultTimeout, NewObserver(slog.New(slog.NewTextHandler(&p.said, nil)))), rows: readRows(t, "id,x\na,1\n7,2\nmine,3\n", plain)}
	var err error
	p.gate, err = OpenGate(readRows(t, "id,x\ntheirs,30\n7,20\na,10\n", plain), perSecond, p.log, quiet())
	require.NoError(t, err)
	t.Cleanup(func() { p.gate.Close() })
	return p
}

// connect needs a synctest bubble.
func (p *pair) connect(t *testing.T) (cut func()) {
	ctx, cancel := context.WithCancel(t.Context())
	meshes, err := link.Pipe(ctx, link.Config{Self: link.Node{Name: "a"}}, link.Config{Self: link.Node{Name: "b"}})
	require.NoError(t, err)
	theirs := make(chan [][]float32, 1)
	go func() {
		meshes[1].Fail(p.gate.Run(Link{meshes[1].Lane(link.Online, "a", "serve"), 4, func(rows [][]float32) ([][]float64, error) {
			if p.thaw != nil {
				<-p.thaw
			}
			theirs <- rows
			return nil, nil
		}}))
	}()
	go func() {
		meshes[0].Fail(p.Queue.Run(meshes[0].Context(), Link{meshes[0].Lane(link.Online, "b", "serve"), 4, func(rows [][]float32) (scores [][]float64, _ error) {
			for i, row := range <-theirs {
				scores = append(scores, []float64{float64(rows[i][0] + row[0])})
			}
			p.batches = append(p.batches, len(rows))
			return scores, nil
		}}))
	}()
	synctest.Wait()
	return func() {
		cancel()
		synctest.Wait()
	}
}

func (s *Server) post(body string, changes ...func(*http.Request)) (status int, answer string) {
	r, w := httptest.NewRequest(http.MethodPost, "http://localhost:8080/score", strings.NewReader(body)), httptest.NewRecorder()
	r.Header.Set("Content-Type", "application/json; charset=utf-8")
	for _, change := range changes {
		change(r)
	}
	s.ServeHTTP(w, r)
	return w.Code, strings.TrimSpace(w.Body.String())
}

func (s *Server) expect(t *testing.T, body string, status int, part string, changes ...func(*http.Request)) {
	t.Helper()
	got, answer := s.post(body, changes...)
	assert.Equal(t, status, got, answer)
	assert.Contains(t, answer, part)
}

func listOf(entry string, n int) string {
	return "[" + strings.Join(slices.Repeat([]string{entry}, n), ",") + "]"
}

func TestAnswersAndTheirLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPair(t, DefaultRate)
		p.connect(t)
		p.expect(t, `{"id": "a"}`, 200, `{"id":"a","score":11}`)
		p.expect(t, `{"id": "theirs"}`, 404, "the label holder's table lacks")
		p.expect(t, `{"id": "x\n\"y", "features": {"x": 1}}`, 404, unknownThere)
		p.expect(t, `[{"id": "mine"}, {"id": 7}, {"id": "theirs", "features": {"x": 0.5}}]`, 200,
			`[{"id":"mine","error":"the partner lacks this id"},{"id":7,"score":22},{"id":"theirs","score":30.5}]`)
		p.expect(t, `[]`, 200, `[]`)

		var want strings.Builder
		for _, line := range []string{`a","outcome":"known`, `x\n\"y","outcome":"unknown`, `mine","outcome":"unknown`, `7","outcome":"known`, `theirs","outcome":"known`} {
			want.WriteString(`{"time":"2000-01-01T00:00:00.000Z","id":"` + line + "\"}\n")
		}
		text, err := os.ReadFile(p.log)
		require.NoError(t, err)
		assert.Equal(t, want.String(), string(text))
		info, err := os.Stat(p.log)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode())

		require.NoError(t, p.gate.Close())
		p.expect(t, `{"id": "a"}`, 503, "down") // no answer without its line in the log
	})
}

func TestTheRateLimitTakesWholeRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPair(t, 10)
		p.connect(t)
		p.expect(t, listOf(`{"id": "a"}`, 11), 429, "send shorter lists")
		p.expect(t, listOf(`{"id": "mine"}`, 9), 200, unknownThere)
		p.expect(t, listOf(`{"id": "a"}`, 2), 429, "limit of 10 ids a second")
		p.expect(t, `{"id": "a"}`, 200, "11")
		p.expect(t, `{"id": "mine"}`, 429, "limit")
		time.Sleep(time.Second)
		p.expect(t, listOf(`{"id": "a"}`, 10), 200, "11")
		assert.Equal(t, []int{1, 4, 4, 2}, p.batches)
		counts := p.Queue.observer.Counts()
		assert.Equal(t, map[int]int{200: 3, 429: 3}, counts.Responses)
		assert.Equal(t, map[string]int{"known": 11, "unknown": 9, "limited": 14}, counts.IDs)
		assert.Equal(t, counts.IDs, p.gate.observer.Counts().IDs)
		assert.Equal(t, 1, strings.Count(p.said.String(), "rate limit"))

		_, _, err := p.gate.admit(messages.Query{Requests: [][]string{make([]string, maxQueryIDs+1)}}, time.Now())
		assert.ErrorContains(t, err, "too many ids")
	})
}

func TestRefusedIDsGrowTheLogNoFasterThanTheRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPair(t, 10)
		p.connect(t)
		for range 5 {
			p.expect(t, listOf(`{"id": "a"}`, 100), 429, "send shorter lists")
		}
		require.NoError(t, p.gate.Close())
		text, err := os.ReadFile(p.log)
		require.NoError(t, err)
		const start = `{"time":"2000-01-01T00:00:00.000Z",`
		assert.Equal(t, strings.Repeat(start+`"id":"a","outcome":"limited"}`+"\n", 10)+
			start+`"outcome":"limited","count":90}`+"\n"+start+`"outcome":"limited","count":400}`+"\n", string(text))
	})
}

func TestOnlyUnknownIDsBringAWarning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPair(t, DefaultRate)
		p.connect(t)
		p.expect(t, listOf(`{"id": "mine"}`, suspiciousIDs-1), 200, unknownThere)
		assert.Empty(t, p.said.String())
		p.expect(t, `{"id": "mine"}`, 404, unknownThere)
		p.expect(t, `{"id": "mine"}`, 404, unknownThere)
		assert.Equal(t, 1, strings.Count(p.said.String(), "--id"))
	})
}

func TestWaitingRequestsShareABatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPair(t, DefaultRate)
		p.thaw = make(chan struct{})
		p.connect(t)
		var callers sync.WaitGroup
		for i := range 7 {
			callers.Go(func() {
				p.expect(t, fmt.Sprintf(`{"id": "a", "features": {"x": %d}}`, i), 200, fmt.Sprintf(`"score":%d}`, 10+i))
			})
			synctest.Wait()
		}
		close(p.thaw)
		callers.Wait()
		assert.Equal(t, []int{1, 4, 2}, p.batches)
	})
}

func TestAnAbsentOrFrozenPartnerGets503(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, began := newPair(t, DefaultRate), time.Now()
		health := func(r *http.Request) { r.Method, r.URL.Path = http.MethodGet, "/health" }
		p.expect(t, `{"id": "a"}`, 503, "down")
		p.thaw = make(chan struct{})
		cut := p.connect(t)
		p.expect(t, `{"id": "a"}`, 503, "down")
		p.expect(t, `{"id": "a"}`, 503, "down")
		p.expect(t, ``, 503, "down", health)
		assert.Equal(t, DefaultTimeout, time.Since(began), "only the first caller to meet a frozen partner waits")

		close(p.thaw)
		synctest.Wait()
		p.expect(t, ``, 200, "ready", health)
		p.expect(t, ``, 200, "", health, func(r *http.Request) { r.Method = http.MethodHead })
		assert.Regexp(t, "(?s)overdue.*goes on", p.said.String())
		p.expect(t, `{"id": 7}`, 200, "22")
		cut()
		p.expect(t, `{"id": 7}`, 503, "down")
		p.connect(t)
		p.expect(t, `{"id": 7}`, 200, "22")
	})
}

func TestGuards(t *testing.T) {
	const body = `{"id": "nobody"}`
	s := newPair(t, 1).Server
	header := func(name, value string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, value) }
	}
	host := func(name string) func(*http.Request) { return func(r *http.Request) { r.Host = name } }
	s.expect(t, body, 404, "lacks", host("[::1]:8080"))
	s.expect(t, body, 403, "Host", host("localhost.example:8080"))
	s.expect(t, body, 415, "Content-Type", header("Content-Type", "text/plain"))
	s.expect(t, body, 415, "Content-Type", header("Content-Type", ""))
	s.expect(t, body, 405, "POST", func(r *http.Request) { r.Method = http.MethodOptions })
	s.expect(t, `{"id": [1, 2]}`, 400, "to score several")
	s.expect(t, strings.Repeat(" ", maxBodyBytes)+body, 413, "bytes")
	s.expect(t, listOf(body, maxList), 200, "lacks")
	s.expect(t, listOf(body, maxList+1), 413, "entries")

	s.token = token
	s.expect(t, body, 401, "Bearer")
	s.expect(t, body, 401, "Bearer", header("Authorization", "Bearer "+token+"0"))
	s.expect(t, body, 404, "lacks", header("Authorization", "Bearer "+token), host("scores.example"))
}

func TestOnlyLoopbackGoesWithoutTokenAndTLS(t *testing.T) {
	for _, address := range []string{"", "localhost:0", "127.0.0.2:80", "[::1]:80"} {
		assert.NoError(t, Options{Address: address}.Validate())
	}
	for _, address := range []string{":80", "0.0.0.0:80", "[::]:80", "bank.example:80"} {
		assert.ErrorContains(t, Options{Address: address, Token: token}.Validate(), "not a loopback")
		assert.ErrorContains(t, Options{Address: address, Cert: "c", Key: "k"}.Validate(), "not a loopback")
		assert.NoError(t, Options{Address: address, Token: token, Cert: "c", Key: "k"}.Validate())
	}
	assert.ErrorContains(t, Options{Address: "8080"}.Validate(), "host:port")
	assert.ErrorContains(t, Options{Token: "short"}.Validate(), "at least 16")
	assert.ErrorContains(t, Options{Cert: "c"}.Validate(), "together")
}

func TestHTTPS(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // of a certificate, and a client that trusts it
	defer lender.Close()
	certificate, path := lender.TLS.Certificates[0], filepath.Join(t.TempDir(), "both.pem")
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})), 0o600))

	s, err := Listen(Options{Address: "localhost:0", Token: token, Cert: path, Key: path}, newPair(t, 1).rows, nil, quiet())
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- s.Serve(ctx) }()
	response, err := lender.Client().Get(s.URL + "/health")
	require.NoError(t, err)
	_, _ = io.Copy(io.Discard, response.Body)
	require.NoError(t, response.Body.Close())
	assert.NotNil(t, response.TLS)
	assert.Equal(t, http.StatusUnauthorized, response.StatusCode)
	stop()
	assert.NoError(t, <-stopped)
}
