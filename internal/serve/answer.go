package serve

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/pleach/pleach/internal/table"
)

// answer is the scores of one applicant, or why there are none.
type answer struct {
	ID     json.RawMessage        `json:"id,omitempty"`
	Score  json.Number            `json:"score,omitempty"`
	Scores map[string]json.Number `json:"scores,omitempty"`
	Error  string                 `json:"error,omitempty"`
}

const (
	unknownHere  = `the label holder's table lacks this id; send "features" with it`
	unknownThere = "the partner lacks this id"
)

func (s *Server) score(w http.ResponseWriter, r *http.Request) (status int) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, long := errors.AsType[*http.MaxBytesError](err); long {
		return refuse(w, http.StatusRequestEntityTooLarge, fmt.Errorf("a request may take at most %d bytes; split it", maxBodyBytes))
	}
	var applicants []applicant
	var isList bool
	if err == nil {
		applicants, isList, err = s.rows.parse(body)
	}
	if errors.Is(err, errLongList) {
		return refuse(w, http.StatusRequestEntityTooLarge, err)
	} else if err != nil {
		return refuse(w, http.StatusBadRequest, err)
	}
	answers, err := s.answers(r, applicants)
	switch _, limited := errors.AsType[limitError](err); {
	case limited:
		return refuse(w, http.StatusTooManyRequests, err)
	case err != nil:
		return refuse(w, http.StatusServiceUnavailable, err)
	case isList:
		return respond(w, http.StatusOK, answers)
	case answers[0].Error != "":
		return respond(w, http.StatusNotFound, answers[0])
	default:
		return respond(w, http.StatusOK, answers[0])
	}
}

// answers asks the partner only about ids for which this side has values.
func (s *Server) answers(r *http.Request, applicants []applicant) ([]answer, error) {
	answers := make([]answer, len(applicants))
	var ids []string
	var values [][]float32
	var asked []*answer
	for i, a := range applicants {
		answers[i].ID = a.given
		found := a.values != nil
		if !found {
			a.values, found = s.rows.find(a.id)
		}
		if found {
			ids, values, asked = append(ids, a.id), append(values, a.values), append(asked, &answers[i])
		} else {
			answers[i].Error = unknownHere
		}
	}
	if len(ids) == 0 {
		return answers, nil
	}
	scores, err := s.Queue.score(r.Context(), ids, values)
	if err != nil {
		return nil, err
	}
	for i, a := range asked {
		switch {
		case scores[i] == nil:
			a.Error = unknownThere
		case len(s.classes) == 0:
			a.Score = number(scores[i][0])
		default:
			a.Scores = map[string]json.Number{}
			for class, name := range s.classes {
				a.Scores[name] = number(scores[i][class])
			}
		}
	}
	return answers, nil
}

func number(score float64) json.Number { return json.Number(table.FormatScore(score)) }

func (s *Server) health(w http.ResponseWriter) (status int) {
	if up, _ := s.Queue.state(); up {
		return respond(w, http.StatusOK, map[string]string{"status": "ready"})
	}
	return refuse(w, http.StatusServiceUnavailable, errDown)
}

func refuse(w http.ResponseWriter, status int, cause error) int {
	switch limit, limited := errors.AsType[limitError](cause); {
	case status == http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case status == http.StatusServiceUnavailable, limited && !limit.final():
		w.Header().Set("Retry-After", "1")
	}
	return respond(w, status, answer{Error: cause.Error()})
}

// respond returns the status.
func respond[Body any](w http.ResponseWriter, status int, body Body) int {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the caller has gone
	return status
}
