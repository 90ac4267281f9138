package serve

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"mime"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/netutil"
)

// Limits on callers.
const (
	maxConnections = 1024 // further ones wait to be accepted
	maxHeaderBytes = 16 << 10
	headerTime     = 5 * time.Second
	readTime       = 15 * time.Second
	answerTime     = 2 * time.Minute
	idleTime       = time.Minute
	drainTime      = 3 * time.Second // for requests under way, when the server stops
)

// Server is the label holder's HTTP side. It answers 503 unless its Queue runs.
type Server struct {
	URL   string
	Queue *Queue

	rows     *Rows
	classes  []string
	token    string
	http     *http.Server
	listener net.Listener
}

// Listen binds the address. classes names each row's scores, or is nil if a row has one.
func Listen(o Options, rows *Rows, classes []string, observer *Observer) (*Server, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	var secure *tls.Config
	if o.Cert != "" {
		certificate, err := tls.LoadX509KeyPair(o.Cert, o.Key)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	}
	listener, err := net.Listen("tcp", o.bind())
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --http", err)
	}
	s := &Server{
		URL: "http://" + listener.Addr().String(), Queue: newQueue(cmp.Or(o.Timeout, DefaultTimeout), observer),
		rows: rows, classes: classes, token: o.Token, listener: netutil.LimitListener(listener, maxConnections),
	}
	if secure != nil { // HTTP/1.1 only, so that the limit on connections is one on requests too
		s.URL, s.listener = "https://"+listener.Addr().String(), tls.NewListener(s.listener, secure)
	}
	s.http = &http.Server{
		Handler: s, MaxHeaderBytes: maxHeaderBytes, ErrorLog: slog.NewLogLogger(observer.log.Handler(), slog.LevelDebug),
		ReadHeaderTimeout: headerTime, ReadTimeout: readTime, WriteTimeout: answerTime, IdleTimeout: idleTime,
	}
	return s, nil
}

// Serve answers callers until ctx ends, and then lets the requests under way finish.
func (s *Server) Serve(ctx context.Context) error {
	failed := make(chan error, 1)
	go func() { failed <- s.http.Serve(s.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if s.http.Shutdown(patience) != nil {
		_ = s.http.Close() // its only error would be the listener's, which is closed
	}
	if err := <-failed; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	began := time.Now()
	if status := s.route(w, r); r.URL.Path == "/score" {
		s.Queue.observer.responded(status, time.Since(began))
	}
}

// route answers, and returns the status.
func (s *Server) route(w http.ResponseWriter, r *http.Request) int {
	status, err := s.guard(r)
	method := map[string]string{"/score": http.MethodPost, "/health": http.MethodGet}[r.URL.Path]
	switch {
	case err != nil:
		return refuse(w, status, err)
	case method == "":
		return refuse(w, http.StatusNotFound, errors.New("there is only POST /score and GET /health"))
	case r.Method != method && (r.Method != http.MethodHead || method != http.MethodGet):
		w.Header().Set("Allow", method)
		return refuse(w, http.StatusMethodNotAllowed, fmt.Errorf("%s takes %s", r.URL.Path, method))
	case method == http.MethodPost:
		return s.score(w, r)
	default:
		return s.health(w)
	}
}

// guard checks the token. With none, it keeps out web pages in a browser on this machine: a page
// cannot post JSON to another origin unasked, and one whose name was rebound to loopback sends that name.
func (s *Server) guard(r *http.Request) (status int, err error) {
	if s.token != "" {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		got, want := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(s.token))
		if subtle.ConstantTimeCompare(got[:], want[:]) != 1 || !strings.EqualFold(scheme, "Bearer") {
			return http.StatusUnauthorized, errors.New("send the token in the header Authorization: Bearer TOKEN")
		}
		return 0, nil
	}
	if !isLoopback((&url.URL{Host: r.Host}).Hostname()) {
		return http.StatusForbidden, errors.New("with no token, the header Host must be localhost or a loopback address")
	}
	if media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); r.Method == http.MethodPost && media != "application/json" {
		return http.StatusUnsupportedMediaType, errors.New("send the header Content-Type: application/json")
	}
	return 0, nil
}
