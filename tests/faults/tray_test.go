//go:build linux

package faults_test

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"perch/tests/rig"
)

func TestTheStartAfterAKillTakesOverTheNotificationsOnScreen(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.DesktopWithoutPanel()
		perch := serve(w, rig.PerchCommand())
		start := func(name, command string) (*rig.StandIn, rig.Notification) {
			s := w.StandInIn(w.OnPty(rig.Shell()), name, rig.Launch{})
			s.Ask(command)
			return s, d.AwaitNotification(command)
		}
		api, standing := start("api", "make")
		web, answered := start("web", "npm test")
		ledger := perch.Socket() + ".alerts"
		w.Eventually("perch to note both", func() bool { return strings.Count(contentOf(ledger), `"id"`) == 2 })

		for range 3 {
			perch.Stop(syscall.SIGKILL)
			web.Work()
			before := len(d.Sent())
			perch = serve(w, rig.PerchCommand())
			w.Eventually("the next perch to take over", func() bool { return len(d.Sent()) > before && slices.Contains(d.Withdrawn(), answered.ID) })
			for _, n := range d.Sent()[before:] {
				if n.Replaces != standing.ID || n.Hints["suppress-sound"].Value() != true {
					t.Fatalf("%v did not silently replace %v", n, standing)
				}
			}
		}
		api.Work()
		d.AwaitNoNotification()
		w.Eventually("the note to go", func() bool { return contentOf(ledger) == "" })
	})
}
