// Package pi watches Pi through its session files. Its screen adds what they lack: an extension's prompt, and a cancelled retry.
package pi

import (
	"regexp"
	"time"

	"perch/core/agent"
	"perch/core/harness"
)

const (
	title      = "Pi"
	screenPace = time.Second
	// drawDelay is how far the screen may trail the records.
	drawDelay = 2 * time.Second
)

var spec = harness.Spec{
	Name: "pi", Title: title,
	// It takes the name pi a moment after its start, and that erases its arguments.
	Processes: append([]string{"pi"}, harness.NodeNames()...),
	OwnArgs:   harness.Script("pi", "/pi-coding-agent/"),
	Args:      harness.Syntax{NoSession: "install remove uninstall update list config auth mcp -h --help -v --version --export --list-models"},
	Inspect:   harness.NoChildOf("pi"),
	Home:      harness.Folder{Variable: "PI_CODING_AGENT_DIR", Default: ".pi/agent"},
	Decode:    func(path string) harness.Decoder { return newConversation(path) },
	Watch:     newHome,
}

// Program returns all that perch can do with Pi.
func Program(k harness.Kit) harness.Program { return spec.Program(k) }

var (
	// spinner is in the top rule of the input box. Before 1.0 it had a line above that.
	spinner    = regexp.MustCompile(`(?m)^(──)? [⠀-⣿] \pL`)
	newSession = regexp.MustCompile(`✓ New session started\s+─`)
	// dialog is a choice or a field that Pi or an extension has put in the place of the input box. Its first line asks.
	dialog = regexp.MustCompile(`(?m)^─+\n\s*([^─\s].*)\n(?:[^─\n].*\n|\n)*? (?:↑↓ navigate  enter select|enter submit)  (?s:[^─]*)^─+\n?(?s:[^─]*)\z`)
)

func (s *session) judge(p *harness.Pass) harness.Verdict {
	if s.Contained {
		return harness.Unknown(harness.Contained)
	}
	if v, troubled := s.log.Trouble(p, title); troubled {
		return v
	}
	if !s.Headless && s.Screen.At.IsZero() {
		return harness.Undecided()
	}
	c := s.log.Records
	if asks := dialog.FindStringSubmatch(s.Screen.Text); asks != nil && s.Screen.At.After(c.Touched) {
		return s.waiting(p, harness.FirstLine(asks[1]))
	}
	// Whatever is older than the process is no news.
	ran := c.Touched.After(s.Started)
	drawn := s.Screen.Readable && s.Screen.At.After(c.Touched.Add(drawDelay))
	busy := spinner.MatchString(s.Screen.Text)
	v := c.Judge(p)
	switch {
	case drawn && busy && (!ran || v.State != agent.Working):
		return harness.Verdict{State: agent.Working}
	case !ran && s.doubt && !s.Screen.Readable:
		return harness.Unknown("Several run in its folder, and only in a multiplexer can perch tell whose session is whose")
	case !ran:
		return harness.Verdict{State: agent.Idle, Since: s.Began()}
	// A cancelled retry leaves no record. While one is awaited, the spinner turns.
	case c.isRetrying() && drawn && !busy:
		return harness.Verdict{State: agent.Idle, Since: c.Touched}
	case c.isRetrying() && !s.Screen.Readable && !s.Headless && s.isStill(p):
		return harness.Unknown("It no longer shows a retry, and has recorded no outcome")
	// A queued message follows a reply at once, and the note of a retry follows an error.
	case !v.Finished.IsZero() && p.Within(harness.FollowGrace, v.Since):
		p.Unsettled = true
		return c.Working()
	}
	return v
}

// isStill reports whether nothing has been drawn for some seconds, and has that asked again.
func (s *session) isStill(p *harness.Pass) bool {
	if p.StaysSilent(s.TTY, p.Now) {
		return true
	}
	p.AgainBy(p.Now.Add(drawDelay))
	return false
}

func (s *session) waiting(p *harness.Pass, question string) harness.Verdict {
	if calls := s.log.Records.Calls; len(calls) > 0 && calls[0].At.After(s.Started) {
		return s.SeenWaiting(p, agent.NeedApproval, question+" · "+calls[0].Detail, question+calls[0].ID)
	}
	return s.SeenWaiting(p, agent.NeedDialog, question, question)
}
