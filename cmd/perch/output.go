package main

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"perch/core/agent"
)

// printJSON writes one line, in which <, > and & stay readable.
func printJSON[T any](out io.Writer, value T) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// stream is output that follows the list.
type stream struct {
	snapshots <-chan agent.Snapshot
	print     func(agent.Snapshot) error
	// ageing, if set, is how long what was printed stays true without a change.
	ageing time.Duration
	// beats each print an empty line.
	beats <-chan time.Time
}

// keepPrinting runs until the command is interrupted or its output fails.
func (a *app) keepPrinting(s stream) error {
	var list agent.Snapshot
	var aged <-chan time.Time
	for {
		select {
		case <-a.ctx.Done():
			return nil
		case list = <-s.snapshots:
		case <-aged:
		case <-s.beats:
			if _, err := fmt.Fprintln(a.out); err != nil {
				return err
			}
			continue
		}
		if s.ageing > 0 {
			aged = time.After(s.ageing)
		}
		if err := s.print(list); err != nil {
			return err
		}
	}
}
