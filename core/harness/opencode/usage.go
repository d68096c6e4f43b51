package opencode

import (
	"perch/core/agent"
)

// stepUsage is what a message says of usage. A step has tokens once it has ended.
type stepUsage struct {
	Role  agent.Role `json:"role"`
	Model string     `json:"modelID"`
	// Compacts is set on the step that writes a summary, whose tokens are those of the context before it.
	Compacts bool `json:"summary"`
	Tokens   struct {
		Input, Output, Reasoning int
		Cache                    struct{ Read, Write int }
	} `json:"tokens"`
}

// usage counts the context as the program's own sidebar does. A row can do without it, so a failure leaves a figure out.
func (s store) usage(session string, h header) (u agent.Usage) {
	_ = s.tx.QueryRowContext(s.ctx, `SELECT cost FROM session WHERE id = ?`, session).Scan(&u.CostUSD)
	const latest = `SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC LIMIT 10`
	_ = rows(s, latest, func(_ string, step stepUsage) bool {
		if step.Role != agent.Assistant {
			return true
		}
		if u.Model == "" {
			u.Model = step.Model
		}
		if step.Compacts || h.undoneFrom != "" {
			return false
		}
		t := step.Tokens
		u.ContextTokens = t.Input + t.Output + t.Reasoning + t.Cache.Read + t.Cache.Write
		return u.ContextTokens == 0
	}, session)
	return u
}
