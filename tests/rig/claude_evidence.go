package rig

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"perch/core/sys/files"
)

// claudeFiles is what perch had to go on: the registries in the home folder, and the end of each conversation.
func claudeFiles() string {
	var all strings.Builder
	entries, _ := filepath.Glob(Home + "/.claude*/sessions/*.json")
	for _, path := range entries {
		var entry Entry
		text, _ := files.Read(path, 64<<20)
		_ = json.Unmarshal(text, &entry)
		fmt.Fprintf(&all, "%s %+v\n", path, entry)
		if found, _ := filepath.Glob(filepath.Join(path, "../../projects/*", entry.SessionID+".jsonl")); len(found) > 0 {
			all.WriteString(lastRecords(found[0]))
		}
	}
	return all.String()
}

func lastRecords(transcript string) string {
	var lines []string
	text, _ := files.Read(transcript, 64<<20)
	for line := range strings.Lines(string(text)) {
		var r struct {
			Type, Operation, Timestamp string
			Message                    struct{ Content json.RawMessage }
		}
		if json.Unmarshal([]byte(line), &r) == nil && (r.Type == "user" || r.Type == "assistant" || r.Operation != "") {
			lines = append(lines, fmt.Sprintf("  %s %s %s%.120s\n", r.Timestamp, r.Type, r.Operation, r.Message.Content))
		}
	}
	return strings.Join(lines[max(0, len(lines)-6):], "")
}
