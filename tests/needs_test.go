package tests

import (
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"perch/core/agent"
	"perch/tests/rig"
)

func TestANeedStaysUntilItIsMetDismissedOrSnoozed(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		// The remote is this very machine.
		w.WriteFile(rig.Home+"/.config/perch/config.toml", "[[remote]]\nname = 'self'\ncommand = ['env']\n")
		perch, list, api := w.Daemon(), w.Watch(), w.Claude("api")
		api.Say("do:bash touch no.txt")
		id := string(list.Await(rig.PID(api.PID), rig.Need(agent.NeedApproval)).ID)
		far := id + "@self"
		both := func(conditions ...rig.Match) {
			t.Helper()
			for _, row := range []string{id, far} {
				list.Await(append(conditions, rig.ID(agent.ID(row)))...)
			}
		}
		outstanding := rig.Match{Words: "something left to deal with", Holds: agent.Agent.Outstanding}
		dealtWith := rig.Match{Words: "nothing left to deal with", Holds: func(a agent.Agent) bool { return !a.Outstanding() }}
		refused := rig.Match{Words: "a refusal", Holds: func(a agent.Agent) bool { return a.Stalled == agent.StallRefused }}
		both(outstanding)

		t.Log("a No with no instruction, given from another machine")
		prompt := w.AwaitPrompt(id, "no.txt")
		no := prompt.Options[slices.IndexFunc(prompt.Options, func(o agent.Option) bool { return strings.HasPrefix(o.Label, "No") })]
		w.MustPerch("answer", far, strconv.Itoa(no.Number), "--fingerprint", prompt.Fingerprint)
		both(rig.State(agent.Idle), refused, rig.Group(agent.GroupNeedsYou))

		t.Log("a snooze and a pause outlast a restart, and show")
		exits(w, 2, words("snooze "+id+" 10"), "10m")
		exits(w, 0, words("snooze "+far+" 1h"), "snoozed until")
		exits(w, 0, words("pause"), "paused")
		perch.Stop(syscall.SIGTERM)
		w.Daemon()
		list = w.Watch()
		both(refused, dealtWith)
		exits(w, 0, words("next"), "No agent needs you")
		if ls := w.Perch("ls"); !strings.Contains(ls.Stdout, "snoozed until") || strings.Contains(ls.Stdout, "paused") || !strings.Contains(ls.Stderr, "paused") {
			t.Errorf("ls gives %v", ls)
		}
		w.WantIn(w.MustPerch("bar", "--format", "tmux"), "2 snoozed", "paused", "no tray")
		w.AwaitScreen(w.OnPty(rig.PerchCommand("watch")), "The tray is not running")
		exits(w, 0, words("unpause"), "not paused")
		exits(w, 0, words("unsnooze "+id), "not snoozed")
		both(refused, outstanding)

		t.Log("a failure outlasts a look")
		w.MustPerch("send", id, "do:err 400")
		both(rig.State(agent.Failed), outstanding)
		w.OnPty(rig.PerchCommand("attach", id))
		w.Eventually("the look", func() bool { return strings.Contains(w.MustPerch("ls", "--json", "--local"), `"looked":true`) })
		both(rig.State(agent.Failed), outstanding)
		w.MustPerch("dismiss", far)
		both(rig.State(agent.Failed), dealtWith)

		t.Log("a keep puts it back")
		exits(w, 0, words("keep "+far), "kept")
		both(outstanding)
		w.MustPerch("dismiss", id)
		both(dealtWith)
	})
}
