package main

import (
	"slices"
	"time"

	"perch/core/agent"
)

// notificationsSource names the problem that macOS shows no notifications.
const notificationsSource = "notifications"

func (d *desk) noteResponse() { d.respondedAt.Store(time.Now().UnixMilli()) }

// openedOnPurpose tells an opening of perch.app from the one that macOS sends just before or after a click on a notification.
func (d *desk) openedOnPurpose() bool {
	const margin = time.Second
	opened := time.Now()
	time.Sleep(margin)
	return time.UnixMilli(d.respondedAt.Load()).Before(opened.Add(-margin))
}

// reopened answers with a banner. The menu takes the keyboard, so it shows only where a banner cannot.
func (d *desk) reopened() (showMenu bool) {
	if !d.openedOnPurpose() {
		return false
	}
	if slices.ContainsFunc(d.watcher.Latest().Problems, func(p agent.Problem) bool { return p.Source == notificationsSource }) {
		return true
	}
	d.notifier.Tell("perch is running in the menu bar", "If the notch or other icons hide it, run “perch ui” in a terminal for the same list.")
	return false
}
