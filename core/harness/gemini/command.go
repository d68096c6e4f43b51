package gemini

import (
	"slices"
	"strings"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/proc"
)

// runningCommands returns the shells of the open calls that the turn waits for. Nothing tells of their start or
// of their reading, so it asks for another pass while there is such a call.
func (s *session) runningCommands(p *harness.Pass, turn progress, open []toolCall) []proc.Process {
	commands := harness.Without(open, func(c toolCall) bool { return c.Name != runsCommand || c.Args.Background })
	if len(commands) == 0 {
		return nil
	}
	p.AgainBy(p.Now.Truncate(slowStep).Add(slowStep))
	var running []proc.Process
	for _, child := range proc.Children(p.Table, s.PID) {
		argv, _ := p.Table.Args(child.PID) // one that has ended runs nothing
		script := strings.Join(argv, " ")
		isCalled := slices.ContainsFunc(commands, func(c toolCall) bool { return strings.Contains(script, strings.TrimSpace(c.Args.Command)) })
		if !isCalled || child.Started.Before(turn.last.at.Add(-harness.ClockSlack)) {
			continue
		}
		// Without a terminal of its own, a command has no input.
		if child.TTY == s.TTY {
			child.TTY = ""
		}
		inner := proc.InnerTerminals(p.Table, child)
		if len(inner) == 0 {
			inner = append(inner, child)
		}
		running = append(running, inner...)
	}
	return running
}

// inputOf is the most that any of the commands wants.
func inputOf(table proc.Table, commands []proc.Process) (most proc.Input) {
	for _, command := range commands {
		most = max(most, proc.WantsInput(table, command))
	}
	return most
}

// quietCommand judges a title that asks for the person while a command runs. That is a guess, which 0.72 makes of any
// command that has been quiet for 30 seconds.
func (s *session) quietCommand(p *harness.Pass, turn progress, open []toolCall) (v harness.Verdict, runs bool) {
	commands := s.runningCommands(p, turn, open)
	if len(commands) == 0 && !harness.Mentions(s.Screen.Text, "awaiting input", "tab to focus") {
		return v, false
	}
	// Without a record of the call, any terminal that it has opened may be the command's.
	if len(commands) == 0 {
		commands = proc.InnerTerminals(p.Table, s.Process.Process)
	}
	switch input := inputOf(p.Table, commands); {
	case len(commands) == 0, input == proc.InputUnwanted:
		return turn.Working(), true
	case input == proc.InputUnknown:
		return harness.Unknown("A command that it runs has gone quiet, and perch cannot tell here whether that waits for input"), true
	}
	return awaitsInput(turn.last), true
}

func awaitsInput(last step) harness.Verdict {
	return harness.Verdict{
		State: agent.Waiting, Need: agent.NeedDialog, Detail: "A command that it runs is waiting for input", Wait: last.id + " input", Since: last.at,
	}
}
