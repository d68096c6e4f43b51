//go:build linux

package steering_test

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"perch/tests/rig"
)

// dunst shows buttons as a menu, which a program of the person's choosing draws. This one waits to be told a label.
const (
	menuDunst = "[global]\norigin = top-right\noffset = 10x42\nwidth = 400\nmarkup = full\ndmenu = " + rig.Bin + "/pick\n"
	picker    = "#!/bin/sh\ncat >/tmp/offered\nuntil [ -s /tmp/pick ]; do sleep 0.05; done\ngrep -F \"$(cat /tmp/pick)\" /tmp/offered\nrm /tmp/pick /tmp/offered\n"
)

func press(w *rig.World, label string) {
	w.T.Helper()
	w.WriteFile("/tmp/pick", label)
	w.Must("dunstctl", "context")
	w.Eventually("dunst to take the choice", func() bool {
		return w.Exec(rig.Command("test", "-e", "/tmp/offered", "-o", "-e", "/tmp/pick")).Code != 0
	})
}

func awaitButtons(w *rig.World, d *rig.Desktop, command string, want ...string) {
	w.T.Helper()
	w.Eventually(fmt.Sprintf("an alert about %s with the buttons %q", command, want), func() bool {
		return slices.ContainsFunc(d.Showing(), func(n rig.Notification) bool {
			var labels []string
			for pair := range slices.Chunk(n.Actions, 2) {
				labels = append(labels, pair[1])
			}
			return strings.Contains(n.Body, command) && slices.Equal(labels, want)
		})
	})
}

func TestTheButtonsOfAnAlert(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.Desktop()
		d.StopNotifier()
		w.WriteFile(rig.Home+"/.config/dunst/dunstrc", menuDunst)
		w.WriteFile(rig.Bin+"/pick", picker)
		d.StartNotifier()
		tap := tappedTmux(w)
		api := w.Claude("api")
		tray := d.Tray()
		pressing := func(label, want string, then func()) {
			w.T.Helper()
			if typed := tap.during(func() { press(w, label); then() }); typed != want {
				w.T.Fatalf("%s typed %q, want %q", label, typed, want)
			}
		}

		api.Say("do:bash touch yes.txt")
		awaitButtons(w, d, "touch yes.txt", "Later", "Open", "Deny", "Allow once")
		pressing("Allow once", probe+"1", func() { awaitFile(w, "yes.txt") })
		api.AwaitStatus("idle")
		d.AwaitNoNotification()

		long := "touch " + strings.Repeat("n", 75)
		api.Say("do:bash " + long)
		awaitButtons(w, d, long, "Later", "Open", "Deny")
		pressing("Deny", probe+"4", func() { api.AwaitStatus("idle") })
		d.AwaitNoNotification()

		// A tray that is held up still shows the button of a prompt whose twin has taken its place.
		api.Say("do:bash touch stale.txt")
		awaitButtons(w, d, "touch stale.txt", "Later", "Open", "Deny", "Allow once")
		stale, id := d.AwaitNotification("stale.txt").Actions, idOf(w, api)
		refusal := answering(w, id, promptOf(w, id, "stale.txt"), "No")
		w.Signal(tray.PID, syscall.SIGSTOP)
		w.MustPerch(refusal...)
		api.AwaitStatus("idle")
		api.Say("do:bash touch stale.txt")
		api.AwaitStatus("waiting")
		pressing("Allow once", probe+"4", func() {
			w.Signal(tray.PID, syscall.SIGCONT)
			w.Eventually("the twin's own buttons", func() bool {
				return slices.ContainsFunc(d.Showing(), func(n rig.Notification) bool { return len(n.Actions) == len(stale) && !slices.Equal(n.Actions, stale) })
			})
			press(w, "Deny")
			api.AwaitStatus("idle")
		})

		// The click is checked against the screen, where the person has begun a reason.
		api.Say("do:bash touch no.txt")
		awaitButtons(w, d, "touch no.txt", "Later", "Open", "Deny", "Allow once")
		w.Eventually("the field to open", func() bool {
			if strings.Contains(api.Screen(), "tab to amend") {
				api.Type(rig.Tab)
				time.Sleep(time.Second) // a new prompt drops keys
			}
			return strings.Contains(api.Screen(), "Yes, and tell Claude")
		})
		pressing("Deny", "", func() { d.AwaitNotification("Cannot answer", "begun to type") })
	})
}

// menus returns the boxes of the open menus, from left to right.
func menus(w *rig.World) (boxes []image.Rectangle) {
	found := w.Exec(rig.Command("xdotool", "search", "--onlyvisible", "--class", "wrapper", "getwindowgeometry", "--shell", "%@"))
	for _, geometry := range strings.SplitAfter(found.Stdout, "SCREEN=0\n") {
		var window, x, y, width, height int
		if _, err := fmt.Sscanf(geometry, "WINDOW=%d\nX=%d\nY=%d\nWIDTH=%d\nHEIGHT=%d", &window, &x, &y, &width, &height); err == nil && height > 60 {
			boxes = append(boxes, image.Rect(x, y, x+width, y+height))
		}
	}
	slices.SortFunc(boxes, func(a, b image.Rectangle) int { return a.Min.X - b.Min.X })
	return boxes
}

// clickAnswer goes through the Answer submenu with the mouse.
func clickAnswer(w *rig.World, d *rig.Desktop, tray *rig.Tray, label string) {
	w.T.Helper()
	w.Eventually("the entry to have stood for a second", func() bool {
		before := tray.Labels()
		time.Sleep(time.Second)
		return slices.Equal(before, tray.Labels()) && slices.Contains(before, "Answer > \u2003"+label)
	})
	tray.OpenMenu()
	for depth, step := range []struct{ under, label string }{{"", "Answer"}, {"Answer", label}} {
		w.Eventually("the menu to open", func() bool { return len(menus(w)) > depth })
		items := slices.DeleteFunc(tray.Menu(), func(item rig.MenuItem) bool { return item.Under != step.under })
		line := slices.IndexFunc(items, func(item rig.MenuItem) bool { return strings.TrimSpace(item.Label) == step.label })
		box := menus(w)[depth]
		// GTK takes a release that comes soon after a menu opened for the end of the opening click.
		w.Must("xdotool", "mousemove", fmt.Sprint(box.Min.X+box.Dx()/2), fmt.Sprint(box.Min.Y+box.Dy()*(2*line+1)/(2*len(items))), "sleep", "0.6")
	}
	d.Screenshot("answer-" + label + ".png")
	w.Must("xdotool", "click", "1")
}

func TestTheAnswerSubmenu(t *testing.T) {
	rig.Run(t, func(w *rig.World) {
		d := w.Desktop()
		tap := tappedTmux(w)
		tray := d.Tray()
		api, shop := w.Claude("api"), w.Claude("shop")
		api.Say("do:bash touch yes.txt")
		shop.Say("do:ask")
		tray.Await("— Which colour")
		tray.Await("Answer > ", "Blue")
		tray.Await("Answer > ", "Yes")
		if menu := strings.Join(tray.Labels(), "\n"); strings.Contains(menu, "always") || strings.Contains(menu, "auto mode") {
			w.T.Fatalf("the menu offers too much:\n%s", menu)
		}

		typed := tap.during(func() {
			clickAnswer(w, d, tray, "Yes")
			awaitFile(w, "yes.txt")
			tray.Await("1 needs you · 1 finished")
			clickAnswer(w, d, tray, "Blue")
			awaitRecorded(w, shop, `be?":"Blue"`)
		})
		if typed != probe+"1"+probe+"2" {
			w.T.Fatalf("the two clicks typed %q", typed)
		}
		w.Eventually("the submenu to go", func() bool { return !slices.Contains(tray.Labels(), "Answer") })
	})
}
