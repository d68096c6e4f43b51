package state

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"perch/core/agent"
	"perch/core/sys/files"
)

// Delivery is how far a first prompt or a held message has got. It is zero with none.
type Delivery struct {
	// Held is set while the prompt waits. PID and Start name the perch that will type it, once that runs.
	Held  bool   `json:"held,omitempty"`
	PID   int    `json:"pid,omitempty"`
	Start uint64 `json:"start,omitempty"`
	// Sent is when the agent took it.
	Sent time.Time `json:"sent,omitzero"`
	// Failure says why it was given up, at Failed.
	Failure string    `json:"failure,omitempty"`
	Failed  time.Time `json:"failed,omitzero"`
}

// SetDelivery records how far the first prompt of an owned agent has got.
func (s *State) SetDelivery(id agent.ID, d Delivery) {
	if record, owned := s.Owned[id]; owned {
		record.Run.Delivery = d
		s.Owned[id] = record
	}
}

// PromptPath returns the private file that holds a first prompt until the agent has it.
func (s Store) PromptPath(id agent.ID) string {
	return filepath.Join(s.Dir, "prompt-"+string(id)+".txt")
}

// KeepPrompt writes that file.
func (s Store) KeepPrompt(id agent.ID, prompt string) error {
	return files.Replace(s.PromptPath(id), []byte(prompt), 0o600)
}

// Prompt reads it.
func (s Store) Prompt(id agent.ID) (string, error) {
	content, err := files.Read(s.PromptPath(id), sizeLimit)
	return string(content), err
}

// OfferPath returns the file that has it as it is to arrive, for the moment in which the agent's editor fetches it.
func (s Store) OfferPath(id agent.ID) string { return s.PromptPath(id) + ".offer" }

// DropPrompt removes both, if they are there.
func (s Store) DropPrompt(id agent.ID) error {
	for _, path := range []string{s.OfferPath(id), s.PromptPath(id)} {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
