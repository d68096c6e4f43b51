package agent

import (
	"errors"
	"fmt"
	"time"
)

// MaxText is the most bytes that a message or an answer may have.
const MaxText = 100 << 10

// Turn is a message of the person's, or all that the agent said and did in reply. Its JSON is a contract.
type Turn struct {
	Role Role   `json:"role"`
	Text string `json:"text"`
	// Tools holds a line for each tool call.
	Tools []string  `json:"tools,omitempty"`
	At    time.Time `json:"at,omitzero"`
}

// Role is whose turn it is.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Refusal is a guard saying no. Nothing was typed; after any other error, something may have been.
type Refusal struct{ Reason string }

func (r *Refusal) Error() string { return r.Reason }

// Refuse returns a Refusal.
func Refuse(format string, args ...any) error { return &Refusal{fmt.Sprintf(format, args...)} }

// Refused reports whether err is a Refusal.
func Refused(err error) bool {
	_, ok := errors.AsType[*Refusal](err)
	return ok
}
