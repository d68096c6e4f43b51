package claude

import (
	"path/filepath"
	"strings"
	"time"

	"perch/core/harness"
	"perch/core/sys/files"
)

// typedCommand reports whether the person entered a slash command in a session just before that time.
func typedCommand(homeDir, sessionID string, before time.Time) (typed bool) {
	history := files.Tail{Path: filepath.Join(homeDir, "history.jsonl")}
	_ = history.Read(16<<10, func() {}, func(line []byte) {
		var input struct {
			Display   string `json:"display"`
			Timestamp millis `json:"timestamp"`
			SessionID string `json:"sessionId"`
		}
		if harness.Decode(line, &input) == nil && input.SessionID == sessionID {
			typed = strings.HasPrefix(input.Display, "/") && before.Sub(input.Timestamp.time()).Abs() < 3*time.Second
		}
	})
	return typed
}
