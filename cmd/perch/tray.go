package main

import (
	"errors"
	"time"

	"perch/core/agent"
	"perch/core/sys/text"
	"perch/core/watch"
	"perch/notify"
	"perch/tray"
)

// desk is the tray and the notifications, which have no terminal to report to.
type desk struct {
	*app
	watcher  *watch.Watcher
	notifier *notify.Notifier
}

func runTray(a *app, _ []string) error {
	return a.reside(true, func(watcher *watch.Watcher) error {
		d := &desk{app: a, watcher: watcher}
		d.notifier = notify.New(notify.Options{
			Open: d.open, Decide: d.decide, Say: a.say, Runner: a.runner, Settings: a.settings,
			Told: a.told, Ledger: a.address.Socket + ".alerts", IconFile: a.address.Socket + ".png",
		})
		a.running.Go(func() { d.notifier.Serve(a.ctx, watcher.Subscribe(a.ctx)) })
		go d.welcome()
		if a.crashNews != "" {
			d.notifier.Tell("perch has crashed since its last start", a.crashNews)
		}
		return tray.Run(a.ctx, watcher.Subscribe(a.ctx), tray.Actions{
			Open:        d.open,
			Prompt:      d.prompt,
			Answer:      d.answer,
			New:         d.newAgent,
			MarkAllSeen: d.markAllSeen,
			Pause:       func(length time.Duration) { d.report("Cannot pause notifications", a.actor.Pause(length)) },
			Resume:      func() { d.report("Cannot resume notifications", a.actor.Resume()) },
			SetLogin:    d.launchAtLogin,
			Settings:    d.editSettings,
			About:       d.about,
			Quit:        a.cancel,
			Say:         a.say,
			Tell:        d.notifier.Tell,
			Report:      func(err error) { watcher.SetProblem("desktop", err) },
		})
	})
}

func (d *desk) report(title string, err error) {
	if err != nil && d.ctx.Err() == nil {
		d.say(title + ": " + err.Error())
		d.notifier.Tell(title, text.Sentence(err.Error()))
	}
}

func (d *desk) open(id agent.ID) {
	list := d.watcher.Latest()
	target, listed := list.Find(id)
	if !listed {
		d.report("Cannot open that agent", errors.New("it has ended"))
		return
	}
	note, err := d.click(list, target, d.loginEnviron)
	d.report("Cannot open "+target.Label(), err)
	if note != "" {
		d.notifier.Tell(target.Label(), note)
	}
}

func (d *desk) markAllSeen() {
	if list, err := d.current(d.watcher); err == nil {
		d.report("Cannot mark agents as seen", d.actor.MarkAllSeen(list))
	}
}
