package engine

import (
	"github.com/pleach/pleach/messages"
	"github.com/pleach/pleach/preprocessing/dealer"
)

// What each step tells by design, in the words of a run's record.

const bothParties = "both parties"

// discloseRows comes before matching, which may fail after it has told the count.
func (s *session) discloseRows(where string, rows int) {
	s.Monitor.disclose("the number of rows of "+s.self.Name+where, s.peer(), rows)
}

func (s *session) discloseMatch(where string, peerRows, common int, byPosition bool) {
	s.Monitor.disclose("the number of rows of "+s.peer()+where, s.self.Name, peerRows)
	if !byPosition {
		s.Monitor.disclose("the ids in common"+where+", and so their number", bothParties, common)
	}
}

func (s *session) discloseShapes(shapes [2]messages.Shape) {
	for role, party := range s.places[0] {
		other := s.places[0][1-role]
		s.Monitor.disclose("the number of feature columns of "+party, other, shapes[role].Columns)
		s.Monitor.disclose("the candidate splits in each feature group of "+party+", rounded up to a multiple of 32", other, shapes[role].Lines...)
	}
}

func (s *session) discloseTraining() {
	s.Monitor.disclose("which party owns each node's split, and how many trees a checkpoint holds", bothParties)
	if s.Job.Model.EarlyStoppingRounds > 0 {
		s.Monitor.disclose("whether each round's validation loss is the least so far", s.places[0][1])
	}
}

func (s *session) discloseCell(worker string) {
	s.Monitor.disclose("its own party's binned rows, with any labels and shares of margins", worker)
}

func (s *session) discloseDemand() {
	s.Monitor.disclose("the kinds, sizes and number of correlations, which show the rows in common, the feature groups, any validation rows, and the trees", dealer.Name)
}
