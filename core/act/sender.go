package act

// This file is the wait that the senders of a first prompt and of a held message share.

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"perch/core/agent"
	"perch/core/agent/action"
)

// steadyFor is how long an agent must have looked ready. Gemini CLI 0.72 draws its input box a moment before the trust dialog.
const steadyFor = 500 * time.Millisecond

// readiness is what a row means for a message that waits. The zero value waits for any time.
type readiness struct {
	ready bool
	// obstacle, if set, is why the message is given up once the row has had that same limit for so long.
	obstacle error
	limit    time.Duration
}

// whenReady calls send each time that the agent has looked ready for a moment, until send wants no other try.
// Judge is given each row, and whether the agent has ended or left the list.
func whenReady(ctx context.Context, snapshots <-chan agent.Snapshot, id agent.ID,
	judge func(a agent.Agent, gone bool) readiness, send func(agent.Agent) (again bool, err error),
) error {
	var a agent.Agent
	var last readiness
	var steady, expired <-chan time.Time
	var refusal error
	for {
		select {
		case <-ctx.Done():
			return errors.New("perch was ended while it waited")
		case <-expired:
			return cmp.Or(refusal, last.obstacle)
		case <-steady:
			again, err := send(a)
			if !again {
				return err
			}
			slog.Debug("the message waits", "agent", id, "error", withoutText(action.Send, err))
			refusal = err
			steady = time.After(2 * steadyFor)
		case list := <-snapshots:
			row, listed := list.Find(id)
			now := judge(row, row.State.Ended() || !listed && a.ID != "")
			if listed {
				a = row
			}
			switch {
			case now.obstacle == nil:
				expired = nil
			case expired == nil || now.limit != last.limit:
				expired = time.After(now.limit)
				refusal = nil
			}
			switch {
			case !now.ready:
				steady = nil
			case steady == nil:
				steady = time.After(steadyFor)
			}
			last = now
		}
	}
}
