package gemini

import (
	"path/filepath"
	"slices"
	"strings"

	"perch/core/harness"
	"perch/core/sys/files"
	"perch/core/sys/proc"
)

const (
	// homeVariable names the folder that holds .gemini, not that folder itself.
	homeVariable = "GEMINI_CLI_HOME"
	// relaunched is set for the second of Gemini CLI's two processes, which does the work.
	relaunched = "GEMINI_CLI_NO_RELAUNCH"
)

// process is one of Gemini CLI's processes.
type process struct {
	proc.Process
	// wrapper is set for the first of the pair, which only waits for the second and starts it again.
	wrapper             bool
	headless, contained bool
	// prompted is set when its arguments hold the first prompt.
	prompted bool
	home     string
	cwd      string
	// sessionID is set when its arguments give one.
	sessionID string
	version   string
}

func mayBeGemini(p proc.Process) bool {
	name := strings.TrimSuffix(p.Name, ".exe")
	// Node 24 names its main thread, and so the process.
	return slices.Contains([]string{"node", "nodejs", "bun", "MainThread", "node-MainThread", programName}, name)
}

// ownArgs returns the arguments after the program, if that is Gemini CLI.
func ownArgs(argv []string) ([]string, bool) {
	for i, arg := range argv {
		path := strings.ReplaceAll(arg, `\`, "/")
		base := strings.TrimSuffix(filepath.Base(path), ".exe")
		switch {
		case base == programName, strings.Contains(path, "/gemini-cli/") && (base == "gemini.js" || base == "index.js"):
			return argv[i+1:], true
		case i > 0 && !strings.HasPrefix(arg, "-"):
			return nil, false
		}
	}
	return nil, false
}

// option returns the value of the first of these options that is given.
func option(args []string, names ...string) (value string, given bool) {
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case arg == "--":
			return "", false
		case !slices.Contains(names, name):
		case !joined && i+1 < len(args):
			return args[i+1], true
		default:
			return value, true
		}
	}
	return "", false
}

func isSession(args []string) bool {
	commands := []string{"mcp", "extensions", "extension", "skills", "skill", "hooks", "hook", "gemma"}
	_, other := option(args, "--acp", "--experimental-acp", "--version", "-v", "--help", "-h",
		"--list-extensions", "-l", "--list-sessions", "--delete-session")
	return !other && (len(args) == 0 || !slices.Contains(commands, args[0]))
}

// identify returns nil for anything but a session's process.
func identify(table proc.Table, p proc.Process, userHome string) *process {
	argv, _ := table.Args(p.PID)
	args, ok := ownArgs(argv)
	if !ok || !isSession(args) {
		return nil
	}
	env, err := table.Env(p.PID, relaunched, "SANDBOX", "CI")
	if err != nil {
		return nil
	}
	home, err := harness.Folder{Variable: homeVariable}.Of(table, p.PID, userHome)
	if err != nil {
		return nil
	}
	_, oneShot := option(args, "-p", "--prompt")
	pr := &process{
		Process: p, contained: table.Contained(p.PID), home: files.Resolve(filepath.Join(home, ".gemini")),
		wrapper: env[relaunched] == "" && env["SANDBOX"] == "", headless: oneShot || p.TTY == "" || env["CI"] == "true",
	}
	if !pr.contained {
		pr.version = installedVersion(argv[len(argv)-len(args)-1])
	}
	_, pr.prompted = option(args, "-i", "--prompt-interactive")
	pr.cwd, _ = table.Cwd(p.PID)
	pr.sessionID, _ = option(args, "--session-id")
	// Its value can also be a number, or "latest".
	if resumed, _ := option(args, "--resume"); strings.Count(resumed, "-") == 4 {
		pr.sessionID = resumed
	}
	return pr
}

// installedVersion reads the manifest of the package that a script belongs to, which is one folder up.
func installedVersion(script string) string {
	target, err := filepath.EvalSymlinks(script)
	if err != nil || !filepath.IsAbs(target) {
		return ""
	}
	var manifest struct{ Name, Version string }
	content, _ := files.Read(filepath.Join(filepath.Dir(target), "..", "package.json"), listLimit)
	if harness.Decode(content, &manifest) != nil || manifest.Name != "@google/gemini-cli" {
		return ""
	}
	return manifest.Version
}
