package rig

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// InputBox is how the line that Claude Code takes a prompt on begins.
const InputBox = "❯\u00a0"

// ScreenReader is the flag for flat text, where the input box is a line that begins with a dollar sign.
const ScreenReader = "--ax-screen-reader"

// Claude is a real Claude Code session in a terminal.
type Claude struct {
	Terminal
	// Pane is the terminal, when that is a tmux pane.
	Pane *Pane
	PID  int

	w      *World
	launch Launch
}

// Claude starts a session in the project ~/name, in a new session of that name on the default tmux server.
func (w *World) Claude(name string, args ...string) *Claude {
	w.T.Helper()
	return w.ClaudeIn(w.Tmux().NewSession(name), Launch{Dir: w.Project(name), Args: args})
}

// ClaudeIn types `claude` into the shell of a terminal, such as a Pane or w.OnPty(Shell()),
// and waits for its input box or, in an untrusted folder, its dialog.
func (w *World) ClaudeIn(term Terminal, l Launch) *Claude {
	w.T.Helper()
	c := &Claude{Terminal: term, w: w, launch: l}
	c.Pane, _ = term.(*Pane)
	c.PID = w.startIn(term, w.ClaudeCommand(l))
	if l.Untrusted {
		c.AwaitScreen("No, exit")
		return c
	}
	c.AwaitStatus("idle")
	if slices.Contains(l.Args, ScreenReader) {
		c.AwaitScreen("\n$")
	} else {
		c.AwaitScreen(InputBox)
	}
	return c
}

// startIn types a command into the shell of a terminal, and returns its pid.
func (w *World) startIn(term Terminal, cmd Cmd) (pid int) {
	w.T.Helper()
	pidFile := filepath.Join(w.T.TempDir(), "pid")
	cmd.Argv = slices.Concat([]string{"sh", "-c", `echo $$ >"$0"; exec "$@"`, pidFile}, cmd.Argv)
	term.Type("clear; " + cmd.ShellLine() + Enter)
	w.Eventually("the shell to start claude", func() bool {
		text, _ := os.ReadFile(pidFile)
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid != 0
	})
	return pid
}

// ClaudeAttach types `claude attach` into the shell of a terminal. The PID is that of the job's worker.
func (w *World) ClaudeAttach(term Terminal, l Launch, job string) *Claude {
	w.T.Helper()
	c := &Claude{Terminal: term, w: w, launch: l}
	c.Pane, _ = term.(*Pane)
	term.Type("clear; " + w.ClaudeCommand(l, "attach", job).ShellLine() + Enter)
	c.AwaitScreen("❯")
	w.Eventually("a worker for job "+job, func() bool {
		for _, row := range w.ClaudeListing(l.Config) {
			if row.ID == job {
				c.PID = row.PID
			}
		}
		return c.PID != 0
	})
	return c
}

// AwaitScreen waits until the session shows text.
func (c *Claude) AwaitScreen(text string) {
	c.w.T.Helper()
	c.w.AwaitScreen(c, text)
}

// Say submits one line: a slash command, or a prompt, which it follows as far as the model.
// The model package lists the do:words that choose a reply.
func (c *Claude) Say(line string) {
	c.w.T.Helper()
	// An answer of perch's can take effect a moment before perch gives the pane back.
	c.w.Eventually("the pane to take input", func() bool { return c.Pane == nil || c.Pane.Format("#{pane_input_off}") == "0" })
	before := c.w.Model.Heard(line)
	c.Type("\x1b[200~" + line + "\x1b[201~")
	draft, command := fmt.Sprintf("%s%.20s", InputBox, line), strings.HasPrefix(line, "/")
	if command {
		c.AwaitScreen(draft)
	}
	c.Type(Enter)
	if !command {
		c.w.Eventually(fmt.Sprintf("%q to reach the model", line), func() bool { return c.w.Model.Heard(line) > before })
	}
	// The model can hear a prompt before the screen is drawn again.
	c.w.Eventually(fmt.Sprintf("%q to leave the input box", line), func() bool { return !strings.Contains(c.Screen(), draft) })
}

// WritePlan writes the file that a plan is shown from. A session in plan mode names it in its transcript, after its first prompt.
func (c *Claude) WritePlan(plan string) {
	c.w.T.Helper()
	planFile := regexp.MustCompile(regexp.QuoteMeta(c.launch.configDir()) + `/plans/[\w-]+\.md`)
	var path []byte
	c.w.Eventually("the name of the plan's file", func() bool {
		transcripts, _ := filepath.Glob(filepath.Join(c.launch.configDir(), "projects/*", c.Entry().SessionID+".jsonl"))
		for _, transcript := range transcripts {
			records, _ := os.ReadFile(transcript)
			path = planFile.Find(records)
		}
		return path != nil
	})
	c.w.WriteFile(string(path), plan)
}

// Answer waits for a prompt and presses a key on it, once: "1" approves, Esc refuses.
func (c *Claude) Answer(key string) {
	c.w.T.Helper()
	c.AwaitStatus("waiting")
	c.AwaitPromptReady()
	asked := c.Entry().StatusUpdatedAt
	shown := c.belowRule()
	c.Type(key)
	// The screen trails the registry, and the next prompt must not be mistaken for this one.
	c.w.Eventually("the prompt to close", func() bool { return c.Entry().StatusUpdatedAt != asked && c.belowRule() != shown })
}

// belowRule is the part of the screen that holds a prompt or the input box.
func (c *Claude) belowRule() string {
	_, below, _ := strings.Cut(c.Screen(), "────")
	return below
}

// keyGuard is twice the time for which a new prompt ignores a key that would answer it (Claude Code 2.1.328).
const keyGuard = 400 * time.Millisecond

// AwaitPromptReady returns once a new prompt takes any key, with its first option highlighted.
func (c *Claude) AwaitPromptReady() {
	c.w.T.Helper()
	// The registry says "waiting" before the prompt is drawn, and until then keys fall into the input box.
	c.AwaitScreen("❯ 1.")
	// Nothing shows the end of the guard, but a highlight that moves shows that its clock has started.
	c.Type(Down)
	c.AwaitScreen("❯ 2.")
	c.w.Throughout(keyGuard, "the prompt stands", func() bool { return c.Entry().Status == "waiting" })
	c.Type(Up)
	c.AwaitScreen("❯ 1.")
}

// Entry is a session's own record of itself.
type Entry struct {
	SessionID       string `json:"sessionId"`
	Name            string `json:"name"`
	Status          string `json:"status"`
	StatusUpdatedAt int64  `json:"statusUpdatedAt"`
	ParkedJobID     string `json:"parkedJobId,omitempty"`
}

// EntryPath is the session's file in Claude Code's registry.
func (c *Claude) EntryPath() string { return c.launch.entryPath(c.PID) }

// Entry reads that file, and is zero while there is none.
func (c *Claude) Entry() Entry {
	var entry Entry
	// The file is rewritten in place, so a read can catch it torn.
	within(time.Second, func() bool {
		text, err := os.ReadFile(c.EntryPath())
		return err != nil || json.Unmarshal(text, &entry) == nil
	})
	return entry
}

// AwaitStatus waits until Claude Code calls itself idle, busy, waiting or shell.
func (c *Claude) AwaitStatus(status string) {
	c.w.T.Helper()
	c.w.Eventually(fmt.Sprintf("claude (pid %d) to be %s", c.PID, status), func() bool { return c.Entry().Status == status })
}
