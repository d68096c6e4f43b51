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

// HeldMessage is a message that waits for an agent's turn to finish, or was handed back. Its text is in a file of its own.
type HeldMessage struct {
	Delivery
	// Opening is the start of the text, with secrets masked.
	Opening string `json:"opening"`
	Raw     bool   `json:"raw,omitempty"`
	// Name and SessionID are the agent's as of Queued.
	Name      string    `json:"name"`
	SessionID string    `json:"session_id,omitempty"`
	Queued    time.Time `json:"queued"`
	// Senders counts the processes that have taken it on.
	Senders int `json:"senders,omitempty"`
	// Typing is set before the first key. From then on no other sender may take it on, so it goes at most once.
	Typing bool `json:"typing,omitempty"`
}

// SetHeld records an agent's held message.
func (s *State) SetHeld(id agent.ID, held HeldMessage) {
	if s.Held == nil {
		s.Held = map[agent.ID]HeldMessage{}
	}
	s.Held[id] = held
}

// HandBack gives a held message up. Its text stays until it is cancelled.
func (s *State) HandBack(id agent.ID, why string, now time.Time) {
	if held := s.Held[id]; held.Held {
		held.Delivery = Delivery{Failure: why, Failed: now.UTC()}
		s.Held[id] = held
	}
}

// HeldPath returns the private file that has a held message.
func (s Store) HeldPath(id agent.ID) string { return filepath.Join(s.Dir, "held-"+string(id)+".txt") }

// KeepHeld writes that file.
func (s Store) KeepHeld(id agent.ID, message []byte) error {
	return files.Replace(s.HeldPath(id), message, 0o600)
}

// HeldText reads it.
func (s Store) HeldText(id agent.ID) (string, error) {
	content, err := files.Read(s.HeldPath(id), sizeLimit)
	return string(content), err
}

// DropHeld removes it, if it is there.
func (s Store) DropHeld(id agent.ID) error {
	if err := os.Remove(s.HeldPath(id)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
