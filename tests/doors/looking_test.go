package doors_test

import (
	"testing"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"perch/core/agent"
	"perch/tests/rig"
)

func TestNoAlertForThePaneInFrontUntilThePersonLooksAway(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.Desktop()
		w.Serve(rig.PerchCommand())
		list := w.Watch()
		other := d.Xterm(rig.Shell())
		api := w.Claude("api")
		terminal := d.Xterm(api.Pane.Tmux.Command("attach"))
		awaitClients(w, api.Pane.Tmux, api.Pane)

		// An alert waits only a moment to hear of focus, so on a very busy machine a prompt may need another try.
		w.Eventually("a prompt with no alert", func() bool {
			before := len(d.Sent())
			api.Say("do:bash touch api.txt")
			waiting(list, "api")
			time.Sleep(3 * time.Second) // as long as an alert would take, and one more look
			if len(d.Sent()) == before {
				return true
			}
			api.Answer("1")
			list.Await(rig.PID(api.PID), rig.State(agent.Idle))
			return false
		})

		d.Activate(other)
		d.AwaitNotification("api.txt")
		api.Answer("1")
		list.Await(rig.PID(api.PID), rig.State(agent.Done))
		screenSaver(w, xproto.ScreenSaverActive)
		d.Activate(terminal)
		w.Throughout(3*time.Second, "the turn is unseen", func() bool {
			return len(rig.Rows(list.Now(), rig.PID(api.PID), rig.State(agent.Done))) == 1
		})

		screenSaver(w, xproto.ScreenSaverReset)
		list.Await(rig.PID(api.PID), rig.State(agent.Idle))
	})
}

func screenSaver(w *rig.World, mode byte) {
	w.T.Helper()
	x, err := xgb.NewConn()
	w.Check(err)
	defer x.Close()
	w.Check(xproto.ForceScreenSaverChecked(x, mode).Check())
}
