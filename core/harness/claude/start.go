package claude

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/charmbracelet/x/ansi"

	"perch/core/agent"
	"perch/core/harness"
	"perch/core/sys/run"
	"perch/core/sys/text"
)

// jobStartLimit allows for the first job, which also starts Claude Code's service.
const jobStartLimit = time.Minute

// starter implements harness.Starter and harness.JobStarter.
type starter struct {
	Runner   run.Runner
	UserHome string
}

// Name implements harness.Starter.
func (starter) Name() string { return programName }

// Program implements harness.Starter.
func (starter) Program() string { return programName }

// Markers implements harness.Starter.
func (starter) Markers() []string {
	return append([]string{
		"CLAUDE_CODE_CHILD_NOTES_DIR", "CLAUDE_CODE_EXECPATH", "CLAUDE_CODE_HOST_SHORT_TEMP_DIRS", "CLAUDE_CODE_MESSAGING_SOCKET",
		"CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_CODE_SESSION_KIND", "CLAUDE_EFFORT", "CLAUDE_JOB_DIR", "CLAUDE_PROJECT_DIR",
		"CLAUDE_CODE_PERSONS_COREDUMP_FILTER", "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS", "CLAUDE_BG_SESSION_CREDENTIAL", "GIT_EDITOR=true", "BROWSER=true",
	}, enclosingMarkers...)
}

// Plan implements harness.Starter.
func (x starter) Plan(s harness.Session) harness.Plan {
	id := uuid.NewString()
	argv := append([]string{s.Program, "--session-id=" + id}, nameFlag(s)...)
	if s.Prompt != "" {
		argv = append(argv, "--", firstPrompt(s.Prompt))
	}
	return harness.Plan{Argv: argv, Home: x.folderFor(s), SessionID: id}
}

// StartJob implements harness.JobStarter.
func (x starter) StartJob(ctx context.Context, s harness.Session) (agent.Job, agent.ID, error) {
	command := run.Command{Argv: append([]string{s.Program, "--bg"}, nameFlag(s)...), Dir: s.Dir, Timeout: jobStartLimit, Outlives: true}
	if s.Prompt != "" {
		command.Stdin = []byte(firstPrompt(s.Prompt))
	}
	out, err := x.Runner.Output(ctx, command.WithOnly(s.Env))
	if err != nil {
		return agent.Job{}, "", err
	}
	found := regexp.MustCompile(`(?m)^backgrounded\W+([0-9A-Za-z_-]+)`).FindStringSubmatch(ansi.Strip(string(out)))
	if found == nil {
		return agent.Job{}, "", fmt.Errorf("`claude --bg` named no job, and said %q; `perch ls` shows one if it started", text.Cut(text.Line(string(out)), 200))
	}
	job := agent.Job{ID: found[1], Home: x.folderFor(s), Program: s.Program}
	return job, jobRowID(job.Home, job.ID), nil
}

func jobRowID(homeDir, job string) agent.ID { return agent.NewID(programName, homeDir, job) }

func nameFlag(s harness.Session) []string {
	if s.Name == "" {
		return nil
	}
	return []string{"--name=" + s.Name}
}

func (x starter) folderFor(s harness.Session) string {
	return harness.Folder{Variable: folderVariable, Default: defaultFolder}.For(s, x.UserHome)
}

// firstPrompt changes a prompt as little as keeps it one. Even after "--", Claude Code
// runs `update` as a subcommand and `/init` as a command, and leaves on `exit`.
func firstPrompt(prompt string) string {
	prompt = strings.TrimSpace(prompt)
	switch {
	case harness.IsSlashCommand(prompt):
		return `\` + prompt
	case harness.IsExitWord(prompt):
		return " " + prompt + "."
	case !strings.Contains(prompt, " "), strings.HasPrefix(prompt, "-"), strings.HasPrefix(prompt, "!"):
		return " " + prompt
	}
	return prompt
}
