package harness

import (
	"encoding/json"
	"errors"
	"strings"

	"perch/core/sys/text"
)

const keptWidth = 2000

// Decode reads JSON. It passes over a field whose type has changed, and keeps the rest.
func Decode[T any](raw []byte, into *T) error {
	err := json.Unmarshal(raw, into)
	if _, retyped := errors.AsType[*json.UnmarshalTypeError](err); retyped {
		return nil
	}
	return err
}

// Truncate bounds a piece of text and lets go of the line that it came from.
func Truncate(line string) string { return strings.Clone(text.Cut(line, keptWidth)) }
