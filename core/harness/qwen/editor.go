package qwen

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/proc"
)

const (
	// callGrace is how long a call that needs no approval may take to start or, if it is an edit, to end.
	callGrace = 3 * time.Second
	// In auto mode, which is its default, 0.24 gives a model this long for a first opinion on a call, and then for a second.
	firstReview, secondReview = 10 * time.Second, 30 * time.Second
	// longestSilence is how long a request counts as under way. One that was cancelled leaves no record.
	longestSilence = 2 * time.Minute
	commandPace    = time.Second
)

// inEditor goes by the chat and by the processes below, as there is no terminal.
func (s *session) inEditor(p *harness.Pass, c *chat) harness.Verdict {
	switch {
	case c.Touched.Before(s.Started):
		return s.Unprompted()
	case c.Stage != harness.MidTurn:
		return c.Judge(p)
	case c.errors > 0 && c.final:
		return c.failed()
	case len(c.Calls) > 0:
		return s.atCall(p, c)
	case c.refused && !p.Within(callGrace, c.Touched):
		return harness.Verdict{State: agent.Idle, Since: c.Touched}
	case !p.Within(longestSilence, c.Touched):
		return harness.Unknown("Its request is slow, has failed or was cancelled; only the editor is told which")
	}
	return c.underWay()
}

// atCall tells a call that runs from one that asks.
func (s *session) atCall(p *harness.Pass, c *chat) harness.Verdict {
	call := c.Calls[0]
	asks := harness.Verdict{State: agent.Waiting, Need: cmp.Or(call.Need, agent.NeedApproval), Detail: call.Detail, Since: c.Touched, Wait: call.ID}
	if call.Need != "" {
		return asks
	}
	tool, _, _ := strings.Cut(call.Detail, ":")
	if tool == "run_shell_command" {
		// Nothing tells of a command's start. Its shell may give way to its last program, so it is known by its age.
		p.AgainBy(p.Now.Truncate(commandPace).Add(commandPace))
		isCommand := func(child proc.Process) bool { return child.Started.After(c.Touched.Add(-time.Second)) }
		if slices.ContainsFunc(proc.Children(p.Table, s.PID), isCommand) {
			s.ranAt = p.Now
		}
	}
	switch {
	case s.Args.Has("-y --yolo"), s.Args.Value("--approval-mode") == "yolo", p.Within(callGrace, s.ranAt), s.mayBeDeciding(p, c):
		return c.Working()
	// Once allowed, these have a process or end at once.
	case slices.Contains([]string{"run_shell_command", "write_file", "edit", "read_file", "list_directory"}, tool):
		return asks
	}
	return harness.Verdict{State: agent.Unknown, Detail: "It runs or asks to run " + tool + "; only the editor is told which", Since: c.Touched}
}

// mayBeDeciding reports whether the program may yet let the call run unasked.
func (s *session) mayBeDeciding(p *harness.Pass, c *chat) bool {
	switch mode := s.Args.Value("--approval-mode"); {
	case mode != "" && mode != "auto":
		return p.Within(callGrace, c.Touched)
	case c.reviewed.After(c.Touched):
		return p.Within(secondReview, c.reviewed)
	}
	return p.Within(firstReview, c.Touched)
}
