package codex

import (
	"path/filepath"
	"slices"
	"strings"
)

// kind is what a process is for.
type kind int

const (
	// kindOther is a command or a helper, with no row.
	kindOther kind = iota
	kindTerminal
	kindScripted
	// kindServer is the background server that terminals share.
	kindServer
)

// role is what a process's arguments say.
type role struct {
	kind kind
	// alone is set for a session that runs its threads itself, and remote for one that has them run elsewhere.
	alone, remote bool
	// resumes is the thread that it was told to open.
	resumes string
}

// isCodex also takes the name of a release's file, such as codex-x86_64-unknown-linux-musl.
func isCodex(name string) bool {
	return name == programName || name == programName+".exe" || strings.HasPrefix(name, "codex-x86_64-") || strings.HasPrefix(name, "codex-aarch64-")
}

func roleOf(args []string) (r role) {
	// A script of the same name has its interpreter here, and Codex's helpers have their own names.
	if len(args) == 0 || !isCodex(filepath.Base(args[0])) {
		return r
	}
	var words []string
	for i := 1; i < len(args) && args[i] != "--"; i++ {
		if !strings.HasPrefix(args[i], "-") {
			words = append(words, args[i])
			continue
		}
		flag, _, joined := strings.Cut(args[i], "=")
		switch flag {
		case "-h", "--help", "-V", "--version":
			return role{}
		case "--managed-daemon":
			return role{kind: kindServer}
		case "--no-daemon", "-c", "--config", "--enable", "--disable":
			r.alone = true
		case "--remote":
			r.remote = true
		}
		if strings.HasPrefix(flag, "--codex-run-as") {
			return role{}
		}
		if takesValue(flag) && !joined {
			i++
		}
	}
	if r.kind = kindTerminal; len(words) > 0 {
		r.kind = kindOf(words[0])
	}
	r.alone = r.alone || r.kind == kindScripted
	if at := slices.Index(words, "resume"); at >= 0 && at+1 < len(words) && isThreadID(words[at+1]) {
		r.resumes = words[at+1]
	}
	return r
}

func takesValue(flag string) bool {
	switch flag {
	case "-c", "--config", "--enable", "--disable", "--remote", "--remote-auth-token-env", "-i", "--image", "-m", "--model",
		"--local-provider", "-p", "--profile", "-s", "--sandbox", "-C", "--cd", "--add-dir", "-a", "--ask-for-approval":
		return true
	}
	return false
}

// kindOf goes by the first word, which is a subcommand or else the prompt.
func kindOf(word string) kind {
	switch word {
	case "exec", "e", "review":
		return kindScripted
	case "login", "logout", "mcp", "mcp-server", "plugin", "app", "app-server", "remote-control", "completion", "update", "doctor",
		"sandbox", "debug", "apply", "a", "queue", "archive", "delete", "migrate-rollouts", "migrate-nfs-db", "unarchive", "cloud",
		"exec-server", "execpolicy", "responses-api-proxy", "stdio-to-uds", "features", "help":
		return kindOther
	}
	return kindTerminal
}
