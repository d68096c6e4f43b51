package harness

import (
	"context"
	"time"

	"perch/core/agent"
)

// Reader is a program whose conversations can be read from its own records.
type Reader interface {
	// Turns returns up to the last n, oldest first. Their text is raw. A session with no record yet has none.
	Turns(ctx context.Context, a agent.Agent, n int) ([]Turn, error)
}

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
