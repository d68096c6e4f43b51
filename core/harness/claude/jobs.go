package claude

import (
	"os"
	"path/filepath"
	"slices"

	"perch/core/agent"
	"perch/core/sys/files"
	"perch/core/sys/proc"
	"perch/core/sys/run"
)

// jobControl implements harness.Jobs.
type jobControl struct {
	Table    proc.Table
	UserHome string
}

// Attach implements harness.Jobs.
func (jobControl) Attach(a agent.Agent) run.Command { return jobCommand(a, "attach") }

// Viewers implements harness.Jobs.
func (j jobControl) Viewers(a agent.Agent) []proc.Process {
	all, _ := j.Table.List()
	return slices.DeleteFunc(all, func(p proc.Process) bool { return !j.Views(p, a) })
}

// Views implements harness.ViewChecker.
func (j jobControl) Views(p proc.Process, a agent.Agent) bool {
	if !isClaude(p) {
		return false
	}
	if args, _ := j.Table.Args(p.PID); !roleOf(args).views(a.Local.Job.ID) {
		return false
	}
	dir, err := folderOf(j.Table, p.PID, j.UserHome)
	return err == nil && files.Resolve(dir) == a.Local.Job.Home
}

func jobCommand(a agent.Agent, verb string) run.Command {
	job := a.Local.Job
	command := commandIn(job.Home, job.Program, verb, job.ID)
	if info, err := os.Stat(a.Cwd); err == nil && info.IsDir() {
		command.Dir = a.Cwd
	}
	return command
}

// enclosingMarkers would make Claude Code take itself for part of the session whose tool runs perch.
var enclosingMarkers = []string{
	"CLAUDECODE", "CLAUDE_PID", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_ENTRYPOINT",
	"CLAUDE_CODE_MESSAGING_TOKEN", "AI_AGENT",
}

// commandIn runs Claude Code on one config folder, whatever perch's own environment names.
func commandIn(homeDir, program string, args ...string) run.Command {
	// The program last seen running comes second: it may be an editor's or a library's own copy, of any age.
	command := run.Command{
		Argv: append([]string{programName}, args...), Fallback: program, Unset: append([]string{folderVariable}, enclosingMarkers...),
	}
	// Naming the default folder would move .claude.json into it, and start the first-run dialogs.
	userHome, _ := os.UserHomeDir()
	_, err := os.Stat(filepath.Join(homeDir, ".claude.json"))
	switch {
	case err != nil && homeDir == files.Resolve(filepath.Join(userHome, defaultFolder)):
	case err != nil && filepath.Base(homeDir) == defaultFolder:
		command.Env = []string{files.HomeVariable() + "=" + filepath.Dir(homeDir)}
	default:
		command.Env = []string{folderVariable + "=" + homeDir}
	}
	return command
}
