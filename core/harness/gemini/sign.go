package gemini

import (
	"cmp"
	"strings"
	"time"

	"perch/core/harness"
	"perch/core/sys/proc"
	"perch/core/term/grid"
)

const lookPace = time.Second

// sign is what a session's terminal says of it.
type sign int

const (
	// unheard is an answer that is still to come, and silent one that says nothing.
	unheard sign = iota
	silent
	ready
	busy
	blocked
)

// terminal is the title and the screen, as last read.
type terminal struct {
	title  harness.Title
	screen harness.Look
	shown  reading
	// dialog is what a start-up dialog asks.
	dialog string
}

func (t *terminal) hear(p *harness.Pass, ref proc.Ref) {
	t.title = cmp.Or(p.News.Titles[ref], t.title)
	if t.screen.Hear(p, ref) {
		screen := grid.FromCapture(cmp.Or(t.screen.Styled, t.screen.Text))
		t.shown, t.dialog = read(screen), startupQuestion(screen)
	}
}

// look keeps the screen fresh, and reports whether there is one from since then.
func (s *session) look(p *harness.Pass, since time.Time) bool {
	if !s.screen.Readable && s.screen.At.After(since) {
		return true
	}
	return s.screen.Follow(p, s.Process, lookPace, since)
}

// titleSign goes by the first icon, since the words depend on the settings and an emulator may add its own.
func titleSign(title harness.Title) sign {
	for _, r := range title.Text {
		switch r {
		case '◇':
			return ready
		case '✦', '⏲':
			return busy
		case '✋':
			return blocked
		}
	}
	if title.At.IsZero() {
		return unheard
	}
	return silent
}

func (t *terminal) screenSign() sign {
	switch {
	case t.shown.Shows == harness.ShowsPrompt:
		return blocked
	case t.shown.Shows != harness.ShowsBox:
		return silent
	case t.shown.Box.Busy:
		return busy
	}
	return ready
}

// awaitsInput reports whether a command that it runs has gone quiet, as one that asks for a password does.
func (t *terminal) awaitsInput() bool {
	screen := strings.ToLower(t.screen.Text)
	return strings.Contains(screen, "awaiting input") || strings.Contains(screen, "tab to focus")
}

func (t *terminal) whySilent() string {
	return "perch cannot read its title (" + cmp.Or(t.title.Why, "it shows no state") + ")"
}
