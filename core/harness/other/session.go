package other

import (
	"cmp"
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
	proc.Process
	program          config.Program
	cwd              string
	working, waiting signs

	title   harness.Title
	screen  harness.Look
	verdict harness.Verdict
}

func newSession(p proc.Process, program config.Program, cwd string) *session {
	return &session{
		Process: p, program: program, cwd: cwd,
		working: signs{compile(program.Working.Title), compile(program.Working.Screen)},
		waiting: signs{compile(program.Waiting.Title), compile(program.Waiting.Screen)},
	}
}

func (s *session) sight(p *harness.Pass) harness.Sighting {
	if s.follow(p) {
		next := s.judge()
		// How long it has been so is known only for a change that was seen.
		if next.Since, next.Wait = s.verdict.Since, s.verdict.Wait; s.verdict.State != "" && next != s.verdict {
			next.Since, next.Wait = p.Now, p.Now.String()
		}
		s.verdict = next
	} else {
		p.Unsettled = true
	}
	sighting := harness.Sighting{
		Agent: agent.Agent{
			ID: harness.ProcessID(s.Ref), Harness: s.program.Name, Name: harness.Nameless(s.program.Name, s.cwd, s.PID),
			PID: s.PID, Cwd: s.cwd, Place: agent.Place{Kind: agent.PlaceTerminal}, Local: agent.Local{Start: s.Start},
		},
		Started: s.Started,
	}
	cmp.Or(s.verdict, harness.Unknown("Starting")).ApplyTo(&sighting)
	return sighting
}

func (s *session) usesTitle() bool  { return s.working.title != nil || s.waiting.title != nil }
func (s *session) usesScreen() bool { return s.working.screen != nil || s.waiting.screen != nil }

// follow asks for what the patterns need, while the terminal is being written to, and reports whether all of it is there.
func (s *session) follow(p *harness.Pass) (heard bool) {
	heard = true
	if s.usesScreen() {
		s.screen.Hear(p, s.Ref)
		heard = s.screen.Follow(p, s.Process, screenPace, time.Time{})
	}
	if s.usesTitle() {
		s.title = cmp.Or(p.News.Titles[s.Ref], s.title)
		if !p.StaysSilent(s.TTY, s.title.At) {
			p.Report.Titles = append(p.Report.Titles, s.Ref)
		}
		heard = heard && !s.title.At.IsZero()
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
	case s.usesTitle() && !s.title.Readable:
		unknown.Detail = "perch cannot read its title: " + s.title.Why
	case s.usesScreen() && !s.screen.Readable:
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
	}{{in.screen, s.screen.Text}, {in.title, s.title.Text}} {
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
