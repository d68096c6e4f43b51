package rig

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"perch/core/sys/files"
)

const madeUpKey = "made-up-key-for-the-rig-0123456789"

// Launch says how to start Claude Code.
type Launch struct {
	// Dir is the folder to work in; see World.Project.
	Dir string
	// Config is a config folder other than ~/.claude. It is made on first use.
	Config string
	Args   []string
	Env    []string
	// Untrusted leaves Dir to the folder-trust dialog.
	Untrusted bool
}

func (l Launch) configDir() string { return cmp.Or(l.Config, filepath.Join(Home, ".claude")) }

func (l Launch) entryPath(pid int) string {
	return filepath.Join(l.configDir(), "sessions", fmt.Sprint(pid, ".json"))
}

func (l Launch) command(argv ...string) Cmd {
	cmd := Cmd{Argv: argv, Dir: l.Dir, Env: slices.Clone(l.Env)}
	if l.Config != "" {
		cmd.Env = append(cmd.Env, "CLAUDE_CONFIG_DIR="+l.Config)
	}
	return cmd
}

func (w *World) pointClaudeAtModel() {
	w.Setenv("ANTHROPIC_BASE_URL", w.modelURL)
	w.Setenv("ANTHROPIC_API_KEY", madeUpKey)
	for _, name := range []string{
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
		"DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DISABLE_INSTALLATION_CHECKS",
	} {
		w.Setenv(name, "1")
	}
}

// ClaudeCommand prepares the launch's config folder and returns `claude`, with the launch's arguments and then these.
func (w *World) ClaudeCommand(l Launch, args ...string) Cmd {
	w.T.Helper()
	w.seedConfig(l)
	return l.command(slices.Concat([]string{"claude"}, l.Args, args)...)
}

// seedConfig takes Claude Code past its first-run questions, and has it ask before it runs a command.
func (w *World) seedConfig(l Launch) {
	w.T.Helper()
	settings := filepath.Join(l.configDir(), "settings.json")
	if _, err := os.Stat(settings); err != nil {
		w.WriteFile(settings, `{"permissions":{"defaultMode":"default"}}`)
	}

	// Running sessions rewrite this file too, under the same lock.
	path := filepath.Join(cmp.Or(l.Config, Home), ".claude.json")
	w.Eventually("the lock on "+path, func() bool {
		// A killed session leaves its lock behind.
		if lock, err := os.Stat(path + ".lock"); err == nil && time.Since(lock.ModTime()) > 10*time.Second {
			return true
		}
		return os.Mkdir(path+".lock", 0o700) == nil
	})
	defer os.Remove(path + ".lock")

	config := map[string]any{
		"hasCompletedOnboarding":  true,
		"hasSeenAutoDefaultNudge": true,
		"customApiKeyResponses":   map[string][]string{"approved": {madeUpKey[len(madeUpKey)-20:]}, "rejected": {}},
		"projects":                map[string]any{},
	}
	if text, err := os.ReadFile(path); err == nil {
		w.Check(json.Unmarshal(text, &config))
	}
	if projects, ok := config["projects"].(map[string]any); ok && l.Dir != "" && !l.Untrusted && projects[l.Dir] == nil {
		projects[l.Dir] = map[string]bool{"hasTrustDialogAccepted": true}
	}
	text, err := json.Marshal(config)
	w.Check(err)
	w.WriteFile(path+".new", string(text))
	w.Check(os.Rename(path+".new", path))
}

// ClaudePrint starts a scripted run, `claude --print`.
func (w *World) ClaudePrint(l Launch, prompt string) *Process {
	w.T.Helper()
	return w.Start(w.ClaudeCommand(l, "--print", prompt))
}

var jobID = regexp.MustCompile(`\b[0-9a-f]{8}\b`)

// ClaudeJob starts a background job, `claude --bg`, and returns its id.
func (w *World) ClaudeJob(l Launch, prompt string) string {
	w.T.Helper()
	out := w.must(w.ClaudeCommand(l, "--bg", prompt))
	id := jobID.FindString(out)
	if id == "" {
		w.T.Fatalf("claude --bg printed no job id: %q", out)
	}
	w.OnFailure("job "+id, func() string {
		state, _ := os.ReadFile(filepath.Join(l.configDir(), "jobs", id, "state.json"))
		return string(state)
	})
	return id
}

// KillClaudeDaemon kills the daemon that a config folder's jobs started, and all that it started in turn,
// so that nothing gets to tidy up or restart anything. The default folder is "".
func (w *World) KillClaudeDaemon(config string) {
	w.T.Helper()
	var daemon int
	_, err := fmt.Sscanf(w.must(w.ClaudeCommand(Launch{Config: config}, "daemon", "status")), "pid: %d", &daemon)
	w.Check(err)
	family := []int{daemon}
	for i := 0; i < len(family); i++ {
		pid := strconv.Itoa(family[i])
		output("kill", "-STOP", pid)
		for word := range strings.FieldsSeq(output("ps", "-o", "pid=", "--ppid", pid)) {
			child, err := strconv.Atoi(word)
			w.Check(err)
			family = append(family, child)
		}
	}
	// Children go first: a parent's death would wake a stopped child with SIGHUP.
	kill := []string{"kill", "-KILL"}
	for _, pid := range slices.Backward(family) {
		kill = append(kill, strconv.Itoa(pid))
	}
	output(kill...)
	// Workers run at a low priority, so on a busy machine they outlast the daemon.
	w.Eventually("the daemon and its workers to die", func() bool { return !slices.ContainsFunc(family, Alive) })
}

// Listed is a row of Claude Code's own listing.
type Listed struct {
	ID        string `json:"id"`
	Kind      string `json:"kind"`
	SessionID string `json:"sessionId"`
	Name      string `json:"name"`
	Cwd       string `json:"cwd"`
	PID       int    `json:"pid"`
	State     string `json:"state"`
	Status    string `json:"status"`
}

// ClaudeListing runs `claude agents --json --all` under a config folder; "" is the default one.
func (w *World) ClaudeListing(config string) []Listed {
	w.T.Helper()
	var listed []Listed
	w.Check(json.Unmarshal([]byte(w.must(w.ClaudeCommand(Launch{Config: config}, "agents", "--json", "--all"))), &listed))
	return listed
}

// claudeFiles is what perch had to go on: the registries in the home folder, and the end of each conversation.
func claudeFiles() string {
	var all strings.Builder
	entries, _ := filepath.Glob(Home + "/.claude*/sessions/*.json")
	for _, path := range entries {
		var entry Entry
		text, _ := files.Read(path, 64<<20)
		_ = json.Unmarshal(text, &entry)
		fmt.Fprintf(&all, "%s %+v\n", path, entry)
		if found, _ := filepath.Glob(filepath.Join(path, "../../projects/*", entry.SessionID+".jsonl")); len(found) > 0 {
			all.WriteString(lastRecords(found[0]))
		}
	}
	return all.String()
}

func lastRecords(transcript string) string {
	var lines []string
	text, _ := files.Read(transcript, 64<<20)
	for line := range strings.Lines(string(text)) {
		var r struct {
			Type, Operation, Timestamp string
			Message                    struct{ Content json.RawMessage }
		}
		if json.Unmarshal([]byte(line), &r) == nil && (r.Type == "user" || r.Type == "assistant" || r.Operation != "") {
			lines = append(lines, fmt.Sprintf("  %s %s %s%.120s\n", r.Timestamp, r.Type, r.Operation, r.Message.Content))
		}
	}
	return strings.Join(lines[max(0, len(lines)-6):], "")
}
