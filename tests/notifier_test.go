//go:build linux

package tests

import (
	"context"
	"strings"
	"syscall"
	"testing"

	"perch/core/agent"
	"perch/notify"
	"perch/tests/rig"
)

// servedNotifier is the notify package by itself, fed by hand, on a real desktop.
type servedNotifier struct {
	*notify.Notifier
	snapshots chan agent.Snapshot
	opened    chan agent.ID
	said      chan string
	// stop returns once Serve has.
	stop func()
}

func serveNotifier(w *rig.World) servedNotifier {
	n := servedNotifier{snapshots: make(chan agent.Snapshot), opened: make(chan agent.ID, 8), said: make(chan string, 8)}
	n.Notifier = notify.New(notify.Options{
		Open: func(id agent.ID) { n.opened <- id },
		Say:  func(message string) { n.said <- message },
	})
	ctx, cancel := context.WithCancel(w.T.Context())
	served := make(chan struct{})
	go func() {
		defer close(served)
		n.Serve(ctx, n.snapshots)
	}()
	n.stop = func() { cancel(); <-served }
	return n
}

// waits lists one waiting agent for each "name: detail".
func (n servedNotifier) waits(asks ...string) {
	var s agent.Snapshot
	for _, ask := range asks {
		name, detail, _ := strings.Cut(ask, ": ")
		s.Agents = append(s.Agents, agent.Agent{
			ID: agent.ID(name), Name: name, State: agent.Waiting, Group: agent.GroupNeedsYou, WaitID: name, Detail: detail,
		})
	}
	n.snapshots <- s
}

func (n servedNotifier) awaitOpened(w *rig.World, want agent.ID) {
	w.T.Helper()
	w.Eventually("a click to open an agent", func() bool { return len(n.opened) > 0 })
	if got := <-n.opened; got != want {
		w.T.Fatalf("the click opened %s, want %s", got, want)
	}
}

func TestAnAlertIsRewordedInPlaceButNeverBroughtBack(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.DesktopWithoutPanel()
		n := serveNotifier(w)
		n.waits()
		n.waits("api: make")
		first := d.AwaitNotification("api", "make")
		n.waits("api: make <b>all</b> && ls")
		second := d.AwaitNotification("make &lt;b&gt;all&lt;/b&gt; &amp;&amp; ls")
		if second.ID != first.ID || first.Hints["sound-name"].Value() == nil || second.Hints["suppress-sound"].Value() != true {
			t.Errorf("%v did not silently replace %v", second, first)
		}

		d.ClickNotification()
		n.awaitOpened(w, "api")
		d.AwaitNoNotification()
		n.waits("api: make clean")
		n.Tell("A note", "comes after")
		d.AwaitNotification("A note")
		if showing := d.Showing(); len(showing) != 1 {
			t.Errorf("showing %v, want only the note", showing)
		}

		n.waits("mute")
		d.AwaitNotification("mute", "Needs you")
		n.stop()
		d.AwaitNoNotification()
	})
}

func TestClicksOnASummaryGoThroughTheWaitingInTurn(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.DesktopWithoutPanel()
		n := serveNotifier(w)
		n.waits("api: make", "web: npm test")
		d.AwaitNotification("2 agents need you")
		d.ClickNotification()
		n.awaitOpened(w, "api")
		d.AwaitNoNotification()

		n.waits("web: npm test")
		d.AwaitNotification("web", "npm test")
		d.ClickNotification()
		n.awaitOpened(w, "web")
	})
}

func TestAlertsOutlastAServiceThatStartsLateOrRestarts(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.DesktopWithoutPanel()
		d.StopNotifier()
		n := serveNotifier(w)
		n.waits()
		n.waits("api: make", "web: npm test")
		n.waits("api: make")
		n.waits("api: make")
		if len(n.said) != 1 || !strings.Contains(<-n.said, "no notification service") {
			t.Error("perch did not say, once, that there is no service")
		}

		d.StartNotifier()
		d.AwaitNotification("api")
		d.StopNotifier()
		d.StartNotifier()
		d.AwaitNotification("api")
		d.ClickNotification()
		n.awaitOpened(w, "api")
		if sent := d.Sent(); len(sent) != 2 {
			t.Errorf("sent %v, want api's alert once to each service", sent)
		}
	})
}

func TestAServiceThatHangsLeavesNothingBehindAndDoesNotStopTheExit(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.DesktopWithoutPanel()
		var dunst uint32
		w.Check(d.Bus.BusObject().Call("org.freedesktop.DBus.GetConnectionUnixProcessID", 0, "org.freedesktop.Notifications").Store(&dunst))
		n := serveNotifier(w)
		n.waits("api: make")
		d.AwaitNotification("api")

		w.Signal(int(dunst), syscall.SIGSTOP)
		n.waits("api: make", "web: npm test")
		n.Tell("A note", "never blocks its caller")
		w.Signal(int(dunst), syscall.SIGCONT)
		n.waits()
		w.Eventually("only the note to be left", func() bool {
			showing := d.Showing()
			return len(showing) == 1 && showing[0].Summary == "A note"
		})

		w.Signal(int(dunst), syscall.SIGSTOP)
		n.waits("docs: mkdocs build")
		n.stop()
	})
}
