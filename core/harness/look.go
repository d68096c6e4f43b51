package harness

import (
	"time"

	"perch/core/sys/proc"
)

// lookAnyway covers a system that does not stamp a terminal's writes.
const lookAnyway = 5 * time.Minute

// StaysSilent reports whether what a terminal showed then still holds, and if so asks for a call once it may not.
func (p *Pass) StaysSilent(tty string, since time.Time) bool {
	if !proc.SilentSince(tty, since) || !p.Within(lookAnyway, since) {
		return false
	}
	if p.Silent == nil {
		p.Silent = map[string]time.Time{}
	}
	p.Silent[tty] = since
	return true
}

// Look follows a screen, and reads it again only when its terminal may have been written to.
type Look struct {
	Screen
	// At is when the screen was asked for, and zero while there is none.
	At time.Time
	// asked is set while an answer is on its way.
	asked time.Time
}

// Hear takes in an answer, and reports whether there was one. It belongs in every pass.
func (l *Look) Hear(p *Pass, ref proc.Ref) bool {
	screen, arrived := p.News.Screens[ref]
	// An answer that was not asked for is one to an earlier Look.
	if !arrived || l.asked.IsZero() {
		return false
	}
	*l = Look{Screen: screen, At: l.asked}
	return true
}

// Follow keeps the screen up to date at that pace, and reports whether it is from since then.
func (l *Look) Follow(p *Pass, of proc.Process, pace time.Duration, since time.Time) (fresh bool) {
	fresh = !l.At.IsZero() && !l.At.Before(since)
	// All who go at one pace share a beat.
	beat := p.Now.Truncate(pace)
	switch {
	case !l.asked.IsZero():
	case fresh && p.StaysSilent(of.TTY, l.At):
	case !fresh, l.At.Before(beat):
		l.asked = p.Now
		p.Report.Screens = append(p.Report.Screens, of.Ref)
	default:
		p.AgainBy(beat.Add(pace))
	}
	return fresh
}
