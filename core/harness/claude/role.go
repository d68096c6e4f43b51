package claude

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"perch/core/sys/proc"
)

// role is what a process's arguments say that it is for. The zero role is a session.
type role struct {
	// command is the subcommand or the flag that makes it something else.
	command string
	// subject is the argument after that.
	subject string
}

var subcommands = []string{
	"agents", "attach", "auth", "auto-mode", "bg-pty-host", "bg-spare", "config", "daemon", "doctor", "gateway", "import",
	"install", "kill", "logs", "mcp", "plugin", "plugins", "purge", "remote-control", "respawn", "rm", "setup-token", "stop",
	"ultrareview", "update", "upgrade",
}

var sessionlessFlags = []string{"-p", "--print", "--bg", "--background", "-h", "--help", "-v", "--version", "--desktop"}

func isClaude(p proc.Process) bool { return p.Name == "claude" || p.Name == "claude.exe" }

func roleOf(args []string) role {
	if len(args) == 0 {
		return role{}
	}
	// A worker rewrites its arguments into one string.
	words := args[1:]
	if rest, ok := strings.CutPrefix(args[0], "claude "); ok {
		words = append(strings.Fields(rest), words...)
	}
	for i, word := range words {
		// Further on, a command's name is more likely a flag's value or the prompt. People's aliases put these flags first.
		leading := i == 0 || isScript(words[i-1], i == 1) || words[i-1] == "--verbose" || strings.HasSuffix(words[i-1], "-skip-permissions")
		if leading && slices.Contains(subcommands, strings.TrimPrefix(word, "--")) || slices.Contains(sessionlessFlags, word) {
			r := role{command: strings.TrimPrefix(word, "--")}
			if i+1 < len(words) && r.command == "attach" {
				r.subject = words[i+1]
			}
			return r
		}
	}
	return role{}
}

// isScript reports whether an argument is the program that an interpreter runs.
func isScript(word string, first bool) bool {
	return filepath.Ext(word) == ".js" || first && filepath.Base(word) == programName
}

// views reports whether the process is a terminal attached to that job.
func (r role) views(jobID string) bool { return r.command == "attach" && r.subject == jobID }

// programOf returns the path that starts the same Claude Code, unless it runs under an interpreter.
func programOf(table proc.Table, p proc.Process) string {
	exe, err := table.Exe(p.PID)
	if err != nil || table.Contained(p.PID) || !strings.Contains(strings.ToLower(exe), "claude") {
		return ""
	}
	if name := strings.TrimSuffix(filepath.Base(exe), ".exe"); name == "node" || name == "bun" {
		return ""
	}
	return exe
}

// launcherOf finds the agent behind a run that has lost its parents, as under nohup.
func launcherOf(table proc.Table, p proc.Process) int {
	// In a terminal the variable may be a leftover from whoever started the multiplexer.
	if p.TTY != "" {
		return 0
	}
	env, _ := table.Env(p.PID, "CLAUDE_PID")
	pid, _ := strconv.Atoi(env["CLAUDE_PID"])
	return pid
}
