package codex

import (
	"strings"
	"time"
)

// titleSilence is how long a title that is being followed takes to be read again, if its terminal was written to.
const titleSilence = 3 * time.Second

// A title is "NAME | FOLDER", or only the folder until the thread has a name. A spinner or waitingMark may lead it.
const waitingMark = "] Action Required"

func isSpinner(r rune) bool { return r >= '⠁' && r <= '⣿' }

// titleNames reports whether a title is that of a thread with this name, which may be empty.
func titleNames(title, name string) bool {
	if _, rest, waiting := strings.Cut(title, waitingMark+" | "); waiting {
		title = rest
	}
	shown, _, named := strings.Cut(title, " | ")
	if !named || name == "" {
		return !named && name == ""
	}
	shown = strings.TrimSpace(strings.TrimLeftFunc(shown, isSpinner))
	start := strings.TrimSuffix(strings.TrimSuffix(shown, "..."), "…")
	return shown == name || start != shown && start != "" && strings.HasPrefix(name, start)
}
