package main

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"perch/core/agent"
	"perch/core/sys/doctor"
	"perch/core/sys/files"
	"perch/core/sys/text"
	"perch/notify"
	"perch/tray"
)

// welcome sends one banner, at the first start that can show it. An upgrade keeps the marker, and taking over from a tray is one too.
func (d *desk) welcome() {
	marker := filepath.Join(d.state.Dir, "welcomed")
	if _, err := os.Stat(marker); !errors.Is(err, os.ErrNotExist) || !notify.Available(d.ctx) {
		return
	}
	list, err := d.list()
	if err == nil {
		err = files.Write(marker, nil)
	}
	if err != nil || d.inherited.Version != 0 {
		return
	}
	d.notifier.Tell(welcomeText(list, runtime.GOOS, tray.Examine(d.ctx)[0].Status == doctor.OK))
}

// welcomeText says where perch is and what it found.
func welcomeText(list agent.Snapshot, goos string, hasIcon bool) (title, body string) {
	var programs []string
	for _, row := range list.Agents {
		if row.Group != agent.GroupEarlier {
			programs = append(programs, row.Harness)
		}
	}
	title = "perch is watching for coding agents"
	found := "None is running yet."
	if len(programs) > 0 {
		title = "perch is watching " + text.Count(len(programs), "agent")
		found = "It found " + strings.Join(slices.Compact(slices.Sorted(slices.Values(programs))), ", ") + "."
	}
	if !hasIcon {
		return title, found + " It has no icon here: “perch ui” shows the list, and “perch doctor” says why."
	}
	place := "the panel"
	switch goos {
	case "darwin":
		place = "the menu bar"
	case "windows":
		place = "the taskbar, perhaps among the hidden ones"
	}
	atLogin := "To have it start by itself, tick Launch at login there."
	if list.AtLogin {
		atLogin = "It starts at each login; to change that, untick Launch at login there."
	}
	return title, found + " Its icon is in " + place + ". " + atLogin
}
