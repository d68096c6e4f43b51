package rig

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Window is an X11 window; the zero one is none.
type Window struct {
	ID, PID int
	Title   string
}

func window(id string) Window {
	var win Window
	win.ID, _ = strconv.Atoi(strings.TrimSpace(id))
	if win.ID != 0 {
		win.PID, _ = strconv.Atoi(output("xdotool", "getwindowpid", strconv.Itoa(win.ID)))
		win.Title = output("xdotool", "getwindowname", strconv.Itoa(win.ID))
	}
	return win
}

// ActiveWindow is the window that has the focus.
func (d *Desktop) ActiveWindow() Window { return window(output("xdotool", "getactivewindow")) }

// Windows lists the programs' windows on every workspace, oldest first and without the panel.
func (d *Desktop) Windows() []Window {
	var windows []Window
	_, ids, _ := strings.Cut(output("xprop", "-root", "32c", "=$0+", "_NET_CLIENT_LIST"), "=")
	for id := range strings.SplitSeq(ids, ",") {
		if win := window(id); win.ID != 0 && win.Title != "xfce4-panel" {
			windows = append(windows, win)
		}
	}
	return windows
}

// Activate gives a window the focus.
func (d *Desktop) Activate(win Window) {
	d.w.T.Helper()
	d.w.Eventually(fmt.Sprintf("%+v to take the focus", win), func() bool {
		output("xdotool", "windowactivate", strconv.Itoa(win.ID))
		return d.ActiveWindow().ID == win.ID
	})
}

// Xterm runs a program in a new xterm, which takes the focus.
func (d *Desktop) Xterm(c Cmd) Window {
	d.w.T.Helper()
	c.Argv = slices.Concat([]string{"xterm", "-geometry", fmt.Sprintf("%dx%d", columns, rows), "-e"}, c.Argv)
	return d.Open(c)
}

// Open starts a program, waits for a new window, and gives that the focus.
func (d *Desktop) Open(c Cmd) Window {
	d.w.T.Helper()
	before := d.Windows()
	d.w.Start(c)
	var fresh []Window
	d.w.Eventually("a window of "+c.String(), func() bool {
		fresh = slices.DeleteFunc(d.Windows(), func(win Window) bool {
			return slices.ContainsFunc(before, func(old Window) bool { return old.ID == win.ID })
		})
		return len(fresh) > 0
	})
	d.Activate(fresh[0])
	return fresh[0]
}
