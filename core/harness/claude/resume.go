package claude

import (
	"context"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/run"
)

// Resume implements harness.Resumer.
func (starter) Resume(c harness.Conversation) harness.Resumption {
	return harness.Resumption{
		Args:     append([]string{"--resume=" + c.ID}, nameFlag(harness.Session{Name: c.Name})...),
		Variable: folderVariable, Value: c.Home,
		Missing:  c.ID == "" || !hasTurns(findTranscript(usualTranscript(c.Home, c.Dir, c.ID))),
		Replaces: []string{"--resume", "-r", "--continue", "-c", "--session-id", "--fork-session", "--name", "-n"},
		Access: []string{
			"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "CLAUDE_CODE_OAUTH_TOKEN",
			"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY",
		},
	}
}

// hasTurns is needed because a transcript can hold nothing but a name and settings, and Claude Code will not resume that.
func hasTurns(transcript string) bool {
	turns, _ := reader{}.Turns(context.Background(), agent.Agent{Local: agent.Local{Transcript: transcript}}, 1)
	return len(turns) > 0
}

// ResumeJob implements harness.JobResumer.
func (starter) ResumeJob(a agent.Agent) run.Command {
	command := jobCommand(a, "respawn")
	command.Timeout, command.Outlives = jobStartLimit, true
	return command
}
