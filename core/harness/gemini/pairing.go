package gemini

import (
	"slices"
	"strings"
	"time"

	"perch/core/harness"
	"perch/core/sys/files"
)

func (pj *project) pair(chats []chatFile, typedPath string) {
	firsts := firstIDs(pj.members, chats)
	others := slices.DeleteFunc(slices.Clone(chats), func(f chatFile) bool { return slices.Contains(firsts, f.SessionID) })
	var commands []command
	if len(others) > 0 {
		commands = readCommands(typedPath)
	}
	for i, s := range pj.members {
		if s.hasRival(firsts[i], chats, others, commands) {
			firsts[i], s.doubtful = "", true
		}
		s.first, s.contested = firsts[i], s.contested || s.doubtful
		id := currentID(firsts[i], s.Started, commands, others)
		s.doubtful = s.doubtful || id == "" && firsts[i] != ""
		// A resumed session leaves an empty file with its id beside the one that it goes on writing.
		var own chatFile
		for _, f := range chats {
			if f.SessionID == id && (own.path == "" || f.StartTime.Before(own.StartTime)) {
				own = f
			}
		}
		s.follow(own)
	}
}

// firstIDs returns the id that each session began with, or "". A file goes to the one session that was starting when it was made.
func firstIDs(sessions []*session, chats []chatFile) []string {
	ids := make([]string, len(sessions))
	for i, s := range sessions {
		ids[i], s.doubtful = s.sessionID, false
	}
	for _, f := range chats {
		var starting []int
		for i, s := range sessions {
			if age := f.StartTime.Sub(s.Started); ids[i] == "" && !s.doubtful && age > 0 && age < longestStart {
				starting = append(starting, i)
			}
		}
		switch {
		case slices.Contains(ids, f.SessionID):
		case len(starting) == 1:
			ids[starting[0]] = f.SessionID
		default:
			for _, i := range starting {
				sessions[i].doubtful = true
			}
		}
	}
	return ids
}

// command is a line that was typed. Its SessionID stays the one that its process began with.
type command struct {
	SessionID string    `json:"sessionId"`
	Message   string    `json:"message"`
	At        time.Time `json:"timestamp"`
}

// made reports whether it can have begun that chat.
func (c command) made(f chatFile) bool {
	word, _, _ := strings.Cut(c.Message, " ")
	after := f.StartTime.Sub(c.At)
	return (word == "/clear" || word == "/new") && after >= 0 && after < longestClear
}

func readCommands(path string) (commands []command) {
	content, _ := files.Read(path, listLimit)
	_ = harness.Decode(content, &commands) // it is read again when it changes
	return commands
}

// currentID follows a session through /clear and /resume. It is "" where two chats would fit.
func currentID(first string, started time.Time, commands []command, others []chatFile) string {
	for _, c := range slices.Backward(commands) {
		if first == "" || c.At.Before(started) {
			break
		}
		var fits []string
		word, _, _ := strings.Cut(c.Message, " ")
		for _, f := range others {
			resumed := (word == "/resume" || word == "/chat") && f.StartTime.Before(c.At) && f.modified.After(c.At)
			if c.SessionID == first && (c.made(f) || resumed) {
				fits = append(fits, f.SessionID)
			}
		}
		if len(fits) == 1 {
			return fits[0]
		} else if len(fits) > 1 {
			return ""
		}
	}
	return first
}
