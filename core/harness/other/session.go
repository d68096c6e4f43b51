package other

import (
	"regexp"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/store/config"
	"perch/core/sys/proc"
)

const screenPace = 2 * time.Second

type signs struct{ title, screen *regexp.Regexp }

// session is one run of a program.
type session struct {
	harness.Process
	program          config.Program
	working, waiting signs
}

func newSession(p proc.Process, program config.Program, cwd string) *session {
	return &session{
		Process: harness.Process{Process: p, Harness: program.Name, Cwd: cwd},
		program: program,
		working: signs{compile(program.Working.Title), compile(program.Working.Screen)},
		waiting: signs{compile(program.Waiting.Title), compile(program.Waiting.Screen)},
	}
}

func (s *session) sight(p *harness.Pass) harness.Sighting {
	next := harness.Undecided()
	if s.follow(p) {
		next = s.judge()
		next.Since = s.Verdict.Since
		next.Wait = s.Verdict.Wait
		// How long it has been so is known only for a change that was seen.
		if s.Verdict.State != "" && next != s.Verdict {
			next.Since = p.Now
			next.Wait = p.Now.String()
		}
	}
	row := s.Row()
	row.Why = "the patterns for its title and screen say so"
	s.Settle(p, next).ApplyTo(&row)
	return row
}

func (s *session) usesTitle() bool  { return s.working.title != nil || s.waiting.title != nil }
func (s *session) usesScreen() bool { return s.working.screen != nil || s.waiting.screen != nil }

// follow asks for what the patterns need, while the terminal is being written to, and reports whether all of it is there.
func (s *session) follow(p *harness.Pass) (heard bool) {
	s.Hear(p)
	heard = true
	if s.usesScreen() {
		heard = s.Look(p, screenPace, time.Time{})
	}
	if s.usesTitle() {
		if !p.StaysSilent(s.TTY, s.Title.At) {
			s.FollowTitle(p)
		}
		heard = heard && !s.Title.At.IsZero()
	}
	return heard
}

// judge never says done, since patterns cannot tell a finished turn from an interrupted one.
func (s *session) judge() harness.Verdict {
	if asks, found := s.find(s.waiting); found {
		return harness.Verdict{State: agent.Waiting, Need: agent.NeedApproval, Detail: asks}
	}
	if _, found := s.find(s.working); found {
		return harness.Verdict{State: agent.Working}
	}
	unknown := harness.Verdict{State: agent.Unknown}
	switch {
	case s.usesTitle() && !s.Title.Readable:
		unknown.Detail = "perch cannot read its title: " + s.Title.Why
	case s.usesScreen() && !s.Screen.Readable:
		unknown.Detail = "perch can read its screen only in a multiplexer"
	case s.working == signs{}:
		unknown.Detail = "perch has no pattern for its state; add one in the settings, or have it call `perch report`"
	default:
		return harness.Verdict{State: agent.Idle}
	}
	return unknown
}

// find reports whether a sign shows.
func (s *session) find(in signs) (words string, found bool) {
	for _, look := range []struct {
		pattern *regexp.Regexp
		text    string
	}{{in.screen, s.Screen.Text}, {in.title, s.Title.Text}} {
		if look.pattern == nil {
			continue
		}
		if matches := look.pattern.FindAllStringSubmatch(look.text, -1); matches != nil {
			// What the pattern puts in a group named detail is what the program wants.
			if at := look.pattern.SubexpIndex("detail"); at >= 0 {
				words = harness.Truncate(strings.TrimSpace(matches[len(matches)-1][at]))
			}
			return words, true
		}
	}
	return "", false
}
