package gemini

import (
	"slices"
	"strings"

	"perch/core/harness"
	"perch/core/sys/proc"
)

// runner is who ran a turn of a chat that several terminals have open.
type runner int

const (
	itself runner = iota
	another
	notYetKnown
	unknowable
)

// whoRan goes by the terminals, since the chat does not say which process wrote a line.
func (s *session) whoRan(p *harness.Pass, turn progress) runner {
	switch {
	case turn.Began.IsZero():
		return itself
	case turn.Began.Equal(s.foreign):
		return another
	case len(s.twins) == 0, turn.Began.Equal(s.own.Began):
		return itself
	}
	who := s.runnerByTerminal(p, turn)
	if who == another {
		s.foreign = turn.Began
	}
	return who
}

func (s *session) runnerByTerminal(p *harness.Pass, turn progress) runner {
	mayHaveRun := func(other *session) bool {
		return other.Started.Before(turn.Began) && !proc.SilentSince(other.TTY, turn.Began)
	}
	switch {
	case !mayHaveRun(s):
		return another
	case !slices.ContainsFunc(s.twins, mayHaveRun):
		return itself
	}
	s.FollowTitle(p)
	drawn := turn.Began.Add(promptLag)
	if says := titleSign(s.Title); (says == busy || says == blocked) && s.Title.At.After(turn.Began) {
		return itself
	}
	if p.Within(promptLag, turn.Began) || !s.look(p, drawn) || s.Title.At.IsZero() {
		return notYetKnown
	}
	switch {
	case slices.ContainsFunc(s.twins, func(other *session) bool { return other.own.Began.Equal(turn.Began) }):
		return another
	case s.showsPrompt(turn), screenSign(s.shown.View) == busy:
		return itself
	case slices.ContainsFunc(s.twins, func(other *session) bool { return other.showsPrompt(turn) }):
		return another
	// A twin may yet show that it ran.
	case p.Within(unendedGrace, turn.Began):
		return notYetKnown
	}
	return unknowable
}

func (s *session) showsPrompt(turn progress) bool {
	return s.Screen.At.After(turn.Began) && strings.Contains(harness.Unwrapped(s.Screen.Text), harness.Unwrapped(turn.prompt))
}
