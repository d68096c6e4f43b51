package gemini

import (
	"cmp"
	"strings"
	"time"

	"perch/core/harness"
	"perch/core/proc"
)

const (
	// redrawCPU is less than any redraw takes. A screen is read again only once its process has used that much.
	redrawCPU = 20 * time.Millisecond
	lookPause = time.Second
	lookAgain = 15 * time.Second
)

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
	screen harness.Screen
	view   harness.View
	// lookedAt and cpu are from when the screen was asked for. It is zero while there is no screen to go by.
	lookedAt time.Time
	cpu      time.Duration
	asking   bool
	askedAt  time.Time
}

func (t *terminal) hear(p *harness.Pass, ref proc.Ref) {
	if title, arrived := p.News.Titles[ref]; arrived {
		t.title = title
	}
	if screen, arrived := p.News.Screens[ref]; arrived {
		t.screen, t.view, t.lookedAt, t.asking = screen, read(screen.Text), t.askedAt, false
	}
}

// look keeps the screen fresh, and reports whether there is one from since then.
func (t *terminal) look(p *harness.Pass, table proc.Table, ref proc.Ref, since time.Time) bool {
	fresh := !t.lookedAt.IsZero() && !t.lookedAt.Before(since)
	if t.asking || fresh && (!t.screen.Readable || p.Within(lookPause, t.lookedAt)) {
		return fresh
	}
	if now, err := proc.Find(table, ref); err == nil && (!fresh || now.CPU-t.cpu >= redrawCPU || p.Now.Sub(t.lookedAt) >= lookAgain) {
		t.asking, t.askedAt, t.cpu = true, p.Now, now.CPU
		p.Report.Screens = append(p.Report.Screens, ref)
	} else {
		p.AgainBy(p.Now.Truncate(lookPause).Add(lookPause))
	}
	return fresh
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
	case t.view.Shows == harness.ShowsPrompt:
		return blocked
	case t.view.Shows != harness.ShowsBox:
		return silent
	case t.view.Box.Busy:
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
