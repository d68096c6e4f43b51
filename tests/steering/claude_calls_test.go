//go:build linux

package steering_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

const (
	twoQuestions = `do:tool AskUserQuestion {"questions":[` +
		`{"question":"Which checks?","header":"Checks","multiSelect":true,"options":[{"label":"Lint","description":"l"},{"label":"Build","description":"b"}]},` +
		`{"question":"Which licence?","header":"Licence","multiSelect":false,"options":[{"label":"MIT","description":"m"},{"label":"ISC","description":"i"}]}]}`
	tickSeveral = `do:tool AskUserQuestion {"questions":[` +
		`{"question":"Which systems?","header":"Systems","multiSelect":true,"options":[{"label":"Linux","description":"l"},{"label":"BSD","description":"b"}]}]}`
)

func TestClaudesRowNamesTheCallThatAsks(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.Daemon()
		list := w.Watch()
		api := w.Claude("api", "--allowedTools", "Bash(./test.sh)")
		id := idOf(w, api)
		w.WriteFile(rig.Home+"/api/a.txt", "a")
		w.WriteFile(rig.Home+"/api/test.sh", "#!/bin/sh\ntouch running\nuntil [ -e enough ]; do sleep 0.1; done\n")
		w.Check(os.Chmod(rig.Home+"/api/test.sh", 0o700))

		// Two subagents ask, one behind the other, while an allowed command runs.
		for _, command := range []string{"rm a.txt↵./test.sh", "touch b.txt"} {
			api.Say(fmt.Sprintf(`do:tool Agent {"description":"Tidy","subagent_type":"general-purpose","run_in_background":true,"prompt":"do:slow do:bash %s"}`, command))
			w.Eventually("the subagent to begin", func() bool { return w.Model.Heard(command) > 1 })
		}
		api.AwaitScreen("Waiting for 2 background agents")
		api.Say("do:bash ./test.sh")
		awaitFile(w, "running")
		w.Release("rm a.txt")
		first := list.Await(rig.State(agent.Waiting), rig.Detail("Bash: rm a.txt ↵ ./test.sh"))
		w.Release("touch b.txt")
		api.AwaitScreen("1 of 2")
		w.MustPerch(answering(w, id, w.AwaitPrompt(id, "rm a.txt\n./test.sh"), "No")...)
		second := list.Await(rig.State(agent.Waiting), rig.Detail("Bash: touch b.txt"))
		w.MustPerch(answering(w, id, w.AwaitPrompt(id, "touch b.txt"), "Yes")...)
		awaitFile(w, "b.txt")
		if first.WaitID == second.WaitID || !exists("a.txt") || list.Ever(rig.State(agent.Waiting), rig.Detail("Bash: ./test.sh")) {
			w.T.Fatalf("each prompt should have been named, as a wait of its own: %+v", list.History())
		}
		w.WriteFile(rig.Home+"/api/enough", "")
		api.AwaitStatus("idle")

		w.MustPerch("send", id, twoQuestions)
		list.Await(rig.Need(agent.NeedQuestion), rig.Detail("Which checks?"))
		w.MustPerch(answering(w, id, w.AwaitPrompt(id, "Which checks?"), "Lint", "Build")...)
		list.Await(rig.Need(agent.NeedQuestion), rig.Detail("Which licence?"))
		w.MustPerch(answering(w, id, w.AwaitPrompt(id, "Which licence?"), "ISC")...)
		awaitRecorded(w, api, `"Which checks?":"Lint, Build","Which licence?":"ISC"`)

		// Its screen withholds a command this long.
		long := "touch long.txt #" + strings.Repeat(" word", 3000)
		w.MustPerch("send", id, "do:bash "+long)
		whole := w.AwaitPrompt(id, long)
		if whole.Partial {
			w.T.Fatal("the whole command should be given")
		}
		w.MustPerch(answering(w, id, whole, "Yes")...)
		awaitFile(w, "long.txt")
	})
}

func TestClaudeIsSteeredAtFortyColumnsHoweverItDraws(t *testing.T) {
	for name, mode := range map[string]struct {
		launch rig.Launch
		// free is how the option for a free answer begins.
		free string
	}{
		"vim_inline_colourless": {
			rig.Launch{Args: []string{"--settings", `{"editorMode":"vim"}`}, Env: []string{"CLAUDE_CODE_NO_FLICKER=0", "NO_COLOR=1"}}, "Type something",
		},
		"screenreader": {rig.Launch{Args: []string{rig.ScreenReader}}, "Other"},
	} {
		t.Run(name, func(t *testing.T) {
			rig.Run(t, func(w *rig.World) {
				pane := w.Tmux().NewSession("api")
				w.Tmux().Run("resize-window", "-t", pane.ID, "-x", "40", "-y", "40")
				mode.launch.Dir = w.Project("api")
				api := w.ClaudeIn(pane, mode.launch)
				id := idOf(w, api)

				// An interrupt before any reply puts the message back, where it would block the next.
				w.MustPerch("send", id, "do:slow one\ntwo")
				w.AwaitHeard("do:slow one")
				w.MustPerch("interrupt", id)

				w.MustPerch("send", id, "do:two")
				w.MustPerch(answering(w, id, w.AwaitPrompt(id, "touch one.txt"), "Yes")...)
				w.MustPerch(withText(answering(w, id, w.AwaitPrompt(id, "touch two.txt"), "No"), "one file is enough for this task, thank you")...)
				awaitRecorded(w, api, "one file is enough for this task, thank you")
				if !exists("one.txt") || exists("two.txt") {
					w.T.Fatal("only one.txt was approved")
				}

				w.MustPerch("send", id, twoQuestions)
				w.MustPerch(answering(w, id, w.AwaitPrompt(id, "Which checks?"), "Build")...)
				w.MustPerch(withText(answering(w, id, w.AwaitPrompt(id, "Which licence?"), mode.free), "Zlib")...)
				awaitRecorded(w, api, `"Which checks?":"Build","Which licence?":"Zlib"`)

				w.MustPerch("send", id, tickSeveral)
				w.MustPerch(answering(w, id, w.AwaitPrompt(id, "Which systems?"), "Linux", "BSD")...)
				awaitRecorded(w, api, `"Which systems?":"Linux, BSD"`)

				w.MustPerch("send", id, "do:write")
				w.AwaitPrompt(id, "new.txt")
				w.MustPerch("interrupt", id)
				api.AwaitStatus("idle")
			})
		})
	}
}

// With no settings it is in auto mode, whose check the mock does not serve. It says so, and then asks with No first.
func TestClaudeAsksInAutoMode(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.WriteFile(rig.Home+"/.claude/settings.json", "{}")
		api := w.Claude("api")
		id := idOf(w, api)
		w.MustPerch("send", id, "do:bash echo touch auto.txt | sh")
		w.AwaitRow(rig.Need(agent.NeedDialog))
		w.MustPerch(answering(w, id, w.AwaitPrompt(id, "Auto mode can't check"), "Stay")...)
		w.AwaitRow(rig.Need(agent.NeedApproval), rig.Detail("Bash: echo touch auto.txt | sh"))
		w.MustPerch(answering(w, id, w.AwaitPrompt(id, "echo touch auto.txt | sh"), "Yes")...)
		awaitFile(w, "auto.txt")
		api.AwaitStatus("idle")

		w.MustPerch("send", id, "do:bash echo touch more.txt | sh")
		w.MustPerch(withText(answering(w, id, w.AwaitPrompt(id, "more.txt"), "No"), "one is enough")...)
		awaitRecorded(w, api, "one is enough")
	})
}
