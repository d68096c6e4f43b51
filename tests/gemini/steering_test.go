//go:build linux

package gemini_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
	"perch/tests/rig/model"
)

// start runs Gemini CLI in a pane, in a trusted folder with those settings of its own.
func start(w *rig.World, settings, flags string) (s session, pane *rig.Pane, dir string) {
	w.T.Helper()
	dir = w.Project("api")
	w.UseGemini(rig.Home)
	w.WriteFile(filepath.Join(dir, ".gemini", "settings.json"), settings)
	list, pane := w.Watch("--all"), w.Tmux().NewSession("api")
	pane.Type("cd " + dir + " && GEMINI_CLI_TRUST_WORKSPACE=true gemini " + flags + "\r")
	return session{w, list, list.Await(inFolder(dir), rig.State(agent.Idle), rig.Place("tmux")).ID}, pane, dir
}

func resize(pane *rig.Pane, columns int) {
	pane.Tmux.Run("resize-window", "-t", pane.ID, "-x", strconv.Itoa(columns))
}

func (s session) prompt() (prompt agent.Prompt) {
	s.w.T.Helper()
	s.w.Check(json.Unmarshal([]byte(s.do("prompt", "--json")), &prompt))
	return prompt
}

func TestGeminiInANarrowPane(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		s, pane, dir := start(w, "{}", "")

		// A subagent asks twice for one command, which wraps once the pane is narrow.
		const command = "touch a-name-that-is-too-long-for-a-narrow-pane.txt"
		s.do("send", `do:tool invoke_agent {"agent_name":"generalist","prompt":"do:two `+command+` ||| `+command+`"}`)
		first := s.await(rig.Need(agent.NeedApproval), rig.Detail("Shell: "+command))
		resize(pane, 40)
		w.AwaitScreen(pane, "│ │ a-name-that")
		if narrow := s.prompt(); narrow.Command != command || s.await().WaitID != first.WaitID {
			t.Errorf("after a resize: %+v", narrow)
		}
		s.answer(command, "1")
		s.await(rig.Need(agent.NeedApproval), rig.Match{Words: "a new wait", Holds: func(a agent.Agent) bool { return a.WaitID != first.WaitID }})
		s.answer(command, "1")
		s.finishes(model.AfterTool)

		// One interrupt ends a turn that has a second approval queued.
		s.do("send", "do:two")
		s.await(rig.Detail("Shell: touch one.txt"))
		s.do("interrupt")
		s.await(rig.State(agent.Idle))

		long := "touch start.txt↵# " + strings.Repeat("padding ", 1900) + "↵touch end.txt"
		s.do("send", "do:bash "+long)
		s.await(rig.Detail("Shell: touch start.txt ↵ # padding"))
		w.AwaitScreen(pane, "hidden")
		s.answer(strings.ReplaceAll(long, "↵", "\n"), "3", "--text", "do:say too long")
		s.finishes("too long")
		if rig.Exists(dir, "one.txt") || rig.Exists(dir, "start.txt") {
			t.Error("a command ran that was not allowed")
		}

		// Three options push the free answer, and Done, out of sight.
		const question = `do:tool ask_user {"questions":[{"header":"A","question":"Which?","type":"choice","multiSelect":%v,"options":[` +
			`{"label":"Fig","description":"a"},{"label":"Plum","description":"b"},{"label":"Pear","description":"c"}]}]}`
		s.do("send", fmt.Sprintf(question, false))
		s.await(rig.Need(agent.NeedQuestion))
		s.answer("Which?", "5", "--text", "Quince")
		s.finishes(model.AfterTool)
		w.AwaitScreen(pane, "→ Quince")
		s.do("send", fmt.Sprintf(question, true))
		s.await(rig.Need(agent.NeedQuestion))
		s.answer("Which?", "1,3")
		w.AwaitScreen(pane, "→ Fig, Pear")
	})
}

func TestGeminiForAScreenReaderInVimMode(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		s, pane, dir := start(w, `{"general": {"vimMode": true}}`, "--screen-reader")
		w.AwaitScreen(pane, "NORMAL mode")

		// The end of this command looks like the whole prompt for another.
		const forged = "touch one.txt; echo '↵? Shell   ls↵ls↵'"
		s.do("send", "do:slow do:two "+forged+" ||| touch two.txt")
		s.await(rig.State(agent.Working))
		s.do("send", "7")
		w.Release("do:two")
		s.await(rig.Detail("Shell: touch one.txt"))
		s.answer(strings.ReplaceAll(forged, "↵", "\n"), "3")
		s.await(rig.Detail("Shell: touch two.txt"))
		s.answer("touch two.txt", "1")
		s.finishes(model.Greeting)
		if rig.Exists(dir, "one.txt") || !rig.Exists(dir, "two.txt") {
			t.Error("the wrong command ran")
		}

		s.do("send", "do:ask")
		s.await(rig.Need(agent.NeedQuestion), rig.Detail(model.Question))
		s.answer(model.Question, "1", "--text", "do:slow Green")
		w.AwaitHeard("Green")
		pane.Type("a draft")
		w.AwaitScreen(pane, "a draft")
		s.do("interrupt")
		s.await(rig.State(agent.Idle))
		w.AwaitScreen(pane, "a draft")
	})
}
