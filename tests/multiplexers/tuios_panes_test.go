//go:build linux

package multiplexers

import (
	"strings"
	"testing"

	"perch/core/agent"
	"perch/core/mux"
	"perch/core/mux/tuios/tuiostest"
	"perch/core/sys/proc"
	"perch/tests/rig"
)

func TestTuiosGivesTheTitleOfANamedWindowsProgram(t *testing.T) {
	withStandIn(t, tuiostest.Older, func(w *rig.World) {
		var made struct {
			ID string `json:"window_id"`
		}
		w.Check(tuiostest.Call("new-window", tuiostest.Params{"session": "work", "name": "api"}, &made))
		window := &tuiosPane{w, "work", made.ID}
		pane := locate(w, shellOf(w, window)).(mux.Titled)
		window.Type(`printf '\033]2;Thinking\a'` + rig.Enter)
		w.Eventually("the program's title", func() bool {
			titles, err := pane.Titles(t.Context())
			w.Check(err)
			return titles[pane.TitleKey()] == "Thinking"
		})
	})
}

func TestFromATuiosPanePerchHasThatPanesGrantsAndPassesNoneOn(t *testing.T) {
	withStandIn(t, tuiostest.Later, func(w *rig.World) {
		w.Daemon()
		list := w.Watch("--all")
		own, other := newTuiosPane(w, "work"), newTuiosPane(w, "work")
		api := claudeIn(w, other, "api")
		api.Say("do:bash touch notes.txt")
		row := list.Await(rig.PID(api.PID), rig.Need(agent.NeedApproval))
		other.call("set-agent-state", tuiostest.Params{"state": "needs_input"}, nil)

		prompt := w.AwaitPrompt(string(row.ID), "notes.txt")
		answer := "echo $(perch answer " + string(row.ID) + " 1 --fingerprint " + prompt.Fingerprint + " 2>&1; echo exit $?)"
		w.WantIn(ask(w, own, answer), tuiostest.RespondCure, "exit 3")
		w.WantIn(ask(w, own, "echo $(perch send --when-done "+string(row.ID)+" later 2>&1; echo exit $?)"), tuiostest.RespondCure, "exit 3")
		equal(w, "the wait", rig.Rows(w.Ls("--all"), rig.PID(api.PID))[0].WaitID, row.WaitID)
		own.call("set-pane-grants", tuiostest.Params{"grants": []string{"respond"}}, nil)
		w.WantIn(ask(w, own, answer), "exit 0")

		w.WriteFile(rig.Home+"/bin/claude", "#!/bin/sh\necho $$ >~/pid-$PLACE\nexec sleep 600\n")
		for _, place := range []string{"tuios", "tmux"} {
			launch := "perch new --in " + place + " --name in-" + place + " --env PLACE=" + place + " --env PATH=$HOME/bin:/usr/bin ~ >&2"
			pid := number(w, ask(w, own, launch+"; until [ -s ~/pid-"+place+" ]; do sleep 0.1; done; cat ~/pid-"+place))
			env, err := proc.System{}.Env(pid, "TUIOS_PANE_TOKEN", "TUIOS_PANE_TTY", "HERDR_PANE_ID")
			w.Check(err)
			equal(w, "variables of a tuios pane in "+place, len(env), map[string]int{"tuios": 3}[place])
			for name, value := range env {
				equal(w, name+" is the launcher's", strings.Contains(value, own.id), false)
			}
		}
	})
}
