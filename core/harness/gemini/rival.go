package gemini

import "slices"

// hasRival reports whether the chat that a session seems to have begun with may be that of one which has since ended:
// another was made just after it, and no running session or typed command accounts for that.
func (s *session) hasRival(first string, chats, others []chatFile, commands []command) bool {
	if s.sessionID != "" || first == s.first && !s.contested {
		return false
	}
	at := slices.IndexFunc(chats, func(f chatFile) bool { return f.SessionID == first && f.StartTime.After(s.Started) })
	if at < 0 {
		return false
	}
	// A chat that came a whole start later is that of a session launched since.
	window := min(together, chats[at].StartTime.Sub(s.Started)+clockSlack)
	if s.contested {
		window = longestStart
	}
	return slices.ContainsFunc(others, func(f chatFile) bool {
		gap := f.StartTime.Sub(chats[at].StartTime)
		return gap >= 0 && gap < window && !slices.ContainsFunc(commands, func(c command) bool { return c.made(f) })
	})
}
