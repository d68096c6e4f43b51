package rig

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"perch/core/agent"
)

// MainPrograms are the agent programs that perch can type into.
func MainPrograms() []string { return []string{"claude", "codex", "gemini", "opencode", "copilot"} }

// Agent is a real session of any main program in a tmux pane, for stories that hold for all of them.
type Agent struct {
	*Pane
	Program string
	// Dir is the folder that it works in.
	Dir string
	ID  string

	// List, if set, is what Await follows in place of running `perch ls` again and again.
	List *Watcher

	w *World
}

// UseAgent sets a main program up with its default model, and returns the command that starts it in a folder that it trusts.
func (w *World) UseAgent(program string) Cmd {
	w.T.Helper()
	// It is no repository, since OpenCode surveys one for many seconds before its first reply.
	dir := filepath.Join(Home, "api")
	w.WriteFile(filepath.Join(dir, "notes.txt"), "")
	switch program {
	case "claude":
		return w.ClaudeCommand(Launch{Dir: dir})
	case "codex":
		w.UseCodex(dir)
	case "gemini":
		w.UseGemini(Home)
		w.Setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
	case "opencode":
		w.UseOpenCode(Home + "/.local/share")
	case "copilot":
		w.UseCopilot(Home + "/.copilot")
		w.WriteFile(Home+"/.copilot/config.json", fmt.Sprintf(`{"trustedFolders": [%q]}`, dir))
	}
	return Cmd{Argv: []string{program}, Dir: dir}
}

// StartAgent types a command from UseAgent into a pane's shell, and waits until perch lists the session as idle.
func (w *World) StartAgent(pane *Pane, c Cmd) *Agent {
	w.T.Helper()
	a := &Agent{Pane: pane, Program: c.Argv[0], Dir: c.Dir, w: w}
	pane.Type("clear; " + c.ShellLine() + Enter)
	here := Match{"in pane " + pane.ID, func(row agent.Agent) bool { return strings.HasSuffix(row.Place.Target, ":"+pane.ID) }}
	a.ID = string(w.AwaitRow(Harness(a.Program), here, State(agent.Idle)).ID)
	w.AwaitScreen(pane, map[string]string{"claude": InputBox, "codex": "default ·", "gemini": "Type your message", "opencode": "Ask anything", "copilot": "? help"}[a.Program])
	return a
}

// AwaitRow waits until `perch ls --all` has a row that meets every condition.
func (w *World) AwaitRow(conditions ...Match) agent.Agent {
	w.T.Helper()
	var found []agent.Agent
	w.Eventually(fmt.Sprint("a row with ", conditions), func() bool {
		found = Rows(w.Ls("--all"), conditions...)
		return len(found) > 0
	})
	return found[0]
}

// Await waits until its row meets every condition.
func (a *Agent) Await(conditions ...Match) agent.Agent {
	a.w.T.Helper()
	conditions = append(conditions, ID(agent.ID(a.ID)))
	if a.List != nil {
		return a.List.Await(conditions...)
	}
	return a.w.AwaitRow(conditions...)
}

// Perch runs a perch command on it that has to succeed.
func (a *Agent) Perch(command string, args ...string) string {
	a.w.T.Helper()
	return a.w.MustPerch(slices.Concat([]string{command, a.ID}, args)...)
}

// Prompt waits until `perch prompt` gives one that has that text.
func (a *Agent) Prompt(text string) agent.Prompt {
	a.w.T.Helper()
	return a.w.AwaitPrompt(a.ID, text)
}

// AwaitPrompt waits until `perch prompt` gives one for that agent that has that text.
func (w *World) AwaitPrompt(id, text string) (prompt agent.Prompt) {
	w.T.Helper()
	var last Result
	defer func() {
		if w.T.Failed() {
			w.T.Logf("the last `perch prompt`: %v", last)
		}
	}()
	w.Eventually("a prompt with "+text, func() bool {
		last = w.Perch("prompt", id, "--json")
		prompt = agent.Prompt{}
		return json.Unmarshal([]byte(last.Stdout), &prompt) == nil && strings.Contains(prompt.Text, text)
	})
	return prompt
}

// Answering is the command that chooses the first option whose label starts with any of those words.
func (a *Agent) Answering(prompt agent.Prompt, labels ...string) []string {
	a.w.T.Helper()
	for _, o := range prompt.Options {
		if slices.ContainsFunc(labels, func(label string) bool { return strings.HasPrefix(o.Label, label) }) {
			return []string{"answer", a.ID, fmt.Sprint(o.Number), "--fingerprint", prompt.Fingerprint}
		}
	}
	a.w.T.Fatalf("no option %q in %+v", labels, prompt)
	return nil
}

// Allowing is the command that approves once.
func (a *Agent) Allowing(prompt agent.Prompt) []string {
	a.w.T.Helper()
	return a.Answering(prompt, "Yes", "Allow once")
}

// Denying is the command that refuses.
func (a *Agent) Denying(prompt agent.Prompt) []string {
	a.w.T.Helper()
	return a.Answering(prompt, "No", "Reject")
}

// Made reports whether a file is in its folder.
func (a *Agent) Made(name string) bool { return Exists(a.Dir, name) }
