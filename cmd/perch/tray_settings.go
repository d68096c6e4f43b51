package main

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"

	"perch/core/agent"
	"perch/core/sys/text"
	"perch/launchers/login"
	"perch/notify"
)

func (d *desk) launchAtLogin(on bool) {
	d.report("Cannot change launch at login", d.setLogin(on))
	if program, _ := d.loginState(); program != "" {
		if advice := login.Advice(os.Getenv, program); advice != "" {
			d.notifier.Tell("One more step to launch at login", advice)
		}
	}
}

func (d *desk) editSettings() {
	_, err := d.settings.Init()
	if err == nil {
		err = d.jumper.Edit(d.ctx, d.settings.Path, d.shell.Environ)
	}
	d.report("Cannot open the settings", err)
}

func (d *desk) about() {
	d.notifier.Tell("perch "+build(), "See which coding agent needs you, and go to it. If something does not work, run “perch doctor” in a terminal.")
}

// welcome sends one banner, at the first start that can show it.
func (d *desk) welcome() {
	marker := filepath.Join(d.actor.State.Dir, "welcomed")
	if _, err := os.Stat(marker); !errors.Is(err, os.ErrNotExist) || !notify.Available(d.ctx) {
		return
	}
	list, err := d.current(d.watcher)
	if err != nil || os.WriteFile(marker, nil, 0o600) != nil {
		return
	}
	title := "perch is watching for coding agents"
	body := "None is running yet. "
	if count := len(list.Agents) - list.Count(agent.GroupEarlier); count > 0 {
		title, body = "perch is watching "+text.Count(count, "agent"), ""
	}
	place := "tray"
	if runtime.GOOS == "darwin" {
		place = "menu bar"
	}
	if list.AtLogin {
		body += "It starts at each login; to change that, untick Launch at login in its " + place + " menu."
	} else {
		body += "To have it start by itself, tick Launch at login in its " + place + " menu."
	}
	d.notifier.Tell(title, body)
}
