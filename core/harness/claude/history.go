package claude

import (
	"path/filepath"
	"strings"
	"time"
)

// typedCommand reports whether the person entered a slash command in a session just before that time.
func typedCommand(homeDir, sessionID string, before time.Time) (typed bool) {
	history := tail{path: filepath.Join(homeDir, "history.jsonl")}
	_ = history.read(16<<10, func() {}, func(line []byte) {
		var input struct {
			Display   string `json:"display"`
			Timestamp millis `json:"timestamp"`
			SessionID string `json:"sessionId"`
		}
		if decode(line, &input) == nil && input.SessionID == sessionID {
			typed = strings.HasPrefix(input.Display, "/") && before.Sub(input.Timestamp.time()).Abs() < 3*time.Second
		}
	})
	return typed
}
