package harness

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"perch/core/files"
	"perch/core/text"
)

const (
	keptWidth = 2000
	// Turns are a small part of a transcript's bytes; these bound the search for them.
	nearestRead, farthestRead = 4 << 20, 256 << 20
)

// Decode reads JSON. It passes over a field whose type has changed, and keeps the rest.
func Decode[T any](raw []byte, into *T) error {
	err := json.Unmarshal(raw, into)
	if _, retyped := errors.AsType[*json.UnmarshalTypeError](err); retyped {
		return nil
	}
	return err
}

// Keep bounds a piece of text and lets go of the line that it came from.
func Keep(line string) string { return strings.Clone(text.Cut(line, keptWidth)) }

// LastTurns returns the last n turns that take finds in a file of lines.
// It reads from the end, and no further back than it needs. A missing file has none.
func LastTurns(ctx context.Context, path string, n int, take func(found *[]Turn, line []byte)) ([]Turn, error) {
	for window := int64(nearestRead); path != ""; window *= 4 {
		var found []Turn
		file := files.Tail{Path: path}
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
