package harness

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/sys/files"
)

// Reply adds to the agent's turn, which it begins unless that is the last one.
func Reply(turns *[]agent.Turn, at time.Time, said string, tools ...string) {
	if len(*turns) == 0 || (*turns)[len(*turns)-1].Role != agent.Assistant {
		*turns = append(*turns, agent.Turn{Role: agent.Assistant, At: at})
	}
	turn := &(*turns)[len(*turns)-1]
	turn.Text = strings.TrimSpace(turn.Text + "\n\n" + said)
	turn.Tools = append(turn.Tools, tools...)
}

// Turns are a small part of a transcript's bytes; these bound the search for them.
const nearestRead, farthestRead = 4 << 20, 256 << 20

// longestTurn bounds the memory that one line takes.
const longestTurn = 16 << 20

// LastTurns returns the last n turns that take finds in a file of lines.
// It reads from the end, and no further back than it needs. A missing file has none.
func LastTurns(ctx context.Context, path string, n int, take func(found *[]agent.Turn, line []byte)) ([]agent.Turn, error) {
	for window := int64(nearestRead); path != ""; window *= 4 {
		var found []agent.Turn
		file := files.Tail{Path: path, Longest: longestTurn}
		if err := file.Read(window, func() {}, func(line []byte) { take(&found, line) }); errors.Is(err, fs.ErrNotExist) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("cannot read its transcript: %w", err)
		}
		// The first turn of a window may have lost its start.
		if len(found) > n || !file.Skipped || window >= farthestRead || ctx.Err() != nil {
			return found[max(len(found)-n, 0):], ctx.Err()
		}
	}
	return nil, nil
}
