package doors_test

import (
	"slices"
	"strings"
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

		api.Say("do:bash touch api.txt")
		asked := waiting(list, "api")
		// An alert waits this long to hear of focus. On a very busy machine it then goes out, and is taken back.
		const focusWait = 750 * time.Millisecond
		w.Throughout(3*time.Second, "no alert goes out while perch asks about focus", func() bool {
			return !slices.ContainsFunc(d.Sent(), func(n rig.Notification) bool {
				return strings.Contains(n.Body, "api.txt") && n.At.Before(asked.Since.Add(focusWait))
			})
		})
		d.AwaitNoNotification()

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
