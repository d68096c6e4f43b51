//go:build linux

// Package programs_test tells the stories of programs that are described in the settings, or that report for themselves.
package programs_test

import (
	"os"
	"strings"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

const (
	settings = rig.Home + "/.config/perch/config.toml"
	state    = rig.Home + "/.local/state/perch/state.json"
	// obeying runs each line that is typed through a shell, as a program runs its hooks.
	obeying = "#!/usr/bin/env bash\nwhile read -r line; do sh -c \"$line; echo ran\"; done\n"
)

func TestAProgramIsDescribedWhileItRuns(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		w.WriteFile(rig.Bin+"/helper", obeying)
		pane := w.Tmux().NewSession("work")
		pane.Type("stty -echo; helper\ntrue\n")
		w.AwaitScreen(pane, "ran")
		list := w.Watch("--all")

		w.WriteFile(settings, `
[[program]]
name = "mine"
process = "helper"
working_title = '^busy'
waiting_screen = '(?P<detail>Allow .*\?)'

[[program]]
name = "broken"
working_screen = '(oops'

[[mute]]
program = "mine"
`)
		row := list.Await(rig.Harness("mine"), rig.State(agent.Idle), rig.Place("tmux"))
		problems := list.Now().Problems
		if !row.Muted || len(problems) != 1 || !strings.Contains(problems[0].Message, "working_screen must be a regular expression") {
			t.Errorf("got %+v", list.Now())
		}
		pane.Type(`printf '\033]2;busy\007'` + "\r")
		list.Await(rig.ID(row.ID), rig.State(agent.Working))
		pane.Type("echo Allow the push?\r")
		list.Await(rig.ID(row.ID), rig.Need(agent.NeedApproval), rig.Detail("Allow the push?"))
		if rows := rig.Rows(w.Ls(), rig.State(agent.Waiting)); len(rows) != 1 {
			t.Errorf("a single listing got %+v", rows)
		}
		pane.Type(`clear; perch report done Pushed; printf '\033]2;resting\007'` + "\r")
		list.Await(rig.ID(row.ID), rig.State(agent.Done), rig.Detail("Pushed"))
		pane.Type(`printf '\033]2;busy\007'` + "\r")
		list.Await(rig.ID(row.ID), rig.State(agent.Working))

		w.WriteFile(settings, "")
		list.AwaitNone(rig.ID(row.ID))
	})
}

func TestAProgramReportsForItself(t *testing.T) {
	for name, resident := range map[string]bool{"alone": false, "with a daemon": true} {
		t.Run(name, func(t *testing.T) {
			rig.Run(t, func(w *rig.World) {
				if resident {
					w.Daemon()
				}
				w.WriteFile(rig.Bin+"/helper", obeying)
				term := w.OnPty(rig.Shell())
				term.Type("helper\r")
				reports := func(args string, conditions ...rig.Match) (rows []agent.Agent) {
					term.Type("perch report " + args + "\n")
					w.Eventually(args, func() bool {
						rows = rig.Rows(w.Ls("--all"), conditions...)
						return len(rows) == 1
					})
					return rows
				}
				first := reports("waiting 'Which branch?' --need question", rig.Need(agent.NeedQuestion), rig.Detail("Which branch?"))[0]
				if second := reports("waiting Push?", rig.ID(first.ID), rig.Need(agent.NeedApproval))[0]; second.WaitID == first.WaitID || first.Harness != "helper" {
					t.Errorf("got %+v, then %+v", first, second)
				}
				reports("failed 'No network'", rig.ID(first.ID), rig.State(agent.Failed))
				if typo := w.Perch("report", "wating"); typo.Code != 2 || !strings.Contains(typo.Stderr, "waiting") {
					t.Errorf("got %s", typo)
				}

				term.Type(rig.CtrlC)
				w.Eventually("the report to be swept", func() bool {
					live := rig.Rows(w.Ls("--all"), rig.State(agent.Failed))
					stored, _ := os.ReadFile(state)
					return len(live) == 0 && !strings.Contains(string(stored), "reports")
				})
			})
		})
	}
}
